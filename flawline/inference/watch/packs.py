"""Parts' image files, unchanged, many to a stored file."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from uuid import UUID

from flawline.inference.models import PartRecord, PicturePack, Shelf
from flawline.inference.models.verdicts import pack_folder
from flawline.inference.watch.wire import Inspected
from flawline.platform.faults import is_disk_full
from flawline.platform.storage import read_range, save_bytes

PACK_BYTES = 8 * 2**20
_BLOCK = 4096  # a file takes whole blocks of the disk


class Place(NamedTuple):
    pack: PicturePack  # not yet saved
    pictures: dict[str, tuple[int, int]]


def write_packs(shelf: Shelf, parts: Sequence[Inspected]) -> dict[UUID, Place]:
    """Where each part's pictures went. On a full disk they go nowhere, so that its record still gets its chance."""
    places: dict[UUID, Place] = {}
    for group in _groups([part for part in parts if part.images]):
        # Named after its first part, so that a second attempt overwrites what the first one left.
        name = f"{pack_folder(shelf.station)}/{group[0].key.hex[:2]}/{group[0].key.hex}"
        data = b"".join(image for part in group for image in part.images.values())
        try:
            save_bytes(name, data)
        except OSError as error:
            if is_disk_full(error):
                break
            raise
        newest, offset = max(part.time for part in group), 0
        pack = PicturePack(shelf=shelf, name=name, time=newest, byte_count=(len(data) // _BLOCK + 1) * _BLOCK)
        for part in group:
            places[part.key] = Place(pack, {})
            for view, image in part.images.items():
                places[part.key].pictures[view] = offset, len(image)
                offset += len(image)
    return places


def _groups(parts: Sequence[Inspected]) -> Iterator[Sequence[Inspected]]:
    start = size = 0
    for end, part in enumerate(parts, 1):
        size += sum(map(len, part.images.values()))
        if size >= PACK_BYTES or end == len(parts):
            yield parts[start:end]
            start, size = end, 0


def kept_views(record: PartRecord) -> list[str]:
    """The views whose pictures have not been pruned."""
    return list(record.pictures) if _pack_name(record) else []


def read_picture(record: PartRecord, view: str) -> bytes | None:
    if view not in record.pictures or not (name := _pack_name(record)):
        return None
    try:
        return read_range(name, *record.pictures[view])
    except FileNotFoundError:
        return None


def _pack_name(record: PartRecord) -> str | None:
    return PicturePack.objects.filter(pk=record.pack_id or 0).values_list("name", flat=True).first()
