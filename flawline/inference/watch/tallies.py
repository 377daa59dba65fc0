"""Yield and defects, counted as parts are stored, so that the figures are quick and outlive the records."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable
from datetime import UTC, date, datetime, time, timedelta
from operator import add
from typing import Any, Literal
from zoneinfo import ZoneInfo

from django.db.models import F, Max, Min, QuerySet, Sum
from django.utils import timezone
from pydantic import BaseModel, Field

from flawline.inference.models import DefectTally, PartRecord, Station, YieldTally

MAX_LOTS = 200  # in a quarter of an hour, or a lot for each part would grow these tables without bound
MAX_LISTED = 200
QUARTER, HOUR, DAY = timedelta(minutes=15), timedelta(hours=1), timedelta(days=1)
_COLUMNS = {"pass": "passed", "fail": "failed", "error": "errors"}


def quarter_of(moment: datetime) -> datetime:
    moment = moment.astimezone(UTC)
    return moment.replace(minute=moment.minute // 15 * 15, second=0, microsecond=0)


def count_parts(station: Station, parts: Iterable[tuple[PartRecord, set[str]]]) -> None:
    """Count records, each with the classes that rejected it. The caller holds the station's lock."""
    lots: dict[datetime, set[str]] = {}
    verdicts: dict[tuple[datetime, str], Counter[str]] = defaultdict(Counter)
    defects: Counter[tuple[datetime, str, str]] = Counter()
    for record, names in parts:
        if (start := quarter_of(record.time)) not in lots:
            lots[start] = set(station.yields.filter(start=start).values_list("lot", flat=True))
        lot = record.lot if record.lot in lots[start] or len(lots[start]) < MAX_LOTS else ""
        lots[start].add(lot)
        verdicts[start, lot][_COLUMNS[record.verdict]] += 1
        defects.update((start, lot, name) for name in names)
    for (start, lot), counts in verdicts.items():
        _add(YieldTally.objects.all(), counts, station=station, start=start, lot=lot)
    for (start, lot, name), count in defects.items():
        _add(DefectTally.objects.all(), {"parts": count}, station=station, start=start, lot=lot, name=name)


def _add(tallies: QuerySet[Any], counts: dict[str, int], **key: object) -> None:
    if not tallies.filter(**key).update(**{column: F(column) + count for column, count in counts.items()}):
        tallies.create(**key, **counts)


class PartCounts(BaseModel):
    passed: int
    failed: int
    errors: int


class YieldPoint(PartCounts):
    start: datetime


class LotYield(PartCounts):
    lot: str
    first: datetime = Field(description="The start of the quarter of an hour with its first part.")
    last: datetime


class DefectCount(BaseModel):
    name: str
    parts: int = Field(description="A part that two classes rejected counts for both.")


class YieldFigures(BaseModel):
    total: PartCounts
    step: Literal["quarter", "hour", "day"]
    points: list[YieldPoint]
    lots: list[LotYield] = Field(description=f"The latest {MAX_LISTED}, each with its parts in the period.")
    defects: list[DefectCount] = Field(description="The most frequent first.")


def _sums() -> dict[str, Sum]:
    return {column: Sum(column, default=0) for column in _COLUMNS.values()}


def total_of(tallies: QuerySet[YieldTally]) -> PartCounts:
    return PartCounts(**tallies.aggregate(**_sums()))


def midnight(day: date, zone: ZoneInfo) -> datetime:
    return datetime.combine(day, time(), zone).astimezone(UTC)


def _starts(days: int, zone: ZoneInfo) -> tuple[Literal["quarter", "hour", "day"], list[datetime]]:
    """The steps of the last `days` days in `zone`, today included, up to the present one."""
    today = timezone.localdate(timezone=zone)
    midnights = [midnight(today - back * DAY, zone) for back in reversed(range(days))]
    if days > 7:
        return "day", midnights
    length = QUARTER if days == 1 else HOUR
    starts = [midnights[0] + step * length for step in range((timezone.now() - midnights[0]) // length + 1)]
    return "quarter" if days == 1 else "hour", starts


def yield_figures(station: Station, *, days: int, zone: ZoneInfo, lot: str | None = None) -> YieldFigures:
    step, starts = _starts(days, zone)
    wanted: dict[str, Any] = {"start__gte": starts[0]} | ({} if lot is None else {"lot": lot})
    yields, defects = station.yields.filter(**wanted), station.defect_tallies.filter(**wanted)
    counts = [[0, 0, 0] for _ in starts]
    for start, *sums in yields.values_list("start").annotate(*(Sum(column) for column in _COLUMNS.values())):
        place = bisect_right(starts, start) - 1
        counts[place] = list(map(add, counts[place], sums))
    lots = yields.values("lot").annotate(first=Min("start"), last=Max("start"), newest=Max("pk"), **_sums())
    return YieldFigures.model_validate(
        {
            "total": total_of(yields),
            "step": step,
            "points": [
                {"start": start, **dict(zip(_COLUMNS.values(), row, strict=True))}
                for start, row in zip(starts, counts, strict=True)
            ],
            "lots": list(lots.order_by("-last", "-newest")[:MAX_LISTED]),
            "defects": list(defects.values("name").annotate(parts=Sum("parts")).order_by("-parts", "name")),
        }
    )
