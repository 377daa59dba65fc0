"""Which predictions a model reports, and choosing the score from which it does."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from flawline.vision.metrics.matches import AT_50, Flags, Floats, Matches, ratio, under

DEFAULT_THRESHOLD = 0.5
Goal = Literal["f1", "recall", "precision"]


def reported(matches: Matches, thresholds: Floats) -> Flags:
    """The predictions that reach their class's threshold. At 0, a classifier reports a class only as its answer."""
    least = thresholds[matches.label]
    reach = matches.score >= least
    return np.where(least > 0, reach, matches.top) if matches.task == "classification" else reach


@dataclass(frozen=True, slots=True)
class Sweep:
    """One class's figures at each threshold that makes a difference, from the highest down."""

    threshold: Floats
    precision: Floats
    recall: Floats
    f1: Floats


def sweep(matches: Matches, index: int) -> Sweep:
    rows = matches.of_class(index)
    judged = under(matches.counts[rows], AT_50)
    score = matches.score[rows][judged]
    last = np.flatnonzero(np.diff(score, append=-np.inf))
    found, examples = np.cumsum(under(matches.hit[rows], AT_50)[judged])[last], matches.examples()[index]
    # Halfway to the next score gives the same figures here, and leaves a margin on other images.
    threshold = (score[last] + np.append(score[last][1:], score[last][-1:])) / 2
    return Sweep(threshold, found / (last + 1), ratio(found, examples), 2 * found / (last + 1 + examples))


def solve(matches: Matches, index: int, goal: Goal = "f1", at_least: float = 0.0) -> float | None:
    """A class's threshold for the best F1, or the best that keeps recall or precision `at_least` so high.

    None if no threshold does.
    """
    options = sweep(matches, index)
    allowed = (getattr(options, goal) >= at_least - 1e-9) & (options.recall > 0)
    merit = {"f1": options.f1, "recall": options.precision, "precision": options.recall}[goal]
    return float(options.threshold[np.argmax(np.where(allowed, merit, -1))]) if allowed.any() else None
