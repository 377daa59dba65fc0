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


@dataclass(frozen=True, slots=True)
class DetectionScores:
    """None means that there is no example to judge by."""

    ap50: dict[str, float | None]
    ap: dict[str, float | None]  # AP50-95
    map50: float | None
    map: float | None
    thresholds: dict[str, float]  # for the best F1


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


def score_classification(
    truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[str]
) -> ClassificationScores:
    matches, top_class = match(truth, predicted, classes, "classification"), np.zeros(len(classes))
    f1 = class_rates(matches, top_class)["f1"].value
    accuracy = part_rates(matches, top_class)["accuracy"].value[0]
    return ClassificationScores(plain(accuracy), plain(known_mean(f1)), by_name(classes, f1))
