"""Storing verdicts."""

from collections.abc import Iterable, Sequence
from uuid import UUID

import msgspec
from django.db import transaction
from django.db.models import F

from flawline.inference.models import PartDefect, PartRecord, PicturePack, Shelf, Station
from flawline.inference.models.verdicts import MAX_ID, StationGone, lock_station, pack_folder
from flawline.inference.watch.packs import Place, write_packs
from flawline.inference.watch.retention import keeps_pictures, prune_shelves, shelves_of
from flawline.inference.watch.tallies import count_parts
from flawline.inference.watch.wire import Inspected
from flawline.platform.storage import delete_folder
from flawline.vision.samples import MAX_CLASS_NAME
from flawline.vision.station.verdict import PartVerdict

_ROW_BYTES = 600  # a record's plain columns and its entries in the indexes


def store_parts(station_id: int, parts: Sequence[Inspected]) -> int:
    """Store those of up to a thousand parts that are new, and return their number. After a fault, call it again."""
    if not (station := Station.objects.filter(pk=station_id).first()):
        raise StationGone
    if not (parts := _unstored(station, parts)):
        return 0
    shelves = shelves_of(station)
    places: dict[UUID, Place] = {}
    for shelf in filter(keeps_pictures, shelves):
        places |= write_packs(shelf, [part for part in parts if part.result["verdict"] == shelf.verdict])
    records = {part.key: _record(station, part, places.get(part.key)) for part in parts}
    try:
        with transaction.atomic():
            lock_station(station.pk)
            new = [records[part.key] for part in _unstored(station, parts)]
            _write(station, shelves, new)
    except StationGone:
        delete_folder(pack_folder(station))
        raise
    prune_shelves(
        [shelf for shelf in shelves if any(record.verdict == shelf.verdict for record, _ in new)], seconds=0.2
    )
    return len(new)


def _unstored(station: Station, parts: Sequence[Inspected]) -> list[Inspected]:
    known = set(station.parts.filter(time__in={part.time for part in parts}).values_list("key", flat=True))
    return list({part.key: part for part in parts if part.key not in known}.values())


def _printable(text: str, length: int) -> str:
    """A misnamed file's name may hold anything, and PostgreSQL would refuse the whole batch for a NUL."""
    return "".join(letter if letter.isprintable() else "\ufffd" for letter in text[:length])


def _record(station: Station, part: Inspected, place: Place | None) -> tuple[PartRecord, set[str]]:
    """With the classes that rejected it."""
    verdict = PartVerdict.model_validate(part.result)
    details = verdict.model_dump(include={"reasons", "views"}, exclude_defaults=True)
    details |= {"models": msgspec.to_builtins(part.models), "pictures": place.pictures if place else {}}
    record = PartRecord(
        station=station,
        key=part.key,
        time=part.time,
        part_id=_printable(verdict.id, MAX_ID),
        lot=_printable(verdict.lot, MAX_ID),
        verdict=verdict.verdict,
        product=part.product,
        revision=part.revision,
        sequence=part.sequence,
        milliseconds=part.milliseconds,
        byte_count=_ROW_BYTES + 5 * len(verdict.id + verdict.lot) + len(msgspec.json.encode(details)),
        pack=place.pack if place else None,
        **details,
    )
    return record, {_printable(name, MAX_CLASS_NAME) for name in verdict.defects}


def _write(station: Station, shelves: Iterable[Shelf], parts: Sequence[tuple[PartRecord, set[str]]]) -> None:
    records = [record for record, _ in parts]
    packs = PicturePack.objects.bulk_create(
        {record.pack.name: record.pack for record in records if record.pack}.values()
    )
    PartRecord.objects.bulk_create(records)
    PartDefect.objects.bulk_create(
        PartDefect(station=station, part=record, name=name, time=record.time)
        for record, names in parts
        for name in names
    )
    count_parts(station, parts)
    for shelf in shelves:
        if sizes := [record.byte_count for record in records if record.verdict == shelf.verdict]:
            Shelf.objects.filter(pk=shelf.pk).update(
                records=F("records") + len(sizes),
                record_bytes=F("record_bytes") + sum(sizes),
                picture_bytes=F("picture_bytes") + sum(pack.byte_count for pack in packs if pack.shelf == shelf),
            )
