"""Resampling images, or groups of them, to see how much a figure depends on the images at hand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flawline.vision.metrics.decisions import Rate
from flawline.vision.metrics.matches import AT_50, RULES, Flags, Floats, Integers, Matches, ratio, under
from flawline.vision.metrics.precision import AP_RULES, envelope

DRAWS = 500  # only their variance is used, which 500 draws give to about 6%
BAND_RECALLS = np.linspace(0, 1, 51)
_CELLS_AT_ONCE = 500_000  # keeps the working arrays in the processor's cache


@dataclass(frozen=True)
class Resampling:
    """The draws depend on the groups alone. So all models judged on these images are paired, whenever they ran."""

    unit: Integers  # for each image, the number of its group

    @classmethod
    def of(cls, groups: Sequence[str]) -> "Resampling":
        """An image whose group is empty stands alone."""
        numbers: dict[str | int, int] = {}
        return cls(np.array([numbers.setdefault(name or i, len(numbers)) for i, name in enumerate(groups)], np.int64))

    @cached_property
    def weights(self) -> Floats:
        """How often each draw takes each image: draws x images."""
        units = int(self.unit.max(initial=-1)) + 1
        random = np.random.default_rng(0)
        weights = np.empty((DRAWS, len(self.unit)), np.float32)
        for row in weights:
            row[:] = np.bincount(random.integers(max(units, 1), size=units), minlength=units)[self.unit]
        return weights

    def units_among(self, present: Flags) -> Integers:
        """For each column of images x columns, the number of groups in which it is true somewhere."""
        return np.array([np.count_nonzero(np.bincount(self.unit[column])) for column in present.T], np.int64)

    def rates(self, rates: Sequence[Rate]) -> list[Floats]:
        """Draws x columns for each. One product serves all, since reading the weights takes most of its time."""
        sides = [side for rate in rates for side in (rate.part, rate.whole)]
        totals = self.weights @ np.hstack(sides, dtype=np.float32)
        drawn = np.hsplit(totals, np.cumsum([side.shape[1] for side in sides[:-1]]))
        return list(map(ratio, drawn[::2], drawn[1::2]))


def resample_precision(matches: Matches, resampling: Resampling) -> tuple[dict[str, Floats], Floats]:
    """Each AP as draws x classes, and the 95% band of the curves at IoU 0.5 as 2 x classes x BAND_RECALLS."""
    areas = np.full((len(RULES["all"]), DRAWS, matches.classes), np.nan, np.float32)
    band = np.full((2, matches.classes, len(BAND_RECALLS)), np.nan, np.float32)
    for index in np.flatnonzero(matches.examples()).tolist():
        labelled = matches.truth_image[(matches.truth_class == index) & under(matches.truth_counts, AT_50)]
        examples = resampling.weights @ np.bincount(labelled, minlength=matches.images).astype(np.float32)
        drawn = []
        for draws, rule, weight, found, precision in _weighted_curves(matches, index, resampling.weights):
            areas[rule, draws, index] = ratio(np.einsum("ij,ij->i", weight, precision), examples[draws])
            if rule == AT_50:
                drawn += [
                    np.append(curve, 0)[np.searchsorted(count, np.maximum(BAND_RECALLS * total, 1) - 1e-3)]
                    for curve, count, total in zip(precision, found, examples[draws], strict=True)
                    if total
                ]
        band[:, index] = np.percentile(drawn, (2.5, 97.5), axis=0)
    return {name: areas[list(rules)].mean(axis=0) for name, rules in AP_RULES.items()}, band


def _weighted_curves(
    matches: Matches, index: int, weights: Floats
) -> Iterator[tuple[slice, int, Floats, Floats, Floats]]:
    """For some draws and a rule at a time: each hit's weight, the hits so far, and the precision there."""
    rows = matches.of_class(index)
    end = np.flatnonzero(under(matches.hit[rows], AT_50)).max(initial=-1) + 1  # false alarms after it change nothing
    image, hit, counts = (column[rows][:end] for column in (matches.image, matches.hit, matches.counts))
    hits = [np.flatnonzero(under(hit, rule)) for rule in RULES["all"]]
    excused = [np.flatnonzero(~under(counts, rule)) for rule in RULES["all"]]
    step = max(1, _CELLS_AT_ONCE // max(end, 1))
    for start in range(0, DRAWS, step):
        draws = slice(start, start + step)
        weight = weights[draws].take(image, axis=1)
        claimed = weight.cumsum(axis=1)
        for rule, at, skipped in zip(RULES["all"], hits, excused, strict=True):
            own, rank = weight.take(at, axis=1), claimed.take(at, axis=1)
            if len(skipped):
                rank -= np.pad(weight[:, skipped].cumsum(axis=1), ((0, 0), (1, 0)))[:, np.searchsorted(skipped, at)]
            found = own.cumsum(axis=1)
            yield draws, rule, own, found, envelope(found / np.maximum(rank, 1))
