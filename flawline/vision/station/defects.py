"""What the steps find in a view, and its size."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from flawline.vision.raster import rasterise
from flawline.vision.shapes import Shape, Size
from flawline.vision.station.verdict import Finding

_MOST_RUNS = 10_000  # a more ragged mask is recorded as its box, which keeps verdicts small
_PIXEL_CORNERS = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])


@dataclass(eq=False, slots=True)
class Found:
    """A finding while the steps are still at work, in the coordinates of the region of interest."""

    label: str
    score: float | None
    shape: Shape | None  # None for a classifier's answer
    defect: bool = True
    region: Shape | None = None  # what a threshold measured inside `shape`
    rejects: bool = False

    @property
    def extent(self) -> Shape:
        extent = self.region or self.shape
        assert extent, "a classifier's answer has no size"
        return extent

    @property
    def area(self) -> float:
        shape = self.extent
        if shape.kind == "mask":
            return sum(shape.runs[1::2])
        return math.pi * shape.radii[0] ** 2 if shape.kind == "circle" else shape.width * shape.height

    @property
    def length(self) -> float:
        """Between its two points that lie furthest apart."""
        shape = self.extent
        if shape.kind != "mask":
            return shape.width if shape.kind == "circle" else math.hypot(shape.width, shape.height)
        bitmap, _ = rasterise(shape, (int(shape.bbox[2]), int(shape.bbox[3])))
        borders = cv2.findContours(bitmap.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
        corners = (cv2.convexHull(np.concatenate(borders)) + _PIXEL_CORNERS).reshape(-1, 2) @ np.array((1, 1j))
        return float(np.abs(corners - corners[:, None]).max())

    def finding(self, origin: tuple[int, int], mm_per_pixel: float | None) -> Finding:
        area, length = (self.area, self.length) if self.shape else (None, None)
        return Finding(
            label=self.label,
            score=self.score,
            shape=_recorded(self.shape, *origin) if self.shape else None,
            region=_recorded(self.region, *origin) if self.region else None,
            area_px=area and round(area, 2),
            area_mm2=area and mm_per_pixel and area * mm_per_pixel**2,
            length_px=length and round(length, 2),
            length_mm=length and mm_per_pixel and length * mm_per_pixel,
            defect=self.defect,
            rejects=self.rejects,
        )


def total_area(defects: Sequence[Found], size: Size) -> float:
    """What two findings both cover counts once."""
    total = sum(each.area for each in defects)
    if len(defects) < 2:
        return total
    covered, painted = np.zeros(size[::-1], np.bool_), 0
    for each in defects:
        bitmap, (x, y) = rasterise(each.extent, size)
        covered[y : y + bitmap.shape[0], x : x + bitmap.shape[1]] |= bitmap
        painted += int(np.count_nonzero(bitmap))
    return total * int(np.count_nonzero(covered)) / painted if painted else total


def _recorded(shape: Shape, x: int, y: int) -> dict[str, Any]:
    """Moved to the whole image's coordinates."""
    if len(shape.runs) > _MOST_RUNS:
        shape = replace(shape, kind="box")
    x0, y0, x1, y1 = shape.bbox
    points = tuple((across + x, down + y) for across, down in shape.points)
    return replace(shape, bbox=(x0 + x, y0 + y, x1 + x, y1 + y), points=points).to_json()
