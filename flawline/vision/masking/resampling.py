"""From a window of an image of any size to a small array, and from a map over that window back to a mask."""

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.errors import UserError
from flawline.vision.images import Pixels
from flawline.vision.masking.prompt import Window, covering
from flawline.vision.raster import mask_from_bitmap
from flawline.vision.shapes import Box, Shape, Size

MAX_MASK_PIXELS = 50_000_000  # of its box
_SAMPLES = 4  # along each side of a reduced pixel, at least; more would only cost time


class MaskTooLarge(UserError):
    pass


def cut(pixels: Pixels, window: Window, size: Size) -> Pixels:
    x0, y0, x1, y1 = window
    across, down = max((x1 - x0) // (_SAMPLES * size[0]), 1), max((y1 - y0) // (_SAMPLES * size[1]), 1)
    part = np.ascontiguousarray(pixels[y0 + down // 2 : y1 : down, x0 + across // 2 : x1 : across])
    reduced = part.shape[1] > size[0] or part.shape[0] > size[1]
    # A cubic enlargement rings, and SAM takes the ring for part of a small defect.
    return cv2.resize(part, size, interpolation=cv2.INTER_AREA if reduced else cv2.INTER_LINEAR)


def mask_over(values: NDArray[np.float32], window: Window, bounds: Box | None = None) -> Shape | None:
    """The pixels, within `bounds`, where a map that spans the window is above 0. It has no class yet."""
    x, y, width, height = cv2.boundingRect((values > 0).view(np.uint8))
    size = window[2] - window[0], window[3] - window[1]
    across, down = size[0] / values.shape[1], size[1] / values.shape[0]
    reached = np.multiply((x - 1, y - 1, x + width + 1, y + height + 1), (across, down) * 2)
    allowed = np.subtract(bounds or window, window[:2] * 2)
    x0, y0, x1, y1 = covering(tuple(reached.clip(np.tile(allowed[:2], 2), np.tile(allowed[2:], 2))), size)
    if (x1 - x0) * (y1 - y0) > MAX_MASK_PIXELS:
        raise MaskTooLarge(f"This mask would span more than {MAX_MASK_PIXELS // 10**6} megapixels. Zoom in.")
    to_map = np.array([[1 / across, 0, (x0 + 0.5) / across - 0.5], [0, 1 / down, (y0 + 0.5) / down - 0.5]])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    enlarged = cv2.warpAffine(values, to_map, (x1 - x0, y1 - y0), flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return mask_from_bitmap("", enlarged > 0, (window[0] + x0, window[1] + y0))
