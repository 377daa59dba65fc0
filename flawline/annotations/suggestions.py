"""Shapes and tags that a machine suggests. They become labels only when a person saves them as such."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any

import numpy as np
import orjson
from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet, Sum

from flawline.annotations.batches import in_batches
from flawline.annotations.class_map import ClassMap, Stored, mentions
from flawline.annotations.models import Image
from flawline.annotations.models.images import ImageQuerySet
from flawline.annotations.models.labels import Offer
from flawline.platform.models import Project
from flawline.platform.queries import prepared
from flawline.vision.samples import Tag
from flawline.vision.shapes import Shape

ACCEPTED, DISMISSED = "accepted", "dismissed"
SAME_PLACE = 0.5  # IoU of the bounding boxes

Entry = dict[str, Any]  # a stored suggestion, or a stored shape or tag
_offers = prepared(lambda image_id: Offer.objects.filter(image=image_id).order_by("source"))


@dataclass(frozen=True)
class Suggestion:
    mark: Shape | Tag
    replaces: tuple[Shape | Tag, ...] = ()  # the labels that go when it is accepted
    threshold: float = 0.0  # below this score it shows only on request, and needs no answer


def offer(
    project: Project,
    source: str,
    suggested: Mapping[int, Sequence[Suggestion]],
    *,
    by: str,
    stamp: str = "",
    class_ids: Mapping[str, int | None] | None = None,
) -> int:
    """Replace what this source suggests for some images, by id, in the caller's transaction. Returns how many wait.

    What a person has dismissed or labelled is left out. `class_ids` is for marks that bear a model's own class names;
    with None as its id, a mark takes the class that the labeller has chosen.
    """
    classes = ClassMap.of(project)
    ids = {name: row.pk for name, row in classes.by_name.items()} if class_ids is None else class_ids
    images = project.images.filter(pk__in=suggested).order_by("pk")
    present = list(images.select_for_update().values_list("pk", flat=True))  # so that no answer is overwritten
    dismissed = defaultdict[int, dict[str, list[Entry]]](dict)
    for row in Offer.objects.filter(image__in=suggested):
        dismissed[row.image_id][row.source] = [entry for entry in row.suggestions if entry.get("answer") == DISMISSED]
    rows = []
    for image_id, stored in _labels_of(present).items():
        entries = [_entry(one, source, by, ids) for one in suggested[image_id] if one.mark.label in ids]
        known = [entry for earlier in dismissed[image_id].values() for entry in earlier]
        # A box's mask by one method may be poor, and by the other good.
        known = [entry for entry in known if not entry["replaces"] or entry["by"] == by]
        known += [{"mark": mark, "replaces": []} for mark in _marks(stored)]
        fresh = _unknown([entry for entry in entries if _has_classes(entry, classes)], known, classes)
        kept = list({entry["key"]: entry for entry in fresh + dismissed[image_id].get(source, [])}.values())
        waiting = _count_waiting(kept, stored, classes)
        rows.append(Offer(image_id=image_id, source=source, stamp=stamp, waiting=waiting, suggestions=kept))
    replaced = ["stamp", "waiting", "suggestions"]
    Offer.objects.bulk_create(rows, update_conflicts=True, update_fields=replaced, unique_fields=["image", "source"])
    return sum(row.waiting for row in rows)


def not_offered(images: ImageQuerySet, source: str, stamp: str) -> ImageQuerySet:
    return images.filter(~Exists(Offer.objects.filter(image=OuterRef("pk"), source=source, stamp=stamp)))


def record_answers(image: Image, answers: Mapping[str, str | None], stored: Stored | None, classes: ClassMap) -> None:
    """Part of a save, under its lock. None takes an answer back, and a key that is no longer offered is ignored."""
    for row in _offers(image.pk):
        answered = [entry for entry in row.suggestions if entry["key"] in answers]
        for entry in answered:
            entry["answer"] = answers[entry["key"]]
        waiting = _count_waiting(row.suggestions, stored, classes)
        if answered or waiting != row.waiting:
            Offer.objects.filter(pk=row.pk).update(suggestions=row.suggestions, waiting=waiting)


def shown_suggestions(image_id: int, classes: ClassMap) -> dict[str, Any]:
    """The API's form, in today's classes."""

    def named(mark: Entry) -> Entry:
        row = classes.by_id.get(mark["class"])
        return mark | ({"class": row.name, "class_id": row.pk} if row else {"class": "", "class_id": 0})

    suggestions, answers = [], {}
    for row in _offers(image_id):
        for entry in row.suggestions:
            if answer := entry.pop("answer", None):
                answers[entry["key"]] = answer
            if _has_classes(entry, classes):
                marks = {"mark": named(entry["mark"]), "replaces": [named(mark) for mark in entry["replaces"]]}
                suggestions.append(entry | marks | {"source": row.source})
    return {"suggestions": suggestions, "answers": answers}


def count_suggestions(project: Project) -> dict[str, dict[str, int]]:
    """Those that wait for an answer, by source."""
    waiting = Offer.objects.filter(image__project=project, image__binned=None, waiting__gt=0)
    counts = {row[0]: row[1:] for row in waiting.values_list("source").annotate(Count("pk"), Sum("waiting"))}
    return {
        source: dict(zip(("images", "suggestions"), counts.get(source, (0, 0)), strict=True))
        for source in Offer.Source.values
    }


def clear_suggestions(project: Project, source: str | None = None) -> None:
    """Dismissals stay, so that the same thing is not suggested again."""
    offers = Offer.objects.filter(image__project=project, **({"source": source} if source else {}))
    for batch in in_batches(list(offers.order_by("image").values_list("pk", "image"))):
        with transaction.atomic():
            rows = _locked(batch)
            rows.exclude(suggestions__contains=f'"answer":"{DISMISSED}"').delete()
            for row in rows:
                kept = [entry for entry in row.suggestions if entry.get("answer") == DISMISSED]
                Offer.objects.filter(pk=row.pk).update(suggestions=kept, waiting=0, stamp="")


def forget_classes(project: Project, ids: Collection[int]) -> None:
    """Once these classes are deleted, what was suggested of them needs no answer."""
    offers = Offer.objects.filter(mentions("suggestions", ids), image__project=project, waiting__gt=0)
    classes = ClassMap.of(project)
    for batch in in_batches(list(offers.order_by("image").values_list("pk", "image")), 200):
        with transaction.atomic():
            rows = list(_locked(batch))
            _recount(rows, _labels_of([row.image_id for row in rows]), classes)


def follow_labels(changes: Sequence[tuple[Image, Stored | None]]) -> None:
    """Under these images' locks: a mask lapses with its box, and waits again if that comes back."""
    labels = {image.pk: stored for image, stored in changes if image.revision}
    if rows := list(Offer.objects.filter(image__in=labels, source=Offer.Source.MASKS)):
        _recount(rows, labels, ClassMap.of(rows[0].image.project))


def _recount(rows: list[Offer], labels: Mapping[int, Stored | None], classes: ClassMap) -> None:
    for row in rows:
        row.waiting = _count_waiting(row.suggestions, labels[row.image_id], classes)
    Offer.objects.bulk_update(rows, ["waiting"])


def _labels_of(ids: Sequence[int]) -> dict[int, Stored | None]:
    return {image.pk: image.stored_labels for image in Image.objects.filter(pk__in=ids).with_labels().only("pk")}


def _locked(offers: Sequence[tuple[int, int]]) -> QuerySet[Offer]:
    """From their ids and their images' ids. An image's lock guards its offers."""
    images = Image.objects.filter(pk__in=[image for _, image in offers]).order_by("pk")
    list(images.select_for_update().values_list("pk"))
    return Offer.objects.filter(pk__in=[pk for pk, _ in offers])


def _entry(suggestion: Suggestion, source: str, by: str, ids: Mapping[str, int | None]) -> Entry:
    def stored(mark: Shape | Tag) -> Entry:
        return mark.to_json() | {"class": ids.get(mark.label)}

    mark = stored(suggestion.mark)
    mark.pop("origin", None)
    replaces = [
        {field: value for field, value in stored(old).items() if field in ("class", "kind", "bbox")}
        for old in suggestion.replaces
    ]
    entry = {"by": by, "mark": mark, "replaces": replaces, "threshold": suggestion.threshold}
    content = orjson.dumps([source, by, mark, replaces], option=orjson.OPT_SERIALIZE_NUMPY)
    return {"key": blake2b(content, digest_size=8).hexdigest(), **entry}


def _marks(stored: Stored | None) -> list[Entry]:
    return [*stored["shapes"], *stored.get("tags", ())] if stored else []


def _has_classes(entry: Entry, classes: ClassMap) -> bool:
    return all(mark["class"] is None or mark["class"] in classes.by_id for mark in (entry["mark"], *entry["replaces"]))


def _identity(mark: Entry, classes: ClassMap) -> tuple[Any, ...]:
    """Shapes have no ids, so a label is known by its class, kind and box."""
    row = classes.by_id.get(mark["class"])
    return row and row.pk, mark.get("kind"), *mark.get("bbox", ())


def _count_waiting(entries: list[Entry], stored: Stored | None, classes: ClassMap) -> int:
    """A suggestion lapses when a label that it would replace has changed."""
    labels = {_identity(mark, classes) for mark in _marks(stored)}
    return sum(
        not entry.get("answer")
        and entry["mark"].get("score", 1) >= entry["threshold"]
        and _has_classes(entry, classes)
        and all(_identity(mark, classes) in labels for mark in entry["replaces"])
        for entry in entries
    )


def _unknown(entries: list[Entry], known: list[Entry], classes: ClassMap) -> list[Entry]:
    """Best first. Each known one takes away only its best match, since the boxes of two thin defects may overlap."""

    def topic(entry: Entry) -> tuple[Any, ...]:
        return "bbox" in entry["mark"], *(_identity(mark, classes) for mark in entry["replaces"])

    entries = sorted(entries, key=lambda entry: -entry["mark"].get("score", 1))
    if not known:
        return entries
    by_topic = defaultdict(list)
    for index, entry in enumerate(entries):
        by_topic[topic(entry)].append(index)
    rivals = {key: np.array(indices) for key, indices in by_topic.items()}
    whole = (0, 0, 1, 1)  # all tags lie in one place
    boxes = np.array([entry["mark"].get("bbox", whole) for entry in entries], float).reshape(-1, 4)
    ids = np.array([_identity(entry["mark"], classes)[0] or 0 for entry in entries])
    left = np.ones(len(entries), bool)
    for old in known:
        if (among := rivals.get(topic(old))) is not None:
            alike = (ids[among] == 0) | (ids[among] == _identity(old["mark"], classes)[0])
            near = _ious(boxes[among], np.array(old["mark"].get("bbox", whole))) >= SAME_PLACE
            left[among[left[among] & alike & near][:1]] = False
    return [entry for entry, stays in zip(entries, left, strict=True) if stays]


def _ious(boxes: Any, box: Any) -> Any:
    shared = (np.minimum(boxes[:, 2:], box[2:]) - np.maximum(boxes[:, :2], box[:2])).clip(0).prod(axis=1)
    return shared / ((boxes[:, 2:] - boxes[:, :2]).prod(axis=1) + (box[2:] - box[:2]).prod() - shared).clip(1e-9)
