"""The pixels of the defect inside a box, by a threshold. It needs nothing else of a station."""

import math
from typing import Literal

import cv2
import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.raster import Bitmap
from flawline.vision.shapes import Box
from flawline.vision.station.robust import Array, fit, middle, spread
from flawline.vision.tones import to_grey

Polarity = Literal["auto", "dark", "bright"]
Region = tuple[Bitmap, tuple[int, int]]  # as large as the box, and its top-left corner

_MARGIN = 4  # pixels around the box, which show the surface
_NEAR = 2  # pixels around the defect, at least, that the second threshold sees
_SMOOTHING = 0.7
_FLAT = 0.1  # grey levels; less is only rounding
_ABOVE_GRAIN = 4  # standard deviations


class _Patch:
    """The box with a margin. `sign` makes the defect the brighter, and `relief` is how far it stands out."""

    def __init__(self, pixels: Pixels, box: Box, polarity: Polarity) -> None:
        height, width = pixels.shape[:2]
        x0, y0 = min(max(math.floor(box[0]), 0), width - 1), min(max(math.floor(box[1]), 0), height - 1)
        x1, y1 = min(max(math.ceil(box[2]), x0 + 1), width), min(max(math.ceil(box[3]), y0 + 1), height)
        left, top = max(x0 - _MARGIN, 0), max(y0 - _MARGIN, 0)
        grey = to_grey(pixels[top : y1 + _MARGIN, left : x1 + _MARGIN]).astype(np.float32)
        self.grey = cv2.GaussianBlur(grey, (0, 0), _SMOOTHING)
        self.box, self.corner = np.s_[y0 - top : y1 - top, x0 - left : x1 - left], (x0, y0)
        around = np.ones(grey.shape, np.bool_)
        around[self.box] = False
        relief, self.grain = _above_surface(self.grey, around if around.any() else ~around)
        signs = {"dark": (-1,), "bright": (1,), "auto": (-1, 1)}[polarity]
        reliefs = {sign: _without_background(sign * relief, self.box) for sign in signs}
        self.sign = max(signs, key=lambda sign: _prominence(reliefs[sign][self.box]))
        self.relief = reliefs[self.sign]


def otsu_region(pixels: Pixels, box: Box, polarity: Polarity = "auto") -> Region:
    """Otsu's threshold, taken again from only the pixels near the defect, so that a loose box hardly matters."""
    patch = _Patch(pixels, box, polarity)
    relief = patch.relief
    found = _above(relief[patch.box], _otsu(relief), patch.grain)
    if found.any():
        elsewhere = np.ones(relief.shape, np.uint8)
        elsewhere[patch.box] = ~found
        near = cv2.distanceTransform(elsewhere, cv2.DIST_C, 3) <= max(_NEAR, 0.15 * math.sqrt(np.count_nonzero(found)))
        found = _above(relief[patch.box], _otsu(relief[near]), patch.grain)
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


def _above_surface(grey: Array, around: Bitmap) -> tuple[Array, float]:
    """Grey above the plane through the surroundings, which takes out uneven light; and their grain."""
    places = np.flatnonzero(around)
    places = places[:: len(places) // 300 | 1]
    values, terms = grey.ravel()[places].astype(np.float64), np.ones((len(places), 3))
    terms[:, 0], terms[:, 1] = np.divmod(places, grey.shape[1])
    plane, misses = fit(terms, values, rounds=2, misses=values - middle(values))
    down, across, level = plane.tolist()
    rows, columns = (np.arange(side, dtype=np.float32) for side in grey.shape)
    return grey - (down * rows + level)[:, None] - across * columns, spread(misses)


def _without_background(relief: Array, box: tuple[slice, slice]) -> Array:
    """Near the part's edge, a loose box takes in what lies beyond: a band along one side that runs past both ends."""
    rows, columns = box
    return relief - np.maximum(_band(relief, columns)[:, None], _band(relief.T, rows))


def _band(relief: Array, inside: slice) -> Array:
    """For each row, the relief that it has both left and right of the box, as do all rows up to the top or bottom."""
    if inside.stop - inside.start == relief.shape[1]:  # the box spans the image
        return np.zeros(len(relief), np.float32)
    through = np.minimum(relief[:, :2].mean(axis=1), relief[:, -2:].mean(axis=1))
    bridged = cv2.dilate(through[:, None], np.ones((5, 1), np.uint8)).ravel()
    reached = np.maximum(np.minimum.accumulate(bridged), np.minimum.accumulate(bridged[::-1])[::-1])
    return np.minimum(through, reached).clip(0)


def _prominence(relief: Array) -> float:
    """The middle of the box counts most, since the defect is there however loose the box is."""
    down, across = (np.hanning(side + 2)[1:-1] for side in relief.shape)
    above = relief.clip(0)
    return float(down @ (above * above * above) @ across)


def _otsu(values: Array) -> float:
    low, high = float(values.min()), float(values.max())
    step = max(high - low, _FLAT) / 255
    level, _ = cv2.threshold(((values - low) / step).astype(np.uint8), 0, 255, cv2.THRESH_OTSU)
    return low + max((level + 1) * step, _FLAT)


def _above(relief: Array, level: float, grain: float) -> Bitmap:
    """Without the specks of the surface's grain, which reach the level too but rise no further."""
    found = relief > level
    if not found.any():
        return found
    count, numbered = cv2.connectedComponents(found.view(np.uint8))
    if count == 2:
        return found
    peaks = found & (relief >= min(float(middle(relief[found])), _ABOVE_GRAIN * grain))
    return np.isin(numbered, numbered[peaks], kind="table")
