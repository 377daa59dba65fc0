"""Registering a model from another installation. All of it is checked, and nothing in it is unpickled."""

import uuid
from pathlib import Path

import orjson

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import create_class
from flawline.annotations.importing import uploads
from flawline.errors import UserError
from flawline.platform.jobs.running import RunningJob
from flawline.platform.projects import lock_project
from flawline.training.model_files import SEEN_FILE, Seen, parse_seen, storing
from flawline.training.registry import checked_name, key_of, register_model
from flawline.vision.formats.files import Files
from flawline.vision.formats.report import ReadReport
from flawline.vision.formats.text import FormatError
from flawline.vision.model_folder import (
    ANOMALY,
    CARD_FILE,
    FILES,
    MAX_CARD_BYTES,
    MAX_FILE_BYTES,
    NO_CLASS,
    ModelCard,
    ModelError,
    check_folder,
)
from flawline.vision.predictor import Predictor

_LIMITS = dict.fromkeys(FILES, MAX_FILE_BYTES) | {CARD_FILE: MAX_CARD_BYTES, SEEN_FILE: 256 * 2**20}
_MAX_ORIGIN_BYTES = 100_000
_NOTHING_SEEN = f"It came without {SEEN_FILE}, so comparisons cannot leave out the images that it learned from."


def run_upload(job: RunningJob) -> dict[str, int]:
    """From an upload's zip, or from the zip or folder at the path that a command gave."""
    job.progress(0, None, "Checking the model")
    upload = uploads.find_upload(job.project, job.params["upload"]) if "upload" in job.params else None
    source = uploads.assemble(upload, job.scratch) if upload else Path(job.params["path"])
    folder = job.scratch / uuid.uuid4().hex
    _unpack(source, folder)
    card = _checked_card(folder)
    listed = (folder / SEEN_FILE).exists()
    (parse_seen((folder / SEEN_FILE).read_bytes()) if listed else Seen()).write(folder)
    name = checked_name(job.params.get("name") or str(card.origin.get("name") or "uploaded"))

    with storing(job.project, folder) as stored, job.transaction():
        lock_project(job.project)
        if same := job.project.models.filter(key=stored["key"]).first():
            raise UserError(f"This model is already in “{job.project.name}”, as {same.label}.")
        known = ClassMap.of(job.project).by_name
        specs, class_ids = ((), {ANOMALY: NO_CLASS}) if card.task == "anomaly" else (card.classes, {})
        class_ids |= {spec.name: (known.get(spec.name) or create_class(job.project, spec)).pk for spec in specs}
        added = ", ".join(spec.name for spec in specs if spec.name not in known)
        notes = [f"It added these classes to the project: {added:.5000}."] if added else []
        notes += [] if listed else [_NOTHING_SEEN]
        model = register_model(
            job.project, name, class_ids=class_ids, uploaded=True, notes="\n".join(notes), creator=job.user, **stored
        )
    if upload:
        uploads.delete_upload(upload)
    return {"model": model.pk}


def _unpack(source: Path, folder: Path) -> None:
    """Only the files that a model has, under our own names for them."""
    folder.mkdir()
    with Files(ReadReport(), "") as files:
        if source.is_dir():
            files.add_folder(source, deep=False)
        else:
            files.add_zip(source)
        cards = [name for name in files.places if name.rpartition("/")[2] == CARD_FILE]
        if len(cards) != 1:
            raise ModelError(f"{source.name} must hold one model, with {', '.join(FILES)}. It holds {len(cards)}.")
        for name, limit in _LIMITS.items():
            if (inside := cards[0].removesuffix(CARD_FILE) + name) in files.places:
                try:
                    (folder / name).write_bytes(files.read(inside, limit))
                except FormatError as error:
                    raise ModelError(f"{name}: {error}.") from None


def _checked_card(folder: Path) -> ModelCard:
    card = check_folder(folder)
    try:
        size = len(orjson.dumps(dict(card.origin)))
    except orjson.JSONEncodeError as error:
        raise ModelError(f"The origin in {CARD_FILE} cannot be kept: {error}.") from None
    if size > _MAX_ORIGIN_BYTES:
        raise ModelError(f"The origin in {CARD_FILE} is above the limit of {_MAX_ORIGIN_BYTES:,} bytes.")
    Predictor(folder).check()
    card = card.model_copy(update={"origin": {**card.origin, "key": key_of(card) or uuid.uuid4().hex}})
    card.write(folder)
    return card
