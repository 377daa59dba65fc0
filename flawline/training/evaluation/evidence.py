"""The images behind a number, each with its labels and what every compared model made of it."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import BaseModel, Field

from flawline.annotations.api.wire import ShapeJson, TagJson
from flawline.training.evaluation.exam import Item
from flawline.training.evaluation.predictions import load_predictions
from flawline.training.evaluation.results import Result, result_of
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.decisions import OUTCOMES, Outcome, PartMetric, part_rates
from flawline.vision.metrics.matches import RULES, Flags, Integers, under
from flawline.vision.metrics.truth import image_tags
from flawline.vision.samples import Labels

NOTHING = 0  # in place of a class id: a miss as `predicted`, a false alarm as `actual`
DefectSize = Literal["small", "medium", "large"]


class Focus(BaseModel):
    """Which of one model's findings are meant. Classes are ids."""

    involving: int | None = None
    actual: int | None = None
    predicted: int | None = None
    outcome: Outcome | None = None
    size: DefectSize | None = None
    part: PartMetric | None = None


class EvidenceMark(BaseModel):
    mark: ShapeJson | TagJson
    outcome: Outcome | None = Field(description="Of a label: what the model in question made of it.")
    focused: bool


class EvidenceVerdict(BaseModel):
    failed: bool
    score: float


class EvidenceImage(BaseModel):
    id: int
    name: str
    digest: str
    size: tuple[int, int]
    changed: bool = Field(description="Its labels were saved again since the version was frozen.")
    labels: list[EvidenceMark]
    predictions: list[list[EvidenceMark]] = Field(description="For each model, those that reach its thresholds.")
    verdicts: list[EvidenceVerdict] = Field([], description="On pass or fail, one for each model.")


class Evidence(BaseModel):
    count: int
    images: list[EvidenceImage]


def find_evidence(models: Sequence[RegisteredModel], result: Result, focus: Focus, page: slice) -> dict[str, Any]:
    """In the form of `Evidence`, for the model of `result`. Images with the most errors come first."""
    exam = result.exam
    focused, images = _select(result, focus)
    shown = images[page].tolist()
    items = [exam.items[image] for image in shown]
    ids = {row.name: row.pk for row in exam.classes}

    def entry(mark: Any, outcome: int | None, is_focused: bool) -> dict[str, Any]:
        data = mark.to_json() | {"class_id": ids[mark.label]}
        return {"mark": data, "outcome": None if outcome is None else OUTCOMES[outcome], "focused": bool(is_focused)}

    def marks(labels: Labels) -> Sequence[Any]:
        return image_tags(labels) if exam.task == "classification" else labels.shapes

    def labelled(image: int, labels: Labels) -> list[dict[str, Any]]:
        findings, matches = result.findings, result.matches
        rows = np.flatnonzero((findings.image == image) & (findings.truth >= 0))
        fate = {matches.truth_position[findings.truth[row]]: (findings.outcome[row], focused[row]) for row in rows}
        everything = marks(labels) or labels.tags
        return [entry(mark, *fate.get(position, (None, False))) for position, mark in enumerate(everything)]

    def predicted(model: RegisteredModel) -> list[list[dict[str, Any]]]:
        own = result if model == result.model else result_of(model, exam)
        findings, position = own.findings, own.matches.position
        return [
            [
                entry(marks(labels)[position[findings.row[row]]], findings.outcome[row], own is result and focused[row])
                for row in np.flatnonzero((findings.image == image) & (findings.row >= 0))
            ]
            for image, labels in zip(shown, load_predictions(model, exam, items), strict=True)
        ]

    by_image = zip(shown, items, exam.labels(items), *map(predicted, models), strict=True)
    return {
        "count": len(images),
        "images": [image_entry(item, labelled(image, labels), found) for image, item, labels, *found in by_image],
    }


def image_entry(item: Item, labels: list[dict[str, Any]], predictions: list[Any]) -> dict[str, Any]:
    return {
        "id": item.image_id,
        "name": item.name,
        "digest": item.digest,
        "size": (item.width, item.height),
        "changed": item.revision != item.latest_revision,
        "labels": labels,
        "predictions": predictions,
    }


def _select(result: Result, focus: Focus) -> tuple[Flags, Integers]:
    """The findings that are meant, and the images to show."""
    findings, matches = result.findings, result.matches

    def index(class_id: int) -> int:
        return matches.classes if class_id == NOTHING else result.exam.index_of(class_id)

    focused = np.ones(len(findings.image), np.bool_)
    if focus.involving is not None:
        focused &= (findings.actual == index(focus.involving)) | (findings.predicted == index(focus.involving))
    if focus.actual is not None:
        focused &= findings.actual == index(focus.actual)
    if focus.predicted is not None:
        focused &= findings.predicted == index(focus.predicted)
    if focus.outcome:
        focused &= findings.outcome == OUTCOMES.index(focus.outcome)
    if focus.size:
        focused &= np.append(under(matches.truth_counts, RULES[focus.size].start), False)[findings.truth]
    wanted = np.ones(matches.images, np.bool_)
    if focus.model_dump(exclude={"part"}, exclude_none=True):
        wanted = np.bincount(findings.image[focused], minlength=matches.images) > 0
    wrong = focused & (findings.outcome != OUTCOMES.index("correct"))
    if focus.part:
        counted = part_rates(matches, result.thresholds)[focus.part].part[:, 0]
        wanted &= ~counted if focus.part == "accuracy" else counted
    order = np.argsort(-np.bincount(findings.image[wrong], minlength=matches.images), kind="stable")
    return wrong if wrong.any() and not focus.outcome else focused, order[wanted[order]]
