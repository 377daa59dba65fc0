from functools import cached_property
from typing import Any

from django.db.models import QuerySet
from django.http import StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.wire import ShapeJson, TagJson
from flawline.annotations.filters import ImageFilterSerializer, id_field
from flawline.errors import UserError
from flawline.inference import batches
from flawline.inference.answers import Answers
from flawline.inference.api.predictions import min_score_field
from flawline.inference.models import Batch, BatchResult
from flawline.platform.api.jobs import JobSummarySerializer
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst, Pages
from flawline.platform.roles import Action
from flawline.training.serializers import ModelLinkSerializer

BATCHES = Batch.objects.select_related("model__project", "job__creator")
FORMATS: dict[str, Any] = {"json": (batches.as_json, "application/json"), "csv": (batches.as_csv, "text/csv")}


class BatchSerializer(serializers.ModelSerializer):
    model = ModelLinkSerializer(read_only=True)
    job = JobSummarySerializer(read_only=True)

    class Meta:
        model = Batch
        fields = read_only_fields = ["id", "model", "job", "min_score"]


class BatchCounts(BaseModel):
    images: int
    found: int = Field(description="Images on which the model found something.")
    errors: int = Field(description="Images that could not be read.")
    classes: dict[str, int] = Field(description="Images by class found.")


class BatchDetailSerializer(BatchSerializer):
    counts = serializers.SerializerMethodField()

    class Meta(BatchSerializer.Meta):
        fields = read_only_fields = [*BatchSerializer.Meta.fields, "counts"]

    @extend_schema_field(BatchCounts)  # type: ignore[arg-type]
    def get_counts(self, batch: Batch) -> dict[str, Any]:
        return batches.count_results(batch)


class NewBatchSerializer(serializers.Serializer):
    model = id_field(help_text="A model's id.")
    filters = ImageFilterSerializer(required=False, help_text="Left out, all images.")
    min_score = min_score_field()


@extend_schema_view(get=extend_schema(summary="A project's batch predictions, newest first"))
class Batches(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.TRAIN}
    queryset = Batch.objects.none()
    serializer_class = BatchSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Batch]:
        return BATCHES.filter(model__project=self.project)

    @extend_schema(summary="Run a model over the images", request=NewBatchSerializer, responses={202: BatchSerializer})
    def post(self, request: Request, id: int) -> Response:
        asked = self.body(NewBatchSerializer)
        if not (model := self.project.models.filter(pk=asked["model"]).first()):
            raise UserError(f"“{self.project.name}” has no model with the id {asked['model']}.")
        batch = batches.start_batch(model, asked.get("filters", {}), asked.get("min_score"), user=self.user)
        return Response(BatchSerializer(batch).data, 202)


class BatchEndpoint(ProjectEndpoint[Batch]):
    targets = BATCHES


class OneBatch(BatchEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "DELETE": Action.TRAIN}

    @extend_schema(summary="A batch prediction, with its counts so far", responses=BatchDetailSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(BatchDetailSerializer(self.target).data)

    @extend_schema(summary="Delete a batch prediction", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        batches.delete_batch(self.target)
        return Response(status=204)


class PredictedLabels(BaseModel):
    shapes: list[ShapeJson]
    tags: list[TagJson]
    anomaly_score: float | None = Field(None, description="Of an anomaly model.")


class BatchResultSerializer(serializers.Serializer):
    id = serializers.IntegerField(source="image_id", help_text="The image's.")
    name = serializers.CharField(source="image.name")
    digest = serializers.CharField(source="image.file_id")
    width = serializers.IntegerField(source="image.file.width")
    height = serializers.IntegerField(source="image.file.height")
    error = serializers.CharField()
    predicted = serializers.SerializerMethodField()

    @extend_schema_field(PredictedLabels)  # type: ignore[arg-type]
    def get_predicted(self, result: BatchResult) -> dict[str, Any]:
        return batches.labels_of(result, self.context["view"].answers)


class ResultFilterSerializer(serializers.Serializer):
    outcome = serializers.ChoiceField(["found", "nothing", "error"], required=False)

    def get_fields(self) -> dict[str, serializers.Field]:
        return {"class": serializers.CharField(required=False, help_text="A class found."), **super().get_fields()}


class ByImage(Pages):
    ordering = "image_id"


@extend_schema_view(get=extend_schema(summary="What was found on each image", parameters=[ResultFilterSerializer]))
class BatchResults(BatchEndpoint, ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS}
    queryset = BatchResult.objects.none()
    serializer_class = BatchResultSerializer
    pagination_class = ByImage

    @cached_property
    def answers(self) -> Answers:
        return Answers(self.target.model)

    def get_queryset(self) -> QuerySet[BatchResult]:
        return batches.filter_results(self.target, self.query(ResultFilterSerializer))


class BatchFormatSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(FORMATS), default="json")


class BatchFile(BatchEndpoint):
    needs = {"GET": Action.EXPORT}

    @extend_schema(
        summary="A finished batch prediction as a file",
        parameters=[BatchFormatSerializer],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        batch, format = self.target, self.query(BatchFormatSerializer)["format"]
        if batch.job.state != batch.job.State.DONE:
            raise UserError(f"This prediction is {batch.job.state}, so its file would lack images.")
        write, content_type = FORMATS[format]
        name = content_disposition_header(True, f"predictions-{batch.model.name}-{batch.model.number}.{format}")
        return StreamingHttpResponse(write(batch), content_type, headers={"Content-Disposition": name})


urlpatterns = [
    path("projects/<int:id>/batches/", Batches.as_view()),
    path("batches/<int:id>/", OneBatch.as_view()),
    path("batches/<int:id>/results/", BatchResults.as_view()),
    path("batches/<int:id>/file/", BatchFile.as_view()),
]
