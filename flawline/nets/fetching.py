"""Filling a folder with pretrained weights, for an installation without internet access."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from shutil import copyfile

from flawline.errors import UserError
from flawline.nets.coco import COCO, COCO_MODELS, find_coco
from flawline.nets.patch_features import DINOV2
from flawline.nets.weights import SAM, WeightsError, find_file, source_of
from flawline.recipes import PRESETS
from flawline.recipes.layout import DARKNET, RESNET, VGG
from flawline.recipes.settings import LIGHT_BACKBONE, STRONG_BACKBONE

Log = Callable[[str], None]

ON_A_CPU = LIGHT_BACKBONE, STRONG_BACKBONE, DINOV2.name, SAM.name
ON_A_GPU = RESNET, VGG, DARKNET  # the published heads' backbones


@dataclass(frozen=True)
class Fetched:
    file: str
    byte_count: int = 0
    error: str = ""


def default_names(*, gpu: bool, presets: bool) -> list[str]:
    runs = [run.settings for preset in PRESETS.values() for run in preset.runs] if presets else []
    named = [settings[key] for settings in runs for key in ("backbone", "stand_in") if key in settings]
    coco = [COCO for settings in runs if settings.get("pretraining", "imagenet") != "imagenet"]
    return [*ON_A_CPU, *(ON_A_GPU if gpu or presets else ()), *named, *coco]


def fetch_weights(folder: Path, names: Iterable[str], log: Log) -> list[Fetched]:
    """Files that the folder has are kept. One that cannot be had does not stop the others."""
    finders = {file: find for name in names for file, find in _files_of(name)}
    try:
        folder.mkdir(parents=True, exist_ok=True)
        return [_fetch(folder / file, partial(find, log)) for file, find in finders.items()]
    except OSError as error:
        raise UserError(f"Cannot write to {folder} ({error.strerror}).") from None


def _files_of(name: str) -> Iterator[tuple[str, Callable[[Log], Path]]]:
    if name == COCO:
        yield from ((model.file_name, partial(find_coco, model)) for model in COCO_MODELS)
    else:
        source = {"sam": SAM, SAM.name: SAM, DINOV2.name: DINOV2}.get(name) or source_of(name)
        yield source.file_name, partial(find_file, source)


def _fetch(path: Path, find: Callable[[], Path]) -> Fetched:
    if not path.is_file():
        try:
            found = find()
        except WeightsError as error:
            return Fetched(path.name, error=f"could not be downloaded ({type(error.__cause__).__name__})")
        unfinished = path.with_name(f"{path.name}.partial")
        try:
            copyfile(found, unfinished).replace(path)
        finally:
            unfinished.unlink(missing_ok=True)
    return Fetched(path.name, path.stat().st_size)
