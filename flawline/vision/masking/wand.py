"""The wand: a station's Otsu threshold, inside a box or around a click."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from flawline.vision.images import Pixels
from flawline.vision.masking.prompt import Click, Prompt, Window, covering, enclosing, grown, longer_side, view_window
from flawline.vision.masking.resampling import cut, mask_over
from flawline.vision.raster import Bitmap
from flawline.vision.shapes import Box, Shape, Size
from flawline.vision.station.area import Polarity, otsu_region
from flawline.vision.station.robust import middle, spread
from flawline.vision.tones import to_grey
from flawline.vision.warp import size_of

_MOST_PIXELS = 2**20  # of a threshold; a larger window is reduced
_SEARCH_PIXELS = 2**16  # the same, while the size of what was clicked is sought
_MARGIN = 4  # reduced pixels around a box, which show the surface
_FIRST_REACH, _GROWTH = 8, 1.5
_LEAST_SHARE = 0.1  # of a box's length, that a piece must span
_SLACK = 2  # pixels by which a click may miss
_LEAST_CONTRAST = 1.5  # in standard deviations of the surface beside it
_CUT_OFF = 0.5  # how much such a piece counts: a crack may run into the background, and is then never whole
_NOISE = 0.5  # grey levels; a drawn image has no grain to divide by


class _Patch:
    """A box's surroundings in grey, reduced if they are large."""

    def __init__(self, pixels: Pixels, box: Box, most: int) -> None:
        reduction = max(math.sqrt((box[2] - box[0]) * (box[3] - box[1]) / most), 1)
        self.window = x0, y0, x1, y1 = covering(grown(box, _MARGIN * reduction), size_of(pixels))
        self.size = math.ceil((x1 - x0) / reduction), math.ceil((y1 - y0) / reduction)
        self.grey = to_grey(cut(pixels, self.window, self.size))

    def place(self, x: float, y: float) -> tuple[float, float]:
        x0, y0, x1, y1 = self.window
        return (x - x0) * self.size[0] / (x1 - x0), (y - y0) * self.size[1] / (y1 - y0)

    def near(self, click: Click, pixels: int) -> tuple[slice, slice]:
        x0, y0, x1, y1 = covering(grown(self.place(click.x, click.y) * 2, pixels), self.size)
        return np.s_[y0:y1, x0:x1]

    def threshold(self, box: Box, polarity: Polarity) -> Bitmap:
        inside, (x, y) = otsu_region(self.grey, self.place(*box[:2]) + self.place(*box[2:]), polarity)
        found = np.zeros(self.grey.shape, np.bool_)
        found[y : y + inside.shape[0], x : x + inside.shape[1]] = inside
        return found

    def piece(self, found: Bitmap, click: Click) -> Bitmap:
        """The connected part under a click, or else right beside it."""
        numbered = cv2.connectedComponents(found.view(np.uint8))[1]
        number = numbered[self.near(click, 0)].max() or numbered[self.near(click, _SLACK)].max()
        return found & (numbered == number)


def wand_mask(pixels: Pixels, prompt: Prompt) -> Shape | None:
    """What stands out in the box and under each positive click, less the pieces under negative clicks."""
    size = size_of(pixels)
    reach = longer_side(view_window(prompt.view, size))
    parts: list[tuple[Box, Polarity, Click | None]] = [(prompt.box, "auto", None)] if prompt.box else []
    for click in prompt.points:
        if click.positive and (best := _surroundings(pixels, click, reach)):
            parts.append((*best, click))
    if not parts:
        return None
    patch = _Patch(pixels, enclosing(*(box for box, _, _ in parts)), _MOST_PIXELS)
    found = np.zeros(patch.grey.shape, np.bool_)
    for box, polarity, seed in parts:
        above = patch.threshold(box, polarity)
        found |= patch.piece(above, seed) if seed else above
    for click in prompt.points:
        x0, y0, x1, y1 = patch.window
        if not click.positive and x0 <= click.x <= x1 and y0 <= click.y <= y1:
            found &= ~patch.piece(found, click)
    return mask_over(found.astype(np.float32) - 0.5, patch.window)


def _surroundings(pixels: Pixels, click: Click, farthest: float) -> tuple[Box, Polarity] | None:
    """Of ever larger boxes around a click, the one in which the piece under it stands out most."""
    size, reach = size_of(pixels), float(_FIRST_REACH)
    best, best_score = None, _LEAST_CONTRAST
    while reach < _GROWTH * farthest:
        box = covering(grown((click.x, click.y) * 2, reach), size)
        patch = _Patch(pixels, box, _SEARCH_PIXELS)
        brighter = patch.grey[patch.near(click, 1)].mean() > middle(patch.grey.ravel())
        polarity: Polarity = "bright" if brighter else "dark"
        piece = patch.piece(patch.threshold(box, polarity), click)
        extent = cv2.boundingRect(piece.view(np.uint8))
        if max(extent[2:]) >= _LEAST_SHARE * max(patch.size):
            score = _contrast(patch.grey, piece) * (_CUT_OFF if _is_cut_off(patch, extent, box, size) else 1)
            if score > best_score:
                best, best_score = (box, polarity), score
        if box == (0, 0, *size):
            break
        reach *= _GROWTH
    return best


def _is_cut_off(patch: _Patch, extent: Sequence[int], box: Window, size: Size) -> bool:
    """Whether a piece reaches a side of the box that is not the image's edge."""
    x, y, width, height = extent
    sides = patch.place(*box[:2]) + patch.place(*box[2:])
    edges = zip((x, y, x + width, y + height), sides, box, (0, 0, *size), strict=True)
    return any(abs(own - side) < 1 and edge != end for own, side, edge, end in edges)


def _contrast(grey: Pixels, piece: Bitmap) -> float:
    distance = cv2.distanceTransform((~piece).view(np.uint8), cv2.DIST_C, 3)
    beside = grey[(distance > 1) & (distance <= 4 + math.sqrt(np.count_nonzero(piece)) / 4)].astype(np.float32)
    if not beside.size:
        return 0
    surface = float(middle(beside))
    return abs(float(grey[piece].mean()) - surface) / (spread(beside - surface) + _NOISE)
