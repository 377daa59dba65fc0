"""Cutting a large image into overlapping tiles, so that the network's memory does not grow with the image."""

import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.model_folder import SIDE_MULTIPLE, InputSpec
from flawline.vision.predictor_input import Floats, normalise

TILE, TILE_OVERLAP = 2048, 256  # the longest side and the overlap, in the network's pixels


class Tile(NamedTuple):
    left: int
    top: int
    right: int
    bottom: int
    core: tuple[int, int, int, int]  # the part that is nearer to this tile's middle; the cores partition the image


def tiles(pixels: Pixels, white: int, spec: InputSpec) -> Iterator[tuple[Tile, Floats]]:
    """Row by row, each with the network's input, which is padded at the right and the bottom."""
    for down, across in itertools.product(_spans(pixels.shape[0]), _spans(pixels.shape[1])):
        left, top, right, bottom, *core = itertools.chain(*zip(across, down, strict=True))
        planes = normalise(pixels[top:bottom, left:right], white, spec)
        padding = [(0, 0), *((0, -side % SIDE_MULTIPLE) for side in planes.shape[1:])]
        yield Tile(left, top, right, bottom, (core[0], core[1], core[2], core[3])), np.pad(planes, padding)


def _spans(length: int) -> list[tuple[int, int, int, int]]:
    """Start and stop of each tile, then of its core. Tiles are alike in size, and start on the network's grid."""
    count = max(1, math.ceil((length - TILE_OVERLAP) / (TILE - TILE_OVERLAP)))
    step = math.ceil((length - TILE_OVERLAP) / count / SIDE_MULTIPLE) * SIDE_MULTIPLE
    starts = [index * step for index in range(count)]
    stops = [*(start + TILE_OVERLAP for start in starts[1:]), length]
    seams = [0, *(start + TILE_OVERLAP // 2 for start in starts[1:]), length]
    return list(zip(starts, stops, seams[:-1], seams[1:], strict=True))
