from datetime import datetime

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.inference.api.stations import StationEndpoint
from flawline.inference.models import Shelf
from flawline.inference.watch import retention
from flawline.inference.watch.retention import RetentionLimits
from flawline.platform.roles import Action
from flawline.vision.station.verdict import Outcome


class KeptParts(BaseModel):
    verdict: Outcome
    limits: RetentionLimits
    records: int
    record_bytes: int
    picture_bytes: int
    oldest_record: datetime | None
    oldest_picture: datetime | None


class StationRetention(BaseModel):
    kept: list[KeptParts]
    disk_short: bool = Field(description="A disk is nearly full, so the station keeps no more than it already has.")


class NewRetention(BaseModel):
    limits: dict[Outcome, RetentionLimits] = Field(description="A verdict that is left out keeps its limits.")


def _kept(shelf: Shelf) -> KeptParts:
    return KeptParts.model_validate(
        vars(shelf)
        | {
            "limits": RetentionLimits.model_validate(shelf, from_attributes=True),
            "oldest_record": retention.oldest_time(retention.records_on(shelf)),
            "oldest_picture": retention.oldest_time(shelf.packs.all()),
        }
    )


class Retention(StationEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "PUT": Action.MANAGE_STATIONS}

    @extend_schema(summary="What a station keeps of its parts", responses=StationRetention)
    def get(self, request: Request, id: int) -> Response:
        kept = list(map(_kept, retention.shelves_of(self.target)))
        return Response(StationRetention(kept=kept, disk_short=retention.disk_is_short()))

    @extend_schema(
        summary="Set the limits, and delete what exceeds them", request=NewRetention, responses=StationRetention
    )
    def put(self, request: Request, id: int) -> Response:
        retention.set_limits(self.target, NewRetention.model_validate(request.data).limits)
        return self.get(request, id)


urlpatterns = [path("stations/<int:id>/retention/", Retention.as_view())]
