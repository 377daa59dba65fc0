"""Reading image files: what they are, and their upright pixels at full depth."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, ImageOps

from flawline.errors import UserError
from flawline.vision.shapes import Size

Pixels = NDArray[Any]  # upright; height x width if grey, else x 3 in RGB; uint8 or uint16

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".bmp", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 200_000_000
Image.MAX_IMAGE_PIXELS = None  # `_opened` applies our own limit


class ImageError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class ImageInfo:
    format: str  # jpeg, png, bmp, tiff or webp
    size: Size  # upright
    channels: int  # of `decode`'s result: 1 or 3
    depth: int  # bits a channel: 8 or 16
    orientation: int = 1  # EXIF


@contextmanager
def _opened(data: bytes) -> Iterator[Image.Image]:
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ImageError(f"{image.width} x {image.height} pixels is above the limit of 200 megapixels")
            yield image
    except Image.UnidentifiedImageError:
        raise ImageError("not a JPEG, PNG, BMP, TIFF or WebP image" if data else "the file is empty") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise ImageError(f"the image is damaged ({error})") from None


def probe(data: bytes, whole: bool = False) -> ImageInfo:
    """Describe an image from its header."""
    with _opened(data) as image:
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1)
        size = image.size[::-1] if orientation > 4 else image.size
        deep = image.mode.startswith("I")
        channels = 1 if deep or image.mode in ("1", "L", "LA") else 3
        return ImageInfo(str(image.format).lower(), size, channels, 16 if deep else 8, orientation)


def decode(data: bytes, at_least: Size | None = None) -> Pixels:
    """Upright pixels. With `at_least`, a JPEG may come out reduced to no less than that size, which is faster."""
    with _opened(data) as image:
        if at_least:
            image.draft(None, (max(at_least),) * 2)
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I"):
            return np.asarray(image).astype(np.uint16)
        return np.asarray(image.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))
