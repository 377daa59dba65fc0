"""The job that multiplies a version's train split into a new version."""

import hashlib
from collections.abc import Iterator
from typing import Any, Literal

import orjson

from flawline.annotations.augmentation_plan import AugmentationPlan
from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import delete_unused_files, describe_file, fetched_ahead, read_file, store_files
from flawline.annotations.models import ImageFile, Version, VersionItem
from flawline.annotations.samples import version_items
from flawline.annotations.versions import complete_version, find_version
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.platform.models import Job, Project
from flawline.vision.augmentation.copies import copies_of
from flawline.vision.formats import names
from flawline.vision.images import ImageError, decode, probe
from flawline.vision.pictures import encode

_BATCH_ITEMS, _BATCH_BYTES = 500, 32 * 2**20

NewItem = tuple[VersionItem, bytes]  # the bytes are empty unless it is a copy


def run_augmentation(job: RunningJob) -> dict[str, Any]:
    parent, plan = find_version(job.project, job.params["version"]), AugmentationPlan(**job.params["plan"])
    digest = hashlib.sha256(orjson.dumps([parent.pk, parent.digest, plan.model_dump()])).hexdigest()
    _discard_abandoned(job.project, job.row)
    if version := job.project.versions.complete().filter(digest=digest).last():
        job.log(f"Version {version.number} already holds these copies.")
    else:
        version = _multiply(job, parent, plan, digest)
    images = {split: counts["images"] for split, counts in version.counts.items()}
    return {"id": version.pk, "number": version.number, "parent": parent.number, "images": images}


def _multiply(job: RunningJob, parent: Version, plan: AugmentationPlan, digest: str) -> Version:
    with job.transaction():
        draft = job.project.versions.create(
            parent=parent,
            augmentation=plan.model_dump(),
            classes=parent.classes,
            approved_only=parent.approved_only,
            digest=_draft_mark(job.row),
            creator=job.user,
        )
    try:
        for batch in _batches(_items(job, parent, plan, draft)):
            _write(job, batch)
        draft.digest = digest
        return complete_version(draft)
    except BaseException:
        _discard(draft)
        raise


def _items(job: RunningJob, parent: Version, plan: AugmentationPlan, draft: Version) -> Iterator[NewItem]:
    """Each of the parent's items, followed by its copies."""
    classes = ClassMap.thawed(parent.classes)
    taken = {names.fold(name) for name in parent.items.values_list("name", flat=True)}
    ids = list(parent.items.order_by("pk").values_list("pk", flat=True))
    total, done = len(ids) + parent.counts["train"]["images"] * (plan.factor - 1), 0
    train = version_items(parent).filter(split="train").values_list("stored_labels", flat=True)
    tagged = any(stored.get("tags") for stored in train.iterator())
    for start in range(0, len(ids), _BATCH_ITEMS):
        rows = version_items(parent).filter(pk__in=ids[start : start + _BATCH_ITEMS])
        for source in fetched_ahead(rows.select_related("file").order_by("pk"), _read_for_copies):
            for item, data in _with_copies(source, plan, classes, taken, tagged):
                job.progress(done := done + 1, total, "Making copies")
                item.version, item.image_id, item.split, item.group = draft, source.image_id, source.split, source.group
                yield item, data


def _read_for_copies(source: VersionItem) -> list[str]:
    return [source.file_id] if source.split == "train" else []


def _with_copies(
    source: Any, plan: AugmentationPlan, classes: ClassMap, taken: set[str], among_tagged: bool
) -> Iterator[NewItem]:
    yield VersionItem(name=source.name, file=source.file, revision_id=source.revision_id), b""
    if source.split != "train":
        return
    try:
        pixels = decode(read_file(source.file_id))
    except (ImageError, FileNotFoundError) as error:
        raise UserError(f"“{source.name}” cannot be read: {error}") from None
    # Copies of a JPEG stay JPEG, as PNG would take several times the room. No other format loses anything.
    format: Literal["jpeg", "png"] = "jpeg" if source.file.format == "jpeg" else "png"
    copies = copies_of(
        pixels, classes.load(source.stored_labels), source.file_id, plan.steps, plan.seed, plan.factor - 1, among_tagged
    )
    for number, (copy, labels) in enumerate(copies, 1):
        data = encode(copy, format)
        name = _copy_name(source.name, number, ".jpg" if format == "jpeg" else ".png", taken)
        stored: Any = classes.store(labels)  # the stubs take the field for text
        yield VersionItem(name=name, file=describe_file(data, probe(data)), copy_labels=stored), data


def _copy_name(source: str, number: int, suffix: str, taken: set[str]) -> str:
    stem = f"{names.join(names.folder_of(source), names.stem_of(source))}_aug{number}"
    name, count = stem + suffix, 1
    while names.fold(name) in taken:
        name = f"{stem}-{(count := count + 1)}{suffix}"
    taken.add(names.fold(name))
    return name


def _batches(items: Iterator[NewItem]) -> Iterator[list[NewItem]]:
    batch: list[NewItem] = []
    byte_count = 0
    for item, data in items:
        batch.append((item, data))
        byte_count += len(data)
        if len(batch) >= _BATCH_ITEMS or byte_count >= _BATCH_BYTES:
            yield batch
            batch, byte_count = [], 0
    yield batch


def _write(job: RunningJob, batch: list[NewItem]) -> None:
    files: list[tuple[ImageFile, bytes]] = [(item.file, data) for item, data in batch if data]
    try:
        store_files(files)
        with job.transaction():
            VersionItem.objects.bulk_create([item for item, _ in batch])
    except BaseException:
        delete_unused_files([file.pk for file, _ in files])
        raise


def _draft_mark(job: Job) -> str:
    """Stands for the digest of an unfinished version, to tell whose it is."""
    return f"job {job.pk}"


def _discard_abandoned(project: Project, job: Job) -> None:
    """Remove what killed jobs left, this one's earlier attempts included."""
    drafts = list(project.versions.filter(number=None, parent__isnull=False))
    at_work = {_draft_mark(other) for other in project.jobs.filter(state=Job.State.RUNNING).exclude(pk=job.pk)}
    for draft in drafts:
        if draft.digest not in at_work:
            _discard(draft)


def _discard(draft: Version) -> None:
    items = VersionItem.objects.filter(version=draft, version__number=None)
    while batch := dict(items.values_list("pk", "file_id")[:_BATCH_ITEMS]):
        VersionItem.objects.filter(pk__in=batch).delete()
        delete_unused_files(list(batch.values()))
    Version.objects.filter(pk=draft.pk, number=None).delete()
