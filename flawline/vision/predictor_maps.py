"""From a segmenter's map of each class to one scored mask for each region."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import MAP_STRIDE, InputSpec
from flawline.vision.predictor_boxes import Network
from flawline.vision.predictor_input import Floats
from flawline.vision.predictor_masks import masked
from flawline.vision.predictor_tiles import tiles
from flawline.vision.shapes import Shape, Size

Levels = NDArray[np.uint8]

_FAINT = 12  # of 255: cells above this hold a region together, so a crack that fades in places stays one
_NEARBY = np.ones((5, 5), np.uint8)  # cells
_FAINT_STRETCH = 0.25  # of a region's peak
_MOST_REGIONS = 5000  # of one class


def find_regions(
    network: Network,
    pixels: Pixels,
    white: int,
    spec: InputSpec,
    size: Size,
    names: Sequence[str],
    floors: NDArray[np.float64],
) -> tuple[Shape, ...]:
    """Masks that score at least their class's floor, best first. `pixels` was prepared from an image of `size`.

    A floor only filters: a region has the same pixels and score under any.
    """
    cell = np.tile(np.divide(size, pixels.shape[1::-1]) * MAP_STRIDE, 2)  # in the image's pixels
    shapes = []
    for index, levels in _whole_maps(network, pixels, white, spec).items():
        for score, values, window in _regions(levels, floors[index]):
            frame = window * cell
            box = Shape(names[index], "box", tuple(np.minimum(frame, size * 2).tolist()), score=score)
            shapes.append(masked(box, values, tuple(frame)))
    return tuple(sorted(shapes, key=lambda shape: -(shape.score or 0)))


def _whole_maps(network: Network, pixels: Pixels, white: int, spec: InputSpec) -> dict[int, Levels]:
    """Of the classes that show at all. Tiles are joined before regions are traced, so a seam cuts none."""
    rows, columns = (_cells(side) for side in pixels.shape[:2])
    whole: dict[int, Levels] = defaultdict(lambda: np.zeros((rows, columns), np.uint8))
    for tile, planes in tiles(pixels, white, spec):
        (maps,) = network(planes)
        left, top, right, bottom = map(_cells, tile.core)
        x, y = _cells(tile.left), _cells(tile.top)
        core = maps[:, top - y : bottom - y, left - x : right - x]
        for index in np.flatnonzero(core.max(axis=(1, 2)) * 255 > _FAINT).tolist():
            whole[index][top:bottom, left:right] = cv2.convertScaleAbs(core[index], alpha=255)
    return whole


def _cells(pixels: int) -> int:
    return -(-pixels // MAP_STRIDE)


def _regions(levels: Levels, floor: float) -> Iterator[tuple[float, Floats, NDArray[np.int64]]]:
    """Each region's score, its values, and the cells that those span. The score is the mean above half its peak."""
    if levels.max() < floor * 255:
        return
    shows = levels > _FAINT
    count, numbered, boxes, _ = cv2.connectedComponentsWithStats(shows.view(np.uint8))
    numbers, values = numbered[shows].astype(np.intp), levels[shows]
    peaks = np.zeros(count, np.uint8)
    np.maximum.at(peaks, numbers, values)
    inside = values >= peaks[numbers] / 2
    scores = np.bincount(numbers, values * inside)[1:] / np.bincount(numbers, inside)[1:] / 255
    for index in np.argsort(-scores, kind="stable")[: min(_MOST_REGIONS, np.count_nonzero(scores >= floor))]:
        x, y, width, height, _ = boxes[index + 1]
        # With a rim of one cell, across which the mask's edge is interpolated.
        window = np.clip((x - 1, y - 1, x + width + 1, y + height + 1), 0, levels.shape[::-1] * 2)
        cut = np.s_[window[1] : window[3], window[0] : window[2]]
        yield float(scores[index]), _evened(levels[cut] * (numbered[cut] == index + 1)), window


def _evened(levels: Levels) -> Floats:
    """As shares of the highest level nearby, so that the mask takes in a faint stretch but no rim of a strong one."""
    nearby = cv2.dilate(levels, _NEARBY).astype(np.float32).clip(min=_FAINT_STRETCH * int(levels.max()))
    return np.asarray(levels / nearby, np.float32)
