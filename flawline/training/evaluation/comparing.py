"""Comparing evaluated models on one exam."""

from collections.abc import Sequence
from typing import Any, get_args

import numpy as np

from flawline.errors import UserError
from flawline.training.evaluation import notes, sentences
from flawline.training.evaluation.exam import Exam
from flawline.training.evaluation.results import PartResult, Result, any_result_of, unevaluated
from flawline.training.evaluation.selection import running_evaluation
from flawline.training.evaluation.wire import ComparedClass, ComparedModel, Comparison
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.matches import Floats, known_mean, plain
from flawline.vision.metrics.precision import AP_KINDS, OtherAp
from flawline.vision.metrics.scorecard import METRICS, Metric, comparisons


def compare(
    models: Sequence[RegisteredModel], exam: Exam, metric: Metric | None = None, baseline: int | None = None
) -> Comparison:
    """Differences are from the model whose id is `baseline`, by default the first."""
    metric, baseline = metric or METRICS[exam.task][0], baseline or models[0].pk
    if metric not in METRICS[exam.task]:
        raise UserError(f"These models can be compared by {', '.join(METRICS[exam.task])}, not by {metric}.")
    if baseline not in [model.pk for model in models]:
        raise UserError("The baseline must be one of the compared models.")
    waiting = unevaluated(models, exam)
    job = running_evaluation(models, exam) if waiting else None
    comparison = Comparison(
        project=exam.version.project.name,
        version=exam.version.number or 0,
        split=exam.split,
        task=exam.task,
        images=len(exam.items),
        changed_labels=sum(item.revision != item.latest_revision for item in exam.items),
        metric=metric,
        metrics=list(METRICS[exam.task]),
        baseline=baseline,
        notes=[*notes.on_images(exam), *notes.on_models(models, exam)],
        unevaluated=[model.pk for model in waiting],
        job=job.pk if job else None,
        headline="",
        details=[],
        classes=[],
        models=[],
    )
    if not waiting:
        _add_figures(comparison, models, exam)
    return comparison


def _add_figures(comparison: Comparison, models: Sequence[RegisteredModel], exam: Exam) -> None:
    metric, base = comparison.metric, any_result_of(next(m for m in models if m.pk == comparison.baseline), exam)
    examples = base.examples
    rates = sum(np.isfinite(rate.value[0]) for rate in base.card.parts.values())
    family = comparisons(len(models), int(np.count_nonzero(examples) + rates))
    comparison.classes = [
        ComparedClass(id=row.pk, name=row.name, colour=row.colour, examples=count)
        for row, count in zip(exam.classes, examples.tolist(), strict=True)
    ]
    figures = []
    for model, settings in zip(models, _differing([_settings(model) for model in models]), strict=True):
        result = base if model == base.model else any_result_of(model, exam)  # one at a time: each may be large
        comparison.models.append(_compared(result, base, metric, family, settings))
        figures.append(result.card.classes[metric])
    leader = int(np.argmax([np.nan_to_num(some.value[-1], nan=-1) for some in figures]))
    leads = [figures[leader].minus(some, family)[-1] for some in figures]
    comparison.headline = sentences.headline(comparison, leader, leads)
    comparison.details = sentences.details(comparison)
    comparison.notes += notes.on_figures(comparison)


def _compared(
    result: Result | PartResult, base: Result | PartResult, metric: Metric, family: int, settings: dict[str, Any]
) -> ComparedModel:
    model, card, evaluation = result.model, result.card, result.evaluation
    return ComparedModel(
        id=model.pk,
        name=model.label,
        stage=model.stage,
        task=model.task,
        imported=not model.folder,
        figures={name: figures.estimates() for name, figures in card.classes.items()},
        parts=card.part_estimates(),
        differences=[] if result is base else card.classes[metric].minus(base.card.classes[metric], family),
        part_differences={
            name: rate.minus(base.card.parts[name], family, lower_is_better=name != "accuracy")[0]
            for name, rate in card.parts.items()
            if result is not base
        },
        thresholds=result.thresholds.tolist(),
        latency_ms=evaluation.latency_ms,
        images_per_second=evaluation.images_per_second,
        hardware=evaluation.hardware,
        training_seconds=model.training_seconds,
        byte_count=model.byte_count,
        settings=settings,
        **_details(result),
    )


def _details(result: Result | PartResult) -> dict[str, Any]:
    if isinstance(result, PartResult):
        return {"other_ap": {}, "confusion": [], "outcomes": {}, "curves": _drawn(result.verdicts.curves()[:, None])}
    confusion, kinds = result.findings.confusion(), () if result.exam.task == "classification" else get_args(OtherAp)
    other_ap = {kind: result.ranking.ap[AP_KINDS.index(kind)] for kind in kinds}
    box_ap = {kind: list(ap.values()) for kind, ap in result.evaluation.summary.get("box_ap", {}).items()}
    return {
        "other_ap": box_ap | {kind: [*map(plain, some), plain(known_mean(some))] for kind, some in other_ap.items()},
        "confusion": np.column_stack((*confusion.nonzero(), confusion[confusion > 0])).tolist(),
        "outcomes": result.findings.outcomes(),
        "curves": _drawn(result.ranking.curves.swapaxes(0, 1)),
    }


def _drawn(curves: Floats) -> list[Any]:
    return [None if np.isnan(some).any() else some.round(3).tolist() for some in curves]


def _settings(model: RegisteredModel) -> dict[str, Any]:
    """How the model was made. An upload's origin may hold anything."""
    parts = (model.origin.get(part) for part in ("settings", "chosen"))
    given = {name: value for part in parts if isinstance(part, dict) for name, value in part.items()}
    return {
        "recipe": model.origin.get("recipe"),
        "version": model.version and model.version.number,
        "started from": model.parent and model.parent.label,
        **given,
    }


def _differing(settings: list[dict[str, Any]]) -> list[dict[str, Any]]:
    names = dict.fromkeys(name for some in settings for name in some)
    differing = [name for name in names if any(some.get(name) != settings[0].get(name) for some in settings)]
    return [{name: some.get(name) for name in differing} for some in settings]
