"""Cutting a large image into overlapping tiles, so that the network's memory does not grow with the image."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.model_folder import SIDE_MULTIPLE, InputSpec
from flawline.vision.predictor_input import Floats, normalise

# In the network's pixels. Smaller tiles lose more to the overlap than they gain from the processor's cache, and
# larger ones take much more memory for little speed.
TILE, TILE_OVERLAP = 2048, 256


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    core: tuple[int, int, int, int]  # the part that is nearer to this tile's middle; the cores partition the image


def is_tiled(pixels: Pixels) -> bool:
    return max(pixels.shape[:2]) > TILE


def tiles(pixels: Pixels, white: int, spec: InputSpec) -> Iterator[tuple[Tile, Floats]]:
    """Row by row, each with the network's input, which is padded at the right and the bottom."""
    for (top, bottom, y0, y1), (left, right, x0, x1) in itertools.product(*map(_spans, pixels.shape[:2])):
        planes = normalise(pixels[top:bottom, left:right], white, spec)
        down, across = (-side % SIDE_MULTIPLE for side in planes.shape[1:])
        if down or across:
            planes = np.pad(planes, ((0, 0), (0, down), (0, across)))
        yield Tile(left, top, right, bottom, (x0, y0, x1, y1)), planes


def _spans(length: int) -> list[tuple[int, int, int, int]]:
    """Start and stop of each tile, then of its core. Tiles are alike in size, and start on the network's grid."""
    count = max(1, math.ceil((length - TILE_OVERLAP) / (TILE - TILE_OVERLAP)))
    step = math.ceil((length - TILE_OVERLAP) / count / SIDE_MULTIPLE) * SIDE_MULTIPLE
    starts = [index * step for index in range(count)]
    stops = [*(start + TILE_OVERLAP for start in starts[1:]), length]
    seams = [0, *(start + TILE_OVERLAP // 2 for start in starts[1:]), length]
    return list(zip(starts, stops, seams[:-1], seams[1:], strict=True))
