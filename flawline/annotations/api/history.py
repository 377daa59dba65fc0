from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.images import ImageEndpoint
from flawline.annotations.api.labels import shown_labels
from flawline.annotations.api.wire import LabelsJson
from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Revision
from flawline.platform.rest.pagination import Pages


class RevisionSerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", allow_null=True, read_only=True)
    labelled = serializers.SerializerMethodField()
    marks = serializers.SerializerMethodField(help_text="How many shapes and tags it has.")

    class Meta:
        model = Revision
        fields = read_only_fields = ["number", "author", "origin", "created", "labelled", "marks"]

    def get_labelled(self, revision: Revision) -> bool:
        return revision.labels is not None

    def get_marks(self, revision: Revision) -> int:
        return sum(len((revision.labels or {}).get(part, ())) for part in ("shapes", "tags"))


class LatestFirst(Pages):
    """Short pages, since each revision's labels are read to count them."""

    ordering = "-number"
    page_size = max_page_size = 30


@extend_schema_view(get=extend_schema(summary="Every save of an image's labels, newest first"))
class Revisions(ImageEndpoint, ListAPIView):
    queryset = Revision.objects.none()
    serializer_class = RevisionSerializer
    pagination_class = LatestFirst

    def get_queryset(self) -> QuerySet[Revision]:
        return self.target.revisions.select_related("author")


class OneRevision(ImageEndpoint):
    @extend_schema(
        summary="An image's labels as they were saved once",
        description="To restore them, save this answer as the image's labels. That adds a revision and removes none.",
        responses=LabelsJson,
    )
    def get(self, request: Request, id: int, number: int) -> Response:
        revision = get_object_or_404(self.target.revisions, number=number)
        return Response(shown_labels(revision.labels, ClassMap.of(self.project)) | {"revision": number})


urlpatterns = [
    path("images/<int:id>/revisions/", Revisions.as_view()),
    path("images/<int:id>/revisions/<int:number>/", OneRevision.as_view()),
]
