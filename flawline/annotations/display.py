"""An image's pixels for the editor: the same values, the same way up, as training sees."""

import io
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import Literal

import numpy as np
from PIL import Image
from pydantic import BaseModel, Field

from flawline.annotations.files import read_file
from flawline.annotations.models import ImageFile
from flawline.platform.storage import cached, local_cache
from flawline.vision.images import Pixels, decode

TILE_SIZE = 512
# An image within both limits is one tile. Larger ones get a pyramid.
MAX_WHOLE_PIXELS = 6_000_000
MAX_WHOLE_SIDE = 8192
# A line-scan image takes hundreds of megabytes to decode, so only one is in memory at a time.
_building = threading.Lock()


class Layout(BaseModel):
    digest: str
    size: tuple[int, int]
    channels: int
    depth: int
    range: tuple[int, int] = Field(description="The least and greatest value of a 16-bit image; else 0 and 255.")
    tile_size: int
    levels: int = Field(description="Level 0 is the image, each further one is half as wide, and the last is one tile.")
    encoding: Literal["file", "raw"] = Field(
        description="`file`: the only tile is the JPEG or PNG itself. `raw`: rows of little-endian values."
    )


def layout_of(file: ImageFile) -> Layout:
    name = f"layouts/{file.digest[:2]}/{file.digest}.json"
    return Layout.model_validate_json(cached(name, lambda: _survey(file).model_dump_json().encode()))


def tile(file: ImageFile, level: int, column: int, row: int) -> bytes | None:
    """None if there is no such tile."""
    layout = layout_of(file)
    side = layout.tile_size
    if level >= layout.levels or (column * side << level) >= file.width or (row * side << level) >= file.height:
        return None
    if layout.encoding == "file":
        return read_file(file.digest)
    part = _level(file, level)[row * side : (row + 1) * side, column * side : (column + 1) * side]
    return part.astype(part.dtype.newbyteorder("<")).tobytes()


def full_pixels(file: ImageFile) -> Pixels:
    """A large image is decoded once and then mapped, so that a window reads only its own part."""
    return _level(file, 0)


def as_shown(pixels: Pixels) -> Pixels:
    """Eight bits, as the editor first shows them: a deeper image from its least to its greatest value."""
    if pixels.dtype == np.uint8:
        return pixels
    table = np.interp(np.arange(2**16), _value_range(pixels), (0, 255)).round().astype(np.uint8)
    return np.concatenate([table[strip] for strip in _strips(pixels)])


def _value_range(pixels: Pixels) -> tuple[int, int]:
    return int(pixels.min()), int(pixels.max())


def _strips(pixels: Pixels) -> Iterator[Pixels]:
    """Working strip by strip keeps NumPy's wider temporary arrays small."""
    return (pixels[top : top + 256] for top in range(0, len(pixels), 256))


def _is_whole(file: ImageFile) -> bool:
    return file.width * file.height <= MAX_WHOLE_PIXELS and max(file.width, file.height) <= MAX_WHOLE_SIDE


def _survey(file: ImageFile) -> Layout:
    longest, whole = max(file.width, file.height), _is_whole(file)
    return Layout(
        digest=file.digest,
        size=(file.width, file.height),
        channels=file.channels,
        depth=file.depth,
        range=_value_range(_level(file, 0)) if file.depth > 8 else (0, 255),
        tile_size=longest if whole else TILE_SIZE,
        levels=1 if whole else 1 + ((longest - 1) // TILE_SIZE).bit_length(),
        encoding="file" if whole and _browsers_agree(file) else "raw",
    )


def _browsers_agree(file: ImageFile) -> bool:
    """They differ from `decode`, or from each other, on orientation, transparency, CMYK and deep pixels."""
    if file.format not in ("jpeg", "png") or file.depth != 8 or file.orientation != 1:
        return False
    with Image.open(io.BytesIO(read_file(file.digest))) as image:
        return image.mode in ("L", "RGB") and not {"transparency", "default_image"} & image.info.keys()


def _level(file: ImageFile, level: int) -> Pixels:
    if _is_whole(file):
        return decode(read_file(file.digest))
    if (kept := _kept_level(file.digest, level)) is not None:
        return kept
    with _building:
        if (kept := _kept_level(file.digest, level)) is not None:  # the request that held the lock has built it
            return kept
        levels = list(_pyramid(decode(read_file(file.digest))))
        with suppress(OSError):  # a full disk must not stop people from looking at images
            _keep(file.digest, levels)
        return levels[level]


def _pyramid(pixels: Pixels) -> Iterator[Pixels]:
    yield pixels
    while max(pixels.shape[:2]) > TILE_SIZE:
        pixels = np.concatenate([_halved(strip) for strip in _strips(pixels)])
        yield pixels


def _halved(strip: Pixels) -> Pixels:
    """Means of two by two pixels. An odd row or column at the edge counts twice."""
    even = np.pad(strip, [(0, side % 2) for side in strip.shape[:2]] + [(0, 0)] * (strip.ndim - 2), "edge")
    rows = np.add(even[::2], even[1::2], dtype=np.uint32)
    return ((rows[:, ::2] + rows[:, 1::2] + 2) >> 2).astype(strip.dtype)


def _cache_name(digest: str, level: int) -> str:
    return f"pyramids/{digest}-{level}.npy"


def _kept_level(digest: str, level: int) -> Pixels | None:
    """Mapped, so that a tile reads only its own part of the file."""
    name = _cache_name(digest, level)
    with suppress(FileNotFoundError, EOFError, ValueError):  # deleted just now, or cut short by a power cut
        if local_cache().exists(name):
            return np.load(local_cache().path(name), mmap_mode="r")
    return None


def _keep(digest: str, levels: list[Pixels]) -> None:
    for level, pixels in enumerate(map(np.ascontiguousarray, levels)):
        np.lib.format.write_array_header_1_0(header := io.BytesIO(), np.lib.format.header_data_from_array_1_0(pixels))
        local_cache().write(_cache_name(digest, level), [header.getvalue(), pixels.data], pixels.nbytes, durable=False)
