"""From bootstrap draws to 95% intervals, for one figure and for the difference between two models.

Percentiles of the draws are too narrow for the 30 images a class that are usual here, and have no width at 0 or 100%.
So the draws give only the variance, and Student's t on the number of images or groups does the rest.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal, Self

import numpy as np

from flawline.vision.metrics.matches import Floats, Integers, known_mean, plain, ratio

RISK = 0.05
# AP flatters a model on few images, and the draws show only part of that: down to a third, in the simulation of
# benchmarks/metrics.py. Without this allowance, intervals for AP75 held the truth nine times in ten.
_MOST_BIAS = 3
Verdict = Literal["better", "worse", "unclear"]


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float | None  # None is "no data"
    low: float | None
    high: float | None


@dataclass(frozen=True, slots=True)
class Difference:
    value: float | None
    low: float | None
    high: float | None
    verdict: Verdict


@dataclass(frozen=True, slots=True)
class Resampled:
    """Figures between 0 and 1, one a column, with their bootstrap draws."""

    value: Floats
    draws: Floats  # draws x columns
    units: Integers  # the images, or groups, that each figure rests on
    ends_in_mean: bool = False

    def with_mean(self, units: int) -> Self:
        """Add the mean over the classes that have data as a last column."""
        # A draw that lacks a rare class would otherwise move the mean by leaving that class out.
        mean = known_mean(np.where(np.isnan(self.draws), self.value, self.draws))
        value = np.append(self.value, known_mean(self.value))
        return type(self)(value, np.column_stack((self.draws, mean)), np.append(self.units, units), ends_in_mean=True)

    def estimates(self) -> list[Estimate]:
        """Wilson's interval on the number of independent trials that would vary as much (Korn and Graubard, 1998)."""
        unknown = np.where(
            self.units == 1, 1 / 12, 0
        )  # one image or group shows no variance: take that of a blind guess
        variance, bias = self._variance(self.draws, self.units, unknown), known_mean(self.draws.T) - self.value

        def bound(share: Floats, side: int) -> Floats:
            trials = np.where(variance > 1e-12, ratio(share * (1 - share), variance), 0)
            squared = ratio(_critical(self.units, RISK) ** 2, np.where(trials > 0, trials, self.units))
            reach = np.sqrt(squared * share * (1 - share) + squared**2 / 4)
            return (share + squared / 2 + side * reach) / (1 + squared)

        low = bound(np.clip(self.value - _MOST_BIAS * np.maximum(bias, 0), 0, 1), -1).clip(0, self.value)
        high = bound(np.clip(self.value - bias, 0, 1), 1).clip(self.value, 1)
        return [Estimate(*map(plain, row)) for row in zip(self.value, low, high, strict=True)]

    def minus(self, other: Self, comparisons: int, lower_is_better: bool = False) -> list[Difference]:
        """Paired differences, with intervals that all hold together if `comparisons` of them are read (Bonferroni)."""
        gap, units = self.value - other.value, np.minimum(self.units, other.units)
        risk = RISK / max(comparisons, 1)
        critical = _critical(units, risk)
        # Images that all favour one model show no variance, but can agree by chance. The sign test says what share
        # of the gap that leaves in doubt; where it is all of it, each image counts as the toss of a coin.
        doubt = 2 * (1 - (risk / 2) ** (1 / np.maximum(units, 1)))
        floor = np.where(doubt < 1, (gap * doubt / critical) ** 2, ratio(gap**2, units))
        reach = critical * np.sqrt(self._variance(self.draws - other.draws, units, floor))
        gain = -gap if lower_is_better else gap
        verdicts: Any = np.select([gain > reach, gain < -reach], ["better", "worse"], "unclear").tolist()
        rows = zip(gap, np.maximum(gap - reach, -1), np.minimum(gap + reach, 1), verdicts, strict=True)
        return [Difference(plain(value), plain(low), plain(high), verdict) for value, low, high, verdict in rows]

    def _variance(self, draws: Floats, units: Integers, floor: Floats) -> Floats:
        drawn = known_mean(((draws - known_mean(draws.T)) ** 2).T)
        variance = np.fmax(drawn * ratio(units, units - 1), floor)
        if self.ends_in_mean:  # what the draws miss of a rare class, they miss of the mean too
            missed = (variance - drawn)[:-1]
            variance[-1] += np.nansum(missed) / max(np.isfinite(missed).sum(), 1) ** 2
        return variance


def _critical(units: Integers, risk: float) -> Floats:
    return np.array([student_t(max(count - 1, 1), risk) for count in units.tolist()])


@lru_cache(maxsize=4096)
def student_t(freedom: int, risk: float) -> float:
    """The two-sided critical value. SciPy has it too, but would double the web server's memory."""
    # With t = sqrt(freedom) tan(angle), the density of the angle is cos(angle) ** (freedom - 1).
    edges = np.linspace(min(np.pi / 2, 12 / np.sqrt(freedom)), 0, 4001)
    tail = np.append(0, np.cumsum(np.cos((edges[1:] + edges[:-1]) / 2) ** (freedom - 1)))
    return float(np.sqrt(freedom) * np.tan(np.interp(risk, tail / tail[-1], edges)))
