from datetime import datetime
from pathlib import PurePosixPath
from typing import Any
from uuid import UUID

from django.db.models import Q
from django.http import HttpResponse, StreamingHttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.images import PAGE_PARAMETERS
from flawline.inference.api.stations import StationEndpoint
from flawline.inference.models import PartRecord, StationRevision
from flawline.inference.watch import log
from flawline.inference.watch.disputes import MAX_NOTE, Dispute, dispute_part
from flawline.inference.watch.packs import kept_views, read_picture
from flawline.platform.rest.endpoints import ProjectEndpoint, picture
from flawline.platform.rest.pagination import Pages
from flawline.platform.roles import Action
from flawline.vision.station.verdict import Outcome, Reason, ViewResult

MAX_SIDE = 4096


class LoggedPart(BaseModel):
    id: int
    key: UUID
    time: datetime
    part: str = Field(description="The part's own id.")
    lot: str
    verdict: Outcome
    reasons: list[Reason]
    product: str = Field(description="The station whose settings judged the part, by its name at the time.")
    revision: int = Field(description="Of that station.")
    models: list[str]
    dispute: Dispute | None


class LoggedParts(BaseModel):
    next: str | None
    previous: str | None
    results: list[LoggedPart]


class PartInFull(LoggedPart):
    station: int
    sequence: int
    milliseconds: float
    views: list[ViewResult]
    pictured: list[int] = Field(description="The places in `views` whose image file is still kept.")
    product_id: int | None = Field(description="The id of that station; null if it has been deleted.")
    model_ids: list[int | None] = Field(description="In the order of `models`; null for one that is not registered.")


def logged(record: PartRecord) -> LoggedPart:
    same = {name: getattr(record, name) for name in LoggedPart.model_fields.keys() - {"part", "models"}}
    return LoggedPart(part=record.part_id, models=[model["label"] for model in record.models], **same)


def _product_id(record: PartRecord) -> int | None:
    """A revision keeps the name that its station had. One made later belongs to a namesake."""
    revisions = StationRevision.objects.filter(station__project=record.project, number=record.revision)
    then = revisions.filter(Q(station=record.station_id) | Q(created__lte=record.time)).order_by("-created")
    return next((each.station_id for each in then if each.definition["name"] == record.product), None)


def in_full(record: PartRecord) -> PartInFull:
    project, names = record.project, [view["view"] for view in record.views]
    keys = [model["key"] for model in record.models if model["key"]]
    ids = {str(key): pk for key, pk in project.models.filter(key__in=keys).values_list("key", "pk")}
    return PartInFull(
        **dict(logged(record)),
        station=record.station_id,
        sequence=record.sequence,
        milliseconds=record.milliseconds,
        views=record.views,
        pictured=sorted(names.index(view) for view in kept_views(record) if view in names),
        product_id=_product_id(record),
        model_ids=[ids.get(model["key"]) for model in record.models],
    )


class LogPages(Pages):
    ordering: Any = log.NEWEST_FIRST


class Parts(StationEndpoint):
    @extend_schema(
        summary="The parts that a station judged, newest first",
        parameters=[log.PartFilterSerializer, *PAGE_PARAMETERS],
        responses=LoggedParts,
    )
    def get(self, request: Request, id: int) -> Response:
        pages = LogPages()
        parts = log.find_parts(self.target, self.query(log.PartFilterSerializer))
        return pages.get_paginated_response(list(map(logged, pages.paginate_queryset(parts, request) or [])))


class PartsAsCsv(StationEndpoint):
    needs = {"GET": Action.EXPORT}

    @extend_schema(
        summary="The same parts as CSV",
        parameters=[log.PartFilterSerializer],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, id: int) -> StreamingHttpResponse:
        lines = log.csv_of(log.find_parts(self.target, self.query(log.PartFilterSerializer)))
        return StreamingHttpResponse(lines, "text/csv; charset=utf-8", headers=_saved_as(f"{self.target.name}.csv"))


def _saved_as(name: str) -> dict[str, Any]:
    return {"Content-Disposition": content_disposition_header(True, "".join(filter(str.isprintable, name)))}


class PartEndpoint(ProjectEndpoint[PartRecord]):
    targets = PartRecord.objects.select_related("station__project")
    needs = {"GET": Action.VIEW_RESULTS}

    def view_at(self, place: int) -> tuple[ViewResult, bytes]:
        """Of a view that came twice, only the first has its file kept."""
        names = [view["view"] for view in self.target.views]
        first = place < len(names) and names.index(names[place]) == place
        if not first or (data := read_picture(self.target, names[place])) is None:
            raise NotFound("This picture is not kept.")
        return ViewResult.model_validate(self.target.views[place]), data


class OnePart(PartEndpoint):
    @extend_schema(summary="A part, with its views and what judged it", responses=PartInFull)
    def get(self, request: Request, id: int) -> Response:
        return Response(in_full(self.target))


class ViewPictureSerializer(serializers.Serializer):
    side = serializers.IntegerField(default=1024, min_value=64, max_value=MAX_SIDE, help_text="The longer one.")
    plain = serializers.BooleanField(default=False, help_text="Without the overlay.")


class ViewPicture(PartEndpoint):
    @extend_schema(
        summary="A view of a part with its overlay",
        parameters=[ViewPictureSerializer],
        responses={(200, "image/jpeg"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int, place: int) -> HttpResponse:
        from flawline.inference.watch.overlays import overlay_jpeg  # loads OpenCV

        return picture(overlay_jpeg(*self.view_at(place), **self.query(ViewPictureSerializer)), "image/jpeg")


class ViewFile(PartEndpoint):
    @extend_schema(
        summary="A view's file as the camera sent it",
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int, place: int) -> HttpResponse:
        view, data = self.view_at(place)
        name = PurePosixPath(view.file).name or view.view
        return HttpResponse(data, "application/octet-stream", headers=_saved_as(name))


class NewDisputeSerializer(serializers.Serializer):
    note = serializers.CharField(default="", allow_blank=True, max_length=MAX_NOTE, help_text="For the labeller.")


class Disputes(PartEndpoint):
    needs = {"POST": Action.OPERATE}

    @extend_schema(
        summary="Send a part's images to the labelling queue, once", request=NewDisputeSerializer, responses=Dispute
    )
    def post(self, request: Request, id: int) -> Response:
        return Response(dispute_part(self.target, self.user, **self.body(NewDisputeSerializer)))


urlpatterns = [
    path("stations/<int:id>/parts/", Parts.as_view()),
    path("stations/<int:id>/parts/csv/", PartsAsCsv.as_view()),
    path("parts/<int:id>/", OnePart.as_view()),
    path("parts/<int:id>/views/<int:place>/picture/", ViewPicture.as_view()),
    path("parts/<int:id>/views/<int:place>/file/", ViewFile.as_view()),
    path("parts/<int:id>/dispute/", Disputes.as_view()),
]
