"""Everything that is known of one model on one set of images."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from flawline.vision.metrics.bootstrap import BAND_RECALLS, Resampling, resample_precision
from flawline.vision.metrics.decisions import PartMetric, Rate, class_rates, part_rates, per_image
from flawline.vision.metrics.intervals import Estimate, Resampled
from flawline.vision.metrics.matches import AT_50, Floats, Matches, Task, under
from flawline.vision.metrics.precision import AP_KINDS, AP_RULES, average_precisions, curves
from flawline.vision.metrics.stored import Stored

Metric = Literal["ap50", "ap75", "ap", "precision", "recall", "f1", "iou", "auroc"]

# The metrics by which models can be ranked for each task; the first is the default.
METRICS: dict[Task, tuple[Metric, ...]] = {
    "boxes": ("ap50", "ap75", "ap", "precision", "recall", "f1"),
    "masks": ("ap50", "ap75", "ap", "precision", "recall", "f1", "iou"),
    "classification": ("f1", "precision", "recall", "ap50"),
    "parts": ("auroc", "recall"),
}


@dataclass(frozen=True, slots=True)
class Ranking(Stored):
    """The figures that no threshold changes. They cost most, so an evaluation stores them."""

    ap: Floats  # AP_KINDS x classes
    draws: Floats  # AP_RULES x draws x classes
    curves: Floats  # precision, its lower and its upper bound x classes x BAND_RECALLS

    @classmethod
    def of(cls, matches: Matches, resampling: Resampling) -> Self:
        values, (draws, band) = average_precisions(matches), resample_precision(matches, resampling)
        return cls(
            np.array([values[kind] for kind in AP_KINDS]),
            np.array([draws[kind] for kind in AP_RULES]),
            np.concatenate((curves(matches, AT_50, BAND_RECALLS)[None], band)),
        )


@dataclass(frozen=True, slots=True)
class Scorecard:
    classes: dict[Metric, Resampled]  # a column for each class, and a last one for their mean or for any defect
    parts: dict[PartMetric, Resampled]  # one column

    @classmethod
    def of(cls, matches: Matches, ranking: Ranking, resampling: Resampling, thresholds: Floats) -> Self:
        counted = under(matches.truth_counts, AT_50)
        labelled = per_image(matches, matches.truth_image[counted], matches.truth_class[counted]) > 0
        units = resampling.units_among(labelled)
        (all_units,) = resampling.units_among(labelled.sum(axis=1, keepdims=True) > 0)
        by_part = part_rates(matches, thresholds)
        rates: dict[str, Rate] = dict([*class_rates(matches, thresholds).items(), *by_part.items()])
        figures = {kind: Resampled(ranking.ap[i], ranking.draws[i], units) for i, kind in enumerate(AP_RULES)}
        for (name, rate), draws in zip(rates.items(), resampling.rates(list(rates.values())), strict=True):
            figures[name] = Resampled(rate.value, draws, resampling.units_among(rate.whole > 0))
        return cls(
            {metric: figures[metric].with_mean(all_units) for metric in METRICS[matches.task]},
            {name: figures[name] for name in by_part},
        )

    def part_estimates(self) -> dict[PartMetric, Estimate]:
        return {name: rate.estimates()[0] for name, rate in self.parts.items()}


def comparisons(models: int, figures: int) -> int:
    """How many differences a reader takes in: every pair of models overall, and each against a baseline in detail."""
    return models * (models - 1) // 2 + (models - 1) * figures
