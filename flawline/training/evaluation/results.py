"""A stored evaluation, opened at a model's thresholds."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import LabelClass
from flawline.errors import UserError
from flawline.training.evaluation.exam import Exam
from flawline.training.models import Evaluation, RegisteredModel
from flawline.vision.metrics.decisions import Findings
from flawline.vision.metrics.matches import Floats, Integers, Matches
from flawline.vision.metrics.pass_fail import PartScores, Verdicts
from flawline.vision.metrics.scorecard import Ranking, Scorecard


@dataclass(frozen=True)
class Result:
    model: RegisteredModel
    exam: Exam
    evaluation: Evaluation
    thresholds: Floats  # for each of the exam's classes

    @cached_property
    def matches(self) -> Matches:
        return Matches.from_bytes(bytes(self.evaluation.matches))

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.from_bytes(bytes(self.evaluation.ranking))

    @cached_property
    def card(self) -> Scorecard:
        return Scorecard.of(self.matches, self.ranking, self.exam.resampling, self.thresholds)

    @cached_property
    def findings(self) -> Findings:
        return Findings.of(self.matches, self.thresholds)

    @property
    def examples(self) -> Integers:
        return self.matches.examples()


@dataclass(frozen=True)
class PartResult:
    """Of an exam on pass or fail."""

    model: RegisteredModel
    exam: Exam
    evaluation: Evaluation
    thresholds: Floats  # for each of the model's own classes

    @cached_property
    def scores(self) -> PartScores:
        return PartScores.from_bytes(bytes(self.evaluation.matches))

    @cached_property
    def verdicts(self) -> Verdicts:
        return verdicts_of(self.model, self.exam.class_map, self.scores, self.thresholds)

    @cached_property
    def card(self) -> Scorecard:
        return self.verdicts.scorecard()

    @property
    def examples(self) -> Integers:
        return self.scores.shows.sum(axis=0)


def own_thresholds(model: RegisteredModel) -> Floats:
    return np.array([model.thresholds[name] for name in model.class_ids], float)


def verdicts_of(model: RegisteredModel, classes: ClassMap, scores: PartScores, thresholds: Floats) -> Verdicts:
    """As at a station, all that the model finds fails a part, unless the project calls it no defect."""
    defect = [key not in classes.by_id or classes.by_id[key].defect for key in model.class_ids.values()]
    return scores.verdicts(thresholds, np.array(defect, np.bool_))


def saved_thresholds(model: RegisteredModel, classes: ClassMap, class_ids: Iterable[int]) -> Floats:
    """For each of these classes. Of classes that were merged, the lowest."""
    lowest: dict[LabelClass | None, float] = {}
    for name, key in model.class_ids.items():
        if row := classes.by_id.get(key):
            lowest[row] = min(lowest.get(row, 1), model.thresholds[name])
    return np.array([lowest.get(classes.by_id.get(key), 1.0) for key in class_ids])


def unevaluated(models: Sequence[RegisteredModel], exam: Exam) -> list[RegisteredModel]:
    done = set(Evaluation.objects.filter(model__in=models, exam=exam.key).values_list("model", flat=True))
    return [model for model in models if model.pk not in done]


def result_of(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> Result:
    """At the saved thresholds, unless others are given for the exam's classes."""
    if thresholds is not None and len(thresholds) != len(exam.classes):
        raise UserError(f"Give one threshold for each of the {len(exam.classes)} classes.")
    saved = saved_thresholds(model, exam.class_map, (row.pk for row in exam.classes))
    return Result(model, exam, _evaluation(model, exam), saved if thresholds is None else np.array(thresholds))


def part_result_of(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> PartResult:
    """At the saved thresholds, unless others are given for the model's own classes."""
    if thresholds is not None and len(thresholds) != len(model.class_ids):
        raise UserError(f"Give as many thresholds as {model.label} has: {len(model.class_ids)}.")
    chosen = own_thresholds(model) if thresholds is None else np.array(thresholds)
    return PartResult(model, exam, _evaluation(model, exam), chosen)


def any_result_of(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> Result | PartResult:
    return (part_result_of if exam.task == "parts" else result_of)(model, exam, thresholds)


def _evaluation(model: RegisteredModel, exam: Exam) -> Evaluation:
    if not (evaluation := model.evaluations.filter(exam=exam.key).first()):
        raise UserError(f"{model.label} has not been evaluated on these {exam.split} images yet.")
    return evaluation
