"""Pictures for people to look at: single defects, and whole images larger than a thumbnail."""

from functools import partial

from flawline.annotations.display import as_shown
from flawline.annotations.files import read_file
from flawline.annotations.models import Image, Mark
from flawline.annotations.sketches import View, view_around
from flawline.annotations.thumbnails import jpeg_of, one_large_image
from flawline.platform.storage import cached
from flawline.vision.images import Pixels, decode

_CUT_TOGETHER = 100  # on either side of the defect that was asked for
_LARGE = 1_000_000  # pixels
_SCREEN_SIDE = 2000


def view_of(mark: Mark, image: Image) -> View:
    width, height = image.file.width, image.file.height
    if mark.kind == Mark.TAG:
        return View(0, 0, width, height)
    return view_around((mark.x0, mark.y0, mark.x1, mark.y1), (width, height))


def crop(mark: Mark, image: Image) -> bytes:
    view = view_of(mark, image)
    name = _cache_name(image, view)
    if image.file.width * image.file.height < _LARGE:
        return cached(name, lambda: _cut(_shown(image.file_id), view))

    def cut_with_neighbours() -> bytes:
        # Decoding is what costs, and a grid asks for the defects of one image all at once.
        pixels = _shown(image.file_id)
        near = (mark.position - _CUT_TOGETHER, mark.position + _CUT_TOGETHER)
        for other in {view_of(other, image) for other in image.marks.filter(position__range=near)}:
            cached(_cache_name(image, other), partial(_cut, pixels, other))
        return _cut(pixels, view)

    def wait_then_cut() -> bytes:
        with one_large_image:
            return cached(name, cut_with_neighbours)

    return cached(name, wait_then_cut)


def _cache_name(image: Image, view: View) -> str:
    return f"crops/{image.file_id[:2]}/{image.file_id}-{view.left}-{view.top}-{view.width}-{view.height}.jpg"


def _cut(pixels: Pixels, view: View) -> bytes:
    return jpeg_of(pixels[view.top : view.top + view.height, view.left : view.left + view.width])


def large_picture(digest: str) -> bytes:
    with one_large_image:
        return jpeg_of(as_shown(decode(read_file(digest), at_least=(_SCREEN_SIDE,) * 2)), _SCREEN_SIDE)


def _shown(digest: str) -> Pixels:
    return as_shown(decode(read_file(digest)))
