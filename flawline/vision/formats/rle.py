"""COCO's run lengths, which go down the columns of the whole image."""

from typing import Any

import numpy as np

from flawline.vision import raster
from flawline.vision.formats.text import FormatError
from flawline.vision.shapes import Shape, Size


def _unpacked(packed: str) -> list[int]:
    """Each letter holds five bits; from the fourth on, a count is stored as its difference from two before."""
    counts: list[int] = []
    value = shift = 0
    for code in packed.encode():
        value |= (code - 48 & 0x1F) << shift
        shift += 5
        if shift > 40:
            raise FormatError("its run lengths are damaged")
        if not code - 48 & 0x20:
            value -= (1 << shift) if code - 48 & 0x10 else 0
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts


def to_mask(label: str, counts: list[int] | str, size: Size, **extra: Any) -> Shape:
    runs = np.array(_unpacked(counts) if isinstance(counts, str) else counts, np.int64)
    width, height = size
    if runs.ndim != 1 or not runs.size or not 0 <= runs.min() <= runs.max() <= runs.sum() == width * height:
        raise FormatError(f"its run lengths do not add up to {width} x {height} pixels")
    # Leave out the empty columns on either side.
    left = int(runs[0]) // height
    runs[0] %= height
    if len(runs) % 2:
        runs[-1] %= height
    columns = np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(-1, height)
    mask = columns.size and raster.mask_from_bitmap(label, np.ascontiguousarray(columns.T), (left, 0), **extra)
    if not mask:
        raise FormatError("the mask is empty")
    return mask


def from_mask(shape: Shape, size: Size) -> list[int]:
    bitmap, (left, top) = raster.rasterise(shape, size)
    columns, rows = np.nonzero(np.diff(bitmap.T, axis=1, prepend=False, append=False))
    # A run that goes on at the top of the next column has no end and no start there.
    changes, repeats = np.unique((columns + left) * size[1] + rows + top, return_counts=True)
    counts = np.diff(changes[repeats == 1], prepend=0, append=size[0] * size[1]).tolist()
    return counts if counts[-1] else counts[:-1]
