"""From a detector's raw outputs to boxes: tiles for large images, then non-maximum suppression."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_input import Floats, normalise
from flawline.vision.shapes import Shape, Size

Network = Callable[[Floats], Sequence[Floats]]  # gives boxes (n x 4) and scores (n x classes)

SIDE_MULTIPLE = 32  # the coarsest stride
TILE, TILE_OVERLAP = 2048, 512  # network pixels
LOWEST_SCORE = 0.001  # where precision-recall curves end
SUPPRESSION_IOU = 0.5
CANDIDATES_PER_TILE = 3000
BOXES_PER_TILE = 1000


def find_boxes(
    network: Network,
    pixels: Pixels,
    white: int,
    spec: InputSpec,
    size: Size,
    names: Sequence[str],
    floors: NDArray[np.float64],
) -> tuple[Shape, ...]:
    """Boxes that score at least their class's floor, best first. `pixels` was prepared from an image of `size`."""
    height, width = pixels.shape[:2]
    found = []
    tiles = list(itertools.product(_spans(height), _spans(width)))
    for (top, bottom), (left, right) in tiles:
        planes = normalise(pixels[top:bottom, left:right], white, spec)
        padding = [(0, 0), *((0, -side % SIDE_MULTIPLE) for side in planes.shape[1:])]
        boxes, scores = network(np.pad(planes, padding))
        boxes = (boxes + np.array((left, top, left, top), np.float32)).clip(0, (width, height, width, height))
        usable = (boxes[:, 2:] - boxes[:, :2] > 0.01).all(axis=1) & _owns(boxes[:, 0::2], left, right, width)
        rows, classes = np.nonzero((scores >= floors) & (usable & _owns(boxes[:, 1::2], top, bottom, height))[:, None])
        best = np.argsort(-scores[rows, classes], kind="stable")[:CANDIDATES_PER_TILE]
        found.append(_suppress(np.column_stack((boxes[rows[best]], scores[rows[best], classes[best]], classes[best]))))
    table = found[0] if len(found) == 1 else _suppress(np.concatenate(found), BOXES_PER_TILE * len(tiles))
    edges = np.minimum(table[:, :4] * np.tile((size[0] / width, size[1] / height), 2), size * 2).round(2)
    return tuple(
        Shape(names[int(index)], "box", (x0, y0, x1, y1), score=score)
        for (x0, y0, x1, y1), (score, index) in zip(edges.tolist(), table[:, 4:].tolist(), strict=True)
        if x1 > x0 and y1 > y0
    )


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
    """Of rows (x0, y0, x1, y1, score, class), those that overlap no better one of their class."""
    kept = []
    for index in np.unique(table[:, 5]):
        rows = table[table[:, 5] == index]
        rectangles = np.column_stack((rows[:, :2], rows[:, 2:4] - rows[:, :2]))
        kept.append(rows[cv2.dnn.NMSBoxes(rectangles, rows[:, 4], 0, SUPPRESSION_IOU)].reshape(-1, 6))  # type: ignore[arg-type]
    table = np.concatenate(kept) if kept else table
    return table[np.argsort(-table[:, 4], kind="stable")[:most]]
