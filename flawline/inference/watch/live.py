"""A running station and its operator talk through one row."""

from datetime import datetime, timedelta
from typing import NamedTuple

import msgspec
from django.db import transaction
from django.db.models.functions import Now
from django.utils import timezone

from flawline.errors import UserError
from flawline.inference.models import LiveStatus, Station
from flawline.inference.models.verdicts import lock_station
from flawline.inference.watch.wire import LineStatus

SILENCE = timedelta(seconds=5)  # after which a station no longer counts as running
TAKEOVER = timedelta(seconds=10)
LAG = timedelta(seconds=3)  # by which the stored parts may trail the line


class StationBusy(UserError):
    pass


class Heard(NamedTuple):
    row: LiveStatus
    status: LineStatus
    age: timedelta

    @property
    def running(self) -> bool:
        return not self.row.stopped and abs(self.age) < SILENCE

    @property
    def clock(self) -> datetime:
        """The time now on the station's host, which may differ from this one's."""
        return self.row.sent + self.age

    def outruns(self, stored: datetime | None) -> bool:
        """Whether the newest stored part, which has this time, is too far behind to stand for the present one."""
        judged = self.status.last_part
        return bool(judged and (stored is None or (stored < judged and self.clock - stored > LAG)))


def last_heard(station_id: int) -> Heard | None:
    row = LiveStatus.objects.annotate(now=Now()).filter(pk=station_id).first()
    return Heard(row, msgspec.convert(row.report, LineStatus), row.now - row.received) if row else None


def check_stopped(station: Station) -> None:
    if (heard := last_heard(station.pk)) and heard.running:
        raise UserError(f"The station “{station.name}” is sorting parts. Stop it first.")


@transaction.atomic
def report_status(station_id: int, status: LineStatus) -> str | None:
    """Call it every second. It returns, once, a product that the operator has asked for."""
    lock_station(station_id)
    heard = last_heard(station_id)
    if heard and heard.status.runner != status.runner and not heard.row.stopped and abs(heard.age) < TAKEOVER:
        raise StationBusy(f"This station is already running on {heard.status.host}. Stop it there first.")
    LiveStatus(station_id=station_id, report=msgspec.to_builtins(status), sent=timezone.now(), received=Now()).save()
    # A wish from before a restart or a long silence would change the product when nobody expects it.
    fresh = heard and heard.running and heard.status.started == status.started
    return (heard.row.requested or None) if heard and fresh else None


@transaction.atomic
def report_stopped(station_id: int, runner: str) -> None:
    lock_station(station_id)
    if (heard := last_heard(station_id)) and heard.status.runner == runner:
        LiveStatus.objects.filter(pk=station_id).update(stopped=True, requested="")


@transaction.atomic
def request_product(station: Station, product: str) -> None:
    lock_station(station.pk)
    heard = last_heard(station.pk)
    if not (heard and heard.running):
        raise UserError(f"The station “{station.name}” is not running.")
    if product not in heard.status.products:
        raise UserError(f"This station has no product “{product}”. It has: {', '.join(heard.status.products)}.")
    LiveStatus.objects.filter(pk=station.pk).update(requested=product)
