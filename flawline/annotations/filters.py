"""The filters on a project's images, shared by lists, bulk actions and exports."""

from collections.abc import Mapping
from typing import Any

from django.db.models import Exists, OuterRef
from rest_framework import serializers

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Mark
from flawline.annotations.models.images import ImageQuerySet
from flawline.platform.models import Project
from flawline.vision.samples import SPLITS


class ImageFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["unlabelled", "labelled", "good", "defective"], required=False)
    split = serializers.ChoiceField(SPLITS, required=False)
    name = serializers.CharField(required=False, help_text="Any part of the name, in any case.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return {"class": serializers.CharField(required=False, help_text="A class's name."), **super().get_fields()}


def filter_images(project: Project, filters: Mapping[str, Any]) -> ImageQuerySet:
    """`filters` is what ImageFilterSerializer gives."""
    images = project.images.live()
    if name := filters.get("class"):
        images = images.filter(pk__in=ClassMap.of(project).find(name).marks.values("image"))
    if state := filters.get("state"):
        defective = Exists(Mark.objects.filter(image=OuterRef("pk"), label_class__defect=True))
        images = images.filter(labelled=state != "unlabelled")
        if state in ("good", "defective"):
            images = images.filter(defective if state == "defective" else ~defective)
    if split := filters.get("split"):
        images = images.filter(split=split)
    if part := filters.get("name"):
        images = images.filter(name__icontains=part)
    return images
