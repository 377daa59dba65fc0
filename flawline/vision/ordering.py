"""In which order to label images: first those that are unlike the labelled ones, and that a model is unsure of."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from flawline.vision.images import Pixels
from flawline.vision.predictor import Predictor

Points = NDArray[np.floating]  # a row for each image

MOST_KNOWN = 5000  # labelled images that are enough to show what is covered
_CHOSEN_ONE_BY_ONE = 1000  # by then a new model is due, and a new order
_DIMENSIONS, _TRIALS, _ROWS_AT_ONCE = 32, 12, 2000
_FAINTEST = 0.05
_MOST_COUNTED = 3  # findings on one image, or the crowded ones would always lead
_LEAST_WEIGHT = 0.1  # a model is also sure of a kind of defect that it has never seen: it finds nothing


def uncertainty(predictor: Predictor, pixels: Pixels) -> float:
    """From 0 to 1: how near the model's scores lie to where its answer changes."""
    found, thresholds = predictor.predict(pixels, _FAINTEST), predictor.card.thresholds
    if predictor.card.task == "classification":
        scores = [tag.score or 0 for tag in found.tags]
        second, best = sorted([0, 0, *scores, 1 - sum(scores)])[-2:]  # the rest is the score of a good part
        return min(1, 1 - (best - second))
    nearness = [_nearness(shape.score or 0, thresholds[shape.label]) for shape in found.shapes]
    if predictor.card.task == "anomaly":  # its best region decides, and a good part has dozens of faint ones
        return sum(nearness[:1])
    return sum(sorted(nearness)[-_MOST_COUNTED:]) / _MOST_COUNTED


def _nearness(score: float, threshold: float) -> float:
    threshold = min(max(threshold, _FAINTEST), 1 - _FAINTEST)
    return min(score / threshold, (1 - score) / (1 - threshold))


def labelling_order(waiting: Points, known: Points, uncertainties: NDArray[np.floating] | None = None) -> Iterator[int]:
    """All rows of `waiting`, given the embeddings of those and of the labelled images. Time grows with the rows.

    This is the greedy seeding of k-means++ (Arthur and Vassilvitskii, 2007), with uncertainty as each image's weight:
    the next image is the one that brings the others nearest to a labelled one.
    """
    random = np.random.default_rng(0)
    points, centres = _reduced(waiting, known)
    weights = np.ones(len(points), np.float32)
    if uncertainties is not None:
        weights *= _LEAST_WEIGHT + uncertainties
    lengths = (points**2).sum(axis=1)
    gaps = np.full(len(points), 4 * lengths.max())  # squared, to the nearest labelled image
    for start in range(0, len(points) if len(centres) else 0, _ROWS_AT_ONCE):
        rows = slice(start, start + _ROWS_AT_ONCE)
        gaps[rows] = _squared_distances(centres, points[rows], lengths[rows]).min(axis=0).clip(0)
    left, alike = np.ones(len(points), np.bool_), 1e-4 * lengths.mean()
    for _ in range(_CHOSEN_ONE_BY_ONE):
        gaps[gaps <= alike] = 0  # a copy is a rounding error away
        need = (weights * gaps).cumsum(dtype=np.float64)
        if not need[-1]:
            break
        trials = need.searchsorted(random.random(_TRIALS) * need[-1], "right")
        after = np.minimum(_squared_distances(points[trials], points, lengths), gaps)
        best = (after @ weights).argmin()
        gaps, chosen = after[best], int(trials[best])
        gaps[chosen], left[chosen] = 0, False
        yield chosen
    # The rest is drawn by the same need, all at once. Sorted by it, like images would come in runs.
    rest = np.flatnonzero(left)
    yield from rest[np.argsort(-(weights * gaps)[rest] / random.exponential(size=len(rest)), kind="stable")].tolist()


def _reduced(waiting: Points, known: Points) -> tuple[Points, Points]:
    """On the principal components of a sample, with each feature counting alike."""
    sample = np.concatenate([rows[:: len(rows) // MOST_KNOWN + 1] for rows in (waiting, known)], dtype=np.float64)
    mean, spread = sample.mean(axis=0), sample.std(axis=0) + 1e-3
    sample = (sample - mean) / spread
    axes = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -_DIMENSIONS:] / spread[:, None]
    axes, origin = axes.astype(np.float32), (mean @ axes).astype(np.float32)

    def project(rows: Points) -> Points:
        return np.concatenate([some @ axes - origin for some in np.array_split(rows, len(rows) // _ROWS_AT_ONCE + 1)])

    return project(waiting), project(known)


def _squared_distances(few: Points, many: Points, lengths: Points) -> Points:
    """Few x many. `lengths` are those of `many`, squared."""
    distances = (-2 * few) @ many.T
    distances += lengths
    distances += (few**2).sum(axis=1)[:, None]
    return distances
