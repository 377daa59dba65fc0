"""From preprocessed pixels to a network's input. Training and prediction share it, so they cannot differ."""

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import InputSpec

Planes = NDArray[np.float32]  # channels x height x width


def white_level(brightest: int) -> int:
    """Full scale of the shallowest camera (8, 10, 12, 14 or 16 bits) that can give this value."""
    return next(2**bits - 1 for bits in (8, 10, 12, 14, 16) if brightest < 2**bits)


def resize(pixels: Pixels, spec: InputSpec) -> Pixels:
    """The image at the network's size and at its own depth. Grey stays one channel, to spare memory."""
    if pixels.ndim == 3 and spec.channels == 1:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    height, width = pixels.shape[:2]
    size = spec.size or (max(1, round(width * spec.scale)), max(1, round(height * spec.scale)))
    if size == (width, height):
        return pixels
    # Below half size, linear sampling skips pixels and could miss a hairline.
    skips = size[0] * 2 < width or size[1] * 2 < height
    return cv2.resize(pixels, size, interpolation=cv2.INTER_AREA if skips else cv2.INTER_LINEAR)


def white_of(pixels: Pixels, spec: InputSpec) -> int:
    return 255 if pixels.dtype == np.uint8 else spec.white or white_level(int(pixels.max()))


def normalise(pixels: Pixels, spec: InputSpec, white: int | None = None) -> Planes:
    """Planes in which the train split has mean 0 and deviation 1. For part of an image, pass the whole's `white`."""
    planes = (pixels[None] if pixels.ndim == 2 else pixels.transpose(2, 0, 1)).astype(np.float32)
    planes *= 1 / ((white or white_of(pixels, spec)) * spec.std)
    planes -= spec.mean / spec.std
    return planes if len(planes) == spec.channels else planes.repeat(spec.channels, axis=0)
