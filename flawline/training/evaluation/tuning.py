"""A model's thresholds: chosen on val, shown on test, and saved with the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal

from django.db import transaction
from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.errors import UserError
from flawline.training.evaluation.exam import Exam, set_exam
from flawline.training.evaluation.figures import follow_thresholds
from flawline.training.evaluation.results import Result, result_of, unevaluated
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.decisions import PartMetric
from flawline.vision.metrics.intervals import Estimate
from flawline.vision.metrics.scorecard import Metric
from flawline.vision.metrics.thresholds import Goal, solve, sweep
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
    """One entry for each class."""

    thresholds: list[float | None] = Field(description="Null where no threshold meets the goal on val.")
    best: list[float | None] = Field(description="The most that any threshold gives; null without examples.")


def try_thresholds(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> ThresholdTrial:
    """`thresholds` has one entry for each of the exam's classes; by default they are the saved ones."""
    val, results = _val_exam(model, exam), [result_of(model, exam, thresholds)]
    state: Any = "none" if not val.items else "unevaluated" if unevaluated([model], val) else "ready"
    if state == "ready" and val is not exam:
        results.insert(0, result_of(model, val, thresholds))
    return ThresholdTrial(thresholds=results[0].thresholds.tolist(), val=state, effects=list(map(_effect, results)))


def solve_thresholds(model: RegisteredModel, exam: Exam, goal: Goal, at_least: float = 0.0) -> Solution:
    """Only val has a say."""
    val = _val_exam(model, exam)
    if not val.items:
        raise UserError(f"Thresholds are chosen on val, and {model.label} has no val images that are new to it.")
    matches = result_of(model, val).matches
    classes = list(enumerate(matches.examples()))
    return Solution(
        thresholds=[solve(matches, index, goal, at_least) for index, _ in classes],
        best=[getattr(sweep(matches, index), goal).max(initial=0) if examples else None for index, examples in classes],
    )


def set_thresholds(model: RegisteredModel, by_class_id: Mapping[int, float]) -> None:
    """A class that others were merged into sets theirs too."""
    classes = ClassMap.of(model.project)
    wanted: dict[Any, float] = {classes.find(key): value for key, value in by_class_id.items()}
    rows = {name: classes.by_id.get(key) for name, key in model.class_ids.items()}
    with transaction.atomic():
        model.refresh_from_db(from_queryset=RegisteredModel.objects.select_for_update(), fields=["thresholds"])
        model.thresholds = {name: wanted.get(rows.get(name), old) for name, old in model.thresholds.items()}
        model.save(update_fields=["thresholds"])
        follow_thresholds(model, classes)


def _val_exam(model: RegisteredModel, exam: Exam) -> Exam:
    return exam if exam.split == "val" else set_exam([model], exam.version, "val")


def _effect(result: Result) -> ThresholdEffect:
    return ThresholdEffect(
        split=result.exam.split,
        figures={metric: result.card.classes[metric].estimates() for metric in _AT_THRESHOLD},
        parts={name: rate.estimates()[0] for name, rate in result.card.parts.items()},
    )
