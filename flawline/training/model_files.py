"""A registered model's files, and the images that it has seen."""

from dataclasses import dataclass
from pathlib import Path

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from pydantic import TypeAdapter, ValidationError

from flawline.annotations.models import Version
from flawline.errors import UserError
from flawline.platform.storage import read_bytes
from flawline.training.models import RegisteredModel
from flawline.vision.model_folder import CARD_FILE, FILES, ModelError, explain, read_card

SEEN_FILE = "seen.json"
STORED_FILES = (*FILES, SEEN_FILE)


@dataclass(frozen=True)
class Seen:
    """Content hashes of the images that a model, or one that it started from, learned from or was chosen on."""

    train: frozenset[str] = frozenset()
    val: frozenset[str] = frozenset()

    def __or__(self, other: "Seen") -> "Seen":
        return Seen(self.train | other.train, self.val | other.val)

    def write(self, folder: Path) -> None:
        (folder / SEEN_FILE).write_bytes(orjson.dumps({"train": sorted(self.train), "val": sorted(self.val)}))


def parse_seen(data: bytes) -> Seen:
    try:
        return TypeAdapter(Seen).validate_json(data)
    except ValidationError as error:
        raise ModelError(f"{SEEN_FILE} is not valid: {explain(error)}.") from None


def seen_in(version: Version) -> Seen:
    train, val = (version.items.filter(split=split).values_list("file", flat=True) for split in ("train", "val"))
    return Seen(frozenset(train), frozenset(val))


def seen_by(model: RegisteredModel) -> Seen:
    """Predictions made elsewhere count as having learned from the version that they name."""
    if model.folder:
        return parse_seen(read_bytes(f"{model.folder}/{SEEN_FILE}"))
    return seen_in(model.version) if model.version else Seen()


def local_folder(model: RegisteredModel) -> Path:
    """The model folder in this host's cache, with the thresholds that the registry holds now."""
    if not model.folder:
        raise UserError(f"{model.label} stands for predictions made elsewhere, so it has no model folder.")
    cache = storages["cache"]
    for name in (f"{model.folder}/{file}" for file in STORED_FILES):
        if not cache.exists(name):
            with default_storage.open(name) as file:
                cache.save(name, file)
    folder = Path(cache.path(model.folder))
    card = read_card(folder)
    if card.thresholds != model.thresholds:
        text = card.model_copy(update={"thresholds": model.thresholds}).model_dump_json(indent=2)
        cache.save(f"{model.folder}/{CARD_FILE}", ContentFile(f"{text}\n".encode()))
    return folder
