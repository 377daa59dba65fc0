"""Preprocessing one image. Only resizing moves pixels, so `warp.resize_shapes` maps shapes there and back."""

from collections.abc import Sequence

import cv2
import numpy as np
import pywt

from flawline.vision import tones
from flawline.vision.images import Pixels
from flawline.vision.preprocessing import steps as table
from flawline.vision.shapes import Size
from flawline.vision.warp import size_of

_MEDIAN_OF_NOISE = 0.6745  # the median magnitude of Gaussian noise, in standard deviations


def preprocess(pixels: Pixels, steps: Sequence[table.PreprocessingStep], white: int | None = None) -> Pixels:
    """The steps' result, at the same depth. Pass `white` to treat all of a camera's 16-bit images alike."""
    if not steps:
        return pixels
    white = white or tones.white_level(pixels)
    for step in steps:
        match step:
            case table.WeightedGrey() if pixels.ndim == 3:
                weights = np.array([[step.red, step.green, step.blue]])
                pixels = cv2.transform(pixels, weights / weights.sum())
            case table.LogGrey():
                pixels = tones.log_grey(pixels, step.strength, white)
            case table.HaarDenoise():
                pixels = cv2.merge([_denoise(plane, step, white) for plane in cv2.split(pixels)])
            case table.Clahe():
                pixels = _equalise(pixels, step, white)
            case table.Resize():
                pixels = resize(pixels, step.size_for(size_of(pixels)))
    return pixels


def resize(pixels: Pixels, size: Size) -> Pixels:
    width, height = size_of(pixels)
    if size == (width, height):
        return pixels
    shrinks = size[0] < width or size[1] < height
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)


def _denoise(plane: Pixels, step: table.HaarDenoise, white: int) -> Pixels:
    levels = min(step.levels, pywt.dwtn_max_level(plane.shape, "haar"))
    if not levels:
        return plane
    coarse, *details = pywt.wavedec2(plane.astype(np.float32), "haar", level=levels)
    # The finest diagonal band holds little but noise.
    limit = step.threshold * np.median(np.abs(details[-1][2])) / _MEDIAN_OF_NOISE
    if not limit:
        return plane
    kept = [tuple(pywt.threshold(band, limit, step.mode) for band in bands) for bands in details]
    return tones.quantise(pywt.waverec2([coarse, *kept], "haar")[: plane.shape[0], : plane.shape[1]], plane, white)


def _equalise(pixels: Pixels, step: table.Clahe, white: int) -> Pixels:
    clahe = cv2.createCLAHE(step.clip_limit, (step.tiles, step.tiles))
    if pixels.ndim == 2 and pixels.dtype == np.uint8:
        return clahe.apply(pixels)
    # The change is found on 8-bit grey and added to the pixels: colours and fine levels survive, and the clip limit
    # means the same at every depth (OpenCV would spread it over 65,536 bins).
    grey = cv2.convertScaleAbs(tones.to_grey(pixels), alpha=255 / white)
    change = (clahe.apply(grey).astype(np.float32) - grey) * (white / 255)
    return tones.quantise(pixels + (change if pixels.ndim == 2 else change[..., None]), pixels, white)
