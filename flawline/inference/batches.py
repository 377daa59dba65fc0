"""Starting a batch prediction, and reading its results in today's class names."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Count, Q, QuerySet

from flawline.annotations.class_map import ClassMap
from flawline.annotations.filters import Filters, filter_images
from flawline.errors import UserError
from flawline.inference.answers import Answers
from flawline.inference.models import Batch, BatchResult
from flawline.platform import audit
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Job, User
from flawline.platform.projects import lock_project
from flawline.training.model_files import check_runnable
from flawline.training.models import RegisteredModel
from flawline.vision.formats.tables import csv_line, guarded
from flawline.vision.samples import Labels

_READ_AT_ONCE = 500


@transaction.atomic
def start_batch(model: RegisteredModel, filters: Filters, min_score: float | None, *, user: User | None) -> Batch:
    lock_project(model.project)
    check_runnable(model)
    if not filter_images(model.project, filters).exists():
        raise UserError("There are no such images to predict on.")
    params = {"models": [model.pk], "filters": filters}
    job = start_job("predict", model.project, params, user=user, subject=model.label)
    return Batch.objects.create(model=model, job=job, min_score=min_score, thresholds=model.thresholds)


@transaction.atomic
def delete_batch(batch: Batch) -> None:
    if batch.job.state in Job.UNFINISHED:
        raise UserError("This prediction has not ended. Cancel it first.")
    audit.record(audit.Event.BATCH_DELETED, batch.model.label, batch.project)
    batch.job.delete()


def live_results(batch: Batch) -> QuerySet[BatchResult]:
    return batch.results.filter(image__binned=None)


def filter_results(batch: Batch, filters: Mapping[str, Any]) -> QuerySet[BatchResult]:
    results = live_results(batch).select_related("image__file")
    if name := filters.get("class"):
        ids = ClassMap.of(batch.project).ids_of(name)
        results = results.filter(Q(*[("classes__contains", f",{key},") for key in ids], _connector=Q.OR))
    outcomes = {"found": Q(score__isnull=False), "nothing": Q(score=None, error=""), "error": ~Q(error="")}
    return results.filter(outcomes.get(filters.get("outcome", ""), Q()))


def count_results(batch: Batch) -> dict[str, Any]:
    """Images by outcome, and by class found."""
    classes, results = ClassMap.of(batch.project).by_id, live_results(batch)
    by_class: Counter[str] = Counter()
    for ids, images in results.values_list("classes").annotate(Count("pk")):
        known = (int(key) for key in ids.split(",") if key and int(key) in classes)
        by_class.update(dict.fromkeys((classes[key].name for key in known), images))
    counts = results.aggregate(images=Count("pk"), found=Count("score"), errors=Count("pk", filter=~Q(error="")))
    return counts | {"classes": dict(by_class.most_common())}


def labels_of(result: BatchResult, answers: Answers) -> dict[str, Any]:
    return answers.show(Labels.from_json(result.labels))


def as_json(batch: Batch) -> Iterator[bytes]:
    """What `flawline predict --json` prints."""
    answers, comma = Answers(batch.model), b""
    yield b'{"model": %b,\n"images": {' % orjson.dumps(batch.model.label)
    for result in _each(live_results(batch).filter(error="")):
        entry = {"size": (result.image.file.width, result.image.file.height), "labelled": True} | labels_of(
            result, answers
        )
        yield b"%b\n%b: %b" % (comma, orjson.dumps(result.image.name), orjson.dumps(entry))
        comma = b","
    errors = live_results(batch).exclude(error="").values_list("image__name", "error")
    yield b'\n},\n"errors": %b}\n' % orjson.dumps(dict(errors))


def as_csv(batch: Batch) -> Iterator[str]:
    """A row for each shape or tag, and one for an image without any."""
    answers, header = Answers(batch.model), ["image", "class", "score", "x0", "y0", "x1", "y1", "error"]
    extra = ["anomaly_score"] if batch.model.task == "anomaly" else []
    yield "\ufeff" + csv_line(header + extra)  # the mark tells Excel that this is UTF-8
    for result in _each(live_results(batch)):
        labels = labels_of(result, answers)
        rows = [
            [guarded(mark["class"]), f"{mark['score']:.4f}", *([f"{x:.1f}" for x in mark.get("bbox", ())] or [""] * 4)]
            for mark in labels["tags"] + labels["shapes"]
        ]
        ending = [result.error, *(f"{labels[key]:.4f}" if key in labels else "" for key in extra)]
        yield "".join(csv_line([guarded(result.image.name), *row, *ending]) for row in rows or [[""] * 6])


def _each(results: QuerySet[BatchResult]) -> Iterator[BatchResult]:
    last, ordered = 0, results.select_related("image__file").order_by("image")
    while chunk := list(ordered.filter(image__gt=last)[:_READ_AT_ONCE]):
        yield from chunk
        last = chunk[-1].image_id
