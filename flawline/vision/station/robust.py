"""Statistics that outliers do not sway, at a fraction of the cost of NumPy's own."""

from typing import Any

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

Array = NDArray[Any]


def middle(values: Array, share: float = 0.5) -> Any:
    """A quantile along the first axis."""
    rank = int(len(values) * share)
    return np.partition(values, rank, axis=0)[rank]


def running_median(values: Array) -> Array:
    """Of values around a circle, over a twelfth of the turn: it follows the light and the form, but not a chip."""
    stride = max(1, len(values) // 180)
    some = values[::stride]
    medians = middle(sliding_window_view(np.concatenate((some[-7:], some, some[:7])), 15).T)
    return medians.repeat(stride)[: len(values)]


def spread(misses: Array) -> float:
    """The standard deviation about 0."""
    return float(middle(np.abs(misses).ravel())) / 0.6745


def fit(terms: Array, values: Array, rounds: int, misses: Array | None = None) -> tuple[Array, Array]:
    """Least squares, each round without what strayed in the last. Gives the factors and what they miss by."""
    misses = np.zeros(len(values)) if misses is None else misses
    for _ in range(rounds):
        kept = terms.T * (np.abs(misses) <= 2.5 * spread(misses) + 1e-6)
        factors = cv2.solve(kept @ terms, (kept @ values)[:, None], flags=cv2.DECOMP_SVD)[1].ravel()
        misses = values - terms @ factors
    return factors, misses
