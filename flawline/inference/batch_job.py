"""The job that runs a model over a project's images. After a crash it goes on from the last image stored."""

from functools import partial
from typing import Any

from django.db.models import Max

from flawline.annotations.filters import filter_images
from flawline.errors import UserError
from flawline.inference.batches import count_results
from flawline.inference.models import Batch, BatchResult
from flawline.inference.passes import Unreadable, predicted_chunks
from flawline.platform.jobs.running import RunningJob
from flawline.training.warm import warm_predictor
from flawline.vision.samples import Labels


def run_batch(job: RunningJob) -> dict[str, Any]:
    if not (batch := Batch.objects.filter(job=job.row).select_related("model").first()):
        raise UserError("The model has been deleted.")
    predictor, stage = warm_predictor(batch.model), f"Running {batch.model.label}"
    if batch.thresholds != batch.model.thresholds:  # tuned since an earlier attempt
        with job.transaction():
            batch.results.all().delete()
            Batch.objects.filter(pk=batch.pk).update(thresholds=batch.model.thresholds)
    last = batch.results.aggregate(last=Max("image"))["last"] or 0
    images = filter_images(job.project, job.params["filters"]).filter(pk__gt=last)
    predict, done = partial(predictor.predict, min_score=batch.min_score), batch.results.count()
    for chunk in predicted_chunks(job, images, predict=predict, grey=predictor.takes_grey, stage=stage, done=done):
        with job.transaction():
            kept = job.project.images.filter(pk__in=chunk).order_by("pk").values_list("pk", flat=True)
            BatchResult.objects.bulk_create([_result(batch, pk, chunk[pk]) for pk in kept])
    return {"batch": batch.pk, **count_results(batch)}


def _result(batch: Batch, image_id: int, labels: Labels | Unreadable) -> BatchResult:
    result = BatchResult(batch=batch, image_id=image_id, labels={})
    if isinstance(labels, Unreadable):
        result.error = labels.reason
    else:
        ids = sorted({batch.model.class_ids[name] for name in labels.classes})
        scores = [shape.score or 0 for shape in labels.shapes] + [tag.score or 0 for tag in labels.tags]
        result.labels, result.score = labels.to_json(), max(scores, default=None)
        result.classes = "".join(f",{key}" for key in ids) + ","
    return result
