from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from pydantic import BaseModel, ValidationError
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.errors import UserError
from flawline.inference import stations
from flawline.inference.line.settings import LineSettings
from flawline.inference.lookup import current_document
from flawline.inference.models import Station, StationRevision
from flawline.inference.models.stations import MAX_NOTE
from flawline.inference.station_files import SUFFIX, write_station_file
from flawline.inference.station_templates import TEMPLATES
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, IsAdministrator, ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.toml_file import describe_faults

STATIONS = Station.objects.select_related("project")


@extend_schema_field(StationDefinition)  # type: ignore[arg-type]
class DefinitionField(serializers.Field):
    def to_representation(self, value: StationRevision) -> dict[str, Any]:
        return current_document(value)

    def to_internal_value(self, data: Any) -> StationDefinition:
        try:
            return StationDefinition.model_validate(data)
        except ValidationError as error:
            raise UserError(f"The station is not valid: {describe_faults(error)}") from None


class StationRevisionSummarySerializer(serializers.ModelSerializer):
    author = serializers.CharField(source="author.username", read_only=True, allow_null=True)

    class Meta:
        model = StationRevision
        fields = read_only_fields = ["number", "note", "author", "created"]


class StationRevisionSerializer(StationRevisionSummarySerializer):
    definition = DefinitionField(source="*", read_only=True)

    class Meta(StationRevisionSummarySerializer.Meta):
        fields = read_only_fields = [*StationRevisionSummarySerializer.Meta.fields, "definition"]


class StationSerializer(serializers.ModelSerializer):
    revision = StationRevisionSerializer(source="latest", read_only=True)

    class Meta:
        model = Station
        fields = read_only_fields = ["id", "project", "name", "revision"]


class NewStationSerializer(serializers.Serializer):
    name = serializers.CharField()
    template = serializers.ChoiceField(list(TEMPLATES), default="model")
    definition = DefinitionField(required=False, help_text="Instead of a template.")


@extend_schema_view(get=extend_schema(summary="A project's stations"))
class Stations(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_STATIONS}
    queryset = Station.objects.none()
    serializer_class = StationSerializer

    def get_queryset(self) -> QuerySet[Station]:
        return self.project.stations.all()

    @extend_schema(summary="Create a station", request=NewStationSerializer, responses={201: StationSerializer})
    def post(self, request: Request, id: int) -> Response:
        asked = self.body(NewStationSerializer)
        definition = asked.get("definition") or TEMPLATES[asked["template"]].make()
        named = definition.model_copy(update={"name": asked["name"]})
        return Response(StationSerializer(stations.create_station(self.project, named, user=self.user)).data, 201)


class StationEndpoint(ProjectEndpoint[Station]):
    targets = STATIONS
    needs = {"GET": Action.VIEW_RESULTS}


class StationChangeSerializer(serializers.Serializer):
    definition = DefinitionField()
    base = serializers.IntegerField(
        help_text="The revision that was edited. If it is not the latest, the answer is 409."
    )
    note = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE)


class StationDeletionSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The station's exact name.")


class OneStation(StationEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "PUT": Action.MANAGE_STATIONS, "DELETE": Action.MANAGE_STATIONS}

    @extend_schema(summary="A station, with its latest revision", responses=StationSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(StationSerializer(self.target).data)

    @extend_schema(summary="Save a new revision", request=StationChangeSerializer, responses=StationRevisionSerializer)
    def put(self, request: Request, id: int) -> Response:
        revision = stations.save_station(self.target, **self.body(StationChangeSerializer), user=self.user)
        return Response(StationRevisionSerializer(revision).data)

    @extend_schema(
        summary="Delete a station, with its verdicts", parameters=[StationDeletionSerializer], responses={204: None}
    )
    def delete(self, request: Request, id: int) -> Response:
        stations.delete_station(self.target, confirmation=self.query(StationDeletionSerializer)["name"])
        return Response(status=204)


@extend_schema_view(get=extend_schema(summary="A station's revisions, newest first"))
class Revisions(StationEndpoint, ListAPIView):
    queryset = StationRevision.objects.none()
    serializer_class = StationRevisionSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[StationRevision]:
        return self.target.revisions.select_related("author").defer("definition")


class OneRevision(StationEndpoint):
    @extend_schema(summary="One revision of a station", responses=StationRevisionSerializer)
    def get(self, request: Request, id: int, number: int) -> Response:
        return Response(StationRevisionSerializer(get_object_or_404(self.target.revisions, number=number)).data)


class RevisionFile(StationEndpoint):
    @extend_schema(
        summary="A revision as TOML",
        description="Only an administrator's copy holds the folders and addresses.",
        responses={(200, "application/toml"): OpenApiTypes.STR},
    )
    def get(self, request: Request, id: int, number: int) -> HttpResponse:
        revision = get_object_or_404(self.target.revisions, number=number)
        headers = {"Content-Disposition": content_disposition_header(True, self.target.name + SUFFIX)}
        text = write_station_file(revision, with_line=self.user.is_superuser)
        return HttpResponse(text, "application/toml", headers=headers)


class StampedLine(BaseModel):
    settings: LineSettings
    stamp: str


class Line(Endpoint):
    permission_classes = [IsAdministrator]

    @extend_schema(summary="A station's folders and addresses", responses=StampedLine)
    def get(self, request: Request, id: int) -> Response:
        station = get_object_or_404(STATIONS, pk=id)
        return Response({"settings": station.line, "stamp": stations.line_stamp(station)})

    @extend_schema(
        summary="Set a station's folders and addresses",
        description="Send back the `stamp` that you got. If someone has saved since, the answer is 409.",
        request=StampedLine,
        responses=StampedLine,
    )
    def put(self, request: Request, id: int) -> Response:
        asked = StampedLine.model_validate(request.data)
        stations.save_line(get_object_or_404(STATIONS, pk=id), asked.settings, asked.stamp)
        return self.get(request, id)


urlpatterns = [
    path("projects/<int:id>/stations/", Stations.as_view()),
    path("stations/<int:id>/", OneStation.as_view()),
    path("stations/<int:id>/revisions/", Revisions.as_view()),
    path("stations/<int:id>/revisions/<int:number>/", OneRevision.as_view()),
    path("stations/<int:id>/revisions/<int:number>/file/", RevisionFile.as_view()),
    path("stations/<int:id>/line/", Line.as_view()),
]
