"""A model's thresholds: chosen on val, shown on test, and saved with the model."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
from django.db import transaction
from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.errors import UserError
from flawline.training.evaluation.exam import Exam, set_exam
from flawline.training.evaluation.results import Result, result_of, thresholds_of, unevaluated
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
    images: int
    examples: list[int]
    figures: dict[Metric, list[Estimate]] = Field(description="For each class, then for their mean.")
    parts: dict[PartMetric, Estimate]


class ThresholdTrial(BaseModel):
    thresholds: list[float]
    effects: list[ThresholdEffect] = Field(description="On val, if it is evaluated, and on the compared split.")


class Solution(BaseModel):
    """One entry for each class."""

    thresholds: list[float | None] = Field(description="Null where no threshold meets the goal on val.")
    best: list[float | None] = Field(description="The most that any threshold gives; null without examples.")


def try_thresholds(model: RegisteredModel, exam: Exam, thresholds: Sequence[float] | None = None) -> ThresholdTrial:
    """`thresholds` has one entry for each of the exam's classes; by default they are the saved ones."""
    values = thresholds_of(model, exam) if thresholds is None else np.array(thresholds)
    if len(values) != len(exam.classes):
        raise UserError(f"Give one threshold for each of the {len(exam.classes)} classes.")
    val = _val_exam(model, exam)
    exams = [exam] if val is exam or unevaluated([model], val) else [val, exam]
    return ThresholdTrial(thresholds=values.tolist(), effects=[_effect(result_of(model, e, values)) for e in exams])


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
    wanted = {classes.find(key): value for key, value in by_class_id.items()}
    rows: dict[str, Any] = {name: classes.by_id.get(key) for name, key in model.class_ids.items()}
    with transaction.atomic():
        model.refresh_from_db(from_queryset=RegisteredModel.objects.select_for_update(), fields=["thresholds"])
        model.thresholds = {name: wanted.get(rows.get(name), old) for name, old in model.thresholds.items()}
        model.save(update_fields=["thresholds"])


def _val_exam(model: RegisteredModel, exam: Exam) -> Exam:
    return exam if exam.split == "val" else set_exam([model], exam.version, "val")


def _effect(result: Result) -> ThresholdEffect:
    return ThresholdEffect(
        split=result.exam.split,
        images=result.matches.images,
        examples=result.matches.examples().tolist(),
        figures={metric: result.card.classes[metric].estimates() for metric in _AT_THRESHOLD},
        parts={name: rate.estimates()[0] for name, rate in result.card.parts.items()},
    )
