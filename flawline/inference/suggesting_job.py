"""The job in which a model suggests labels. It skips the images that the same model has done, so it also resumes."""

from collections.abc import Mapping
from functools import partial
from hashlib import blake2b
from typing import Any

import orjson
from django.db.models import Count, Sum

from flawline.annotations.filters import filter_images
from flawline.annotations.models.labels import Offer
from flawline.annotations.suggestions import Suggestion, not_offered, offer
from flawline.errors import UserError
from flawline.inference.passes import Unreadable, predicted_chunks
from flawline.platform.jobs.running import RunningJob
from flawline.training.models import RegisteredModel
from flawline.training.warm import warm_predictor
from flawline.vision.metrics.truth import GOOD_PART
from flawline.vision.samples import Labels, Tag
from flawline.vision.shapes import Shape

SOURCE = Offer.Source.MODEL
LOWEST_SCORE = 0.05  # unless a threshold is lower
MOST_DOUBTFUL = 30  # below their threshold, on one image
_FAINTEST_ANOMALY = 0.8  # of the threshold; below it, every good part has dozens of regions
_MOST_NAMED = 20  # unreadable images, in the log


def run_suggesting(job: RunningJob) -> dict[str, Any]:
    if not (model := job.project.models.filter(pk=job.params["models"][0]).first()):
        raise UserError("The model has been deleted.")
    predictor, stamp = warm_predictor(model), _stamp(model)
    images = filter_images(job.project, job.params["filters"])
    mine = Offer.objects.filter(image__in=images, source=SOURCE, stamp=stamp)
    class_ids: Mapping[str, int | None] = model.class_ids
    floor = min([LOWEST_SCORE, *filter(None, model.thresholds.values())])
    if model.task == "anomaly":  # it knows where, but not what
        class_ids, floor = dict.fromkeys(class_ids), _FAINTEST_ANOMALY * min(model.thresholds.values())
    errors = 0
    for chunk in predicted_chunks(
        job,
        not_offered(images, SOURCE, stamp),
        predict=partial(predictor.predict, min_score=floor),
        grey=predictor.takes_grey,
        stage=f"Running {model.label}",
        done=mine.count(),
    ):
        found = {}
        for image_id, labels in chunk.items():
            if not isinstance(labels, Unreadable):
                found[image_id] = suggestions_from(labels, model.thresholds)
            elif (errors := errors + 1) <= _MOST_NAMED and (image := images.filter(pk=image_id).first()):
                job.log(f"{image.name}: {labels.reason}")
        with job.transaction():
            offer(job.project, SOURCE, found, by=model.label, stamp=stamp, class_ids=class_ids)
    waiting = mine.filter(waiting__gt=0).aggregate(suggested=Count("pk"), suggestions=Sum("waiting", default=0))
    return {"images": mine.count(), **waiting, "errors": errors}


def suggestions_from(labels: Labels, thresholds: Mapping[str, float]) -> list[Suggestion]:
    """What the model would report, and the best of the rest for the slider."""

    def threshold(mark: Shape | Tag) -> float:
        if (own := thresholds.get(mark.label, 0.0)) or isinstance(mark, Shape):
            return own
        # A classifier without thresholds answers with its best class, unless it finds the part good.
        is_answer = mark is labels.tags[0] and GOOD_PART not in labels.attributes
        return min(mark.score or 0, 0.5) if is_answer else 0.5

    marks: list[Shape | Tag] = [*labels.shapes, *labels.tags]
    likely: list[Suggestion] = []
    doubtful: list[Suggestion] = []
    for mark in marks:
        needed = threshold(mark)
        (likely if (mark.score or 0) >= needed else doubtful).append(Suggestion(mark, threshold=needed))
    return likely + doubtful[:MOST_DOUBTFUL]


def _stamp(model: RegisteredModel) -> str:
    return f"{model.pk}:{blake2b(orjson.dumps(model.thresholds), digest_size=8).hexdigest()}"
