"""A detector's batches: crops, and the table of their labels."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flawline.nets.cutting import Cutter
from flawline.recipes.targets import is_outlined
from flawline.vision.augmentation.steps import Rotate
from flawline.vision.predictor_input import Floats
from flawline.vision.raster import rasterise
from flawline.vision.shapes import Box, Shape, Size

BITMAP_SIDE = 56
_SLIVER = 0.4  # of a label's thickness: less of it at a crop's edge may show no defect
_THINNEST = 2.0  # network pixels


class Truth(NamedTuple):
    """A row for each label in a batch of crops, and none for a good part."""

    image: Tensor  # its crop
    label: Tensor
    boxes: Tensor
    bitmaps: Tensor  # its pixels, stretched to a square; these two have rows only if masks are learnt
    frames: Tensor  # the box that the square spans


class Crops:
    def __init__(self, cutter: Cutter, names: Sequence[str], masks: bool = False) -> None:
        self._cutter, self._masks = cutter, masks
        self._numbers = {name: number for number, name in enumerate(names)}
        # Boxes move faster, but only an outline keeps a turned shape's box tight.
        self._outlines = masks or any(isinstance(step, Rotate) for step in cutter.steps)

    def batch(self, indices: Sequence[int], rng: Generator) -> tuple[Tensor, ...]:
        """What the cutter finishes the crops from, and then the parts of their `Truth`."""
        pixels, placing, moved, size = self._cutter.cut(indices, rng, self._simplified)
        placed = [
            (place, shape) for place, shapes in enumerate(moved) for shape in shapes if not self._is_sliver(shape, size)
        ]
        table = _table([(place, self._numbers[shape.label], *shape.bbox) for place, shape in placed], 6)
        growth = (_THINNEST - (table[:, 4:] - table[:, 2:4])).clamp(min=0) / 2
        boxes = table[:, 2:] + torch.cat((-growth, growth), 1)
        outlines = [self._bitmap(shape, size) for _, shape in placed if self._masks]
        bitmaps = _table([bitmap for bitmap, _ in outlines], BITMAP_SIDE, BITMAP_SIDE)
        frames = _table([box for _, box in outlines], 4)
        return pixels, placing, table[:, 0].long(), table[:, 1].long(), boxes, bitmaps, frames

    def _bitmap(self, shape: Shape, size: Size) -> tuple[Floats, Box]:
        """Empty for a shape that has no outline."""
        pixels, (x, y) = rasterise(shape, size)
        if not is_outlined(shape) or not pixels.size:
            return np.zeros((BITMAP_SIDE, BITMAP_SIDE), np.float32), (0, 0, 1, 1)
        square = cv2.resize(pixels.astype(np.float32), (BITMAP_SIDE, BITMAP_SIDE), interpolation=cv2.INTER_AREA)
        return np.asarray(square, np.float32), (x, y, x + pixels.shape[1], y + pixels.shape[0])

    def _simplified(self, shape: Shape) -> Shape:
        attributes = {"thickness": min(shape.width, shape.height)}
        if self._outlines or not attributes["thickness"]:
            return replace(shape, attributes=attributes)
        return Shape(shape.label, "box", shape.bbox, attributes=attributes)

    def _is_sliver(self, shape: Shape, size: Size) -> bool:
        x0, y0, x1, y1 = shape.bbox
        cut = min(x0, y0, size[0] - x1, size[1] - y1) <= 0
        return cut and min(shape.width, shape.height) < _SLIVER * shape.attributes["thickness"]


def _table(rows: Sequence[Any], *shape: int) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32).reshape(-1, *shape))
