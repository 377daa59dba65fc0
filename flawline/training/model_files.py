"""A registered model's files, and the images that it has seen."""

import hashlib
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import orjson
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages
from pydantic import TypeAdapter, ValidationError

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Version
from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.storage import delete_folder, project_folder, read_bytes, save_file
from flawline.training.models import RegisteredModel
from flawline.vision.model_folder import CARD_FILE, FILES, ONNX_FILE, ModelError, explain, read_card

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
    # An augmented copy gives its source away too.
    splits = (version.items.filter(split=split).values_list("file", "image__file") for split in ("train", "val"))
    return Seen(*(frozenset(digest for pair in rows for digest in pair) for rows in splits))


def seen_by(model: RegisteredModel) -> Seen:
    """Predictions made elsewhere count as having learned from the version that they name."""
    if model.folder:
        return parse_seen(read_bytes(f"{model.folder}/{SEEN_FILE}"))
    return seen_in(model.version) if model.version else Seen()


def check_runnable(model: RegisteredModel) -> None:
    if not model.folder:
        raise UserError(f"{model.label} stands for predictions made elsewhere, so it has no model folder.")


def local_folder(model: RegisteredModel) -> Path:
    """The model folder in this host's cache, with the thresholds that the registry holds now."""
    check_runnable(model)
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


def current_names(model: RegisteredModel) -> dict[str, str]:
    """For each of the model's own class names, the one that the project uses today. A deleted class keeps its own."""
    classes = ClassMap.of(model.project).by_id
    return {own: classes[key].name if key in classes else own for own, key in model.class_ids.items()}


@contextmanager
def storing(project: Project, folder: Path) -> Iterator[dict[str, Any]]:
    """Store a model folder, and give the fields for `register_model` that follow from it. A failure undoes it."""
    card, stored = read_card(folder), f"{project_folder(project.pk)}/models/{uuid.uuid4().hex}"
    seconds = card.origin.get("seconds")
    try:
        for file in STORED_FILES:
            save_file(f"{stored}/{file}", folder / file)
        yield {
            "folder": stored,
            "digests": {file: _digest(folder / file) for file in STORED_FILES},
            "key": card.origin["key"],
            "task": card.task,
            "thresholds": dict(card.thresholds),
            "origin": dict(card.origin),
            "byte_count": (folder / ONNX_FILE).stat().st_size,
            "training_seconds": seconds if isinstance(seconds, int | float) and seconds >= 0 else None,
        }
    except BaseException:
        with suppress(Exception):  # a connection that is lost while committing leaves the outcome open
            if not RegisteredModel.objects.filter(folder=stored).exists():
                delete_folder(stored)
        raise


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def delete_files(folder: str) -> None:
    """A stored folder, and this host's copy of it."""
    delete_folder(folder)
    shutil.rmtree(storages["cache"].path(folder), ignore_errors=True)
