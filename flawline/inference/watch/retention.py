"""Keeping records and pictures within their limits. The oldest go first."""

import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage, storages
from django.db import connection, transaction
from django.db.models import F, QuerySet, Sum
from django.utils import timezone
from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.batches import giving_way
from flawline.inference.models import PartDefect, PartRecord, PicturePack, Shelf, Station
from flawline.inference.models.verdicts import StationGone, lock_station
from flawline.platform import audit
from flawline.platform.folders import FolderStorage
from flawline.vision.station.verdict import Outcome

MB = 10**6
DISK_RESERVE = 2000 * MB
LEAST_CEILING = 50 * MB  # so that a station that starts on a nearly full disk can still be watched
MAX_DAYS, MAX_MEGABYTES = 36_500, 100_000_000
_RECORDS_AT_ONCE, _PACKS_AT_ONCE = 2000, 50


class RetentionLimits(BaseModel):
    model_config = ConfigDict(extra="forbid")

    record_days: int = Field(ge=1, le=MAX_DAYS)
    record_megabytes: int = Field(ge=1, le=MAX_MEGABYTES)
    picture_days: int = Field(ge=0, le=MAX_DAYS, description="0 keeps no pictures.")
    picture_megabytes: int = Field(ge=0, le=MAX_MEGABYTES, description="0 keeps no pictures.")


# Errors have limits of their own, so that a night with a broken camera cannot push out the failed parts.
DEFAULTS = {
    "pass": RetentionLimits(record_days=90, record_megabytes=2000, picture_days=3, picture_megabytes=1000),
    "fail": RetentionLimits(record_days=365, record_megabytes=2000, picture_days=90, picture_megabytes=4000),
    "error": RetentionLimits(record_days=90, record_megabytes=500, picture_days=14, picture_megabytes=500),
}


def shelves_of(station: Station) -> list[Shelf]:
    if len(shelves := list(station.shelves.order_by("pk"))) == len(DEFAULTS):
        return shelves
    with transaction.atomic():
        lock_station(station.pk)
        return [
            station.shelves.get_or_create(verdict=verdict, defaults=limits.model_dump())[0]
            for verdict, limits in DEFAULTS.items()
        ]


def set_limits(station: Station, limits: Mapping[Outcome, RetentionLimits]) -> None:
    shelves = shelves_of(station)
    for verdict, new in limits.items():
        values = new.model_dump()
        with transaction.atomic():
            if station.shelves.filter(verdict=verdict).exclude(**values).update(**values):
                audit.record(
                    audit.Event.RETENTION_CHANGED, station.name, station.project, verdict=verdict, after=values
                )
    prune_shelves(shelves, seconds=1)


def keeps_pictures(shelf: Shelf) -> bool:
    return bool(shelf.picture_days and shelf.picture_megabytes)


def pictured_verdicts(station: Station) -> set[str]:
    """The verdicts whose parts' images are worth handing over."""
    return {shelf.verdict for shelf in shelves_of(station) if keeps_pictures(shelf)}


def disk_is_short() -> bool:
    on_this_disk = connection.vendor == "sqlite" or isinstance(storages["default"], FolderStorage)
    return on_this_disk and shutil.disk_usage(settings.HOME).free < DISK_RESERVE


def prune_all() -> None:
    """For stations that stand still, whose records age all the same. In any order, so that each gets its turn."""
    prune_shelves(list(Shelf.objects.order_by("?")), seconds=3)


def prune_shelves(shelves: Sequence[Shelf], *, seconds: float) -> None:
    """Each shelf gets a round at least. What is still too much after `seconds` is left to the next call."""
    deadline = time.monotonic() + seconds
    for shelf in shelves:
        with suppress(StationGone, Shelf.DoesNotExist):
            for _ in giving_way(_rounds(shelf)):
                if time.monotonic() > deadline:
                    break


def _rounds(shelf: Shelf) -> Iterator[None]:
    shelf.refresh_from_db()
    _heed_disk(shelf)
    while _prune_records(shelf) + _prune_packs(shelf):
        yield
        shelf.refresh_from_db()


def _heed_disk(shelf: Shelf) -> None:
    """On a nearly full disk a shelf stops growing, whatever its limits: new parts take the place of old ones."""
    if (short := disk_is_short()) != (shelf.record_ceiling is not None):
        shelf.record_ceiling = max(shelf.record_bytes, LEAST_CEILING) if short else None
        shelf.picture_ceiling = max(shelf.picture_bytes, LEAST_CEILING) if short else None
        _row(shelf).update(record_ceiling=shelf.record_ceiling, picture_ceiling=shelf.picture_ceiling)


def _row(shelf: Shelf) -> QuerySet[Shelf]:
    return Shelf.objects.filter(pk=shelf.pk)


def records_on(shelf: Shelf) -> QuerySet[PartRecord]:
    return PartRecord.objects.filter(station=shelf.station_id, verdict=shelf.verdict)


def oldest_time(rows: QuerySet[Any]) -> datetime | None:
    return rows.order_by("time").values_list("time", flat=True).first()


def _excess(kept: int, megabytes: int, ceiling: int | None) -> int:
    return kept - min(megabytes * MB, ceiling or kept)


def _due(rows: QuerySet[Any], before: datetime, excess: int, most: int) -> list[int]:
    """The oldest rows: those from before a time, and as many as hold `excess` bytes."""
    rows = rows if excess > 0 else rows.filter(time__lt=before)
    due = []
    for pk, moment, size in rows.order_by("time").values_list("pk", "time", "byte_count")[:most]:
        if excess <= 0 and moment >= before:
            break
        due.append(pk)
        excess -= size
    return due


def _prune_records(shelf: Shelf) -> int:
    before = timezone.now() - timedelta(days=shelf.record_days)
    excess = _excess(shelf.record_bytes, shelf.record_megabytes, shelf.record_ceiling)
    if due := _due(records_on(shelf), before, excess, _RECORDS_AT_ONCE):
        _delete_records(shelf, PartRecord.objects.filter(pk__in=due))
    return len(due)


@transaction.atomic
def _delete_records(shelf: Shelf, records: QuerySet[PartRecord]) -> None:
    lock_station(shelf.station_id)
    PartDefect.objects.filter(part__in=records).delete()
    count, size = _delete(records)
    _row(shelf).update(records=F("records") - count, record_bytes=F("record_bytes") - size)


def thin_out(stations: Iterable[Station]) -> None:
    """Call it before deleting stations, outside a transaction: in one, millions of rows would hold up all writers."""
    for shelf in Shelf.objects.filter(station__in=stations):
        times = records_on(shelf).order_by("time").values_list("time", flat=True)
        for last in giving_way(iter(times[5 * _RECORDS_AT_ONCE :].first, None)):
            _delete_records(shelf, records_on(shelf).filter(time__lte=last))


def _prune_packs(shelf: Shelf) -> int:
    if not shelf.picture_bytes:
        return 0
    now = timezone.now()
    # Nothing leads to a picture whose record has gone.
    before = max(now - timedelta(days=shelf.picture_days), oldest_time(records_on(shelf)) or now)
    excess = _excess(shelf.picture_bytes, shelf.picture_megabytes, shelf.picture_ceiling)
    if not (due := _due(shelf.packs.all(), before, excess, _PACKS_AT_ONCE)):
        return 0
    packs = PicturePack.objects.filter(pk__in=due)
    for name in list(packs.values_list("name", flat=True)):  # first, so that no file is ever left without its row
        default_storage.delete(name)
    with transaction.atomic():
        lock_station(shelf.station_id)
        _, size = _delete(packs)
        _row(shelf).update(picture_bytes=F("picture_bytes") - size)
    return len(due)


def _delete(rows: QuerySet[Any]) -> tuple[int, int]:
    """How many went, and their bytes. Another process may have taken some of them meanwhile."""
    size = rows.aggregate(size=Sum("byte_count", default=0))["size"]
    return rows.delete()[0], size
