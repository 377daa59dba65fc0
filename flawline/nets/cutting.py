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
from flawline.recipes.plan import FILLING
from flawline.vision.augmentation.apply import Window, draw_window, retouch
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.predictor_input import Floats, normalise
from flawline.vision.shapes import Shape, Size
from flawline.vision.warp import move_bounds, shift, size_of, stretch, warp_pixels

_ANYWHERE = 0.2  # the share of a defective image's crops
_ANYWHERE_IN_OVERVIEW = 0.25  # the share of those, and of a good part's
_SMALLEST_IN_OVERVIEW, _THIN_IN_OVERVIEW = 8, 2  # network pixels
_MOST_WIDE_BATCHES, _FEWEST_WIDE = 0.4, 3  # as a share, and as crops in one
_CROPS_PER_READ = 4  # where decoding an image would take longer than learning from its crop


class Cut(NamedTuple):
    """A batch. `Cutter.finish` makes the network's input from the first two, once they are on the device."""

    pixels: Tensor
    placing: Tensor  # empty if the pixels are finished already
    shapes: list[tuple[Shape, ...]]  # of each crop
    size: Size


class Cutter:
    def __init__(
        self,
        images: Images,
        steps: Sequence[AugmentationStep],
        size: Size,
        wide_size: Size | None = None,
        on_device: bool = False,
    ) -> None:
        """Some batches are a few crops of `wide_size`, for the defects that are too large for `size`.

        With `on_device`, warping and normalising are left to `finish`.
        """
        self.images, self.steps, self.size, self._wide_size, self._on_device = images, steps, size, wide_size, on_device
        self._overview = images.spec.overview and images.reduced(images.spec.overview.zoom)
        self._crops_per_read = _CROPS_PER_READ if images.streams else 1

    def cut(self, indices: Sequence[int], rng: Generator, change: Callable[[Shape], Shape] | None = None) -> Cut:
        """`change` is applied to each shape before it moves."""
        size, indices = self._suited(indices, rng)
        drawn: list[tuple[Prepared, Window]] = []
        for index in indices[:: self._crops_per_read]:
            near = self.images[index]
            for _ in range(min(self._crops_per_read, len(indices) - len(drawn))):
                image, shapes, (x0, y0, x1, y1) = self._aim(index, near, size, rng)
                shapes = tuple(map(change, shapes)) if change else shapes
                around = rng.uniform(x0, x1), rng.uniform(y0, y1)
                drawn.append((image, draw_window(size_of(image.pixels), shapes, self.steps, rng, size, around)))
        moved = [window.shapes for _, window in drawn]
        if self._on_device:
            return Cut(*self._unwarped(drawn, size, rng), moved, size)
        return Cut(stack((self._warped(*crop, size, rng) for crop in drawn), len(drawn)), torch.empty(0), moved, size)

    def finish(self, pixels: Tensor, placing: Tensor) -> Tensor:
        if not len(placing):
            return pixels
        spec, (width, height) = self.images.spec, placing[0, 7:].long().tolist()
        with torch.autocast(pixels.device.type, enabled=False):
            planes = (pixels.permute(0, 3, 1, 2) / placing[:, 6].view(-1, 1, 1, 1) - spec.mean) / spec.std
            grid = functional.affine_grid(placing[:, :6].view(-1, 2, 3), [*planes.shape[:2], height, width], False)
            crops = functional.grid_sample(planes, grid, align_corners=False)
        return crops.contiguous(memory_format=torch.channels_last)

    def _suited(self, indices: Sequence[int], rng: Generator) -> tuple[Size, Sequence[int]]:
        """A batch's crop size, and those of the images that suit it. Crops that cut large defects teach pieces."""
        if not self._wide_size:
            return self.size, indices
        large = {index: [self._is_large(*size) for size in self.images.shape_sizes(index)] for index in indices}
        with_large = [index for index in indices if any(large[index])]
        others = [index for index in indices if not (large[index] and all(large[index]))]
        count = max(min(_FEWEST_WIDE, len(indices)), len(indices) * math.prod(self.size) // math.prod(self._wide_size))
        if others and rng.random() > min(_MOST_WIDE_BATCHES, len(with_large) / count):
            return self.size, np.resize(others, len(indices)).tolist()
        some = with_large[: count - bool(others)]
        return self._wide_size, [*some, *(index for index in indices[::-1] if index not in some), *indices][:count]

    def _is_large(self, width: float, height: float) -> bool:
        (across, down), (wide_across, wide_down) = self.size, self._wide_size or self.size
        return (wide_across > across and width > FILLING * across) or (wide_down > down and height > FILLING * down)

    def _aim(
        self, index: int, image: Prepared, size: Size, rng: Generator
    ) -> tuple[Prepared, Sequence[Shape], Sequence[float]]:
        """The image to cut from, its shapes, and the box that the crop is to reach into."""
        shapes, overview = image.labels.shapes, self.images.spec.overview
        suited = [
            shape for shape in shapes if self._is_large(shape.width, shape.height) == (size != self.size)
        ] or shapes
        target = suited[rng.integers(len(suited))] if shapes and rng.random() > _ANYWHERE else None
        box = target.bbox if target else (0, 0, *size_of(image.pixels))
        if not (overview and self._overview):
            return image, shapes, box
        large = target and (target.width > overview.beyond[0] or target.height > overview.beyond[1])
        if target and large and min(target.width, target.height) * overview.zoom < _THIN_IN_OVERVIEW:
            large = rng.random() < 0.5  # it may hardly show there, so its pieces are learnt too
        if not (large if target else rng.random() < _ANYWHERE_IN_OVERVIEW):
            return image, shapes, box
        far = self._overview[index]
        visible = [shape for shape in far.labels.shapes if max(shape.width, shape.height) >= _SMALLEST_IN_OVERVIEW]
        return far, visible, [edge * overview.zoom for edge in box]

    def _fill(self, image: Prepared) -> int:
        """What prediction pads an image with, so that this edge is not new to the network."""
        return round(self.images.spec.mean * image.white)

    def _warped(self, image: Prepared, window: Window, size: Size, rng: Generator) -> Floats:
        pixels = warp_pixels(image.pixels, window.matrix, size, (self._fill(image),) * 3)
        return normalise(retouch(pixels, window.retouches, image.white, rng), image.white, self.images.spec)

    def _unwarped(self, drawn: Sequence[tuple[Prepared, Window]], size: Size, rng: Generator) -> tuple[Tensor, Tensor]:
        """The part of each image that its crop shows; and for each the matrix of `affine_grid`, white and size."""
        parts, matrices = [], []
        for image, window in drawn:
            back = np.linalg.inv(window.matrix).astype(np.float64)
            x0, y0, x1, y1 = move_bounds((0, 0, *size), back)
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
            between_units = np.linalg.inv(_from_unit((width, height))) @ matrix @ _from_unit(size)
            placing.append([*between_units[:2].flat, image.white, *size])
        return torch.from_numpy(pixels), torch.tensor(placing, dtype=torch.float32)


def _from_unit(size: Size) -> np.ndarray:
    """From -1..1, in which torch samples, to pixel edges."""
    return stretch(size[0] / 2, size[1] / 2) @ shift(1, 1)
