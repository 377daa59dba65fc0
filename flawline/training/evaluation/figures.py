"""A model's headline figures, for lists of models. To tell whether two models differ, use `comparing`."""

from collections.abc import Iterable, Mapping
from typing import Any

from pydantic import BaseModel, Field

from flawline.training.evaluation.exam import Exam
from flawline.training.models import Evaluation, RegisteredModel
from flawline.vision.metrics.intervals import Estimate
from flawline.vision.metrics.scorecard import METRICS, Metric, Scorecard
from flawline.vision.samples import Split


class ModelFigures(BaseModel):
    version: int
    split: Split
    images: int
    metric: Metric = Field(description="AP50, or for a classifier the F1 of its top answers.")
    mean: Estimate
    classes: dict[int, Estimate] = Field(description="By class id.")
    latency_ms: float | None


def summarise(exam: Exam, card: Scorecard, speed: Mapping[str, Any]) -> ModelFigures:
    metric = METRICS[exam.task][0]
    *classes, mean = card.classes[metric].estimates()
    return ModelFigures(
        version=exam.version.number or 0,
        split=exam.split,
        images=len(exam.items),
        metric=metric,
        mean=mean,
        classes={row.pk: estimate for row, estimate in zip(exam.classes, classes, strict=True)},
        latency_ms=speed.get("latency_ms"),
    )


def model_figures(models: Iterable[RegisteredModel]) -> dict[int, ModelFigures]:
    """By model id: from its fullest evaluation on its own version's test split, else from the nearest to that."""
    rows = Evaluation.objects.filter(model__in=[model.pk for model in models])
    ranked = sorted(
        rows.values_list("model", "model__version", "version", "pk", "summary"),
        key=lambda row: (row[1] == row[2], row[4]["split"] == "test", row[4]["version"], row[4]["images"], row[3]),
    )
    return {model: ModelFigures(**summary) for model, summary in {row[0]: row[4] for row in ranked}.items()}
