from collections.abc import Iterator

from flawline.inference.masking import embeddings
from flawline.inference.models import PicturePack, Station
from flawline.platform.keeping.inventory import FileKind, Owned, all_under


def _packs() -> Iterator[Owned]:
    # The oldest first, before retention takes them.
    return map(Owned, PicturePack.objects.order_by("pk").values_list("name", flat=True).iterator())


def _describe_pack(name: str) -> str:
    station = Station.objects.select_related("project").get(pk=name.split("/")[3])
    return f"pictures of parts at the station “{station.name}” of “{station.project.name}”"


FILE_KINDS = [
    FileKind("part pictures", _packs, _describe_pack),
    FileKind("click-to-mask", lambda: all_under([embeddings.FOLDER]), backed_up=False),  # all of it can be made again
]
