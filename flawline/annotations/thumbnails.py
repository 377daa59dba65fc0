import io

from PIL import Image

from flawline.annotations.display import as_shown
from flawline.annotations.files import read_file
from flawline.platform.storage import cached
from flawline.vision.images import Pixels, decode

SIDE = 320


def thumbnail(digest: str) -> bytes:
    return cached(f"thumbnails/{digest[:2]}/{digest}.jpg", lambda: small_jpeg(read_file(digest)))


def small_jpeg(data: bytes) -> bytes:
    return jpeg_of(as_shown(decode(data, at_least=(SIDE, SIDE))))


def jpeg_of(pixels: Pixels, side: int = SIDE) -> bytes:
    image, out = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((side, side))
    image.save(out, "JPEG", quality=85)
    return out.getvalue()
