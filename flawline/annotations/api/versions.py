from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import path
from django.utils.timezone import now
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.grids import CardQuerySerializer, Cards, IdList, drawn_labels, id_list
from flawline.annotations.api.labels import shown_labels
from flawline.annotations.api.wire import LabelsJson
from flawline.annotations.class_map import ClassMap, mentions
from flawline.annotations.crops import large_picture
from flawline.annotations.models import Version, VersionItem
from flawline.annotations.samples import version_items
from flawline.annotations.sketches import View
from flawline.annotations.thumbnails import thumbnail
from flawline.annotations.version_summary import VersionSummary, summaries
from flawline.annotations.versions import delete_version, freeze_version
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint, picture
from flawline.platform.roles import Action
from flawline.vision.samples import SPLITS, Split


class VersionList(BaseModel):
    results: list[VersionSummary]


class NewVersionSerializer(serializers.Serializer):
    note = serializers.CharField(max_length=200, allow_blank=True, required=False)
    approved_only = serializers.BooleanField(required=False)


class Versions(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_DATA}

    @extend_schema(operation_id="versions_list", summary="A project's versions, newest first", responses=VersionList)
    def get(self, request: Request, id: int) -> Response:
        return Response(VersionList(results=summaries(self.project.versions.all())))

    @extend_schema(
        summary="Freeze a version",
        description="200 means that this version already holds just the same.",
        request=NewVersionSerializer,
        responses={200: VersionSummary, 201: VersionSummary},
    )
    def post(self, request: Request, id: int) -> Response:
        asked = now()
        version = freeze_version(self.project, user=self.user, **self.body(NewVersionSerializer))
        return Response(summaries(Version.objects.filter(pk=version.pk))[0], 201 if version.created >= asked else 200)


class VersionEndpoint(ProjectEndpoint[Version]):
    targets = Version.objects.complete().select_related("project")
    needs = {"GET": Action.VIEW_RESULTS}


class OneVersion(VersionEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "DELETE": Action.MANAGE_DATA}

    @extend_schema(summary="A version", responses=VersionSummary)
    def get(self, request: Request, id: int) -> Response:
        return Response(summaries(Version.objects.filter(pk=id))[0])

    @extend_schema(summary="Delete a version that nothing was made from", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        delete_version(self.target)
        return Response(status=204)


class ItemFilterSerializer(serializers.Serializer):
    split = serializers.ChoiceField(SPLITS, required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {
            "class": serializers.CharField(required=False, help_text="As the version names it."),
            **super().get_fields(),
        }


class ItemIds(VersionEndpoint):
    @extend_schema(summary="The ids of a version's items", parameters=[ItemFilterSerializer], responses=IdList)
    def get(self, request: Request, id: int) -> Response:
        filters = self.query(ItemFilterSerializer)
        items: QuerySet[Any] = self.target.items.all()
        if name := filters.pop("class", ""):
            ids = ClassMap.thawed(self.target.classes).ids_of(name)
            items = version_items(self.target).filter(mentions("stored_labels", ids))
        return id_list(items.filter(**filters))


class ItemCards(VersionEndpoint):
    @extend_schema(summary="A version's items as a grid shows them", parameters=[CardQuerySerializer], responses=Cards)
    def get(self, request: Request, id: int) -> Response:
        classes = ClassMap.thawed(self.target.classes)
        items = version_items(self.target).filter(pk__in=self.query(CardQuerySerializer)["ids"])
        cards = [
            {"id": item.pk, "image": item.image_id, "name": item.name, "split": item.split, "review": "open"}
            | {"picture": f"/api/version-items/{item.pk}/thumbnail/?v={item.file_id[:12]}"}
            | drawn_labels(item.stored_labels, View(0, 0, item.file.width, item.file.height), classes)
            for item in items.select_related("file").iterator(10)
        ]
        return Response({"results": cards})


class VersionItemJson(LabelsJson):
    image: int = Field(description="For an augmented copy, its source.")
    name: str
    size: tuple[int, int]
    split: Split
    augmented: bool
    picture: str


class ItemEndpoint(ProjectEndpoint[VersionItem]):
    targets = VersionItem.objects.select_related("version__project")
    needs = {"GET": Action.VIEW_RESULTS}


class OneItem(ItemEndpoint):
    @extend_schema(summary="An item of a version, with its labels", responses=VersionItemJson)
    def get(self, request: Request, id: int) -> Response:
        item, revision = self.target, self.target.revision
        about = {
            "image": item.image_id,
            "name": item.name,
            "size": (item.file.width, item.file.height),
            "split": item.split,
            "augmented": revision is None,
            "revision": revision.number if revision else 0,
            "picture": f"/api/version-items/{item.pk}/picture/?v={item.file_id[:12]}",
        }
        stored: Any = revision.labels if revision else item.copy_labels
        return Response(shown_labels(stored, ClassMap.thawed(item.version.classes)) | about)


class ItemThumbnail(ItemEndpoint):
    @extend_schema(summary="A small JPEG of a version's item", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return picture(thumbnail(self.target.file_id), "image/jpeg")


class ItemPicture(ItemEndpoint):
    @extend_schema(summary="A larger JPEG of a version's item", responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> HttpResponse:
        return picture(large_picture(self.target.file_id), "image/jpeg")


urlpatterns = [
    path("projects/<int:id>/versions/", Versions.as_view()),
    path("versions/<int:id>/", OneVersion.as_view()),
    path("versions/<int:id>/item-ids/", ItemIds.as_view()),
    path("versions/<int:id>/item-cards/", ItemCards.as_view()),
    path("version-items/<int:id>/", OneItem.as_view()),
    path("version-items/<int:id>/thumbnail/", ItemThumbnail.as_view()),
    path("version-items/<int:id>/picture/", ItemPicture.as_view()),
]
