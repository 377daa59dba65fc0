import io
from contextlib import nullcontext
from threading import Lock

from PIL import Image

from flawline.annotations.display import as_shown
from flawline.annotations.files import read_file
from flawline.platform.storage import cached
from flawline.vision.images import LARGE_PIXELS, Pixels, decode, probe

SIDE, LARGE_SIDE = 320, 2048
one_large_image = Lock()  # a grid asks for many pictures at once, and each may take gigabytes


def thumbnail(digest: str) -> bytes:
    return cached(f"thumbnails/{digest[:2]}/{digest}.jpg", lambda: small_jpeg(read_file(digest)))


def small_jpeg(data: bytes, side: int = SIDE) -> bytes:
    width, height = probe(data).size
    with one_large_image if width * height > LARGE_PIXELS else nullcontext():
        return jpeg_of(as_shown(decode(data, at_least=(side, side))), side)


def jpeg_of(pixels: Pixels, side: int = SIDE) -> bytes:
    image, out = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side))
    image.save(out, "JPEG", quality=85)
    return out.getvalue()
