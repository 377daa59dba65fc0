"""A comparison as the API, the command and the reports get it. Figures run from 0 to 1; null is "no data"."""

from typing import Annotated, Any, Literal

from django.utils.translation import gettext_noop
from pydantic import BaseModel, Field

from flawline.vision.metrics.decisions import Outcome, PartMetric
from flawline.vision.metrics.intervals import Difference, Estimate
from flawline.vision.metrics.matches import Task
from flawline.vision.metrics.precision import AP_RULES, OtherAp
from flawline.vision.metrics.scorecard import Metric
from flawline.vision.samples import Split

BoxAp = Literal["box_ap50", "box_ap"]  # of a model that is judged by its masks

_BY_CLASS = Field(description="Each list has one entry for each class, then one for their mean or for any defect.")

TITLES = {
    "ap50": "AP50",
    "ap75": "AP75",
    "ap": "AP50-95",
    "precision": gettext_noop("precision"),
    "recall": gettext_noop("recall"),
    "f1": "F1",
    "auroc": "AUROC",
    "iou": gettext_noop("mask IoU"),
    "box_ap50": "box AP50",
    "box_ap": "box AP50-95",
    "voc": "VOC2007 AP",
    "escapes": "escapes",
    "false_rejects": "false rejects",
    "accuracy": "accuracy",
}
TITLES |= {f"{ap}_{size}": f"{TITLES[ap]}, {size}" for ap in AP_RULES for size in ("small", "medium", "large")}


class ComparedClass(BaseModel):
    id: int
    name: str
    colour: str
    examples: int


class ComparedModel(BaseModel):
    id: int
    name: str
    stage: str
    task: str
    imported: bool
    figures: Annotated[dict[Metric, list[Estimate]], _BY_CLASS]
    other_ap: Annotated[dict[OtherAp | BoxAp, list[float | None]], _BY_CLASS]
    parts: dict[PartMetric, Estimate]
    differences: list[Difference] = Field(description="From the baseline, in the chosen metric; none for itself.")
    part_differences: dict[PartMetric, Difference]
    thresholds: list[float] = Field(description="For each class; on pass or fail, for each of the model's own.")
    confusion: list[tuple[int, int, int]] = Field(
        description="Actual class, predicted class and count. Classes are indices; one past the last is nothing."
    )
    outcomes: dict[Outcome, int]
    curves: list[list[list[float]] | None] = Field(
        description="For each class: precision, its lower and its upper bound, at even steps of recall from 0 to 1. "
        "On pass or fail: recall alone, at even steps of false rejects."
    )
    latency_ms: float | None
    images_per_second: float | None
    hardware: str
    training_seconds: float | None
    byte_count: int | None
    settings: dict[str, Any] = Field(description="Those in which the compared models differ.")


class Comparison(BaseModel):
    project: str
    version: int
    split: Split
    task: Task
    images: int
    changed_labels: int = Field(description="Images whose labels were saved again since the version was frozen.")
    metric: Metric
    metrics: list[Metric]
    baseline: int
    notes: list[str] = Field(description="What a reader must know of the images used.")
    unevaluated: list[int] = Field(description="While any model is listed here, there are no figures.")
    job: int | None = Field(description="The job that is evaluating them.")
    headline: str
    details: list[str]
    classes: list[ComparedClass]
    models: list[ComparedModel]


class PredictionOptions(BaseModel):
    name: str = Field(description="What to call the model that made them.")
    version: int | None = Field(
        None, ge=1, lt=2**31, description="The version that the model was trained on. By default the latest."
    )
    splits: list[Split] | None = Field(
        None, description="The splits that the model was run on. By default those of which the files name an image."
    )
    classes: dict[str, str] = Field({}, description="For a class number or name in the files, the project's class.")
    boxes_only: bool = Field(False, description="Judge masks and polygons by their boxes.")


class ImportedPredictions(BaseModel):
    model: int
    name: str
    task: str
    version: int
    images: dict[Split, int]
    predictions: int
    notes: list[str]
