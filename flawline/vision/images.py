"""Reading image files: what they are, and their upright pixels at full depth."""

import io
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from flawline.errors import UserError
from flawline.vision.shapes import Size

Pixels = NDArray[Any]  # upright; height x width if grey, else x 3 in RGB; uint8 or uint16

FORMATS = ("JPEG", "PNG", "BMP", "TIFF", "WEBP")
SUFFIXES = frozenset({".jpg", ".jpeg", ".jpe", ".jfif", ".png", ".bmp", ".tif", ".tiff", ".webp"})
MAX_PIXELS = 200_000_000
LARGE_PIXELS = 25_000_000  # from here on, memory matters
Image.MAX_IMAGE_PIXELS = None  # `opened` applies our own limit
_TOP = 2**16 - 1
_DAMAGE = (OSError, SyntaxError, ValueError, EOFError, IndexError, TypeError, struct.error)


class ImageError(UserError):
    pass


@dataclass(frozen=True, slots=True)
class ImageInfo:
    format: str  # jpeg, png, bmp, tiff or webp
    size: Size  # upright
    channels: int  # of `decode`'s result: 1 or 3
    depth: int  # bits a channel: 8 or 16
    orientation: int = 1  # EXIF
    more_pages: bool = False  # only the first is ever read


@contextmanager
def opened(data: bytes) -> Iterator[Image.Image]:
    """The image as Pillow has it, within our limit and with our errors."""
    try:
        with Image.open(io.BytesIO(data), formats=FORMATS) as image:
            if image.width * image.height > MAX_PIXELS:
                raise ImageError(f"{image.width} x {image.height} pixels is above the limit of 200 megapixels")
            yield image
    except UnidentifiedImageError:
        raise ImageError("not a readable JPEG, PNG, BMP, TIFF or WebP image" if data else "the file is empty") from None
    except _DAMAGE as error:
        raise ImageError(f"the image is damaged ({error})") from None


def probe(data: bytes, whole: bool = False) -> ImageInfo:
    """Describe an image from its header. With `whole`, also refuse a file that is cut short."""
    with opened(data) as image:
        info = _describe(image, data)
        if whole and not _looks_whole(image, data):
            if info.format in ("jpeg", "png") and data.endswith(bytes(64)):  # decoders make pixels of the zeros
                raise ImageError("the image is damaged (it ends in zeros, as after a copy that was interrupted)")
            _pixels(image, data, info)
        return info


def decode(data: bytes, at_least: Size | None = None, grey: bool = False) -> Pixels:
    """Upright pixels. For speed, a JPEG may come out reduced to no less than `at_least`, or without colour."""
    with opened(data) as image:
        if at_least or grey:
            image.draft("L" if grey else None, at_least and (max(at_least),) * 2)
        info = _describe(image, data)
        pixels = _pixels(image, data, info)
    # The decoders turn a TIFF themselves.
    return pixels if info.format == "tiff" else upright(pixels, info.orientation)


def upright(pixels: Pixels, orientation: int) -> Pixels:
    """Stored pixels, turned as their EXIF orientation asks."""
    if orientation > 4:
        pixels = pixels.swapaxes(0, 1)
    down, across = -1 if orientation in (3, 4, 7, 8) else 1, -1 if orientation in (2, 3, 6, 7) else 1
    return np.ascontiguousarray(pixels[::down, ::across])


def _describe(image: Image.Image, data: bytes) -> ImageInfo:
    format = "jpeg" if image.format == "MPO" else str(image.format).lower()
    grey, bits = image.mode in ("1", "L", "LA", "La", "F") or image.mode.startswith("I"), 8
    # Pillow opens 16-bit colour as 8-bit, so the header has to tell.
    if format == "png":
        grey, bits = data[25] in (0, 4), data[24]
    elif format == "tiff":
        bits = max(image.tag_v2.get(ExifTags.Base.BitsPerSample, (1,)))  # type: ignore[attr-defined]
    orientation = _orientation(image)
    size = image.size[::-1] if orientation > 4 and format != "tiff" else image.size
    more_pages = format != "jpeg" and getattr(image, "is_animated", False)  # a JPEG's others are previews
    return ImageInfo(format, size, 1 if grey else 3, 16 if bits > 8 else 8, orientation, more_pages)


def _orientation(image: Image.Image) -> int:
    """What browsers go by. `getexif` would decode a whole PNG, and also heed XMP."""
    value = None
    with suppress(*_DAMAGE):
        if image.format == "TIFF":
            value = image.getexif().get(ExifTags.Base.Orientation)
        elif "exif" in image.info:
            exif = Image.Exif()
            exif.load(image.info["exif"])
            value = exif.get(ExifTags.Base.Orientation)
    return value if isinstance(value, int) and 1 <= value <= 8 else 1


def _looks_whole(image: Any, data: bytes) -> bool:
    """Whether the file reaches its end. In doubt the caller decodes it, which costs ten times as much or more."""
    match image.format:
        case "JPEG" | "MPO":
            return data.endswith(b"\xff\xd9") or data.rfind(b"\xff\xd9") > data.rfind(b"\xff\xda")
        case "PNG":
            with opened(data) as again, suppress(*_DAMAGE):
                again.verify()
                return True
        case "BMP":
            tile = image.tile[0]
            return tile.codec_name == "raw" and len(data) >= tile.offset + tile.args[1] * image.height
        case "TIFF" if not _in_planes(image):
            tags, names = image.tag_v2, ExifTags.Base
            starts = tags.get(names.StripOffsets) or tags.get(names.TileOffsets) or ()
            lengths = tags.get(names.StripByteCounts) or tags.get(names.TileByteCounts) or ()
            return 0 < max(map(sum, zip(starts, lengths, strict=False)), default=0) <= len(data)
        case "WEBP":
            return len(data) >= 8 + int.from_bytes(data[4:8], "little")
    return False


def _in_planes(image: Any) -> bool:
    return image.format == "TIFF" and image.tag_v2.get(ExifTags.Base.PlanarConfiguration) == 2


def _pixels(image: Image.Image, data: bytes, info: ImageInfo) -> Pixels:
    """Alpha is left out, not blended: some cameras write zero for all of it."""
    if image.mode == "F" or image.mode.startswith("I"):
        return _sixteen_bits(np.asarray(image), image)
    if info.depth == 8:
        mode = "L" if info.channels == 1 else "RGB"
        image.info.pop("transparency", None)
        return _array(image, mode)
    if _in_planes(image):
        import tifffile  # OpenCV reads these as noise

        try:
            return upright(np.moveaxis(tifffile.imread(io.BytesIO(data), key=0)[:3], 0, 2), info.orientation)
        except Exception as error:  # each of its codecs raises its own
            raise ImageError(f"this 16-bit TIFF in planes cannot be read ({error})") from None
    import cv2  # only for 16-bit colour, which Pillow would cut to 8 bits

    pixels = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None or pixels.ndim != 3:
        raise ImageError("the image is damaged, or of a kind of 16-bit colour that cannot be read")
    return np.ascontiguousarray(pixels[..., 0] if info.channels == 1 else pixels[..., 2::-1])


def _array(image: Image.Image, mode: str) -> Pixels:
    """A large image goes strip by strip, since Pillow hands pixels over by way of two copies."""
    if image.width * image.height <= LARGE_PIXELS:
        return np.asarray(image if image.mode == mode else image.convert(mode))
    image.load()  # which turns a TIFF
    width, height = image.size
    pixels, rows = np.empty((height, width, 3) if mode == "RGB" else (height, width), np.uint8), 2**20 // width + 1
    for top in range(0, height, rows):
        pixels[top : top + rows] = np.asarray(image.crop((0, top, width, min(top + rows, height))).convert(mode))
    return pixels


def _sixteen_bits(values: Pixels, image: Any) -> Pixels:
    """Counts stay as they are, and floats from 0 to 1 fill the range. Anything else is stretched over it."""
    if values.dtype.kind == "u":
        return values.astype(np.uint16, copy=False)
    if image.format == "TIFF" and image.tag_v2.get(ExifTags.Base.BitsPerSample) == (16,):  # signed
        return (values + 2**15).astype(np.uint16)
    finite = np.isfinite(values)
    low, high = (float(values[finite].min()), float(values[finite].max())) if finite.any() else (0.0, 0.0)
    values = np.where(finite, values, low).astype(np.float32)
    if image.mode == "F" and low >= 0 and high <= 1:
        low, high = 0, 1
    elif low >= 0 and high <= _TOP and np.array_equal(values, np.rint(values)):
        low, high = 0, _TOP
    return np.rint((values - low) * (_TOP / (high - low or 1))).astype(np.uint16)
