"""Changing the labels of many images at once, as revisions that never overwrite a newer save."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.batches import giving_way, in_batches
from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.labels import record_revisions
from flawline.annotations.models import Image, Mark, Revision
from flawline.annotations.models.labels import Offer
from flawline.platform.models import Project, User

Change = tuple[Image, Stored | None]

_READ_IMAGES = 200
_WRITE_ROWS = 1000  # images and shapes in one transaction


class BulkOutcome(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    changed: int = 0
    skipped: int = Field(default=0, description="Left alone to protect work. What needed no change is not counted.")
    revisions: list[tuple[int, int]] = Field(default=[], description="Image ids with their new revisions, for undoing.")


def mark_good(project: Project, ids: Sequence[int], user: User | None) -> BulkOutcome:
    """Only unlabelled images change: one that has a defect, or a suggestion that waits for an answer, is skipped."""
    classes, outcome = ClassMap.of(project), BulkOutcome()

    def changes(images: list[Image]) -> Iterator[Change]:
        doubted = _doubted(images)
        for image in images:
            if image.stored_labels is None and image.pk not in doubted:
                yield image, {"shapes": []}
            elif image.stored_labels is None or has_defect(image.stored_labels, classes):
                outcome.skipped += 1

    return _revise(project, ids, changes, user, outcome)


def _doubted(images: list[Image]) -> set[int]:
    """The unlabelled ones whose suggestions wait for an answer. None may become a good part unseen."""
    waiting = Offer.objects.filter(image__in=images, image__labelled=False, waiting__gt=0)
    return set(waiting.values_list("image", flat=True))


def has_defect(stored: Stored, classes: ClassMap) -> bool:
    return any(classes.by_id[mark["class"]].defect for mark in [*stored.get("tags", ()), *stored["shapes"]])


def set_tag(project: Project, ids: Sequence[int], class_id: int, user: User | None, *, present: bool) -> BulkOutcome:
    classes = ClassMap.of(project)
    wanted, outcome = classes.find(class_id), BulkOutcome()

    def changes(images: list[Image]) -> Iterator[Change]:
        doubted = _doubted(images) if present and not wanted.defect else set()
        outcome.skipped += len(doubted)
        for image in (image for image in images if image.pk not in doubted):
            stored = image.stored_labels or {"shapes": []}
            tags = stored.get("tags", [])
            others = [tag for tag in tags if classes.by_id[tag["class"]] is not wanted]
            if present == (len(others) == len(tags)):
                yield image, _tidied(stored | {"tags": [*others, {"class": wanted.pk}] if present else others})

    return _revise(project, ids, changes, user, outcome)


def change_defects(project: Project, ids: Sequence[int], class_id: int | None, user: User | None) -> BulkOutcome:
    """Give these marks another class, or delete them. Every save renews an image's marks, so stale ones are skipped."""
    new_class = None if class_id is None else ClassMap.of(project).find(class_id).pk
    ids, chosen = sorted(set(ids)), defaultdict[tuple[int, int], set[tuple[str, int]]](set)
    for batch in in_batches(ids):
        rows = Mark.objects.filter(pk__in=batch).values_list("image", "image__revision", "kind", "position")
        for image_id, revision, kind, position in rows:
            chosen[image_id, revision].add(("tags" if kind == Mark.TAG else "shapes", position))

    def reclassed(mark: dict[str, Any]) -> dict[str, Any]:
        if "origin" in mark and mark["class"] != new_class:
            mark = mark | {"origin": mark["origin"] | {"corrected": True}}
        return mark | {"class": new_class}

    def changed(stored: Stored, places: set[tuple[str, int]]) -> Stored | None:
        parts = {
            part: [
                reclassed(mark) if (part, position) in places else mark
                for position, mark in enumerate(stored.get(part, ()))
                if new_class or (part, position) not in places
            ]
            for part in ("shapes", "tags")
        }
        return _tidied(stored | parts)

    def changes(images: list[Image]) -> Iterator[Change]:
        for image in images:
            if places := chosen.get((image.pk, image.revision)):
                yield image, changed(image.stored_labels, places)

    revisions = _revise(project, [image_id for image_id, _ in chosen], changes, user, BulkOutcome()).revisions
    done = sum(len(chosen[image_id, number - 1]) for image_id, number in revisions)
    return BulkOutcome(changed=done, skipped=len(ids) - done, revisions=revisions)


def undo_revisions(project: Project, revisions: Sequence[tuple[int, int]], user: User | None) -> BulkOutcome:
    """Bring back what was there before each revision, unless the image has been saved since."""
    numbers = dict(revisions)

    def changes(images: list[Image]) -> Iterator[Change]:
        by_number = defaultdict(list)
        for image in images:
            if image.revision == numbers[image.pk] > 0:
                by_number[image.revision - 1].append(image)
        for number, alike in by_number.items():
            earlier = Revision.objects.filter(image__in=alike, number=number)
            before: dict[int, Any] = dict(earlier.values_list("image", "labels"))
            yield from ((image, before.get(image.pk)) for image in alike)

    outcome = _revise(project, list(numbers), changes, user, BulkOutcome())
    outcome.skipped = len(numbers) - outcome.changed
    return outcome


def _tidied(stored: Stored) -> Stored | None:
    """An image left with nothing becomes unlabelled: nobody has said that it is a good part."""
    stored = stored | {"tags": list({tag["class"]: tag for tag in stored["tags"]}.values())}
    if not stored["tags"]:
        del stored["tags"]
    return stored if stored["shapes"] or "tags" in stored else None


def _revise(
    project: Project,
    ids: Sequence[int],
    changes: Callable[[list[Image]], Iterable[Change]],
    user: User | None,
    outcome: BulkOutcome,
) -> BulkOutcome:
    for batch in in_batches(sorted(set(ids)), _READ_IMAGES):
        images = list(project.images.filter(pk__in=batch).with_labels().only("project", "revision").order_by("pk"))
        for part in giving_way(_light_parts(changes(images))):
            with transaction.atomic():
                locked = Image.objects.select_for_update().filter(pk__in=[image.pk for image, _ in part])
                latest = dict(locked.order_by("pk").values_list("pk", "revision"))
                fresh = [(image, stored) for image, stored in part if latest.get(image.pk) == image.revision]
                record_revisions(fresh, author=user, origin="bulk")
            outcome.changed += len(fresh)
            outcome.skipped += len(part) - len(fresh)
            outcome.revisions += [(image.pk, image.revision) for image, _ in fresh]
    return outcome


def _light_parts(changes: Iterable[Change]) -> Iterator[list[Change]]:
    part: list[Change] = []
    rows = 0
    for image, stored in changes:
        part.append((image, stored))
        rows += 1 + len(stored["shapes"] if stored else ())
        if rows >= _WRITE_ROWS:
            yield part
            part, rows = [], 0
    if part:
        yield part
