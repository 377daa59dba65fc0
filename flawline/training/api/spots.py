"""Spot detection. It is here and not beside the other previews, since a registered classifier may come first."""

from typing import Literal

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.augmentation import InlinePicture, Preview
from flawline.annotations.api.wire import Box, Point
from flawline.errors import UserError
from flawline.platform.roles import Action
from flawline.training.evaluation.selection import Id
from flawline.training.model_files import current_names
from flawline.training.warm import warm_predictor
from flawline.vision.spots.classifier import SpotClassifier
from flawline.vision.spots.settings import SpotSettings


class SpotSearch(SpotSettings):
    model: Id | None = Field(default=None, description="A classifier's id. Only images of its `classes` are searched.")
    classes: list[str] = Field(default_factory=list, description="The names of its spot-like classes.")


class SpotAttributes(BaseModel):
    contrast: float = Field(description="To the surroundings, as a share of the range from black to white.")


class SpotJson(BaseModel):
    name: Literal["dark spot", "bright spot"] = Field(serialization_alias="class")
    kind: Literal["circle"]
    bbox: Box
    center: Point
    radius: float
    attributes: SpotAttributes


class ClassifierAnswer(BaseModel):
    name: str = Field(serialization_alias="class")
    score: float


class SpotsFound(InlinePicture):
    shapes: list[SpotJson] = Field(description="Strongest first.")
    tags: list[ClassifierAnswer]
    counts: dict[str, int] | None = Field(description="Null if the classifier kept the image from being searched.")


class Spots(Preview):
    needs = {"POST": Action.VIEW_RESULTS}  # it changes nothing

    @extend_schema(
        summary="Find an image's bright and dark spots",
        description="The image's labels are not changed.",
        request=SpotSearch,
        responses=SpotsFound,
    )
    def post(self, request: Request, id: int) -> Response:
        search = SpotSearch.model_validate(request.data)
        return Response(self.preview("preview_spots", search, self._classifier(search)))

    def _classifier(self, search: SpotSearch) -> SpotClassifier | None:
        if not (search.model or search.classes):
            return None
        if not (model := self.project.models.filter(pk=search.model or 0).first()):
            raise UserError(f"Choose one of the classifiers of “{self.project.name}” to tell the classes apart.")
        return SpotClassifier(warm_predictor(model), current_names(model), search.classes)


urlpatterns = [path("images/<int:id>/spots/", Spots.as_view())]
