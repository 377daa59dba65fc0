"""Judging a model only by whether it fails the right parts, since an anomaly model names no class."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from flawline.vision.metrics.bootstrap import BAND_RECALLS, Resampling
from flawline.vision.metrics.decisions import PartMetric, Rate, verdict_rates
from flawline.vision.metrics.intervals import Resampled
from flawline.vision.metrics.matches import Flags, Floats, Integers, ratio
from flawline.vision.metrics.scorecard import Scorecard
from flawline.vision.metrics.stored import Stored
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape

PartGoal = Literal["f1", "recall", "specificity"]
_UNSEEN = -1.0  # below every threshold
_MARGIN = 0.005  # of a threshold beyond the highest or the lowest score


def score_of(mark: Shape | Tag) -> float:
    return 1.0 if mark.score is None else mark.score


@dataclass(frozen=True, slots=True)
class PartScores(Stored):
    """One row for each image. No threshold has been applied."""

    unit: Integers  # as in `Resampling`
    shows: Flags  # for each defect class of the labels
    best: Floats  # for each of the model's own classes, its highest score
    answer: Integers  # which of those is the best tag, or -1
    classifier: bool

    @classmethod
    def of(
        cls,
        pairs: Iterable[tuple[Labels, Labels]],
        resampling: Resampling,
        defects: Sequence[str],
        own: Sequence[str],
        classifier: bool,
    ) -> Self:
        """From each image's labels and predictions."""
        images, column = len(resampling.unit), {name: index for index, name in enumerate(own)}
        shows, best = np.zeros((images, len(defects)), np.bool_), np.full((images, len(own)), _UNSEEN)
        answer = np.full(images, -1)
        for row, (truth, found) in enumerate(pairs):
            labelled = truth.classes
            shows[row] = [name in labelled for name in defects]
            for mark in found.tags if classifier else found.shapes:
                best[row, column[mark.label]] = max(best[row, column[mark.label]], score_of(mark))
            if found.tags and not found.attributes.get(GOOD_PART):
                answer[row] = best[row].argmax()
        return cls(resampling.unit, shows, best, answer, classifier)

    def reported(self, thresholds: Floats) -> Flags:
        """Images x own classes. At 0, a classifier reports a class only as its answer."""
        is_answer = self.answer[:, None] == np.arange(len(thresholds))
        return np.where(self.classifier & (thresholds == 0), is_answer, self.best >= thresholds)

    def verdicts(self, thresholds: Floats, defect: Flags) -> "Verdicts":
        """Both are given for the model's own classes. A classifier's scores share one whole, so they add up."""
        scores = self.best[:, defect].clip(0)
        score = scores.sum(axis=1) if self.classifier else scores.max(axis=1, initial=0)
        failed = np.asarray(self.reported(thresholds)[:, defect].any(axis=1))
        return Verdicts(Resampling(self.unit), self.shows, score, failed)


@dataclass(frozen=True, slots=True)
class Verdicts:
    resampling: Resampling
    shows: Flags
    score: Floats
    failed: Flags

    @property
    def defective(self) -> Flags:
        return np.asarray(self.shows.any(axis=1))

    @property
    def _kinds(self) -> Flags:
        """A column for each class, and a last one for any defect."""
        return np.column_stack((self.shows, self.defective))

    def rates(self) -> dict[PartMetric, Rate]:
        return verdict_rates(self.defective, self.failed, self.defective == self.failed)

    def scorecard(self) -> Scorecard:
        by_part, kinds = self.rates(), self._kinds
        rates = [Rate(kinds & self.failed[:, None], kinds), *by_part.values()]
        recall, *parts = (
            Resampled(rate.value, draws, self.resampling.units_among(rate.whole))
            for rate, draws in zip(rates, self.resampling.rates(rates), strict=True)
        )
        return Scorecard({"auroc": self._auroc(), "recall": recall}, dict(zip(by_part, parts, strict=True)))

    def _auroc(self) -> Resampled:
        """The chance that a part of each kind outscores a good part, with a tie as half."""
        good, bad = np.flatnonzero(~self.defective), np.flatnonzero(self.defective)
        good = good[np.argsort(self.score[good])]
        below, up_to = (np.searchsorted(self.score[good], self.score[bad], side) for side in ("left", "right"))
        kinds = self._kinds[bad].astype(np.float32)

        def areas(weights: Floats) -> Floats:
            beaten = np.pad(weights[:, good].cumsum(axis=1), ((0, 0), (1, 0)))
            wins = (beaten[:, below] + beaten[:, up_to]) / 2 * weights[:, bad]
            return ratio(wins @ kinds, beaten[:, -1:] * (weights[:, bad] @ kinds))

        units = np.minimum(*map(self.resampling.units_among, (self._kinds, ~self.defective[:, None])))
        return Resampled(areas(np.ones((1, len(self.score))))[0], areas(self.resampling.weights), units)

    def curves(self) -> Floats:
        """For each class, the share of its parts that fail when even steps of the good parts may."""
        good = np.append(np.sort(self.score[~self.defective])[::-1], -np.inf)
        if len(good) == 1:
            return np.full((self.shows.shape[1], len(BAND_RECALLS)), np.nan)
        passing = good[(BAND_RECALLS * (len(good) - 1) + 1e-9).astype(int)]
        caught = self.shows.T.astype(np.float32) @ (self.score[:, None] > passing)
        return ratio(caught, self.shows.sum(axis=0)[:, None])

    def solve(self, goal: PartGoal, at_least: float) -> float | None:
        """For the best F1, or the most that can be had while recall or specificity stays `at_least` so high.

        None without the parts that the goal speaks of.
        """
        good, bad = np.sort(self.score[~self.defective]), np.sort(self.score[self.defective])
        if not len(good if goal == "specificity" else bad):
            return None
        levels = np.unique(self.score)
        options = np.r_[levels[0] - _MARGIN, (levels[1:] + levels[:-1]) / 2, levels[-1] + _MARGIN].clip(0, 1)
        passed, caught = np.searchsorted(good, options), len(bad) - np.searchsorted(bad, options)
        if goal == "f1":
            return float(options[np.argmax(caught / (caught + len(good) - passed + len(bad)))])
        if goal == "recall":
            return float(options[caught >= at_least * len(bad) - 1e-9].max())
        return float(options[passed >= at_least * len(good) - 1e-9].min(initial=1))
