"""Shapes reduced to what a small picture can show, so that a grid stays light whatever the labels hold."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flawline.vision.shapes import Size

SIDE = 240
MOST_SHAPES = 150
_MOST_POINTS = 2000  # on one picture

ShapeJson = dict[str, Any]


@dataclass(frozen=True, slots=True)
class View:
    """A part of an image in whole pixels, and the coordinates in which it is sketched."""

    left: int
    top: int
    width: int
    height: int

    @property
    def scale(self) -> float:
        return min(1.0, SIDE / max(self.width, self.height))

    @property
    def size(self) -> tuple[float, float]:
        return self.width * self.scale, self.height * self.scale

    def place(self, x: float, y: float) -> tuple[float, float]:
        return round((x - self.left) * self.scale, 1), round((y - self.top) * self.scale, 1)


def view_around(bbox: Sequence[float], size: Size) -> View:
    """A shape with enough of its surroundings to judge it: square, as far as the image allows."""
    x0, y0, x1, y1 = bbox
    side = max(math.ceil(1.3 * max(x1 - x0, y1 - y0)), 48)
    width, height = min(side, size[0]), min(side, size[1])
    left = min(max(round((x0 + x1 - width) / 2), 0), size[0] - width)
    top = min(max(round((y0 + y1 - height) / 2), 0), size[1] - height)
    return View(left, top, width, height)


def sample_shapes(shapes: list[ShapeJson]) -> list[ShapeJson]:
    return shapes[:: math.ceil(len(shapes) / MOST_SHAPES) or 1]


def sketch(shapes: Sequence[ShapeJson], view: View) -> list[ShapeJson]:
    most_points = max(_MOST_POINTS // max(len(shapes), 4), 8)
    return [_sketch(shape, view, most_points) for shape in shapes]


def _sketch(shape: ShapeJson, view: View, most_points: int) -> ShapeJson:
    x0, y0, x1, y1 = shape["bbox"]
    small = shape | {"bbox": [*view.place(x0, y0), *view.place(x1, y1)]}
    small.pop("attributes", None)
    if points := shape.get("points"):
        kept = [*points[: -1 : math.ceil(len(points) / most_points)], points[-1]]
        small["points"] = [view.place(*point) for point in kept]
    if "center" in shape:
        small["center"] = view.place(*shape["center"])
    if "radius" in shape:
        small["radius"] = shape["radius"] * view.scale
    if "radii" in shape:
        small["radii"] = [radius * view.scale for radius in shape["radii"]]
    if "runs" in shape:
        left, top, right, bottom = map(round, small["bbox"])
        size = max(right - left, 1), max(bottom - top, 1)
        small["bbox"] = [left, top, left + size[0], top + size[1]]
        small["runs"] = _shrunk_runs(shape["runs"], (int(x1 - x0), int(y1 - y0)), size)
    return small


def _shrunk_runs(runs: list[int], size: Size, small: Size) -> list[int]:
    """A cell is set if any pixel in it is, so that a hairline crack stays visible. The mask is never unpacked."""
    if size == small:
        return runs
    lengths = np.array([0, *runs])
    edges, set_before = lengths.cumsum(), (lengths * (np.arange(len(lengths)) % 2 == 0)).cumsum()
    columns, rows = (np.arange(cells + 1) * pixels // cells for pixels, cells in zip(size, small, strict=True))
    counts = np.interp(np.arange(size[1])[:, None] * size[0] + columns, edges, set_before)
    cells = np.logical_or.reduceat(np.diff(counts) > 0, rows[:-1]).ravel()
    return np.diff(np.flatnonzero(np.diff(cells, prepend=False)), prepend=0, append=cells.size).tolist()
