"""Saving labels. Every change, from any source, goes through `record_revisions`."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import Case, F, Value, When

from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.models import Image, Mark, Revision
from flawline.annotations.suggestions import follow_labels, record_answers
from flawline.annotations.teamwork.progress import count_edit
from flawline.errors import UserError
from flawline.platform.models import User
from flawline.platform.queries import prepared
from flawline.vision.samples import Labels
from flawline.vision.shapes import Size

MAX_NESTING = 20  # of attributes
_locked_revision = prepared(
    lambda image_id: Image.objects.select_for_update().filter(pk=image_id).values_list("revision", flat=True)
)


class StaleRevision(UserError):
    pass


def checked(labels: Labels, size: Size) -> Labels:
    """Labels fit to be stored for an image of this size. Scores belong to predictions, and are left out."""
    for shape in labels.shapes:
        x0, y0, x1, y1 = shape.bbox
        if x1 < 0 or y1 < 0 or x0 > size[0] or y0 > size[1]:
            raise UserError(f"A {shape.kind} of class “{shape.label}” lies outside the {size[0]} x {size[1]} image.")
        if shape.kind == "mask" and (x0 < 0 or y0 < 0 or x1 > size[0] or y1 > size[1]):
            raise UserError(f"A mask of class “{shape.label}” reaches outside the {size[0]} x {size[1]} image.")
        _check_nesting(shape.attributes)
    _check_nesting(labels.attributes)
    shapes = tuple(shape if shape.score is None else replace(shape, score=None) for shape in labels.shapes)
    tags = tuple({tag.label: replace(tag, score=None) for tag in labels.tags}.values())
    return Labels(shapes, tags, labels.attributes)


def _check_nesting(value: Any, depth: int = 0) -> None:
    if depth > MAX_NESTING:
        raise UserError(f"Attributes may be nested at most {MAX_NESTING} deep.")
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            _check_nesting(inner, depth + 1)


def save_labels(
    image: Image,
    labels: Labels | None,
    *,
    based_on: int,
    classes: ClassMap,
    author: User | None,
    origin: str = "edit",
    answers: Mapping[str, str | None] | None = None,
) -> Stored | None:
    """Save one image's labels as revision `based_on + 1`, unless someone else has saved that.

    `answers` are to the image's suggestions. If they are all that changes, no revision is added and an approval stays.
    """
    stored = None if labels is None else classes.store(checked(labels, (image.file.width, image.file.height)))
    with transaction.atomic():
        image.revision = next(iter(_locked_revision(image.pk)), -1)  # a deleted image has none
        if image.revision != based_on:
            raise StaleRevision("Someone has saved this image since you loaded it.")
        record_answers(image, answers or {}, stored, classes)
        if answers:
            before = image.revisions.filter(number=based_on).values_list("labels", flat=True).first()
            if (before and classes.load(before)) == (stored and classes.load(stored)):
                return stored
        if author and origin == "edit":
            count_edit(image, stored, author)
        record_revisions([(image, stored)], author=author, origin=origin)
    return stored


def record_revisions(changes: Sequence[tuple[Image, Stored | None]], *, author: User | None, origin: str) -> None:
    """Add a revision to each of a batch of images, which the caller has read under lock in its transaction."""
    if origin != "edit":  # a save by hand has counted them with its answers
        follow_labels(changes)
    Mark.objects.filter(image__in=[image.pk for image, _ in changes if image.revision]).delete()
    for image, stored in changes:
        image.revision, image.labelled = image.revision + 1, stored is not None
    # Approval is of the labels that the reviewer saw.
    unapproved = Case(When(review=Image.Review.APPROVED, then=Value(Image.Review.SUBMITTED)), default=F("review"))
    # Clearing finished work puts it in the pool: its labeller may have left.
    unfinished = Case(When(review__in=[Image.Review.OPEN, Image.Review.RETURNED], then=F("assignee")))
    cleared: dict[str, Any] = {"review": Image.Review.OPEN, "assignee": unfinished}
    for labelled, state in ((True, {"review": unapproved}), (False, cleared)):
        if ids := [image.pk for image, _ in changes if image.labelled == labelled]:
            Image.objects.filter(pk__in=ids).update(revision=F("revision") + 1, labelled=labelled, **state)
    Revision.objects.bulk_create(
        Revision(image_id=image.pk, number=image.revision, author=author, origin=origin, labels=stored)
        for image, stored in changes
    )
    Mark.objects.bulk_create(mark for image, stored in changes if stored for mark in _marks(image.pk, stored))


def _marks(image_id: int, stored: Stored) -> Iterator[Mark]:
    # Positional arguments halve the cost of building a model.
    for position, shape in enumerate(stored["shapes"]):
        yield Mark(None, image_id, shape["class"], shape["kind"], position, *shape["bbox"])  # type: ignore[misc]
    for position, tag in enumerate(stored.get("tags", ())):
        yield Mark(None, image_id, tag["class"], Mark.TAG, position, 0, 0, 0, 0)  # type: ignore[misc]
