"""Freezing a project's labelled images into a version."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import orjson
from django.db import connection, transaction
from django.db.models import Max, RestrictedError

from flawline.annotations.batches import in_batches
from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import delete_unused_files
from flawline.annotations.models import Image, Mark, Version, VersionItem
from flawline.annotations.samples import version_items
from flawline.annotations.splitting import Candidate, assign_splits
from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.models import Job, Project, User
from flawline.platform.projects import lock_project
from flawline.vision.samples import SPLITS


def find_version(project: Project, number: int) -> Version:
    if version := project.versions.filter(number=number).first():
        return version
    raise UserError(f"“{project.name}” has no version {number}.")


def freeze_version(
    project: Project, *, user: User | None = None, note: str = "", approved_only: bool = False
) -> Version:
    """A version of the labelled images as they are now. If one already holds just that, it is returned."""
    images = project.images.live().filter(labelled=True)
    if approved_only:
        images = images.filter(review=Image.Review.APPROVED)
    _settle_splits(project, set(images.values_list("pk", flat=True)))
    columns = ("pk", "name", "file_id", "split", "group", "current__id")
    rows = list(images.filter(split_settled=True).with_labels().order_by("pk").values_list(*columns))
    if not rows:
        raise UserError(f"“{project.name}” has no {'approved' if approved_only else 'labelled'} images yet.")
    classes = ClassMap.of(project).frozen()
    meaning = [(row["id"], row["name"], row["defect"], row["merged_into_id"]) for row in classes]
    digest = hashlib.sha256(orjson.dumps([meaning, rows])).hexdigest()
    if same := project.versions.complete().filter(digest=digest).last():
        return same
    version = project.versions.create(
        classes=classes, digest=digest, note=note, approved_only=approved_only, creator=user
    )
    try:
        for batch in in_batches(rows):
            _add_items(version, batch)
        return complete_version(version)
    except BaseException:
        version.delete()  # unseen, it would keep its images from being deleted
        raise


def _add_items(version: Version, rows: Sequence[tuple[Any, ...]]) -> None:
    """In plain SQL, since building models for `bulk_create` takes as long as all the rest of a freeze."""
    columns = '"version_id", "image_id", "name", "file_id", "split", "group", "revision_id"'
    places = ", ".join(["(%s, %s, %s, %s, %s, %s, %s)"] * len(rows))
    values = [value for row in rows for value in (version.pk, *row)]
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {VersionItem._meta.db_table} ({columns}) VALUES {places}", values)


def complete_version(version: Version) -> Version:
    """Count and number a version whose items are all written, which makes it visible."""
    version.counts = _counts(version)
    with transaction.atomic():
        lock_project(version.project)
        version.number = (version.project.versions.aggregate(last=Max("number"))["last"] or 0) + 1
        version.save()
    return version


def delete_version(version: Version) -> None:
    """Its images stay in the project; the files of its augmented copies go."""
    copies = list(version.items.filter(revision=None).values_list("file", flat=True))
    with transaction.atomic():
        lock_project(version.project)
        unfinished = version.project.jobs.filter(state__in=Job.UNFINISHED)
        if job := unfinished.filter(params__version=version.number).first():
            raise UserError(f"Version {version.number} is in use by an unfinished {job.kind} job.")
        try:
            version.delete()
        except RestrictedError as error:
            kinds = sorted({str(row._meta.verbose_name_plural) for row in error.restricted_objects})
            raise UserError(
                f"Version {version.number} cannot be deleted, since {' and '.join(kinds)} were made from it. "
                "Delete those first."
            ) from None
        audit.record(audit.Event.VERSION_DELETED, version.number, version.project)
    delete_unused_files(copies)


def _settle_splits(project: Project, wanted: set[int]) -> None:
    if not project.images.live().filter(labelled=True, split_settled=False).exists():
        return
    classes = defaultdict(set)
    for image_id, class_id in Mark.objects.filter(label_class__project=project).values_list("image", "label_class"):
        classes[image_id].add(class_id)
    rows = project.images.values_list("pk", "file_id", "group", "split", "split_settled")
    # Settled images that are binned or unlabelled by now still hold their duplicates and group in place.
    candidates = [Candidate(*row, frozenset(classes[row[0]])) for row in rows if row[0] in wanted or row[4]]
    assign_splits(candidates)
    for split in SPLITS:
        ids = [candidate.id for candidate in candidates if candidate.split == split and not candidate.settled]
        for batch in in_batches(ids):
            Image.objects.filter(pk__in=batch, split_settled=False).update(split=split, split_settled=True)


def _counts(version: Version) -> dict[str, Any]:
    classes = ClassMap.thawed(version.classes)
    counts: dict[str, Any] = {split: {"images": 0, "good": 0, "classes": Counter()} for split in SPLITS}
    rows: Iterable[Any] = version_items(version).values_list("split", "stored_labels").iterator()
    for split, stored in rows:
        present = {classes.by_id[mark["class"]] for mark in [*stored["shapes"], *stored.get("tags", ())]}
        counts[split]["images"] += 1
        counts[split]["good"] += not any(row.defect for row in present)
        counts[split]["classes"].update(str(row.pk) for row in present)
    return counts
