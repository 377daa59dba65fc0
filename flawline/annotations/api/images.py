from datetime import datetime
from pathlib import PurePosixPath
from typing import Any, Literal

from django.db.models import F, QuerySet
from django.http import FileResponse, HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.labels import shown_labels
from flawline.annotations.api.wire import LabelsJson, SuggestedLabelsJson
from flawline.annotations.class_map import ClassMap
from flawline.annotations.files import read_file, stored_name
from flawline.annotations.filters import ImageFilterSerializer, filter_images, filter_marks
from flawline.annotations.models import Image
from flawline.annotations.models.images import ImageQuerySet
from flawline.annotations.suggestions import shown_suggestions
from flawline.annotations.thumbnails import LARGE_SIDE, small_jpeg, thumbnail
from flawline.platform.models import Project
from flawline.platform.queries import prepared
from flawline.platform.rest.endpoints import ProjectEndpoint, download, picture
from flawline.platform.rest.pagination import Pages
from flawline.platform.roles import Action

PAGE_PARAMETERS = [OpenApiParameter("limit", int), OpenApiParameter("cursor", str)]


class ImageJson(LabelsJson):
    id: int
    project: int
    name: str
    digest: str = Field(description="SHA-256 of the file.")
    width: int
    height: int
    format: str
    channels: int
    depth: int
    orientation: int
    split: Literal["", "train", "val", "test"]
    group: str
    review: Literal["open", "submitted", "approved", "returned"]
    assignee: int | None
    binned: datetime | None


class SuggestedImageJson(ImageJson, SuggestedLabelsJson):
    pass


class ImagePage(BaseModel):
    next: str | None
    previous: str | None
    results: list[ImageJson]


def _rows(images: ImageQuerySet) -> QuerySet[Any, Any]:
    of_file = {
        name: F(f"file__{name}") for name in ("digest", "width", "height", "format", "channels", "depth", "orientation")
    }
    own = ("id", "project", "name", "revision", "split", "group", "review", "assignee", "binned", "stored_labels")
    return images.with_labels().values(*own, **of_file)


_one_row = prepared(lambda image_id: _rows(Image.objects.filter(pk=image_id)))


def _shown(row: dict[str, Any], classes: ClassMap) -> dict[str, Any]:
    return shown_labels(row.pop("stored_labels"), classes) | row


class Images(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}

    @extend_schema(
        summary="A project's images", parameters=[ImageFilterSerializer, *PAGE_PARAMETERS], responses=ImagePage
    )
    def get(self, request: Request, id: int) -> Response:
        filters, pages = self.query(ImageFilterSerializer), Pages()
        matching: QuerySet[Any, Any]
        if filters.get("class"):
            # Walking the class's own index costs the same for a common class and a rare one, wherever they lie.
            pages.ordering, matching = "image_id", filter_marks(self.project, filters).values("image_id").distinct()
        else:
            matching = filter_images(self.project, filters).values("id")
        page: list[Any] = pages.paginate_queryset(matching, request) or []
        ids = [key for row in page for key in row.values()]
        rows, classes = _rows(Image.objects.filter(pk__in=ids).order_by("pk")), ClassMap.of(self.project)
        return pages.get_paginated_response([_shown(row, classes) for row in rows])


class ImageEndpoint(ProjectEndpoint[Image]):
    targets = Image.objects.select_related("project")
    needs = {"GET": Action.VIEW}


class OneImage(ImageEndpoint):
    @extend_schema(summary="An image, with its labels and suggestions", responses=SuggestedImageJson)
    def get(self, request: Request, id: int) -> Response:
        row, classes = _one_row(id)[0], ClassMap.of(self.project)
        return Response(_shown(row, classes) | shown_suggestions(id, classes))


class OriginalFile(ImageEndpoint):
    @extend_schema(
        summary="The file as it was imported", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, id: int) -> FileResponse:
        return download(stored_name(self.target.file_id), PurePosixPath(self.target.name).name)


class Thumbnail(ImageEndpoint):
    @extend_schema(summary="A small JPEG of the upright image", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return picture(thumbnail(self.target.file_id), "image/jpeg")


class LargePicture(ImageEndpoint):
    @extend_schema(summary="A screen-sized JPEG of the image", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return picture(small_jpeg(read_file(self.target.file_id), LARGE_SIDE), "image/jpeg")


urlpatterns = [
    path("projects/<int:id>/images/", Images.as_view()),
    path("images/<int:id>/", OneImage.as_view()),
    path("images/<int:id>/file/", OriginalFile.as_view()),
    path("images/<int:id>/thumbnail/", Thumbnail.as_view()),
    path("images/<int:id>/picture/", LargePicture.as_view()),
]
