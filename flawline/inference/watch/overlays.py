from contextlib import nullcontext

from flawline.annotations.thumbnails import one_large_image
from flawline.vision.images import LARGE_PIXELS, decode, probe
from flawline.vision.pictures import encode, for_display
from flawline.vision.station.overlay import draw_overlay
from flawline.vision.station.verdict import ViewResult


def overlay_jpeg(view: ViewResult, data: bytes, *, side: int, plain: bool = False) -> bytes:
    """Drawn when it is asked for, since the line has no time for it and nobody looks at most parts."""
    width, height = probe(data).size
    with one_large_image if width * height > LARGE_PIXELS else nullcontext():
        pixels = decode(data)
        return encode(for_display(pixels, side) if plain else draw_overlay(pixels, view, side), "jpeg")
