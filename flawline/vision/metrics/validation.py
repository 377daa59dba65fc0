"""The few figures that a training loop needs. Each list has one entry for each image."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flawline.vision.metrics.decisions import class_rates, part_rates
from flawline.vision.metrics.matches import Task, by_name, known_mean, plain
from flawline.vision.metrics.matching import match
from flawline.vision.metrics.precision import AP_RULES, average_precision
from flawline.vision.metrics.thresholds import DEFAULT_THRESHOLD, solve
from flawline.vision.samples import Labels
from flawline.vision.shapes import Size

_MASK_THRESHOLDS = sorted((step / 20 for step in range(2, 20)), key=lambda value: abs(value - DEFAULT_THRESHOLD))
_ABOUT_AS_GOOD = 0.97


@dataclass(frozen=True, slots=True)
class DetectionScores:
    """None means that there is no example to judge by."""

    ap50: dict[str, float | None]
    ap: dict[str, float | None]  # AP50-95
    map50: float | None
    map: float | None
    thresholds: dict[str, float]  # for the best F1


@dataclass(frozen=True, slots=True)
class MaskScores:
    mean_iou: float | None  # over classes, of all their pixels at the thresholds
    map50: float | None
    thresholds: dict[str, float]


@dataclass(frozen=True, slots=True)
class ClassificationScores:
    accuracy: float | None
    macro_f1: float | None
    f1: dict[str, float | None]


def score_detections(
    truth: Sequence[Labels],
    predicted: Sequence[Labels],
    classes: Sequence[str],
    task: Task = "boxes",
    sizes: Sequence[Size] = (),
) -> DetectionScores:
    matches = match(truth, predicted, classes, task, sizes=sizes)
    ap50, ap = (average_precision(matches, AP_RULES[name]) for name in ("ap50", "ap"))
    thresholds = {name: solve(matches, index) or DEFAULT_THRESHOLD for index, name in enumerate(classes)}
    return DetectionScores(
        by_name(classes, ap50), by_name(classes, ap), plain(known_mean(ap50)), plain(known_mean(ap)), thresholds
    )


def score_masks(
    truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[str], sizes: Sequence[Size]
) -> MaskScores:
    """Thresholds serve both pixels and findings: IoU alone overlooks small false alarms, and F1 rough outlines.

    Of those that are about as good as the best, the nearest to the default is taken, since few examples choose badly.
    """
    matches = match(truth, predicted, classes, "masks", sizes=sizes)
    trials = (class_rates(matches, np.full(len(classes), threshold)) for threshold in _MASK_THRESHOLDS)
    iou, f1 = np.swapaxes([(rates["iou"].value, rates["f1"].value) for rates in trials], 0, 1)
    merit = np.nan_to_num(iou + f1)
    chosen = np.argmax(merit >= _ABOUT_AS_GOOD * merit.max(axis=0), axis=0)
    return MaskScores(
        plain(known_mean(iou[chosen, np.arange(len(classes))])),
        plain(known_mean(average_precision(matches, AP_RULES["ap50"]))),
        {name: _MASK_THRESHOLDS[place] for name, place in zip(classes, chosen, strict=True)},
    )


def score_classification(
    truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[str]
) -> ClassificationScores:
    matches, top_class = match(truth, predicted, classes, "classification"), np.zeros(len(classes))
    f1 = class_rates(matches, top_class)["f1"].value
    accuracy = part_rates(matches, top_class)["accuracy"].value[0]
    return ClassificationScores(plain(accuracy), plain(known_mean(f1)), by_name(classes, f1))
