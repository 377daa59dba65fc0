"""Whether an image shows nothing, as when the lamp, the shutter or the camera fails."""

import cv2
import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.warp import size_of

_BLOCK = 8  # pixels a side


def is_blank(pixels: Pixels, white: int) -> bool:
    """One flat colour, nothing but dark or heavy noise, or nearly black or white all over."""
    columns, rows = (side // _BLOCK for side in size_of(pixels))
    if not (columns and rows):
        return True
    pixels = pixels[: rows * _BLOCK, : columns * _BLOCK]
    blocks = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_AREA)
    span = int((blocks.max(axis=(0, 1)) - blocks.min(axis=(0, 1))).max())
    if span < 0.04 * white and (blocks.max() < 0.1 * white or blocks.min() > 0.95 * white):
        return True
    grain = cv2.meanStdDev(pixels)[1].max()
    if span > 1 + 12 * grain / _BLOCK:  # noise keeps each block within six standard deviations
        return False
    if 0.7 <= grain < 0.08 * white and 0.15 * white < blocks.mean() < 0.95 * white:
        return False  # just what a flawless film or a backlit pane looks like
    # A sensor's pixels vary each on its own, so a block averages them out. Texture comes through a lens and does not.
    means = cv2.resize(pixels.astype(np.float32), (columns, rows), interpolation=cv2.INTER_AREA)
    return bool(grain < 0.7 or cv2.meanStdDev(means)[1].max() < 1.2 * grain / _BLOCK)
