"""The filters on a project's images, shared by lists, bulk actions and exports."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet
from django.db.models.functions import Greatest
from rest_framework import serializers

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Image, Mark, Revision
from flawline.annotations.models.images import ImageQuerySet
from flawline.annotations.models.labels import Offer
from flawline.platform.models import Project
from flawline.vision.samples import SPLITS
from flawline.vision.shapes import KINDS

Filters = Mapping[str, Any]  # what ImageFilterSerializer gives: plain JSON, since jobs store it

MAX_LISTED = 20_000  # ids in one filter; SQLite takes 32,766 values in a statement

_WIDTH, _HEIGHT = F("x1") - F("x0"), F("y1") - F("y0")
# What filters and statistics measure on a shape. A line or a point counts as one pixel thick.
MEASURES = {
    "size": Greatest(_WIDTH, _HEIGHT, 1.0),
    "aspect": Greatest(_WIDTH, 1.0) / Greatest(_HEIGHT, 1.0),
    "x": (F("x0") + F("x1")) / 2.0 / F("image__file__width"),
    "y": (F("y0") + F("y1")) / 2.0 / F("image__file__height"),
}


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=0, max_value=2**53, **options)


def _range(meaning: str) -> serializers.Field:
    number = r"([0-9]{1,9}(\.[0-9]{1,20})?)?"
    return serializers.RegexField(
        rf"^{number}\.\.{number}$",
        required=False,
        help_text=f"{meaning}, as `FROM..BELOW`. Either end may be left out.",
        error_messages={"invalid": "Give a range such as 16..32, ..32 or 16.."},
    )


class ImageFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["unlabelled", "labelled", "good", "defective"], required=False)
    split = serializers.ChoiceField([*SPLITS, "none"], required=False)
    name = serializers.CharField(required=False, max_length=700, help_text="Any part of the name, in any case.")
    group = serializers.CharField(required=False, max_length=700, trim_whitespace=False)
    review = serializers.ChoiceField(Image.Review.values, required=False)
    suggested = serializers.ChoiceField(
        ["any", *Offer.Source.values], required=False, help_text="Suggestions from this source wait for an answer."
    )
    labeller = id_field(required=False, help_text="The id of a user who has saved its labels.")
    assignee = id_field(required=False, help_text="A user's id, or 0 for nobody.")
    resolution = serializers.RegexField(r"^[0-9]{1,9}x[0-9]{1,9}$", required=False, help_text="Such as `640x480`.")
    kind = serializers.ChoiceField([*KINDS, Mark.TAG], required=False)
    size = _range("A shape's longer side in pixels")
    aspect = _range("A shape's width over its height")
    x = _range("A shape's centre as a share of the image's width")
    y = _range("A shape's centre as a share of the image's height")
    bin = serializers.BooleanField(required=False, help_text="The images in the bin, instead of the others.")
    ids = serializers.ListField(child=id_field(), required=False, max_length=MAX_LISTED, help_text="Only these.")

    def get_fields(self) -> dict[str, serializers.Field]:
        about = "A class's name. With `kind`, `size`, `aspect`, `x` or `y`, one shape must meet them all."
        return {"class": serializers.CharField(required=False, help_text=about), **super().get_fields()}


def filter_images(project: Project, filters: Filters) -> ImageQuerySet:
    images = _by_own_fields(project, filters)
    if any(filters.get(key) for key in ("class", "kind", *MEASURES)):
        images = images.filter(pk__in=_marks(project, filters).values("image"))
    return images


def filter_marks(project: Project, filters: Filters) -> QuerySet[Mark]:
    """The shapes and tags that match, on the images that do."""
    return _marks(project, filters).filter(Exists(_by_own_fields(project, filters).filter(pk=OuterRef("image"))))


def _by_own_fields(project: Project, filters: Filters) -> ImageQuerySet:
    images = project.images.filter(binned__isnull=not filters.get("bin"))
    if "ids" in filters:
        images = images.filter(pk__in=filters["ids"])
    if state := filters.get("state"):
        images = images.filter(labelled=state != "unlabelled")
        if state in ("good", "defective"):
            defective = Exists(Mark.objects.filter(image=OuterRef("pk"), label_class__defect=True))
            images = images.filter(defective if state == "defective" else ~defective)
    if split := filters.get("split"):
        images = images.filter(split="" if split == "none" else split)
    if source := filters.get("suggested"):
        offers = Offer.objects.filter(image=OuterRef("pk"), waiting__gt=0)
        images = images.filter(Exists(offers if source == "any" else offers.filter(source=source)))
    if "assignee" in filters:
        images = images.filter(assignee=filters["assignee"] or None)
    if "labeller" in filters:
        # The sum hides the index on authors, which PostgreSQL without statistics would scan once for each image.
        saves = Revision.objects.filter(image=OuterRef("pk")).alias(saver=F("author") + 0)
        images = images.filter(Exists(saves.filter(saver=filters["labeller"])))
    if resolution := filters.get("resolution"):
        width, height = resolution.split("x")
        images = images.filter(file__width=width, file__height=height)
    lookups = {"name": "name__icontains", "group": "group", "review": "review"}
    return images.filter(**{lookup: filters[key] for key, lookup in lookups.items() if filters.get(key)})


def _marks(project: Project, filters: Filters) -> QuerySet[Mark]:
    classes = ClassMap.of(project)
    ids = list(classes.by_id)
    if name := filters.get("class"):
        ids = classes.ids_of(name)
        if len(ids) > 1:  # a merged class rarely has marks left, and the index is in order only within one class
            ids = [key for key in ids if Mark.objects.filter(label_class=key).exists()]
    marks = Mark.objects.filter(label_class__in=ids)
    if kind := filters.get("kind"):
        marks = marks.filter(kind=kind)
    for key, measure in MEASURES.items():
        if span := filters.get(key):
            ends = zip((f"{key}__gte", f"{key}__lt"), span.split(".."), strict=True)
            limits = {lookup: float(end) for lookup, end in ends if end}
            marks = marks.exclude(kind=Mark.TAG).alias(**{key: measure}).filter(**limits)
    return marks
