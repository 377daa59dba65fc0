"""Anchors as rows of width and height: making a set, fitting one to the labels, and how well it covers them."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Sizes = NDArray[np.float64]  # n x 2

_ROUNDS = 50
_MOST_LABELS = 20_000


def combine(sizes: Sequence[float], ratios: Sequence[float], levels: int) -> Sizes:
    """Every size at every ratio, level by level from the finest.

    Levels share a head, so each gets as many sizes as the others, and neighbours share one where that takes it.
    """
    each = math.ceil(len(sizes) / levels)
    starts = np.linspace(0, len(sizes) - each, levels).round().astype(int)
    shapes = [(size, ratio) for start in starts for ratio in ratios for size in sizes[start : start + each]]
    return np.array([(size / math.sqrt(ratio), size * math.sqrt(ratio)) for size, ratio in shapes])


def fit_sizes(labels: Sizes, count: int) -> list[float]:
    return _cluster(np.sqrt(labels.prod(axis=1, keepdims=True)), count)[:, 0].round(1).tolist()


def fit_ratios(labels: Sizes, count: int) -> list[float]:
    return _cluster(labels[:, 1:] / labels[:, :1], count)[:, 0].round(3).tolist()


def fit_shapes(labels: Sizes, count: int) -> Sizes:
    """Free widths and heights, as YOLO has them, from the smallest up."""
    return _cluster(labels, count).round(1)


def coverage(labels: Sizes, anchors: Sizes, least_iou: float) -> float:
    """The share of labels that an anchor would overlap by `least_iou` if it were centred on them."""
    labels = _thinned(labels)[:, None]
    shared = np.minimum(labels, anchors).prod(axis=2)
    iou = shared / (labels.prod(axis=2) + anchors.prod(axis=1) - shared)
    return float((iou.max(axis=1) >= least_iou).mean())


def _cluster(rows: Sizes, count: int) -> Sizes:
    """k-means on logarithms, since overlap depends on proportion. It starts from quantiles, so it needs no seed."""
    points = np.log(_thinned(rows))
    points = points[np.argsort(points.sum(axis=1), kind="stable")]
    centres = points[((np.arange(count) + 0.5) * len(points) / count).astype(int)]
    for _ in range(_ROUNDS):
        nearest = np.square(points[:, None] - centres).sum(axis=2).argmin(axis=1)
        moved = np.array([points[nearest == i].mean(axis=0) if i in nearest else centres[i] for i in range(count)])
        if np.allclose(moved, centres, atol=1e-3):
            break
        centres = moved
    return np.exp(centres[np.argsort(centres.sum(axis=1), kind="stable")])


def _thinned(rows: Sizes) -> Sizes:
    return rows[:: math.ceil(len(rows) / _MOST_LABELS)]
