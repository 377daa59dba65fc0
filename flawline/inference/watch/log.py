"""Searching a station's records."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Any

from django.db.models import F, QuerySet
from rest_framework import serializers

from flawline.inference.models import PartRecord, Station
from flawline.inference.models.verdicts import MAX_ID, Verdict
from flawline.vision.formats.tables import csv_line, guarded
from flawline.vision.samples import MAX_CLASS_NAME

NEWEST_FIRST = ("-at", "-id")
CSV_COLUMNS = ["time", "part", "lot", "verdict", "defects", "reasons", "product", "revision", "models", "sequence"]
_ROWS_AT_ONCE = 2000
_WILDCARDS = {
    (False, False): "exact",
    (False, True): "istartswith",
    (True, False): "iendswith",
    (True, True): "icontains",
}


class PartFilterSerializer(serializers.Serializer):
    part = serializers.CharField(
        required=False, max_length=MAX_ID + 2, help_text="A whole id, or a piece in any case with * before or after it."
    )
    lot = serializers.CharField(required=False, max_length=MAX_ID, trim_whitespace=False)
    verdict = serializers.ChoiceField(Verdict.values, required=False)
    since = serializers.DateTimeField(required=False)
    until = serializers.DateTimeField(required=False, help_text="Not included.")
    disputed = serializers.BooleanField(required=False, help_text="Only disputed parts.")

    def get_fields(self) -> dict[str, serializers.Field]:
        named = serializers.CharField(
            required=False, max_length=MAX_CLASS_NAME, help_text="One that rejected the part."
        )
        return {"class": named, **super().get_fields()}


def find_parts(station: Station, filters: Mapping[str, Any]) -> QuerySet[PartRecord]:
    """Newest first. `at` is the time, from the index that suits the filters."""
    parts: QuerySet[Any] = PartRecord.objects.defer("views", "pictures")
    if name := filters.get("class"):
        parts = parts.filter(defects__station=station, defects__name=name).annotate(at=F("defects__time"))
    else:
        parts = parts.filter(station=station).annotate(at=F("time"))
    if typed := filters.get("part"):
        lookup = _WILDCARDS[typed.startswith("*"), typed.endswith("*")]
        parts = parts.filter(station=station, **{f"part_id__{lookup}": typed.strip("*")})
    if filters.get("disputed"):
        parts = parts.filter(dispute__isnull=False)
    lookups = {"lot": "lot", "verdict": "verdict", "since": "at__gte", "until": "at__lt"}
    parts = parts.filter(**{lookup: filters[key] for key, lookup in lookups.items() if filters.get(key)})
    return parts.order_by(*NEWEST_FIRST)


def csv_of(parts: QuerySet[Any]) -> Iterator[str]:
    """Piece by piece, each from a short query of its own, so that a slow download holds no snapshot open."""
    yield "\ufeff" + csv_line(CSV_COLUMNS)  # without the mark, Excel does not take it for UTF-8
    columns = ("at", "part_id", "lot", "verdict", "reasons", "product", "revision", "models", "sequence")
    rest = rows = parts.values_list(*columns)
    while piece := list(rest[:_ROWS_AT_ONCE]):
        last = piece[-1][0]  # more parts may have this very time
        yield "".join(_line(*row) for row in (*(row for row in piece if row[0] != last), *rows.filter(at=last)))
        rest = rows.filter(at__lt=last)


def _line(
    time: datetime,
    part_id: str,
    lot: str,
    verdict: str,
    reasons: list[dict[str, Any]],
    product: str,
    revision: int,
    models: list[dict[str, str]],
    sequence: int,
) -> str:
    defects = "; ".join(dict.fromkeys(name for reason in reasons for name in reason.get("defects", ())))
    why, labels = " ".join(reason["text"] for reason in reasons), "; ".join(model["label"] for model in models)
    cells = time.isoformat(timespec="milliseconds"), part_id, lot, verdict, defects, why, product, revision, labels
    return csv_line([guarded(str(cell)) for cell in (*cells, sequence)])
