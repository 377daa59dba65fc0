from datetime import datetime
from typing import Literal
from zoneinfo import ZoneInfo

import msgspec
from django.urls import path
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.work import PeriodSerializer, ZoneSerializer
from flawline.inference.api.stations import StationEndpoint
from flawline.inference.api.verdicts import LoggedPart, PartInFull, in_full, logged
from flawline.inference.models import Station
from flawline.inference.models.verdicts import MAX_ID
from flawline.inference.watch.live import LAG, Heard, last_heard, request_product
from flawline.inference.watch.log import find_parts
from flawline.inference.watch.tallies import PartCounts, YieldFigures, midnight, total_of, yield_figures
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action

RECENT = 12

RunState = Literal["never", "running", "stopped", "silent"]


class LiveOutput(BaseModel):
    name: str
    ok: bool
    detail: str


class LiveRun(BaseModel):
    started: datetime
    heard: datetime
    product: str
    requested: str = Field(description="The product that the operator asked for, until the station has heard of it.")
    products: list[str]
    revision: int
    models: list[str]
    rate: float = Field(description="Parts a second.")
    backlog: int = Field(description="Verdicts that are not yet stored.")
    problem: str
    outputs: list[LiveOutput]


class LivePart(PartInFull):
    age: float = Field(description="Seconds since its verdict.")


class StationGlance(BaseModel):
    id: int
    name: str
    state: RunState = Field(description="`silent`: it was not stopped, and has not been heard for five seconds.")
    today: PartCounts


class StationNow(StationGlance):
    run: LiveRun | None = Field(description="The last report, however old.")
    current: LivePart | None = Field(
        description="The newest part, if the station is running and judged it in this run."
    )
    behind: bool = Field(description="The station has judged newer parts than are stored, so there is no `current`.")
    recent: list[LoggedPart]
    lot: PartCounts | None = Field(description="Of the lot of the first in `recent`.")


def _glance(station: Station, heard: Heard | None, zone: ZoneInfo) -> StationGlance:
    state: RunState = "never"
    if heard:
        state = "running" if heard.running else "stopped" if heard.row.stopped else "silent"
    today = total_of(station.yields.filter(start__gte=midnight(timezone.localdate(timezone=zone), zone)))
    return StationGlance(id=station.pk, name=station.name, state=state, today=today)


def _now(station: Station, zone: ZoneInfo) -> StationNow:
    heard = last_heard(station.pk)
    run, current, behind, filters = None, None, False, {}
    if heard:
        run = LiveRun(**msgspec.to_builtins(heard.status), heard=heard.row.received, requested=heard.row.requested)
        if heard.running:  # after its clock was set back, parts from the future must not stay the newest
            filters = {"until": heard.clock + LAG}
    recent = list(find_parts(station, filters)[:RECENT])
    if heard and heard.running:
        newest = recent[0] if recent and recent[0].time >= heard.status.started else None
        behind = heard.outruns(newest.time if newest else None)
        if newest and not behind:
            age = max((heard.clock - newest.time).total_seconds(), 0)
            current = LivePart(**dict(in_full(newest)), age=age)
    lot = total_of(station.yields.filter(lot=recent[0].lot)) if recent and recent[0].lot else None
    glance = dict(_glance(station, heard, zone))
    return StationNow(**glance, run=run, current=current, behind=behind, recent=list(map(logged, recent)), lot=lot)


class StationGlances(BaseModel):
    stations: list[StationGlance]


class Watched(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="Each station's state and counts", parameters=[ZoneSerializer], responses=StationGlances)
    def get(self, request: Request, id: int) -> Response:
        zone, stations = self.query(ZoneSerializer)["zone"], self.project.stations.order_by("name")
        return Response(StationGlances(stations=[_glance(each, last_heard(each.pk), zone) for each in stations]))


class Live(StationEndpoint):
    @extend_schema(summary="What a station is doing now", parameters=[ZoneSerializer], responses=StationNow)
    def get(self, request: Request, id: int) -> Response:
        return Response(_now(self.target, **self.query(ZoneSerializer)), headers={"Cache-Control": "no-store"})


class ProductChoiceSerializer(serializers.Serializer):
    product = serializers.CharField(max_length=MAX_ID)


class Product(StationEndpoint):
    needs = {"POST": Action.OPERATE}

    @extend_schema(
        summary="Ask a running station to change its product", request=ProductChoiceSerializer, responses={204: None}
    )
    def post(self, request: Request, id: int) -> Response:
        request_product(self.target, **self.body(ProductChoiceSerializer))
        return Response(status=204)


class YieldQuerySerializer(PeriodSerializer):
    lot = serializers.CharField(required=False, max_length=MAX_ID, trim_whitespace=False)


class Yield(StationEndpoint):
    @extend_schema(
        summary="Yield over time and by lot, and parts by defect",
        parameters=[YieldQuerySerializer],
        responses=YieldFigures,
    )
    def get(self, request: Request, id: int) -> Response:
        return Response(yield_figures(self.target, **self.query(YieldQuerySerializer)))


urlpatterns = [
    path("projects/<int:id>/watch/", Watched.as_view()),
    path("stations/<int:id>/live/", Live.as_view()),
    path("stations/<int:id>/product/", Product.as_view()),
    path("stations/<int:id>/yield/", Yield.as_view()),
]
