"""Prediction without a job. `predicting` is loaded on first use, as OpenCV would weigh on every web process."""

from pkgutil import resolve_name
from typing import IO, Any

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.parsers import BaseParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.wire import ShapeJson, TagJson
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.rest.codecs import read_body
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.platform.serving import MAX_BODY
from flawline.training.models import RegisteredModel
from flawline.training.stages import production_model

MIN_SCORE = 0.01  # below it, a detector reports thousands of boxes


def min_score_field() -> serializers.FloatField:
    about = "Report all from this score up. Left out, the model's own thresholds apply."
    return serializers.FloatField(required=False, min_value=MIN_SCORE, max_value=1, help_text=about)


class WholeBodyParser(BaseParser):
    """Whatever type the client names: `curl --data-binary` calls an image a form."""

    media_type = "*/*"

    def parse(self, stream: IO[Any], media_type: str | None = None, parser_context: Any = None) -> dict[str, bytes]:
        return {"body": read_body(stream, MAX_BODY)}


class PredictionOptionsSerializer(serializers.Serializer):
    min_score = min_score_field()
    picture = serializers.BooleanField(default=False, help_text="Also send the image in a form that browsers show.")
    heat_map = serializers.BooleanField(default=False, help_text="Also send an anomaly model's heat map.")


class PredictingModel(BaseModel):
    id: int
    label: str


class PredictionJson(BaseModel):
    model: PredictingModel
    size: tuple[int, int] = Field(description="The upright image's width and height.")
    shapes: list[ShapeJson] = Field(description="Best first.")
    tags: list[TagJson] = Field(description="A classifier's answers.")
    anomaly_score: float | None = Field(None, description="Of an anomaly model: from 0 to 1, that of its best region.")
    heat_map: str = Field("", description="With `heat_map`: a clear PNG as a data URL, to stretch over the image.")
    src: str = Field("", description="With `picture`: a JPEG as a data URL. It may be smaller than `size`.")


def predicts(summary: str) -> Any:
    form = {"type": "object", "properties": {"image": {"type": "string", "format": "binary"}}}
    return extend_schema(
        summary=summary,
        description="The body is an image file, or a form with one. Nothing is stored.",
        parameters=[PredictionOptionsSerializer],
        request={"application/octet-stream": OpenApiTypes.BINARY, "multipart/form-data": form},
        responses=PredictionJson,
    )


class Predicting(ProjectEndpoint[Any]):
    needs = {"POST": Action.VIEW_RESULTS}  # it changes nothing
    parser_classes = [MultiPartParser, WholeBodyParser]

    def answer(self, model: RegisteredModel) -> Response:
        options = self.query(PredictionOptionsSerializer)
        sent = [file.read() for _, files in self.request.FILES.lists() for file in files] or [self.json.get("body")]
        if len(sent) != 1 or not isinstance(sent[0], bytes):
            raise UserError("Send one image file: as the request's body, or in a form.")
        return Response(resolve_name("flawline.inference.predicting:predict_image")(model, sent[0], **options))


class ModelPrediction(Predicting):
    targets = RegisteredModel.objects.select_related("project").defer("origin")

    @predicts("What a model finds in an image")
    def post(self, request: Request, id: int) -> Response:
        return self.answer(self.target)


class ProductionPrediction(Predicting):
    targets = Project.objects.all()

    @predicts("What the production model finds in an image")
    def post(self, request: Request, id: int) -> Response:
        if not (model := production_model(self.project)):
            raise UserError(f"“{self.project.name}” has no model in production. Promote one first.")
        return self.answer(model)


urlpatterns = [
    path("models/<int:id>/predict/", ModelPrediction.as_view()),
    path("projects/<int:id>/predict/", ProductionPrediction.as_view()),
]
