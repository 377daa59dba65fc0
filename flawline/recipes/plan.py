"""One set of rules from the sizes of images and labels to a detector's scale, strides, crops and batch."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flawline.errors import UserError
from flawline.recipes.settings import DetectorSettings, Settings
from flawline.recipes.targets import labels_of
from flawline.vision.model_folder import MAX_SCALE, MIN_SCALE, SIDE_MULTIPLE
from flawline.vision.preprocessing.steps import output_size
from flawline.vision.samples import Sample
from flawline.vision.shapes import Size

# In the network's pixels.
_SMALL_DEFECT = 22  # what small defects are reduced to
_TINY_DEFECT = 12  # and what tiny ones are enlarged to, at most twofold
_THIN_DEFECT = 4
_LARGE_DEFECT = 448
_FINE_STRIDE_BELOW = 28
_SHORTEST_IMAGE = 192
_CROP_RANGE = (160, 512)
_BATCH_PIXELS = 16 * 192**2


@dataclass(frozen=True)
class Plan:
    image_size: int
    scale: float
    strides: tuple[int, ...]
    crop: Size
    batch_size: int


def typical_size(samples: Sequence[Sample], settings: Settings) -> Size:
    """The median image's size after preprocessing."""
    width, height = np.median([output_size(sample.size, settings.preprocessing) for sample in samples], axis=0)
    return round(width), round(height)


def shape_sizes(samples: Sequence[Sample], settings: Settings) -> NDArray[np.float64]:
    """Width and height of each shape after preprocessing."""
    sizes = []
    for sample in samples:
        x, y = np.divide(output_size(sample.size, settings.preprocessing), sample.size).tolist()
        sizes += [(shape.width * x, shape.height * y) for shape in labels_of(sample).shapes]
    return np.reshape(sizes, (-1, 2)).clip(min=1)


def plan_for(train: Sequence[Sample], settings: DetectorSettings) -> Plan:
    sizes = typical_size(train, settings), shape_sizes(train, settings)
    return make_plan(*sizes, settings.image_size, settings.crop_size)


def make_plan(image: Size, shapes: NDArray[np.float64], image_size: int | None, crop_size: int | None) -> Plan:
    """`image` is the typical size, `shapes` the width and height of each label; the other two are settings."""
    small = float(np.quantile(np.sqrt(shapes.prod(axis=1)), 0.1))
    thin = float(np.quantile(shapes.min(axis=1), 0.1))
    large = np.quantile(shapes, 0.95, axis=0)
    if not image_size:
        least = min(2, max(_TINY_DEFECT / small, _SHORTEST_IMAGE / max(image)))
        wanted = min(1, max(_SMALL_DEFECT / small, _THIN_DEFECT / thin), _LARGE_DEFECT / large.max())
        image_size = min(16_384, max(32, round(max(least, wanted) * max(image))))
    scale = image_size / max(image)
    if not MIN_SCALE <= scale <= MAX_SCALE:
        raise UserError(
            f"An image size of {image_size} would scale these images {scale:.3g} times, and the limits are "
            f"{MIN_SCALE} and {MAX_SCALE}. Change the image size (image_size)."
        )
    # A crop holds a large defect with some of its surroundings, and is never larger than the image needs.
    wanted_crop = (crop_size,) * 2 if crop_size else np.clip(1.5 * large * scale, *_CROP_RANGE)
    width, height = (_rounded_up(min(side * scale, most)) for side, most in zip(image, wanted_crop, strict=True))
    strides = (8, 16, 32) if min(small, 2 * thin) * scale < _FINE_STRIDE_BELOW else (16, 32)
    return Plan(image_size, scale, strides, (width, height), int(np.clip(_BATCH_PIXELS // (width * height), 4, 16)))


def _rounded_up(side: float) -> int:
    return max(2, math.ceil(round(side) / SIDE_MULTIPLE)) * SIDE_MULTIPLE
