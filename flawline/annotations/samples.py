"""Rows as `Sample`s, for export, augmentation, training and evaluation."""

from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import fetched_ahead, read_file
from flawline.annotations.models import Version
from flawline.annotations.models.images import ImageQuerySet
from flawline.platform.jobs.running import RunningJob
from flawline.platform.storage import is_remote, local_cache
from flawline.vision.samples import Sample, Split

_BATCH = 500
_FIELDS = ("file_id", "name", "file__width", "file__height", "stored_labels", "split", "group")


class Entry(NamedTuple):
    id: int  # of the version's item, or of the image
    image_id: int  # for an augmented copy, its source
    digest: str
    sample: Sample


def image_entries(images: ImageQuerySet, classes: ClassMap) -> Iterator[Entry]:
    return _entries(images.with_labels().values_list("id", "pk", *_FIELDS), classes)


def version_items(version: Version) -> QuerySet[Any]:
    """With their labels as `stored_labels`."""
    return version.items.annotate(stored_labels=Coalesce("copy_labels", "revision__labels"))


def version_entries(
    version: Version, split: Split | None = None, classes: ClassMap | None = None, only: list[int] | None = None
) -> Iterator[Entry]:
    """Classes are named as when the version was frozen, or as in `classes`. `only` lists the ids of some items."""
    items = version_items(version).filter(**{"split": split} if split else {})
    items = items if only is None else items.filter(pk__in=only)
    return _entries(items.values_list("id", "image_id", *_FIELDS), classes or ClassMap.thawed(version.classes))


def fetch_version(job: RunningJob, version: Version) -> None:
    fetch_for_training(job, version.items.exclude(split="test"))


def fetch_for_training(job: RunningJob, images: QuerySet[Any]) -> None:
    """Copy images or a version's items from S3, as far as they fit in the cache, since training reads one at a time."""
    if not is_remote():
        return
    files = dict(images.values_list("file", "file__byte_count"))
    room = local_cache().room() * 0.8
    digests = [digest for digest, total in zip(files, accumulate(files.values()), strict=True) if total <= room]
    if len(digests) < len(files):
        job.log("The images do not all fit in this host's cache, so some are fetched each time. See FLAWLINE_CACHE_GB.")
    for done, _ in enumerate(fetched_ahead(digests)):
        job.progress(done, len(digests), "Fetching the images")


def _entries(rows: QuerySet[Any, Any], classes: ClassMap) -> Iterator[Entry]:
    # Batches by id keep memory flat without holding a cursor open while the caller writes.
    last = 0
    while batch := list(rows.filter(id__gt=last).order_by("id")[:_BATCH]):
        for last, image_id, digest, name, width, height, stored, split, group in batch:
            labels = None if stored is None else classes.load(stored)
            sample = Sample(name, (width, height), partial(read_file, digest), labels, split or None, group)
            yield Entry(last, image_id, digest, sample)
