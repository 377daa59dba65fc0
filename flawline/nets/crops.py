"""Training crops for detectors: most around a defect, the others anywhere."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from flawline.nets.data import Images, stack
from flawline.recipes.targets import is_outlined
from flawline.vision.augmentation.apply import augment
from flawline.vision.augmentation.steps import AugmentationStep, Rotate
from flawline.vision.predictor_input import Floats, normalise
from flawline.vision.raster import rasterise
from flawline.vision.samples import Labels
from flawline.vision.shapes import Box, Shape, Size
from flawline.vision.warp import size_of

BITMAP_SIDE = 56
_ANYWHERE = 0.2  # the share of a defective image's crops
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
    def __init__(
        self, images: Images, names: Sequence[str], steps: Sequence[AugmentationStep], size: Size, masks: bool = False
    ) -> None:
        self._images, self._steps, self._size, self._masks = images, steps, size, masks
        self._numbers = {name: number for number, name in enumerate(names)}
        # Boxes move faster, but only an outline keeps a turned shape's box tight.
        self._outlines = masks or any(isinstance(step, Rotate) for step in steps)

    def batch(self, indices: Sequence[int], rng: Generator) -> tuple[Tensor, ...]:
        """The crops, and then the parts of their `Truth`."""
        rows: list[tuple[float, ...]] = []
        outlines: list[tuple[Floats, Box]] = []

        def crop(place: int, index: int) -> Floats:
            planes, shapes = self.one(index, rng)
            rows.extend((place, self._numbers[shape.label], *shape.bbox) for shape in shapes)
            outlines.extend(map(self._bitmap, shapes if self._masks else ()))
            return planes

        crops = stack((crop(place, index) for place, index in enumerate(indices)), len(indices))
        table = _table(rows, 6)
        growth = (_THINNEST - (table[:, 4:] - table[:, 2:4])).clamp(min=0) / 2
        boxes = table[:, 2:] + torch.cat((-growth, growth), 1)
        bitmaps = _table([bitmap for bitmap, _ in outlines], BITMAP_SIDE, BITMAP_SIDE)
        return crops, table[:, 0].long(), table[:, 1].long(), boxes, bitmaps, _table([box for _, box in outlines], 4)

    def _bitmap(self, shape: Shape) -> tuple[Floats, Box]:
        """Empty for a shape that has no outline."""
        pixels, (x, y) = rasterise(shape, self._size)
        if not is_outlined(shape) or not pixels.size:
            return np.zeros((BITMAP_SIDE, BITMAP_SIDE), np.float32), (0, 0, 1, 1)
        square = cv2.resize(pixels.astype(np.float32), (BITMAP_SIDE, BITMAP_SIDE), interpolation=cv2.INTER_AREA)
        return np.asarray(square, np.float32), (x, y, x + pixels.shape[1], y + pixels.shape[0])

    def one(self, index: int, rng: Generator) -> tuple[Floats, list[Shape]]:
        image = self._images[index]
        shapes = tuple(map(self._simplified, image.labels.shapes))
        x0, y0, x1, y1 = (0.0, 0.0, *map(float, size_of(image.pixels)))
        if shapes and rng.random() > _ANYWHERE:
            x0, y0, x1, y1 = shapes[rng.integers(len(shapes))].bbox
        around = rng.uniform(x0, x1), rng.uniform(y0, y1)
        pixels, labels = augment(
            image.pixels, Labels(shapes), self._steps, rng, size=self._size, around=around, white=image.white
        )
        return normalise(pixels, image.white, self._images.spec), [s for s in labels.shapes if not self._is_sliver(s)]

    def _simplified(self, shape: Shape) -> Shape:
        attributes = {"thickness": min(shape.width, shape.height)}
        if self._outlines or not attributes["thickness"]:
            return replace(shape, attributes=attributes)
        return Shape(shape.label, "box", shape.bbox, attributes=attributes)

    def _is_sliver(self, shape: Shape) -> bool:
        cut = min(*shape.bbox[:2], *np.subtract(self._size, shape.bbox[2:])) <= 0
        return bool(cut) and min(shape.width, shape.height) < _SLIVER * shape.attributes["thickness"]


def _table(rows: Sequence[Any], *shape: int) -> Tensor:
    return torch.from_numpy(np.array(rows, np.float32).reshape(-1, *shape))
