"""From a detector's raw outputs to boxes or masks: tiles for large images, then non-maximum suppression."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import SIDE_MULTIPLE, InputSpec
from flawline.vision.predictor_input import Floats, normalise
from flawline.vision.predictor_masks import masked
from flawline.vision.shapes import Shape, Size

# Gives boxes (n x 4), scores (n x classes) and perhaps masks (n x side x side).
Network = Callable[[Floats], Sequence[Floats]]

TILE, TILE_OVERLAP = 2048, 512  # network pixels
LOWEST_SCORE = 0.001  # where precision-recall curves end
SUPPRESSION_IOU = 0.5
CANDIDATES_PER_TILE = 3000
BOXES_PER_TILE = 1000
_NO_SCORE = 1e-30  # 0 means that a row is not of that class, whatever the floor


def find_boxes(
    network: Network,
    pixels: Pixels,
    white: int,
    spec: InputSpec,
    size: Size,
    names: Sequence[str],
    floors: NDArray[np.float64],
) -> tuple[Shape, ...]:
    """Shapes that score at least their class's floor, best first. `pixels` was prepared from an image of `size`."""
    height, width = pixels.shape[:2]
    found = []
    masks: list[tuple[Floats, Floats]] = []  # each with the box that it spans; a row's last column is its place here
    tiles = list(itertools.product(_spans(height), _spans(width)))
    for (top, bottom), (left, right) in tiles:
        planes = normalise(pixels[top:bottom, left:right], white, spec)
        padding = [(0, 0), *((0, -side % SIDE_MULTIPLE) for side in planes.shape[1:])]
        frames, scores, *squares = network(np.pad(planes, padding))
        frames = frames + np.array((left, top, left, top), np.float32)
        boxes = frames.clip(0, (width, height, width, height))
        usable = (boxes[:, 2:] - boxes[:, :2] > 0.01).all(axis=1) & _owns(boxes[:, 0::2], left, right, width)
        usable &= _owns(boxes[:, 1::2], top, bottom, height)
        rows, classes = np.nonzero((scores >= np.maximum(floors, _NO_SCORE)) & usable[:, None])
        best = np.argsort(-scores[rows, classes], kind="stable")[:CANDIDATES_PER_TILE]
        rows, classes = rows[best], classes[best]
        found.append(_suppress(np.column_stack((boxes[rows], scores[rows, classes], classes, len(masks) + rows))))
        if squares:
            masks += zip(squares[0], frames, strict=True)
    table = found[0] if len(found) == 1 else _suppress(np.concatenate(found), BOXES_PER_TILE * len(tiles))
    zoom = np.tile((size[0] / width, size[1] / height), 2)
    edges, shapes = np.minimum(table[:, :4] * zoom, size * 2).round(2), []
    for (x0, y0, x1, y1), (score, index, place) in zip(edges.tolist(), table[:, 4:].tolist(), strict=True):
        if x1 > x0 and y1 > y0:
            shape = Shape(names[int(index)], "box", (x0, y0, x1, y1), score=score)
            if masks:
                square, frame = masks[int(place)]
                shape = masked(shape, square, tuple(frame * zoom))
            shapes.append(shape)
    return tuple(shapes)


def _spans(length: int) -> Iterator[tuple[int, int]]:
    step = TILE - TILE_OVERLAP
    for index in range(max(1, math.ceil((length - TILE_OVERLAP) / step))):
        yield index * step, min(index * step + TILE, length)


def _owns(ends: Floats, start: int, stop: int, length: int) -> NDArray[np.bool_]:
    """Leaves a box centred near a tile's inner edge, which may be cut off, to the neighbour that sees all of it."""
    margin = TILE_OVERLAP * 0.4  # under half, so that no box falls between two tiles
    centres = ends.mean(axis=1)
    return (centres >= (start + margin if start else 0)) & (centres <= (stop - margin if stop < length else length))


def _suppress(table: NDArray[np.float64], most: int = BOXES_PER_TILE) -> NDArray[np.float64]:
    """Of rows (x0, y0, x1, y1, score, class, ...), those that overlap no better one of their class."""
    kept = []
    for index in np.unique(table[:, 5]):
        rows = table[table[:, 5] == index]
        rectangles = np.column_stack((rows[:, :2], rows[:, 2:4] - rows[:, :2]))
        kept.append(rows[cv2.dnn.NMSBoxes(rectangles, rows[:, 4], 0, SUPPRESSION_IOU)].reshape(-1, table.shape[1]))  # type: ignore[arg-type]
    table = np.concatenate(kept) if kept else table
    return table[np.argsort(-table[:, 4], kind="stable")[:most]]
