"""For each kind of mistake, where labels and predictions could disagree, and whether they do."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flawline.vision.metrics.matches import Flags, Floats, Integers
from flawline.vision.metrics.regions import Regions, touching
from flawline.vision.metrics.truth import is_defective
from flawline.vision.samples import ClassSpec, Labels

KINDS = ("marked_good", "missed", "wrong_class", "loose", "doubled", "nothing_there")
NO_CLASS = -1
QUESTION = np.dtype(
    [
        ("image", np.int64),
        ("kind", np.int8),
        ("labelled", np.int16),
        ("seen", np.int16),
        ("sureness", np.float32),  # the model's, from 0 to 1
        ("disagreement", np.float32),  # from 0 to 1
        ("bbox", np.float32, 4),  # all 0 for the whole image
    ]
)
Questions = NDArray[Any]

_WEAKEST_PIECE = 0.4  # of the best piece's score
_UNSURE = 0.1  # that a model sees nothing is no evidence, until it has shown that it seldom misses this class


def about_tags(
    truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[ClassSpec], known: Collection[str]
) -> Questions:
    """A classifier gives one class, so it agrees with an image if that is any of its classes."""
    index, rows = {spec.name: number for number, spec in enumerate(classes)}, []
    harmless = {spec.name for spec in classes if not spec.defect}
    for image, (labels, found) in enumerate(zip(truth, predicted, strict=True)):
        if not labels.classes <= set(known):
            continue
        defects = {tag.label: tag.score or 0 for tag in found.tags if tag.label not in harmless}
        own = sorted(labels.classes - harmless)
        seen, defective = max(defects, key=defects.__getitem__, default=None), min(sum(defects.values()), 1)
        if seen and defective > 0.5:
            rows.append((image, "marked_good", NO_CLASS, index[seen], defective, not own))
            if own:
                rows.append((image, "wrong_class", index[own[0]], index[seen], defects[seen], seen not in own))
        elif own:
            rows.append((image, "nothing_there", index[own[0]], NO_CLASS, 1 - defective, True))
        else:  # agreeing on a good part earns trust for every class
            rows += [(image, "nothing_there", index[name], NO_CLASS, 1 - defective, False) for name in known]
    return np.array([(image, KINDS.index(kind), *rest, (0,) * 4) for image, kind, *rest in rows], QUESTION)


def about_shapes(
    truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[ClassSpec], known: Collection[str]
) -> Questions:
    """Shapes of every kind are compared by their boxes."""
    return np.concatenate(list(_Comparison(truth, predicted, classes, known).questions()))


class _Comparison:
    def __init__(
        self, truth: Sequence[Labels], predicted: Sequence[Labels], classes: Sequence[ClassSpec], known: Collection[str]
    ) -> None:
        names, harmless = [spec.name for spec in classes], {spec.name for spec in classes if not spec.defect}
        self.labels, self.guesses = labels, guesses = [Regions.of(side, names, "boxes") for side in (truth, predicted)]
        self.score = np.array([mark.score or 0 for mark in guesses.marks], np.float64)
        self.good = np.array([not is_defective(one, harmless) for one in truth], np.bool_)
        self.outlined = np.array([bool(one.shapes) for one in truth], np.bool_)
        self.alarming = np.array([spec.defect for spec in classes], np.bool_)[guesses.label]
        self.judged = np.array([name in known for name in names], np.bool_)[labels.label] & ~labels.flagged("iscrowd")
        self.boxes = np.array([mark.kind == "box" for mark in labels.marks], np.bool_)
        # One entry for each guess and label that touch.
        self.guess, self.label, shared = touching(guesses, labels)
        self.inside, self.holds = shared / guesses.area[self.guess], shared / labels.area[self.label]
        self.iou = shared / (guesses.area[self.guess] + labels.area[self.label] - shared)
        self.same = guesses.label[self.guess] == labels.label[self.label]
        overlap = np.maximum.reduce([self.inside, self.iou, self.holds * self.same])
        self.unmarked = _ramp(_most(len(self.score), self.guess, overlap), 0.5, 0.1)

    def questions(self) -> Iterator[Questions]:
        yield from (self.marked_good(), self.missed(), self.wrong_class())
        yield from (self.loose(), self.doubled(), self.nothing_there())

    def marked_good(self) -> Questions:
        best = _best(self.guesses.image, self.score, self.alarming)
        return self._of_guesses("marked_good", best, self.good[self.guesses.image[best]] * self.unmarked[best])

    def missed(self) -> Questions:
        """Of the guesses on a label, only the best counts as agreeing: it would show if that label were missed."""
        asked = self.unmarked > 0
        asked[self.guess[_best(self.label, self.score[self.guess], self.same & (self.iou > 0.3))]] = True
        rows = np.flatnonzero(asked & self.alarming & (self.outlined & ~self.good)[self.guesses.image])
        return self._of_guesses("missed", rows, self.unmarked[rows])

    def wrong_class(self) -> Questions:
        votes = self.score[self.guess] * _ramp(np.maximum(self.iou, self.inside / 2), 0.1, 0.5)
        best = _best(self.label, votes, self.judged[self.label])
        label, seen = self.label[best], self.guesses.label[self.guess[best]]
        leading = np.full(len(self.labels.marks), NO_CLASS)
        leading[label] = seen
        rival = _most(len(leading), self.label, votes * (self.guesses.label[self.guess] != leading[self.label]))
        return self._of_labels("wrong_class", label, votes[best] - rival[label], ~self.same[best], seen)

    def loose(self) -> Questions:
        """A model may see one defect in pieces, so the box is measured against the span of all likely ones."""
        labels, count = self.labels, len(self.labels.marks)
        own = self.same & (self.iou >= _most(len(self.score), self.guess, self.iou * self.same)[self.guess])
        votes = own * self.score[self.guess] * _ramp(np.maximum(self.iou, self.inside), 0.3, 0.7)
        sureness = _most(count, self.label, votes)
        pieces = np.flatnonzero((votes > 0) & (votes >= _WEAKEST_PIECE * sureness[self.label]))
        label, edges = self.label[pieces], self.guesses.box[:, self.guess[pieces]]
        filled = np.ones(count)
        for low, high in ((0, 2), (1, 3)):
            side = labels.box[high] - labels.box[low]
            reaches = labels.box[high][label] - edges[low], edges[high] - labels.box[low][label]
            filled *= np.maximum(sum(np.minimum(_most(count, label, reach) / side, 1) for reach in reaches) - 1, 0)
        rows = np.flatnonzero((sureness > 0) & self.judged & self.boxes)
        return self._of_labels("loose", rows, sureness[rows], _ramp(filled[rows], 0.7, 0.4))

    def doubled(self) -> Questions:
        labels = self.labels
        one, other, shared = touching(labels, labels)
        iou = shared / (labels.area[one] + labels.area[other] - shared)
        twins = (one > other) & (labels.label[one] == labels.label[other]) & self.boxes[one] & self.boxes[other]
        doubling = _ramp(_most(len(labels.marks), one, iou * twins), 0.4, 0.7)
        return self._of_labels("doubled", np.arange(len(doubling)), 1, doubling)

    def nothing_there(self) -> Questions:
        seen = _most(len(self.labels.marks), self.label, self.score[self.guess] * np.maximum(self.inside, self.holds))
        rows = np.flatnonzero(self.judged)
        return self._of_labels("nothing_there", rows, _UNSURE, _ramp(seen[rows], 0.1, 0))

    def _of_guesses(self, kind: str, rows: Integers, disagreement: ArrayLike) -> Questions:
        seen = self.guesses.label[rows]
        return _rows(kind, self.guesses, rows, NO_CLASS, seen, self.score[rows], disagreement)

    def _of_labels(
        self, kind: str, rows: Integers, sureness: ArrayLike, disagreement: ArrayLike, seen: ArrayLike = NO_CLASS
    ) -> Questions:
        return _rows(kind, self.labels, rows, self.labels.label[rows], seen, sureness, disagreement)


def _rows(kind: str, regions: Regions, rows: Integers, *answers: ArrayLike) -> Questions:
    questions = np.empty(len(rows), QUESTION)
    columns = (regions.image[rows], KINDS.index(kind), *answers, regions.box.T[rows])
    for field, column in zip(QUESTION.names or (), columns, strict=True):
        questions[field] = column
    return questions


def _ramp(values: Floats, none: float, full: float) -> Floats:
    """From 0 at `none` to 1 at `full`."""
    return ((values - none) / (full - none)).clip(0, 1)


def _most(count: int, owners: Integers, values: Floats) -> Floats:
    """For each of `count` owners, the highest of its values, or 0."""
    most = np.zeros(count)
    np.maximum.at(most, owners, values)
    return most


def _best(owners: Integers, values: Floats, allowed: Flags) -> Integers:
    """For each owner that has an allowed value above 0, the place of its highest."""
    places = np.flatnonzero(allowed & (values > 0))
    places = places[np.argsort(-values[places], kind="stable")]
    return places[np.unique(owners[places], return_index=True)[1]]
