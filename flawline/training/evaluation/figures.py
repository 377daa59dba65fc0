"""A model's headline figures, for lists of models. To tell whether two models differ, use `comparing`."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import LabelClass
from flawline.training.evaluation.exam import Exam, task_of
from flawline.training.evaluation.results import own_thresholds, saved_thresholds, verdicts_of
from flawline.training.evaluation.wire import BoxAp
from flawline.training.models import Evaluation, RegisteredModel
from flawline.vision.metrics.decisions import PartMetric, class_rates
from flawline.vision.metrics.intervals import Estimate
from flawline.vision.metrics.matches import Floats, Matches, known_mean, plain
from flawline.vision.metrics.pass_fail import PartScores
from flawline.vision.metrics.precision import AP_RULES, average_precision
from flawline.vision.metrics.scorecard import METRICS, Metric, Scorecard
from flawline.vision.samples import Split

Figure = TypeVar("Figure")


class ModelFigures(BaseModel):
    version: int
    split: Split
    images: int
    metric: Metric = Field(description="AP50, for a classifier the F1 of its top answers, or on pass or fail AUROC.")
    mean: Estimate = Field(description="Over the classes. AUROC is that of all defective parts together.")
    classes: dict[int, Estimate] = Field(description="By class id.")
    box_ap: dict[BoxAp, dict[int, float | None]] = Field(
        default={}, description="Beside figures of masks, those of their boxes. By class id, and under 0 their mean."
    )
    mask_iou: dict[int, float | None] = Field(
        default={}, description="Of masks, at the model's saved thresholds. By class id, and under 0 their mean."
    )
    parts: dict[PartMetric, Estimate] = Field(default={}, description="Beside AUROC, at the saved thresholds.")
    simplified: bool = Field(default=False, description="It was judged as a simpler kind of model, to be compared.")
    merged_since: bool = Field(default=False, description="Merged classes have no figure, and the means are of before.")
    latency_ms: float | None


def summarise(model: RegisteredModel, exam: Exam, card: Scorecard) -> ModelFigures:
    metric = METRICS[exam.task][0]
    *classes, mean = card.classes[metric].estimates()
    return ModelFigures(
        version=exam.version.number or 0,
        split=exam.split,
        images=len(exam.items),
        metric=metric,
        mean=mean,
        classes={row.pk: estimate for row, estimate in zip(exam.classes, classes, strict=True)},
        parts=card.part_estimates() if exam.task == "parts" else {},
        simplified=exam.task != task_of([model]),
        latency_ms=None,
    )


def add_mask_figures(figures: ModelFigures, model: RegisteredModel, exam: Exam, masks: Matches, boxes: Matches) -> None:
    ids = [row.pk for row in exam.classes]
    by_kind = {kind: average_precision(boxes, AP_RULES[kind.removeprefix("box_")]) for kind in get_args(BoxAp)}
    figures.box_ap = {kind: _with_mean(ids, ap) for kind, ap in by_kind.items()}
    figures.mask_iou = _mask_iou(model, exam.class_map, ids, masks)


def _mask_iou(model: RegisteredModel, classes: ClassMap, ids: list[int], matches: Matches) -> dict[int, float | None]:
    return _with_mean(ids, class_rates(matches, saved_thresholds(model, classes, ids))["iou"].value)


def _with_mean(ids: list[int], values: Floats) -> dict[int, float | None]:
    return dict(zip([*ids, 0], map(plain, [*values, known_mean(values)]), strict=True))


def follow_thresholds(model: RegisteredModel, classes: ClassMap) -> None:
    """Bring the stored figures that depend on the model's thresholds up to date."""
    for row in model.evaluations.only("model", "summary"):
        if (figures := ModelFigures(**row.summary)).mask_iou:
            figures.mask_iou = _mask_iou(model, classes, list(figures.classes), Matches.from_bytes(bytes(row.matches)))
        elif figures.parts:
            verdicts = verdicts_of(model, classes, PartScores.from_bytes(bytes(row.matches)), own_thresholds(model))
            figures.parts = verdicts.scorecard().part_estimates()
        else:
            continue
        model.evaluations.filter(pk=row.pk).update(summary=figures.model_dump(mode="json"))


def merges_in(projects: Iterable[int]) -> dict[int, int]:
    """The survivor of each class that has been merged."""
    merged = LabelClass.objects.filter(project__in=projects, merged_into__isnull=False)
    return dict(merged.values_list("pk", "merged_into"))


def current_figures(summary: Mapping[str, Any], merges: Mapping[int, int]) -> ModelFigures:
    """Under today's classes. Of two that have become one, neither's figure is that of the whole."""
    figures = ModelFigures(**summary)
    parts = Counter(merges.get(key, key) for key in figures.classes)

    def kept(values: dict[int, Figure]) -> dict[int, Figure]:
        return {now: value for key, value in values.items() if parts[now := merges.get(key, key)] <= 1}

    figures.merged_since = len(parts) < len(figures.classes)
    figures.classes, figures.mask_iou = kept(figures.classes), kept(figures.mask_iou)
    figures.box_ap = {kind: kept(values) for kind, values in figures.box_ap.items()}
    return figures


def model_figures(models: Iterable[RegisteredModel]) -> dict[int, ModelFigures]:
    """By model id: from its fullest evaluation on its own version's test split, else from the nearest to that."""
    projects = {model.pk: model.project_id for model in models}
    rows, merges = Evaluation.objects.filter(model__in=projects), merges_in(set(projects.values()))

    def rank(own_version: int, version: int, pk: int, summary: dict[str, Any]) -> tuple[Any, ...]:
        kind = not summary.get("simplified"), own_version == version, summary["split"] == "test"
        return *kind, summary["version"], summary["images"], pk

    columns = rows.values_list("model", "model__version", "version", "pk", "summary")
    ranked = sorted(columns, key=lambda row: rank(*row[1:]))
    return {model: current_figures(summary, merges) for model, summary in {row[0]: row[4] for row in ranked}.items()}
