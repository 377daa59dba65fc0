"""Models and TensorBoard files on their way out."""

import shutil
import tempfile
import zipfile
from collections.abc import Iterable
from pathlib import Path
from typing import IO

from django.conf import settings

from flawline.platform.storage import fetch_folder, scratch_folder
from flawline.recipes import EVENTS_FOLDER
from flawline.training.model_files import STORED_FILES, local_folder
from flawline.training.models import RegisteredModel, Run
from flawline.vision.formats.output import Output


def write_model(model: RegisteredModel, output: Output) -> None:
    folder = local_folder(model)
    for name in STORED_FILES:
        with (folder / name).open("rb") as file:
            shutil.copyfileobj(file, output.stream(name))


def model_zip(model: RegisteredModel) -> IO[bytes]:
    folder = local_folder(model)
    return _zipped(folder / name for name in STORED_FILES)


def events_zip(run: Run) -> IO[bytes]:
    with scratch_folder() as folder:
        fetch_folder(f"{run.folder}/{EVENTS_FOLDER}", folder)
        return _zipped(folder.iterdir())


def _zipped(paths: Iterable[Path]) -> IO[bytes]:
    """A file that goes when it is closed. Weights hardly pack, so they are only stored."""
    settings.SCRATCH.mkdir(exist_ok=True)
    file = tempfile.TemporaryFile(dir=settings.SCRATCH)  # noqa: SIM115 (the caller closes it)
    with zipfile.ZipFile(file, "w") as archive:
        for path in paths:
            archive.write(path, path.name)
    file.seek(0)
    return file
