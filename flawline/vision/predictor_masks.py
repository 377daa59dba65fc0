"""From the small square of scores that a network gives for a box to a mask on the image's own pixels."""

import math

import cv2
import numpy as np

from flawline.vision.predictor_input import Floats
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.shapes import Box, Shape
from flawline.vision.warp import shift, stretch


def masked(shape: Shape, square: Floats, frame: Box) -> Shape:
    """The mask inside a box. `square` spans `frame`, which is the box before the image's edge cut it."""
    left, top = math.floor(shape.bbox[0]), math.floor(shape.bbox[1])
    size = math.ceil(shape.bbox[2]) - left, math.ceil(shape.bbox[3]) - top
    zoom = stretch((frame[2] - frame[0]) / square.shape[1], (frame[3] - frame[1]) / square.shape[0])
    between_centres = shift(frame[0] - left - 0.5, frame[1] - top - 0.5) @ zoom @ shift(0.5, 0.5)
    levels = np.rint(square.clip(0, 1) * 255).astype(np.uint8)
    levels = cv2.warpAffine(levels, between_centres[:2], size, borderMode=cv2.BORDER_REPLICATE)
    # Half of the peak, not of 1: a finding whose outline is unsure must not vanish.
    mask = mask_from_bitmap(shape.label, levels >= levels.max() / 2, (left, top), score=shape.score)
    assert mask, "the peak is always in it"
    return mask
