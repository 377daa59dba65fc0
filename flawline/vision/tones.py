"""Grey levels of 8- to 16-bit images."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels

Curve = Callable[[NDArray[np.floating]], NDArray[np.floating]]  # from and to 0..1


def white_level(pixels: Pixels) -> int:
    """The value of white. Cameras store 10, 12 and 14 bits in 16-bit files, and only the values tell."""
    if pixels.dtype == np.uint8:
        return 255
    peak = int(pixels.max())
    return next(white for white in (1023, 4095, 16383, 65535) if peak <= white)


def typical_colour(pixels: Pixels) -> tuple[int, ...]:
    """Each channel's median, from a sparse grid of pixels."""
    height, width = pixels.shape[:2]
    grid = pixels[height // 32 :: height // 16 + 1, width // 32 :: width // 16 + 1]
    values = np.sort(grid.reshape(grid.shape[0] * grid.shape[1], -1), axis=0)
    return tuple(values[len(values) // 2].tolist())


def quantise(values: NDArray[np.floating], like: Pixels, white: int) -> Pixels:
    """Rounds `values` in place, as they may be large."""
    return np.rint(values, out=values).clip(0, white, out=values).astype(like.dtype)


def apply_curve(pixels: Pixels, curve: Curve, white: int) -> Pixels:
    table = quantise(curve(np.arange(white + 1, dtype=np.float32) / white) * white, pixels, white)
    if pixels.dtype == np.uint8:
        return cv2.LUT(pixels, table)
    return np.pad(table, (0, 65535 - white), "edge")[pixels]


def log_grey(pixels: Pixels, strength: float, white: int) -> Pixels:
    """s = c log(1 + strength r), with r from 0 to 1 and c such that white stays white."""
    return apply_curve(pixels, lambda level: np.log1p(strength * level) / np.log1p(strength), white)


def to_grey(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
