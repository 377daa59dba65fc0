"""An anomaly model's scores as colours. The scale is fixed by the threshold, so a good part stays clear."""

import cv2
import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.pictures import for_display
from flawline.vision.predictor_input import Floats
from flawline.vision.warp import size_of

# Red, green, blue and opacity: at a quarter of the threshold, at two thirds, at the threshold, and at a score of 1.
_COLOURS = np.array([(40, 80, 255, 0), (0, 200, 230, 90), (255, 220, 0, 150), (255, 0, 0, 190)])
_LAYER_SIDE, _PICTURE_SIDE = 512, 2560


def heat_layer(heat: Floats, threshold: float) -> Pixels:
    """RGBA, to be stretched over the image."""
    zoom = max(1, _LAYER_SIDE / max(heat.shape))
    levels = cv2.convertScaleAbs(cv2.resize(heat, None, fx=zoom, fy=zoom), alpha=255)
    stops = 255 * np.array([threshold / 4, 2 * threshold / 3, threshold, 1])
    palette = np.column_stack([np.interp(np.arange(256), stops, channel) for channel in _COLOURS.T])
    return palette.astype(np.uint8)[np.asarray(levels, np.uint8)]


def with_heat(pixels: Pixels, heat: Floats, threshold: float) -> Pixels:
    """An 8-bit colour picture of the image under its heat map."""
    picture = for_display(pixels, _PICTURE_SIDE)
    layer = cv2.resize(heat_layer(heat, threshold), size_of(picture))
    opacity = layer[..., 3:] / np.float32(255)
    return np.asarray(layer[..., :3] * opacity + np.atleast_3d(picture) * (1 - opacity), np.uint8)
