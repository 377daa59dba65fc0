"""One set of rules from the labels, the budget and the hardware to a detector's scale, strides, crops and batch."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flawline.errors import UserError
from flawline.recipes.means import ORDINARY_CROP, Means, means_for
from flawline.recipes.settings import DetectorSettings, Settings
from flawline.recipes.targets import labels_of
from flawline.vision.model_folder import MAX_SCALE, MIN_SCALE, SIDE_MULTIPLE, Overview
from flawline.vision.preprocessing.steps import output_size
from flawline.vision.samples import Sample
from flawline.vision.shapes import Size

Sizes = NDArray[np.float64]  # a row of width and height for each label

NECK_WIDTHS = {32: 64, 16: 64, 8: 32}  # the fast detector's channels at each stride

# In the network's pixels.
_SMALL_DEFECT = 22, 32  # small defects are reduced to no less than the first, and need no more than the second
_TINY_DEFECT = 14  # what tinier ones are enlarged to, at most twofold
_THIN_DEFECT = 4
_FINE_STRIDE_BELOW = 26
_QUICK_IMAGE = 800  # up to this side, prediction is too quick to be worth reducing for
_ENLARGED_IMAGE = 384  # a large budget enlarges small images up to this
_SNAPPED_IMAGE = 512  # up to this side, the padding to whole cells is a good part of the work

_SMALLEST_CROP = 5 / 6  # of the side that the budget suits; around tiny defects, the rest teaches the background
_SURROUNDINGS = 1.5  # a crop's side over that of the defect in it
_LARGEST_CROP, _LARGEST_WIDE_CROP = 1.8, 6  # times the area that the budget suits
FILLING = 0.8  # of a crop's side: a larger defect is seldom seen whole
_LARGE_SHARE = 0.03  # of the labels, from which those too large for a crop get a wider one, or else an overview
_OVERVIEW_ZOOM = 0.125, 0.5
_BATCH_PIXELS = 16 * ORDINARY_CROP**2
_LARGEST_BATCH = 2.25  # times that, which bounds the memory


@dataclass(frozen=True)
class Plan:
    image_size: int
    scale: float
    strides: tuple[int, ...]
    crop: Size
    batch_size: int
    means: Means
    wide_crop: Size | None = None  # for defects that are too large for `crop`
    overview: Overview | None = None  # for those too large for both

    def as_seen(self, shapes: Sizes) -> Sizes:
        """The sizes at which the network learns these labels."""
        sizes = shapes * self.scale
        if self.overview:
            sizes[(sizes > self.overview.beyond).any(axis=1)] *= self.overview.zoom
        return sizes


def typical_size(samples: Sequence[Sample], settings: Settings) -> Size:
    """The median image's size after preprocessing."""
    width, height = np.median([output_size(sample.size, settings.preprocessing) for sample in samples], axis=0)
    return round(width), round(height)


def shape_sizes(samples: Sequence[Sample], settings: Settings) -> Sizes:
    """Width and height of each shape after preprocessing."""
    sizes = []
    for sample in samples:
        x, y = np.divide(output_size(sample.size, settings.preprocessing), sample.size).tolist()
        sizes += [(shape.width * x, shape.height * y) for shape in labels_of(sample).shapes]
    return np.reshape(sizes, (-1, 2)).clip(min=1)


def plan_for(train: Sequence[Sample], settings: DetectorSettings, gpu: bool) -> Plan:
    sizes = typical_size(train, settings), shape_sizes(train, settings)
    return make_plan(*sizes, means_for(settings, gpu), settings.image_size, settings.crop_size)


def make_plan(
    image: Size, shapes: Sizes, means: Means, image_size: int | None = None, crop_size: int | None = None
) -> Plan:
    """`image` is the typical size. The last two are settings."""
    small = float(np.quantile(np.sqrt(shapes.prod(axis=1)), 0.1))
    thin = float(np.quantile(shapes.min(axis=1), 0.1))
    image_size = image_size or _image_size(image, shapes, small, thin, means.detail)
    scale = image_size / max(image)
    if not MIN_SCALE <= scale <= MAX_SCALE:
        raise UserError(
            f"An image size of {image_size} would scale these images {scale:.3g} times, and the limits are "
            f"{MIN_SCALE} and {MAX_SCALE}. Change the image size (image_size)."
        )
    frame = np.array([_whole_cells(side * scale, math.ceil) for side in image])
    crop = np.minimum(frame, crop_size or _crop(frame, shapes * scale, ORDINARY_CROP * means.detail))
    strides = (8, 16, 32) if min(small, 2 * thin) * scale < _FINE_STRIDE_BELOW else (16, 32)
    batch_pixels = _BATCH_PIXELS * min(means.detail**2, _LARGEST_BATCH)
    batch_size = int(np.clip(batch_pixels // crop.prod(), 4, 16)) * (2 if means.gpu else 1)
    wide = None if crop_size else _wide_crop(frame, crop, shapes * scale, ORDINARY_CROP * means.detail)
    overview = _overview(frame, np.array(wide or crop), shapes * scale)
    return Plan(image_size, scale, strides, (int(crop[0]), int(crop[1])), batch_size, means, wide, overview)


def _image_size(image: Size, shapes: Sizes, small: float, thin: float, detail: float) -> int:
    """As fine as the budget affords for a crop around a large defect, and always fine enough for the small ones.

    A box does not tell how thin the crack in it is, so nothing is reduced further than it must be.
    """
    side = max(image)
    around_large = np.minimum(image, _SURROUNDINGS * np.quantile(shapes, 0.75, axis=0))
    affordable = ORDINARY_CROP / math.sqrt(around_large.prod())
    useful = max(_SMALL_DEFECT[1] / small, _QUICK_IMAGE / side)
    needed = max(_SMALL_DEFECT[0] / small, _THIN_DEFECT / thin)
    scale = min(1, max(needed, min(affordable, useful)))
    scale = min(2, max(scale, _TINY_DEFECT / small, ORDINARY_CROP / side))
    scale = min(scale * detail, max(scale, 1, min(2, _ENLARGED_IMAGE / side)))
    pixels = scale * side
    return _whole_cells(pixels, round) if pixels <= _SNAPPED_IMAGE else min(16_384, round(pixels))


def _crop(frame: NDArray[np.int64], sizes: Sizes, suited: float) -> list[int]:
    """Around nearly every defect if that is affordable; or else around the middling ones."""

    def around(share: float) -> Sizes:
        return np.minimum(frame, np.maximum(_SURROUNDINGS * np.quantile(sizes, share, axis=0), _SMALLEST_CROP * suited))

    wanted = around(0.9)
    if wanted.prod() > _LARGEST_CROP * suited**2:
        wanted = np.minimum(frame, np.maximum(around(0.5), suited))
        wanted *= min(1, math.sqrt(_LARGEST_CROP * suited**2 / wanted.prod()))
    return [_whole_cells(side, math.ceil) for side in wanted]


def _limits(frame: NDArray[np.int64], crop: NDArray[np.int64]) -> Sizes:
    """The width and height from which a defect is too large. A crop that spans the typical image cuts few."""
    return np.where(crop < frame, FILLING * crop, crop / FILLING)


def _wide_crop(frame: NDArray[np.int64], crop: NDArray[np.int64], sizes: Sizes, suited: float) -> Size | None:
    large = (sizes > _limits(frame, crop)).any(axis=1)
    if large.mean() < _LARGE_SHARE:
        return None
    largest = np.quantile(sizes[large], 0.85, axis=0)
    wanted = np.maximum(crop, np.minimum(_SURROUNDINGS * largest, np.maximum(frame, largest)))
    wanted = np.maximum(crop, wanted * min(1, math.sqrt(_LARGEST_WIDE_CROP * suited**2 / wanted.prod())))
    return _whole_cells(wanted[0], math.ceil), _whole_cells(wanted[1], math.ceil)


def _overview(frame: NDArray[np.int64], crop: NDArray[np.int64], sizes: Sizes) -> Overview | None:
    beyond = _limits(frame, crop)
    excess = (sizes / beyond).max(axis=1)
    if np.mean(excess * FILLING > 1) < _LARGE_SHARE:
        return None
    zoom = np.clip(1 / np.quantile(excess[excess > 1], 0.9), *_OVERVIEW_ZOOM)
    return Overview(zoom=round(zoom, 3), beyond=beyond.round().tolist())


def _whole_cells(side: float, rounding: Callable[[float], int]) -> int:
    return max(2, rounding(round(side) / SIDE_MULTIPLE)) * SIDE_MULTIPLE
