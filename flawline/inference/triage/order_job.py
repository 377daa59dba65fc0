"""The job that orders the unlabelled images."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pkgutil import resolve_name

import numpy as np
from django.db import connection

from flawline.annotations.batches import in_batches
from flawline.annotations.models import Image
from flawline.annotations.thumbnails import thumbnail
from flawline.errors import UserError
from flawline.inference.passes import Unreadable, predicted_chunks
from flawline.inference.triage.queue_order import unlabelled
from flawline.inference.triage.starting import runnable_model
from flawline.platform.jobs.running import RunningJob
from flawline.training.models import RegisteredModel
from flawline.training.warm import warm_predictor
from flawline.vision.images import ImageError, Pixels, decode
from flawline.vision.ordering import MOST_KNOWN, Points, labelling_order, uncertainty

_EMBEDDED_AT_ONCE = 16


def run_ordering(job: RunningJob) -> dict[str, int]:
    models = [runnable_model(job.project, key) for key in job.params["models"]]
    waiting = dict(unlabelled(job.project).order_by("pk").values_list("pk", "file"))
    labelled = list(job.project.images.live().filter(labelled=True).order_by("pk").values_list("pk", "file"))
    known = labelled[:: len(labelled) // MOST_KNOWN + 1]
    readable, points = _embedded(job, [*waiting.items(), *known])
    if not (ids := [key for key in readable if key in waiting]):
        raise UserError("No unlabelled image could be read." if waiting else "All images are labelled by now.")
    uncertainties = _uncertainties(job, models[0], ids) if models else None
    priorities = dict.fromkeys(waiting, 0)
    for place, row in enumerate(labelling_order(points[: len(ids)], points[len(ids) :], uncertainties)):
        job.progress(0, None, "Ordering")
        priorities[ids[row]] = len(ids) - place
    for batch in in_batches([(priority, key) for key, priority in priorities.items()]):
        with job.transaction(), connection.cursor() as cursor:  # `bulk_update` takes many times as long
            cursor.executemany(f"UPDATE {Image._meta.db_table} SET priority = %s WHERE id = %s", batch)
    return {"images": len(ids), "unreadable": len(waiting) - len(ids)}


def _embedded(job: RunningJob, images: Sequence[tuple[int, str]]) -> tuple[list[int], Points]:
    """The ids of the images that can be read, and a row for each."""
    job.progress(0, None, "Preparing")
    embed = resolve_name("flawline.nets.embedding:Embedder")(job.log)
    ids: list[int] = []
    points = np.empty((len(images), embed.width), np.float16)
    with ThreadPoolExecutor() as pool:
        for start in range(0, len(images), _EMBEDDED_AT_ONCE):
            job.progress(start, len(images), "Looking at the images")
            keys, digests = zip(*images[start : start + _EMBEDDED_AT_ONCE], strict=True)
            pictures = zip(keys, pool.map(_small_picture, digests), strict=True)
            if read := {key: picture for key, picture in pictures if picture is not None}:
                points[len(ids) : len(ids) + len(read)] = embed(list(read.values()))
                ids += read
    return ids, points[: len(ids)]


def _small_picture(digest: str) -> Pixels | None:
    try:
        return decode(thumbnail(digest))
    except (ImageError, FileNotFoundError):
        return None


def _uncertainties(job: RunningJob, model: RegisteredModel, ids: list[int]) -> Points:
    predictor, found = warm_predictor(model), dict.fromkeys(ids, 0.0)
    images, predict, stage = unlabelled(job.project), partial(uncertainty, predictor), f"Running {model.label}"
    for chunk in predicted_chunks(job, images, only=found, predict=predict, grey=predictor.takes_grey, stage=stage):
        found |= {key: value for key, value in chunk.items() if not isinstance(value, Unreadable)}
    return np.array(list(found.values()), np.float32)
