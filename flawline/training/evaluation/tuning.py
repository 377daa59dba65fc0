"""A model's thresholds: chosen on val, shown on test, and saved with the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from django.db import transaction
from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.errors import UserError
from flawline.platform import audit
from flawline.training.evaluation.exam import Exam, set_exam
from flawline.training.evaluation.figures import follow_thresholds
from flawline.training.evaluation.results import (
    PartResult,
    Result,
    any_result_of,
    part_result_of,
    result_of,
    unevaluated,
)
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.decisions import PartMetric
from flawline.vision.metrics.intervals import Estimate
from flawline.vision.metrics.pass_fail import PartGoal
from flawline.vision.metrics.scorecard import Metric
from flawline.vision.metrics.thresholds import Goal, solve, sweep
from flawline.vision.model_folder import ANOMALY, NO_CLASS
from flawline.vision.samples import Split

Share = Annotated[float, Field(ge=0, le=1)]
_AT_THRESHOLD: tuple[Metric, ...] = ("precision", "recall", "f1")


class ThresholdEffect(BaseModel):
    split: Split
    figures: dict[Metric, list[Estimate]] = Field(description="For each class, then for their mean.")
    parts: dict[PartMetric, Estimate]


class ThresholdTrial(BaseModel):
    thresholds: list[float]
    val: Literal["ready", "unevaluated", "none"] = Field(description="Whether there is a val split to choose by.")
    effects: list[ThresholdEffect] = Field(description="On val, if it is evaluated, and on the compared split.")


class Solution(BaseModel):
    """One entry for each class, or for an anomaly model just one."""

    thresholds: list[float | None] = Field(description="Null where no threshold meets the goal on val.")
    best: list[float | None] = Field(description="The most that any threshold gives; null without examples or classes.")


def try_thresholds(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> ThresholdTrial:
    """`thresholds` has one entry for each of the exam's classes, or one for an anomaly model. Else the saved ones."""
    val, results = _val_exam(model, exam), [any_result_of(model, exam, thresholds)]
    state: Any = "none" if not val.items else "unevaluated" if unevaluated([model], val) else "ready"
    if state == "ready" and val is not exam:
        results.insert(0, any_result_of(model, val, thresholds))
    return ThresholdTrial(thresholds=results[0].thresholds.tolist(), val=state, effects=list(map(_effect, results)))


def solve_thresholds(model: RegisteredModel, exam: Exam, goal: Goal | PartGoal, at_least: float = 0.0) -> Solution:
    """Only val has a say."""
    val = _val_exam(model, exam)
    if not val.items:
        raise UserError(f"Thresholds are chosen on val, and {model.label} has no val images that are new to it.")
    if exam.task == "parts":
        if goal == "precision":
            raise UserError("An anomaly model's goal is recall, specificity or f1.")
        threshold = part_result_of(model, val).verdicts.solve(goal, at_least)
        return Solution(thresholds=[threshold], best=[None])
    if goal == "specificity":
        raise UserError("Specificity is a goal for anomaly models only.")
    matches = result_of(model, val).matches
    classes = list(enumerate(matches.examples()))
    return Solution(
        thresholds=[solve(matches, index, goal, at_least) for index, _ in classes],
        best=[getattr(sweep(matches, index), goal).max(initial=0) if examples else None for index, examples in classes],
    )


def set_thresholds(model: RegisteredModel, by_class_id: Mapping[int, float], *, first: bool = False) -> None:
    """A class that others were merged into sets theirs too. A new model's `first` ones are nobody's decision."""
    classes = ClassMap.of(model.project)
    if model.task != "anomaly":
        by_class: dict[Any, float] = {classes.find(key): value for key, value in by_class_id.items()}
        wanted = {
            name: by_class[row] for name, key in model.class_ids.items() if (row := classes.by_id.get(key)) in by_class
        }
    elif by_class_id.keys() == {NO_CLASS}:
        wanted = {ANOMALY: by_class_id[NO_CLASS]}
    else:
        raise UserError(f"An anomaly model has one threshold. Give it under the id {NO_CLASS}.")
    with transaction.atomic():
        model.refresh_from_db(from_queryset=RegisteredModel.objects.select_for_update(), fields=["thresholds"])
        before = model.thresholds
        model.thresholds = before | wanted
        model.save(update_fields=["thresholds"])
        follow_thresholds(model, classes)
        changed = {name: value for name, value in model.thresholds.items() if value != before[name]}
        if changed and not first:
            was = {name: before[name] for name in changed}
            audit.record(audit.Event.THRESHOLDS_CHANGED, model.label, model.project, before=was, after=changed)


def _val_exam(model: RegisteredModel, exam: Exam) -> Exam:
    if exam.task == "parts" and model.task != "anomaly":
        raise UserError(f"{model.label} has a threshold for each class. To tune those, leave out the anomaly models.")
    return exam if exam.split == "val" else set_exam([model], exam.version, "val")


def _effect(result: Result | PartResult) -> ThresholdEffect:
    return ThresholdEffect(
        split=result.exam.split,
        figures={name: some.estimates() for name, some in result.card.classes.items() if name in _AT_THRESHOLD},
        parts=result.card.part_estimates(),
    )
