"""What the station editor needs, none of which stores anything."""

from pkgutil import resolve_name
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import Base64Bytes, BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.augmentation import InlinePicture
from flawline.annotations.files import read_file
from flawline.errors import UserError
from flawline.inference.line.settings import LineSettings
from flawline.inference.station_files import LoadedStation, load_station_file
from flawline.inference.station_templates import TEMPLATES
from flawline.platform.language import translated
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.roles import Action
from flawline.training.evaluation.selection import Id
from flawline.vision.spots.settings import COLOURS
from flawline.vision.station.definition import StationDefinition, StationView
from flawline.vision.station.rules import StationRule
from flawline.vision.station.steps import StationStep
from flawline.vision.station.verdict import ViewResult
from flawline.vision.steps import table_of


class StationTemplate(BaseModel):
    name: str
    title: str
    description: str


class StationTables(BaseModel):
    templates: list[StationTemplate]
    station: dict[str, Any] = Field(description="A JSON schema, as are the next four.")
    view: dict[str, Any]
    steps: list[dict[str, Any]]
    rules: list[dict[str, Any]]
    line: dict[str, Any]
    spot_classes: list[str]


class Tables(Endpoint):
    @extend_schema(summary="The templates and settings of stations", responses=StationTables)
    def get(self, request: Request) -> Response:
        tables = StationTables(
            templates=[
                StationTemplate(name=name, title=template.title, description=template.description)
                for name, template in TEMPLATES.items()
            ],
            station=StationDefinition.model_json_schema(),
            view=StationView.model_json_schema(),
            steps=[step.model_json_schema() for step in table_of(StationStep)],
            rules=[rule.model_json_schema() for rule in table_of(StationRule)],
            line=LineSettings.model_json_schema(),
            spot_classes=list(COLOURS),
        )
        return Response(translated(tables))


class ViewTrial(BaseModel):
    view: dict[str, Any] = Field(description="One of a definition's views.")
    image: Id | None = Field(default=None, description="The id of one of the project's images.")
    file: Base64Bytes | None = Field(default=None, description="Or an image file.")


class ViewPreview(InlinePicture):
    result: ViewResult | None
    problem: str = Field(description="Why there is no result: the view's settings cannot run.")


class Preview(ProjectEndpoint[Project]):
    needs = {"POST": Action.VIEW_RESULTS}

    @extend_schema(summary="Try a station's view on an image", request=ViewTrial, responses=ViewPreview)
    def post(self, request: Request, id: int) -> Response:
        trial = ViewTrial.model_validate(request.data)
        data = self._image(trial.image) if trial.file is None else trial.file
        return Response(resolve_name("flawline.inference.station_preview:preview_view")(self.project, trial.view, data))

    def _image(self, id: int | None) -> bytes:
        if not (image := self.project.images.filter(pk=id or 0).first()):
            raise UserError(f"Give an image of “{self.project.name}”, or a file.")
        return read_file(image.file_id)


class StationFile(BaseModel):
    name: str = Field(default="The file", max_length=300)
    text: str


class StationFiles(ProjectEndpoint[Project]):
    needs = {"POST": Action.MANAGE_STATIONS}

    @extend_schema(summary="Read a station's TOML, without saving it", request=StationFile, responses=LoadedStation)
    def post(self, request: Request, id: int) -> Response:
        file = StationFile.model_validate(request.data)
        loaded = load_station_file(self.project, file.name, file.text, with_line=self.user.is_superuser)
        return Response({"line": None} | loaded.model_dump(mode="json", exclude_none=True))


urlpatterns = [
    path("station-tables/", Tables.as_view()),
    path("projects/<int:id>/station-preview/", Preview.as_view()),
    path("projects/<int:id>/station-files/", StationFiles.as_view()),
]
