"""From an anomaly model's map of scores to scored regions.

A score is u² / (1 + u²), where u says how unusual a place is: 0 is like most of a good part, and 1 is the threshold
that training set. So that is a score of 0.5, and no two strong defects tie at 1.
"""

import math
from collections.abc import Iterator
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from flawline.vision.model_folder import ANOMALY
from flawline.vision.predictor_input import Floats
from flawline.vision.predictor_masks import masked
from flawline.vision.shapes import Shape, Size

_LEVELS = (0.85, 0.7, 0.55)  # of u, at which regions hold together
_OUTLINE = 0.5  # of a region's peak
_MOST_REGIONS = 1000


def unusual_regions(heat: Floats, size: Size, floor: float) -> tuple[Shape, ...]:
    """Masks that reach the floor, best first, in an image of `size`. Each has the score of its highest cell.

    A floor only filters: a region has the same pixels and score under any.
    """
    unusual = np.sqrt(heat / np.maximum(1 - heat, 1e-6))
    cell, shapes = np.tile(np.divide(size, heat.shape[::-1]), 2), []
    for peak, level, window, inside in islice(_hills(unusual), _MOST_REGIONS):
        cut = np.s_[window[1] : window[3], window[0] : window[2]]
        if (score := float(heat[cut][inside].max())) < floor:
            break
        # A strong defect also disturbs the cells around it, so its outline lies higher up.
        outline = max(level, _OUTLINE * peak)
        values = 0.5 + (unusual[cut] - outline) / max(2 * (peak - outline), 1e-6)
        values[~inside & (values >= 0.5)] = 0
        frame = window * cell
        box = Shape(ANOMALY, "box", tuple(np.minimum(frame, size * 2).tolist()), score=score)
        shapes.append(masked(box, values.astype(np.float32), tuple(frame)))
    return tuple(shapes)


def _hills(unusual: Floats) -> Iterator[tuple[float, float, NDArray[np.int64], NDArray[np.bool_]]]:
    """Highest first: the peak, the first level that it reaches, a window around its cells above that, and those."""
    ceiling = math.inf
    for level in (*_LEVELS[:-1], min(_LEVELS[-1], _LEVELS[0] * float(unusual.max()))):  # there is always one
        above = unusual >= level
        count, numbered, boxes, _ = cv2.connectedComponentsWithStats(above.view(np.uint8))
        peaks = np.zeros(count, np.float32)
        np.maximum.at(peaks, numbered[above].astype(np.intp), unusual[above])
        new = 1 + np.flatnonzero(peaks[1:] < ceiling)
        for number in new[np.argsort(-peaks[new], kind="stable")]:
            x, y, width, height, _ = boxes[number]
            # With a rim of one cell, across which the mask's edge is interpolated.
            window = np.clip((x - 1, y - 1, x + width + 1, y + height + 1), 0, unusual.shape[::-1] * 2)
            yield float(peaks[number]), level, window, numbered[window[1] : window[3], window[0] : window[2]] == number
        ceiling = level
