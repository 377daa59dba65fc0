"""The pixels of the defect inside a box, by a threshold. It needs nothing else of a station."""

import math
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.raster import Bitmap
from flawline.vision.shapes import Box
from flawline.vision.tones import to_grey

Polarity = Literal["auto", "dark", "bright"]
Region = tuple[Bitmap, tuple[int, int]]  # as large as the box, and its top-left corner
Floats = NDArray[Any]

_MARGIN = 4  # pixels around the box, which show the surface
P = dict(blur=0.7, near=3, rounds=3, noise=4, plane=True, keep=True)


class _Patch:
    """The box with a margin. `sign` makes the defect the brighter."""

    def __init__(self, pixels: Pixels, box: Box, polarity: Polarity) -> None:
        height, width = pixels.shape[:2]
        x0, y0 = min(max(math.floor(box[0]), 0), width - 1), min(max(math.floor(box[1]), 0), height - 1)
        x1, y1 = min(max(math.ceil(box[2]), x0 + 1), width), min(max(math.ceil(box[3]), y0 + 1), height)
        left, top = max(x0 - _MARGIN, 0), max(y0 - _MARGIN, 0)
        grey = to_grey(pixels[top : y1 + _MARGIN, left : x1 + _MARGIN]).astype(np.float32)
        self.grey = cv2.GaussianBlur(grey, (0, 0), P["blur"])
        self.box, self.corner = np.s_[y0 - top : y1 - top, x0 - left : x1 - left], (x0, y0)
        around = np.ones(grey.shape, np.bool_)
        around[self.box] = False
        self.relief, self.grain = _above_surface(self.grey, around if around.any() else ~around)
        lean = np.sum(self.relief[self.box] ** 3, dtype=np.float64)
        self.sign = {"dark": -1, "bright": 1, "auto": 1 if lean > 0 else -1}[polarity]


def otsu_region(pixels: Pixels, box: Box, polarity: Polarity = "auto") -> Region:
    """Otsu's threshold, taken again from only the pixels near the defect, so that a loose box hardly matters."""
    patch = _Patch(pixels, box, polarity)
    relief = patch.sign * patch.relief
    inside, near = relief[patch.box], np.ones(relief.shape, np.bool_)
    for _ in range(P["rounds"]):
        found = inside > _otsu(relief[near].clip(0))
        if not found.any():
            break
        # Specks of the surface's grain reach the threshold too, but rise no further.
        count, numbered = cv2.connectedComponents(found.view(np.uint8))
        peaks = inside >= min(float(inside.max()), max(float(inside[found].mean()), P["noise"] * patch.grain))
        if P["keep"]:
            found &= (np.bincount(numbered[peaks], minlength=count) > 0)[numbered]
        marked = np.zeros(relief.shape, np.uint8)
        marked[patch.box] = found
        near = cv2.dilate(marked, np.ones((2 * P["near"] + 1,) * 2, np.uint8)).view(np.bool_)
    return found, patch.corner


def fixed_region(pixels: Pixels, box: Box, level: float, polarity: Polarity = "auto") -> Region:
    """The pixels beyond a grey level."""
    patch = _Patch(pixels, box, polarity)
    return patch.sign * (patch.grey[patch.box] - level) > 0, patch.corner


def adaptive_region(pixels: Pixels, box: Box, offset: float, polarity: Polarity = "auto") -> Region:
    """The pixels that lie more than `offset` grey levels from the mean of a window as large as the box."""
    patch = _Patch(pixels, box, polarity)
    mean = cv2.blur(patch.grey, (max(patch.grey.shape) | 1,) * 2, borderType=cv2.BORDER_REPLICATE)
    return patch.sign * (patch.grey - mean)[patch.box] > offset, patch.corner


def _above_surface(grey: Floats, around: Bitmap) -> tuple[Floats, float]:
    """Grey above the plane through the surroundings, which takes out uneven light; and their grain."""
    rows, columns = (axis[:: int(around.sum()) // 2000 + 1] for axis in np.nonzero(around))
    values, terms = grey[rows, columns], np.column_stack((rows - rows.mean(), columns - columns.mean(), rows * 0 + 1))
    misses = np.abs(values - np.median(values))
    for _ in range(2):
        calm = misses <= 3 * np.median(misses) + 1e-3
        plane = np.linalg.lstsq(terms[calm], values[calm], rcond=None)[0]
        if not P["plane"]:
            plane = np.array([0, 0, np.median(values)])
        misses = np.abs(values - terms @ plane)
    down, across = np.ogrid[: grey.shape[0], : grey.shape[1]]
    surface = np.float32(plane[0] * (down - rows.mean()) + plane[2]) + np.float32(plane[1] * (across - columns.mean()))
    return grey - surface, float(np.median(misses)) / 0.6745


def _otsu(values: Floats) -> float:
    step = max(float(values.max()), 1e-6) / 255
    level, _ = cv2.threshold((values / step).astype(np.uint8), 0, 255, cv2.THRESH_OTSU)
    return (level + 1) * step
