"""What the grids show. A grid loads all ids that match once, then the cards of those in sight.

So a page costs the same wherever it lies and whatever the filter, and an action applies to just what was listed.
"""

from typing import Any, Literal

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.images import ImageEndpoint
from flawline.annotations.api.wire import ShapeJson
from flawline.annotations.bulk import has_defect
from flawline.annotations.class_map import ClassMap, Stored
from flawline.annotations.crops import crop, view_of
from flawline.annotations.filters import ImageFilterSerializer, filter_images, filter_marks, id_field
from flawline.annotations.models import Image, Mark
from flawline.annotations.sketches import View, sample_shapes, sketch
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint, picture
from flawline.platform.roles import Action

MAX_CARDS = 200
MAX_IDS = 200_000  # browsers limit how tall an element may be
NEIGHBOURS = 5


class IdList(BaseModel):
    ids: list[int]
    complete: bool = Field(description=f"False if more than {MAX_IDS:,} match.")


class Card(BaseModel):
    id: int
    image: int
    name: str
    picture: str = Field(description="The URL of a small JPEG.")
    size: tuple[float, float] = Field(description="Of the picture, in the coordinates of `shapes`.")
    shapes: list[ShapeJson] = Field(description="Reduced for display.")
    shape_count: int
    tags: list[str]
    state: Literal["unlabelled", "good", "defective"]
    split: Literal["", "train", "val", "test"]
    review: Literal["open", "submitted", "approved", "returned"]


class Cards(BaseModel):
    results: list[Card]


class CardQuerySerializer(serializers.Serializer):
    ids = serializers.ListField(child=id_field(), max_length=MAX_CARDS, help_text="Unknown ones are left out.")


def id_list(rows: QuerySet[Any], *order: str) -> Response:
    ids = list(rows.order_by(*order or ["id"]).values_list("id", flat=True)[: MAX_IDS + 1])
    return Response({"ids": ids[:MAX_IDS], "complete": len(ids) <= MAX_IDS})


def drawn_labels(stored: Stored | None, view: View, classes: ClassMap) -> dict[str, Any]:
    shapes, tags = (stored["shapes"], stored.get("tags", [])) if stored else ([], [])
    return {
        "size": view.size,
        "shapes": classes.show({"shapes": sketch(sample_shapes(shapes), view)})["shapes"],
        "shape_count": len(shapes),
        "tags": list(dict.fromkeys(classes.by_id[tag["class"]].name for tag in tags)),
        "state": "unlabelled" if stored is None else "defective" if has_defect(stored, classes) else "good",
    }


class Grid(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}

    def filters(self) -> dict[str, Any]:
        return self.query(ImageFilterSerializer)

    def images(self, ids: Any) -> QuerySet[Image]:
        return self.project.images.filter(pk__in=ids).with_labels().select_related("file")


class ImageIds(Grid):
    @extend_schema(summary="The ids of all images that match", parameters=[ImageFilterSerializer], responses=IdList)
    def get(self, request: Request, id: int) -> Response:
        return id_list(filter_images(self.project, self.filters()))


class ImageCards(Grid):
    @extend_schema(summary="Images as a grid shows them", parameters=[CardQuerySerializer], responses=Cards)
    def get(self, request: Request, id: int) -> Response:
        classes = ClassMap.of(self.project)
        cards = [
            _about(image)
            | {"id": image.pk, "picture": f"/api/images/{image.pk}/thumbnail/?v={image.file_id[:12]}"}
            | drawn_labels(image.stored_labels, View(0, 0, image.file.width, image.file.height), classes)
            for image in self.images(self.query(CardQuerySerializer)["ids"]).iterator(10)
        ]
        return Response({"results": cards})


def _about(image: Image) -> dict[str, Any]:
    return {"image": image.pk, "name": image.name, "split": image.split, "review": image.review}


class DefectIds(Grid):
    @extend_schema(
        summary="The ids of all shapes and tags that match",
        description="An id lasts until its image is saved again.",
        parameters=[ImageFilterSerializer],
        responses=IdList,
    )
    def get(self, request: Request, id: int) -> Response:
        return id_list(filter_marks(self.project, self.filters()), "image", "id")


class DefectCards(Grid):
    @extend_schema(summary="Shapes and tags as crops", parameters=[CardQuerySerializer], responses=Cards)
    def get(self, request: Request, id: int) -> Response:
        return Response({"results": _defect_cards(self, self.query(CardQuerySerializer)["ids"])})


class ExampleQuerySerializer(serializers.Serializer):
    class_id = id_field()
    limit = serializers.IntegerField(min_value=1, max_value=24, default=6)


class ClassExamples(Grid):
    @extend_schema(summary="A few crops that show a class", parameters=[ExampleQuerySerializer], responses=Cards)
    def get(self, request: Request, id: int) -> Response:
        query = self.query(ExampleQuerySerializer)
        marks = filter_marks(self.project, {"class": ClassMap.of(self.project).find(query["class_id"]).name})
        # One from each image, and what a reviewer has approved first.
        early = marks.order_by("image").values_list("image__review", "image", "id")[:1000]
        ranked = sorted(early, key=lambda row: row[0] != Image.Review.APPROVED)
        one_each = list({image: key for _, image, key in ranked}.values())
        return Response({"results": _defect_cards(self, one_each[: query["limit"]])})


def _defect_cards(grid: Grid, ids: list[int]) -> list[dict[str, Any]]:
    # Images are read first: a mark that is still there afterwards belongs to the revision that was read.
    wanted = Mark.objects.filter(pk__in=ids)
    images = {image.pk: image for image in grid.images(list(wanted.values_list("image", flat=True)))}
    classes, cards = ClassMap.of(grid.project), []
    for mark in wanted.all():
        if image := images.get(mark.image_id):
            part = "tags" if mark.kind == Mark.TAG else "shapes"
            alone = {"shapes": [], part: [image.stored_labels[part][mark.position]]}
            url = f"/api/images/{image.pk}/crop/?defect={mark.pk}&v={image.file_id[:12]}"
            drawn = drawn_labels(alone, view_of(mark, image), classes)
            cards.append(_about(image) | {"id": mark.pk, "picture": url} | drawn)
    return cards


class CropQuerySerializer(serializers.Serializer):
    defect = id_field()


class Crop(ImageEndpoint):
    targets = Image.objects.select_related("project", "file")

    @extend_schema(
        summary="A small JPEG of one defect and its surroundings",
        parameters=[CropQuerySerializer],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        mark = self.target.marks.filter(pk=self.query(CropQuerySerializer)["defect"]).first()
        if mark is None:
            raise NotFound("The image has been saved since.")
        return picture(crop(mark, self.target), "image/jpeg")


class Neighbourhood(BaseModel):
    before: list[int] = Field(description="The nearest first.")
    after: list[int]
    position: int = Field(description="How many of the list come before this image, plus one.")
    count: int
    matches: bool = Field(description="Whether this image itself is in the list.")


class Neighbours(ImageEndpoint):
    @extend_schema(
        summary="The images around this one in a filtered list",
        parameters=[ImageFilterSerializer],
        responses=Neighbourhood,
    )
    def get(self, request: Request, id: int) -> Response:
        images = filter_images(self.project, self.query(ImageFilterSerializer))
        ids = images.values_list("pk", flat=True)
        counts = images.aggregate(
            all=Count("*"), earlier=Count("pk", filter=Q(pk__lt=id)), itself=Count("pk", filter=Q(pk=id))
        )
        return Response(
            Neighbourhood(
                before=list(ids.filter(pk__lt=id).order_by("-pk")[:NEIGHBOURS]),
                after=list(ids.filter(pk__gt=id).order_by("pk")[:NEIGHBOURS]),
                position=counts["earlier"] + 1,
                count=counts["all"],
                matches=bool(counts["itself"]),
            )
        )


urlpatterns = [
    path("projects/<int:id>/image-ids/", ImageIds.as_view()),
    path("projects/<int:id>/image-cards/", ImageCards.as_view()),
    path("projects/<int:id>/defect-ids/", DefectIds.as_view()),
    path("projects/<int:id>/defect-cards/", DefectCards.as_view()),
    path("projects/<int:id>/class-examples/", ClassExamples.as_view()),
    path("images/<int:id>/crop/", Crop.as_view()),
    path("images/<int:id>/neighbours/", Neighbours.as_view()),
]
