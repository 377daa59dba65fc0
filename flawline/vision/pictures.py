"""Pixels as image files, and as pictures for people to look at."""

from collections.abc import Callable, Iterable
from typing import Literal

import cv2
import numpy as np
from PIL import ImageColor

from flawline.vision.images import Pixels
from flawline.vision.preprocessing.apply import resize
from flawline.vision.preprocessing.steps import Resize
from flawline.vision.raster import outline, rasterise
from flawline.vision.shapes import Shape
from flawline.vision.tones import white_level
from flawline.vision.warp import size_of

_TO_OPENCV = {3: cv2.COLOR_RGB2BGR, 4: cv2.COLOR_RGBA2BGRA}
_JPEG = (cv2.IMWRITE_JPEG_QUALITY, 95, cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444)


def encode(pixels: Pixels, format: Literal["jpeg", "png"]) -> bytes:
    """PNG keeps every value, at 8 or 16 bits. JPEG takes 8 bits only."""
    ordered = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, _TO_OPENCV[pixels.shape[2]])
    return cv2.imencode(f".{format}", ordered, _JPEG if format == "jpeg" else ())[1].tobytes()


def for_display(pixels: Pixels, side: int | None = None, white: int | None = None) -> Pixels:
    """At 8 bits, and no longer than `side`."""
    white = white or white_level(pixels)
    if side and max(size_of(pixels)) > side:
        pixels = resize(pixels, Resize(width=side, height=side).size_for(size_of(pixels)))
    return cv2.convertScaleAbs(pixels, alpha=255 / white)


def with_outlines(pixels: Pixels, shapes: Iterable[Shape], colour_of: Callable[[str], str]) -> Pixels:
    """An 8-bit colour copy with the shapes drawn on it. `colour_of` gives a class's #rrggbb."""
    picture = for_display(pixels)
    if picture.ndim == 2:
        picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
    width = 1 + max(size_of(picture)) // 1000
    for shape in shapes:
        colour = ImageColor.getrgb(colour_of(shape.label))
        if shape.kind == "mask":
            bitmap, origin = rasterise(shape, size_of(picture))
            paths = cv2.findContours(bitmap.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE, offset=origin)[0]
            cv2.polylines(picture, paths, True, colour, width)
        else:
            drawn = Shape.circle(shape.label, shape.points[0], 3 * width) if shape.kind == "point" else shape
            path = np.rint((outline(drawn) - 0.5) * 16).astype(np.int32)
            cv2.polylines(picture, [path], shape.kind != "polyline", colour, width, cv2.LINE_AA, shift=4)
    return picture
