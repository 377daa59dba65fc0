"""What follows from a model's thresholds: counts for each image, the confusion matrix and the kinds of error."""

from dataclasses import dataclass
from typing import Any, Literal, Self, get_args

import numpy as np
from numpy.typing import NDArray

from flawline.vision.metrics.matches import AT_50, IOUS, Flags, Floats, Integers, Matches, firsts, ratio, under
from flawline.vision.metrics.thresholds import reported

PartMetric = Literal["escapes", "false_rejects", "accuracy"]
Outcome = Literal["correct", "wrong_class", "misplaced", "duplicate", "background", "missed"]
OUTCOMES: tuple[Outcome, ...] = get_args(Outcome)
NEAR_IOU = 0.1  # below this a prediction is on the background, as in TIDE (Bolya et al., 2020)


@dataclass(frozen=True, slots=True)
class Rate:
    """A share whose part and whole add up over images, so that it can be resampled: images x columns."""

    part: NDArray[Any]
    whole: NDArray[Any]

    @property
    def value(self) -> Floats:
        return ratio(self.part.sum(axis=0), self.whole.sum(axis=0))


def per_image(matches: Matches, image: Integers, label: Integers, weights: Integers | None = None) -> NDArray[Any]:
    """Counts or sums: images x classes."""
    cells = np.bincount(image.astype(np.int64) * matches.classes + label, weights, matches.images * matches.classes)
    return cells.reshape(matches.images, matches.classes).astype(np.float32 if weights is None else np.float64)


def class_rates(matches: Matches, thresholds: Floats) -> dict[str, Rate]:
    """Precision, recall and F1 of each class at IoU 0.5, and for masks the IoU of all the class's pixels."""
    shown = reported(matches, thresholds)
    counted = under(matches.truth_counts, AT_50)
    labels = per_image(matches, matches.truth_image[counted], matches.truth_class[counted])

    def total(rows: Flags, weights: Integers | None = None) -> NDArray[Any]:
        return per_image(matches, matches.image[rows], matches.label[rows], None if weights is None else weights[rows])

    found, claimed = total(shown & (matches.found >= 0)), total(shown & under(matches.counts, AT_50))
    rates = {"precision": Rate(found, claimed), "recall": Rate(found, labels), "f1": Rate(2 * found, claimed + labels)}
    if matches.task == "masks":
        pixels = per_image(matches, matches.truth_image, matches.truth_class, matches.truth_pixels)
        rates["iou"] = Rate(total(shown, matches.pixels_right), pixels + total(shown, matches.pixels_wrong))
    tested = labels.any(axis=0)
    return {name: Rate(rate.part * tested, rate.whole * tested) for name, rate in rates.items()}


def part_rates(matches: Matches, thresholds: Floats) -> dict[PartMetric, Rate]:
    """Rates over whole images, in one column each. For a classifier, accuracy is that of its top class."""

    def images(which: Integers) -> Flags:
        return np.bincount(which, minlength=matches.images) > 0

    failed = images(matches.image[reported(matches, thresholds) & matches.defect[matches.label]])
    right = failed == matches.defective
    if matches.task == "classification":
        rightly_clean = ~images(matches.truth_image) & ~images(
            matches.image[matches.top & matches.defect[matches.label]]
        )
        right = images(matches.image[matches.top & (matches.found >= 0)]) | rightly_clean
    return verdict_rates(matches.defective, failed, right)


def verdict_rates(defective: Flags, failed: Flags, right: Flags) -> dict[PartMetric, Rate]:
    """From one flag for each image."""
    defective, failed, right = defective[:, None], failed[:, None], right[:, None]
    return {
        "escapes": Rate(defective & ~failed, defective),
        "false_rejects": Rate(~defective & failed, ~defective),
        "accuracy": Rate(right, np.ones_like(right)),
    }


@dataclass(frozen=True, slots=True)
class Findings:
    """One row for each reported prediction, then one for each label that no prediction accounts for.

    The class after the last stands for "nothing": a miss as `predicted`, a false alarm as `actual`.
    """

    classes: int
    image: Integers
    actual: Integers
    predicted: Integers
    outcome: Integers  # index into OUTCOMES
    truth: Integers  # the label's index in the matches, or -1
    row: Integers  # the prediction's, or -1

    @classmethod
    def of(cls, matches: Matches, thresholds: Floats) -> Self:
        rows = np.flatnonzero(reported(matches, thresholds) & under(matches.counts, AT_50))
        rows = rows[np.argsort(-matches.score[rows], kind="stable")]
        found, confused, overlap = matches.found[rows], matches.confused[rows], matches.overlap[rows]
        unclaimed = np.append(under(matches.truth_counts, AT_50), False)  # the extra entry answers for index -1
        unclaimed[found] = False
        mistaken = np.flatnonzero((found < 0) & unclaimed[confused])
        mistaken = mistaken[firsts(confused[mistaken])]
        label = found.copy()
        label[mistaken] = confused[mistaken]
        unclaimed[label] = False
        missed = np.flatnonzero(unclaimed)
        tests: dict[Outcome, Flags] = {
            "correct": found >= 0,
            "wrong_class": label >= 0,
            "duplicate": (overlap >= IOUS[0]) | (confused >= 0),
            "misplaced": overlap >= NEAR_IOU,
        }
        outcome = np.select(list(tests.values()), list(map(OUTCOMES.index, tests)), OUTCOMES.index("background"))
        label = np.concatenate((label, missed))

        def then(values: Integers, for_missed: int) -> Integers:
            return np.pad(values, (0, len(missed)), constant_values=for_missed)

        return cls(
            classes=matches.classes,
            image=np.concatenate((matches.image[rows], matches.truth_image[missed])),
            actual=np.append(matches.truth_class, matches.classes)[label],
            predicted=then(matches.label[rows], matches.classes),
            outcome=then(outcome, OUTCOMES.index("missed")),
            truth=label,
            row=then(rows, -1),
        )

    def confusion(self) -> Integers:
        """Actual class x predicted class, with a last column of misses and a last row of false alarms."""
        side = self.classes + 1
        return np.bincount(self.actual * side + self.predicted, minlength=side * side).reshape(side, side)

    def outcomes(self) -> dict[Outcome, int]:
        return dict(zip(OUTCOMES, np.bincount(self.outcome, minlength=len(OUTCOMES)).tolist(), strict=True))
