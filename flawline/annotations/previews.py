"""What augmentation, preprocessing and spot detection make of a project's image. Nothing is stored."""

import base64
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flawline.annotations.samples import Entry
from flawline.errors import ServerBusy, UserError
from flawline.vision.augmentation.copies import copies_of
from flawline.vision.augmentation.steps import Augmentation
from flawline.vision.images import ImageError, Pixels, decode, probe
from flawline.vision.pictures import encode, for_display
from flawline.vision.preprocessing.apply import preprocess
from flawline.vision.preprocessing.steps import Preprocessing, output_size
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape, Size
from flawline.vision.spots.classifier import SpotClassifier
from flawline.vision.spots.search import search_spots
from flawline.vision.spots.settings import SpotSettings
from flawline.vision.tones import white_level
from flawline.vision.warp import resize_shapes, size_of

MAX_PIXELS = 50_000_000
_TILE_SIDE, _DETAIL_SIDE = 640, 2560
_PLACE_SECONDS, _TURN_SECONDS = 1, 30

# Previews run in the web process, whose memory and cores the labellers need too.
_turns = threading.BoundedSemaphore(2)
# Whoever waits holds one of the server's eight threads, so only a few may wait for long.
_places = threading.BoundedSemaphore(5)

Picture = dict[str, Any]


def preview_augmentation(entry: Entry, steps: Augmentation, seed: int, count: int, among_tagged: bool) -> list[Picture]:
    """The image, then its first copies."""
    labels = entry.sample.labels or Labels()
    with _opened(entry, entry.sample.size) as (pixels, white):
        pictures = [_picture(pixels, labels.shapes, _TILE_SIDE, white)]
        for copy, moved in copies_of(pixels, labels, entry.digest, steps, seed, count, among_tagged):
            pictures.append(_picture(copy, moved.shapes, _TILE_SIDE, white))
    return pictures


def preview_preprocessing(entry: Entry, steps: Preprocessing) -> list[Picture]:
    """The image, then the result."""
    shapes, size = (entry.sample.labels or Labels()).shapes, output_size(entry.sample.size, steps)
    with _opened(entry, size) as (pixels, white):
        moved = resize_shapes(shapes, entry.sample.size, size)
        result = preprocess(pixels, steps, white)
        return [_picture(pixels, shapes, _DETAIL_SIDE, white), _picture(result, moved, _DETAIL_SIDE, white)]


def preview_spots(entry: Entry, settings: SpotSettings, classifier: SpotClassifier | None) -> Picture:
    with _opened(entry, entry.sample.size) as (pixels, white):
        found, counts = search_spots(pixels, settings, classifier)
        tags = [tag.to_json() for tag in found.tags]
        return _picture(pixels, found.shapes, _DETAIL_SIDE, white) | {"tags": tags, "counts": counts}


@contextmanager
def _turn(*sizes: Size) -> Iterator[None]:
    """Leave to work on images of these sizes in the web process."""
    if any(width * height > MAX_PIXELS for width, height in sizes):
        raise UserError(f"Requests stop at {MAX_PIXELS // 10**6} megapixels. Jobs and commands take larger images.")
    with _holding(_places, _PLACE_SECONDS), _holding(_turns, _TURN_SECONDS):
        yield


@contextmanager
def _holding(semaphore: threading.Semaphore, seconds: float) -> Iterator[None]:
    if not semaphore.acquire(timeout=seconds):
        raise ServerBusy("The server is busy with other images. Try again in a moment.")
    try:
        yield
    finally:
        semaphore.release()


@contextmanager
def opened(data: bytes, grey: bool = False) -> Iterator[Pixels]:
    """A file that someone has just sent, decoded in its turn."""
    try:
        with _turn(probe(data).size):
            probe(data, whole=True)
            yield decode(data, grey=grey)
    except ImageError as error:
        raise UserError(f"The image cannot be read: {error}.") from None


@contextmanager
def _opened(entry: Entry, result: Size) -> Iterator[tuple[Pixels, int]]:
    with _turn(entry.sample.size, result):
        pixels = decode(entry.sample.read())
        yield pixels, white_level(pixels)


def detail_picture(pixels: Pixels) -> Picture:
    return _picture(pixels, (), _DETAIL_SIDE, white_level(pixels))


def _picture(pixels: Pixels, shapes: tuple[Shape, ...], side: int, white: int) -> Picture:
    jpeg = base64.b64encode(encode(for_display(pixels, side, white), "jpeg")).decode()
    return {
        "src": f"data:image/jpeg;base64,{jpeg}",
        "size": size_of(pixels),
        "shapes": [shape.to_json() for shape in shapes],
    }
