"""Ranking likely mistakes in labels, from predictions on images that the model has not seen.

A disagreement counts for as much as it is rare. Where labels and model often differ at that class and score, as on a
defect without clear edges, one more difference says little. So each kind of mistake is first put as a question to all
labels or predictions, and the answers show how far the model can be trusted with it.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flawline.vision.mistake_questions import KINDS, NO_CLASS, QUESTION, about_shapes, about_tags
from flawline.vision.samples import ClassSpec, Labels
from flawline.vision.shapes import Box

FAINTEST = 0.02  # the lowest score that a prediction needs to count
_LEAST_SCORE = 0.2
# People seldom draw where nothing is, and a wrong class is only one of the others.
_COMMONNESS = np.array([{"nothing_there": 0.1, "wrong_class": 0.5}.get(kind, 1) for kind in KINDS])
_BINS = np.linspace(0, 1, 41)
_NEIGHBOURS = np.exp(-(((_BINS[:, None] - _BINS) / 0.08) ** 2) / 2)
_PRIOR_ANSWERS = 3  # with fewer like it, a prediction's own score says how far to trust it


@dataclass(frozen=True, slots=True)
class Mistake:
    kind: str
    score: float
    bbox: Box | None  # None for the whole image
    labelled_as: str  # empty where a label is missing
    seen_as: str


class LabelCheck:
    """Takes images batch by batch, and keeps only their disagreements."""

    def __init__(self, classes: Sequence[ClassSpec]) -> None:
        self._classes = classes
        self._asked, self._disagreed = np.zeros((2, len(KINDS), len(classes), len(_BINS)))
        self._doubts = [np.empty(0, QUESTION)]

    def add(
        self, labels: Mapping[int, Labels], predicted: Mapping[int, Labels], known: Collection[str], tags: bool = False
    ) -> None:
        """Both by an image's key. `known` are the classes that the model has learnt; with `tags` it is a classifier."""
        ask, keys = about_tags if tags else about_shapes, np.array(list(labels), np.int64)
        questions = ask(list(labels.values()), [predicted[key] for key in labels], self._classes, known)
        questions["image"] = keys[questions["image"]]
        np.add.at(self._asked, _cells(questions), 1)
        np.add.at(self._disagreed, _cells(questions), questions["disagreement"])
        self._doubts.append(questions[questions["disagreement"] >= _LEAST_SCORE])

    def mistakes(self) -> Iterator[tuple[int, Mistake]]:
        """With their images' keys, worst first."""
        doubts, names = np.concatenate(self._doubts), dict(enumerate(spec.name for spec in self._classes))
        asked, disagreed = ((counts @ _NEIGHBOURS)[_cells(doubts)] for counts in (self._asked, self._disagreed))
        agreed = (asked - disagreed + _PRIOR_ANSWERS * doubts["sureness"]) * _COMMONNESS[doubts["kind"]]
        disagreed += _PRIOR_ANSWERS * (1 - doubts["sureness"]) - doubts["disagreement"]  # without its own
        scores = doubts["disagreement"] * agreed / (agreed + disagreed)
        order = np.argsort(-scores, kind="stable")
        for row in order[scores[order] >= _LEAST_SCORE]:
            doubt = doubts[row]
            x0, y0, x1, y1 = doubt["bbox"].astype(np.float64).round(2).tolist()
            labelled, seen = (names.get(doubt[field], "") for field in ("labelled", "seen"))
            place = (x0, y0, x1, y1) if x1 > x0 else None
            yield int(doubt["image"]), Mistake(KINDS[doubt["kind"]], float(scores[row]), place, labelled, seen)


def _cells(questions: NDArray[Any]) -> tuple[NDArray[Any], ...]:
    about = np.where(questions["seen"] == NO_CLASS, questions["labelled"], questions["seen"])
    return questions["kind"], about, np.rint(questions["sureness"] * (len(_BINS) - 1)).astype(np.intp)
