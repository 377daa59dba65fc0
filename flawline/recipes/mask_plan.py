"""The segmenter's rule from labels to scale and crop. A mask's thickness counts here, which its box does not show."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from statistics import median
from typing import ClassVar

import numpy as np

from flawline.recipes.means import means_for
from flawline.recipes.plan import Plan, make_plan, shape_sizes, typical_size
from flawline.recipes.settings import DetectorSettings
from flawline.recipes.targets import labels_of
from flawline.vision.model_folder import SIDE_MULTIPLE
from flawline.vision.samples import Sample
from flawline.vision.shapes import Shape

DECODER_WIDTHS = {32: 96, 16: 64, 8: 48, 4: 32}  # channels at each stride

# In the network's pixels.
_THICK_ENOUGH = 12
_HAIRLINE = 2.25  # a defect stays at least as thick as the geometric mean of this and its own thickness
_LARGE_DEFECT = 224
_SHORTEST_IMAGE = 256
_CROP_RANGE = (160, 256)

_ELONGATED, _ALIKE = 2, 4  # as ratios: of length to breadth, and of two breadths


class SegmenterSettings(DetectorSettings):
    """The detector's settings, with auto values by the rule for masks."""

    enough_crops: ClassVar[int] = 150_000


def mask_plan_for(train: Sequence[Sample], settings: SegmenterSettings, gpu: bool) -> Plan:
    image, shapes, means = typical_size(train, settings), shape_sizes(train, settings), means_for(settings, gpu)
    side, large = max(image), float(np.quantile(shapes.max(axis=1), 0.9))
    thin = _thinnest_class(train) * side / float(np.median([max(sample.size) for sample in train]))
    least = min(2, max(math.sqrt(_HAIRLINE / thin), _SHORTEST_IMAGE / side))
    scale = max(least, min(1, means.detail * min(_THICK_ENOUGH / thin, _LARGE_DEFECT / large)))
    image_size = settings.image_size or min(16_384, max(32, round(scale * side)))
    crop = np.clip(large * image_size / side, _CROP_RANGE[0], _CROP_RANGE[1] * means.detail)
    plan = make_plan(
        image, shapes, means, image_size, settings.crop_size or round(crop / SIDE_MULTIPLE) * SIDE_MULTIPLE
    )
    return replace(plan, strides=tuple(sorted(DECODER_WIDTHS)), overview=None)


def direction_tells_classes(train: Sequence[Sample]) -> bool:
    """Whether a quarter turn would make one class look like another, as with cracks along and across a strip."""
    sizes = [np.median([(shape.width, shape.height) for shape in shapes], axis=0) for shapes in _by_class(train)]
    lying = [max(height, 1) for width, height in sizes if width > _ELONGATED * height]
    upright = [max(width, 1) for width, height in sizes if height > _ELONGATED * width]
    return any(max(pair) < _ALIKE * min(pair) for pair in product(lying, upright))


def _thinnest_class(train: Sequence[Sample]) -> float:
    """Its median thickness, which the specks that a brush leaves do not sway."""
    return max(1, min(median(map(_thickness, shapes)) for shapes in _by_class(train)))


def _by_class(train: Sequence[Sample]) -> list[list[Shape]]:
    by_class = defaultdict(list)
    for sample in train:
        for shape in labels_of(sample).shapes:
            by_class[shape.label].append(shape)
    return list(by_class.values())


def _thickness(shape: Shape) -> float:
    match shape.kind:
        case "polyline" | "point":
            return _HAIRLINE
        case "mask":
            area = float(sum(shape.runs[1::2]))
        case "polygon":
            x, y = np.transpose(shape.points)
            area = abs(x @ np.roll(y, 1) - y @ np.roll(x, 1)) / 2
        case "circle" | "ellipse":
            area = math.pi * math.prod(shape.radii)
        case "box":
            area = shape.width * shape.height
    return area / max(shape.width, shape.height, 1)
