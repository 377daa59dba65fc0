"""Defects too large for a detector's crops are found on a reduced copy of the image, and absorb their pieces."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_boxes import Network, find_boxes
from flawline.vision.preprocessing.apply import resize
from flawline.vision.shapes import Shape, Size

_SMALLEST = 0.8  # of `beyond`, so that a defect of just that size falls to neither look alone
_INSIDE = 0.7  # of a piece's area
_WEAKEST_WHOLE = 0.25  # of its piece's score: a piece is easy to be sure of


def find_defects(
    network: Network,
    pixels: Pixels,
    white: int,
    spec: InputSpec,
    size: Size,
    names: Sequence[str],
    floors: NDArray[np.float64],
) -> tuple[Shape, ...]:
    """As `find_boxes`, and with the model's overview if it has one."""
    near = find_boxes(network, pixels, white, spec, size, names, floors)
    if not spec.overview:
        return near
    height, width = pixels.shape[:2]
    reduced = resize(pixels, (max(1, round(width * spec.overview.zoom)), max(1, round(height * spec.overview.zoom))))
    least = _SMALLEST * np.multiply(spec.overview.beyond, size) / (width, height)
    far = find_boxes(network, reduced, white, spec, size, names, floors * _WEAKEST_WHOLE)
    large = [shape for shape in far if shape.width > least[0] or shape.height > least[1]]
    floor_of = dict(zip(names, floors.tolist(), strict=True))
    kept = (shape for shape in _absorbing(large, near) if (shape.score or 0) >= floor_of[shape.label])
    return tuple(sorted(kept, key=lambda shape: -(shape.score or 0)))


def _absorbing(wholes: Sequence[Shape], pieces: Sequence[Shape]) -> list[Shape]:
    """A whole takes the score of its best piece, so that no finding is weakened by being absorbed."""
    boxes = np.reshape([piece.bbox for piece in pieces], (-1, 4))
    scores, labels = np.array([piece.score for piece in pieces]), np.array([piece.label for piece in pieces], object)
    areas, free, result = (boxes[:, 2:] - boxes[:, :2]).prod(axis=1), np.ones(len(pieces), np.bool_), []
    for whole in wholes:
        score = whole.score or 0
        shared = np.minimum(boxes[:, 2:], whole.bbox[2:]) - np.maximum(boxes[:, :2], whole.bbox[:2])
        inside = shared.clip(min=0).prod(axis=1) >= _INSIDE * areas
        taken = free & inside & (labels == whole.label) & (_WEAKEST_WHOLE * scores <= score)
        free &= ~taken
        result.append(replace(whole, score=float(scores[taken].max(initial=score))))
    return result + [pieces[index] for index in np.flatnonzero(free).tolist()]
