"""The job that runs a model over a project's images. After a crash it goes on from the last image stored."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from django.db.models import Max

from flawline.annotations.files import read_file
from flawline.annotations.filters import filter_images
from flawline.errors import UserError
from flawline.inference.batches import count_results
from flawline.inference.models import Batch, BatchResult
from flawline.platform.jobs.running import RunningJob
from flawline.training.warm import warm_predictor
from flawline.vision.images import ImageError, decode
from flawline.vision.predictor import Predictor

_STORED_AT_ONCE = 100
_SIDE_BY_SIDE = 2  # one image is read and decoded while another is in the network


def run_batch(job: RunningJob) -> dict[str, Any]:
    if not (batch := Batch.objects.filter(job=job.row).select_related("model").first()):
        raise UserError("The model has been deleted.")
    predictor, stage = warm_predictor(batch.model), f"Running {batch.model.label}"
    if batch.thresholds != batch.model.thresholds:  # tuned since an earlier attempt
        with job.transaction():
            batch.results.all().delete()
            Batch.objects.filter(pk=batch.pk).update(thresholds=batch.model.thresholds)
    images = filter_images(job.project, job.params["filters"]).order_by("pk").values_list("pk", "file")
    last = batch.results.aggregate(last=Max("image"))["last"] or 0
    done, total = batch.results.count(), images.count()
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as pool:
        while chunk := list(images.filter(pk__gt=last)[:_STORED_AT_ONCE]):
            results = []
            for result in pool.map(lambda image: _predict(batch, predictor, *image), chunk):
                results.append(result)
                job.progress(done + len(results), total, stage)
            done, last = done + len(chunk), chunk[-1][0]
            with job.transaction():
                kept = set(job.project.images.filter(pk__in=[pk for pk, _ in chunk]).values_list("pk", flat=True))
                BatchResult.objects.bulk_create(result for result in results if result.image_id in kept)
    return {"batch": batch.pk, **count_results(batch)}


def _predict(batch: Batch, predictor: Predictor, image_id: int, digest: str) -> BatchResult:
    result = BatchResult(batch=batch, image_id=image_id, labels={})
    try:
        labels = predictor.predict(decode(read_file(digest), grey=predictor.takes_grey), batch.min_score)
    except FileNotFoundError:
        result.error = "the image's file is missing"
    except ImageError as error:
        result.error = str(error)
    else:
        ids = sorted({batch.model.class_ids[name] for name in labels.classes})
        scores = [shape.score or 0 for shape in labels.shapes] + [tag.score or 0 for tag in labels.tags]
        result.labels, result.score = labels.to_json(), max(scores, default=None)
        result.classes = "".join(f",{key}" for key in ids) + ","
    return result
