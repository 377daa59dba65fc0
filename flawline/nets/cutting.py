"""Cutting augmented training crops from images: most around a defect, the others anywhere."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from flawline.nets.data import Images, Prepared, stack
from flawline.nets.hardware import require_memory
from flawline.vision.augmentation.apply import Window, draw_window, retouch
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.predictor_input import Floats, normalise
from flawline.vision.shapes import Shape, Size
from flawline.vision.warp import move_bounds, shift, size_of, stretch, warp_pixels

_ANYWHERE = 0.2  # the share of a defective image's crops
_ANYWHERE_IN_OVERVIEW = 0.25  # the share of those, and of a good part's
_SMALLEST_IN_OVERVIEW = 8  # network pixels
_CROPS_PER_READ = 4  # where decoding an image would take longer than learning from its crop


class Cut(NamedTuple):
    """A batch. `Cutter.finish` makes the network's input from the first two, once they are on the device."""

    pixels: Tensor
    placing: Tensor  # empty if the pixels are finished already
    shapes: list[tuple[Shape, ...]]  # of each crop


class Cutter:
    def __init__(self, images: Images, steps: Sequence[AugmentationStep], size: Size, on_device: bool = False) -> None:
        """With `on_device`, warping and normalising are left to `finish`."""
        self.images, self.steps, self.size, self._on_device = images, steps, size, on_device
        self._overview = images.spec.overview and images.reduced(images.spec.overview.zoom)
        self._crops_per_read = _CROPS_PER_READ if images.streams else 1

    def cut(self, indices: Sequence[int], rng: Generator, change: Callable[[Shape], Shape] | None = None) -> Cut:
        """`change` is applied to each shape before it moves."""
        drawn: list[tuple[Prepared, Window]] = []
        for index in indices[:: self._crops_per_read]:
            near = self.images[index]
            for _ in range(min(self._crops_per_read, len(indices) - len(drawn))):
                image, shapes, (x0, y0, x1, y1) = self._aim(index, near, rng)
                shapes = tuple(map(change, shapes)) if change else shapes
                around = rng.uniform(x0, x1), rng.uniform(y0, y1)
                drawn.append((image, draw_window(size_of(image.pixels), shapes, self.steps, rng, self.size, around)))
        moved = [window.shapes for _, window in drawn]
        if self._on_device:
            return Cut(*self._unwarped(drawn, rng), moved)
        return Cut(stack((self._warped(*crop, rng) for crop in drawn), len(drawn)), torch.empty(0), moved)

    def finish(self, pixels: Tensor, placing: Tensor) -> Tensor:
        if not len(placing):
            return pixels
        spec, (width, height) = self.images.spec, self.size
        with torch.autocast(pixels.device.type, enabled=False):
            planes = (pixels.permute(0, 3, 1, 2) / placing[:, 6].view(-1, 1, 1, 1) - spec.mean) / spec.std
            grid = functional.affine_grid(placing[:, :6].view(-1, 2, 3), [*planes.shape[:2], height, width], False)
            crops = functional.grid_sample(planes, grid, align_corners=False)
        return crops.contiguous(memory_format=torch.channels_last)

    def _aim(self, index: int, image: Prepared, rng: Generator) -> tuple[Prepared, Sequence[Shape], Sequence[float]]:
        """The image to cut from, its shapes, and the box that the crop is to reach into."""
        shapes, overview = image.labels.shapes, self.images.spec.overview
        target = shapes[rng.integers(len(shapes))] if shapes and rng.random() > _ANYWHERE else None
        box = target.bbox if target else (0, 0, *size_of(image.pixels))
        if not (overview and self._overview):
            return image, shapes, box
        large = target and (target.width > overview.beyond[0] or target.height > overview.beyond[1])
        if not (large if target else rng.random() < _ANYWHERE_IN_OVERVIEW):
            return image, shapes, box
        far = self._overview[index]
        visible = [shape for shape in far.labels.shapes if max(shape.width, shape.height) >= _SMALLEST_IN_OVERVIEW]
        return far, visible, [edge * overview.zoom for edge in box]

    def _fill(self, image: Prepared) -> int:
        """What prediction pads an image with, so that this edge is not new to the network."""
        return round(self.images.spec.mean * image.white)

    def _warped(self, image: Prepared, window: Window, rng: Generator) -> Floats:
        pixels = warp_pixels(image.pixels, window.matrix, self.size, (self._fill(image),) * 3)
        return normalise(retouch(pixels, window.retouches, image.white, rng), image.white, self.images.spec)

    def _unwarped(self, drawn: Sequence[tuple[Prepared, Window]], rng: Generator) -> tuple[Tensor, Tensor]:
        """The part of each image that its crop shows; and for each the matrix of `affine_grid`, and its white."""
        parts, matrices = [], []
        for image, window in drawn:
            back = np.linalg.inv(window.matrix)
            x0, y0, x1, y1 = move_bounds((0, 0, *self.size), back)
            left, top = max(0, math.floor(x0) - 1), max(0, math.floor(y0) - 1)
            part = image.pixels[top : math.ceil(y1) + 1, left : math.ceil(x1) + 1]
            parts.append(np.atleast_3d(retouch(part, window.retouches, image.white, rng)))
            matrices.append(shift(-left, -top) @ back)
        height, width = np.max([part.shape[:2] for part in parts], axis=0).tolist()
        shape, depth = (len(parts), height, width, self.images.spec.channels), np.result_type(*parts)
        require_memory(4 * math.prod(shape))
        pixels, placing = np.empty(shape, np.uint8 if depth == np.uint8 else np.int32), []
        for canvas, part, matrix, (image, _) in zip(pixels, parts, matrices, drawn, strict=True):
            canvas[:] = self._fill(image)
            canvas[: part.shape[0], : part.shape[1]] = part
            between_units = np.linalg.inv(_from_unit((width, height))) @ matrix @ _from_unit(self.size)
            placing.append([*between_units[:2].flat, image.white])
        return torch.from_numpy(pixels), torch.tensor(placing, dtype=torch.float32)


def _from_unit(size: Size) -> np.ndarray:
    """From -1..1, in which torch samples, to pixel edges."""
    return stretch(size[0] / 2, size[1] / 2) @ shift(1, 1)
