"""Finding pretrained weights. There is no way from here to a network that starts from scratch."""

import logging
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import timm
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from timm.models import PretrainedCfg, load_pretrained

from flawline.errors import UserError

FOLDER_VARIABLE = "FLAWLINE_WEIGHTS"
_HUB_FILE = "model.safetensors"


class WeightsError(UserError):
    pass


class Source(NamedTuple):
    name: str
    repository: str  # on Hugging Face

    @property
    def file_name(self) -> str:
        return f"{self.name}.safetensors"


SAM = Source("sam2.1-hiera-tiny", "facebook/sam2.1-hiera-tiny")


def describe(backbone: str) -> PretrainedCfg:
    """timm's record of a backbone's weights. A name without a tag gets timm's default one."""
    try:
        record = timm.get_pretrained_cfg(backbone)
    except RuntimeError:  # an unknown tag
        record = None
    if not record or not record.hf_hub_id:
        raise UserError(f"timm has no pretrained backbone named {backbone!r}. One that it has is resnet18.a1_in1k.")
    return record


def full_name(backbone: str) -> str:
    record = describe(backbone)
    return ".".join(filter(None, (record.architecture, record.tag)))


def in_weights_folder(name: str) -> Path | None:
    folder = os.environ.get(FOLDER_VARIABLE)
    return path if folder and (path := Path(folder, name)).is_file() else None


def source_of(backbone: str) -> Source:
    return Source(full_name(backbone), str(describe(backbone).hf_hub_id))


def find_weights(backbone: str, log: Callable[[str], None]) -> Path:
    return find_file(source_of(backbone), log)


def find_file(source: Source, log: Callable[[str], None]) -> Path:
    """The file from the weights folder, else from Hugging Face's cache, and only then from the network."""
    if path := in_weights_folder(source.file_name):
        return path
    if isinstance(cached := try_to_load_from_cache(source.repository, _HUB_FILE), str):
        return Path(cached)
    log(f"Downloading the pretrained weights of {source.name} from Hugging Face")
    try:
        return Path(hf_hub_download(source.repository, _HUB_FILE))
    except Exception as error:  # the hub's, the HTTP client's and the disk's errors share no other base
        raise WeightsError(
            f"The pretrained weights of {source.name} could not be downloaded ({type(error).__name__}). "
            f"On a computer with internet access, run `flawline weights fetch FOLDER {source.name}`. "
            f"Then copy the folder to each worker, and set {FOLDER_VARIABLE} to it."
        ) from error


@contextmanager
def loading_strictly(backbone: str) -> Iterator[None]:
    """timm only logs that a file lacks some of a feature network's layers, and leaves them random."""
    head = describe(backbone).classifier or ()  # which timm drops on purpose

    def refuse_missing(record: logging.LogRecord) -> bool:
        missing = re.match(r"Missing keys \((.*?)\)", record.getMessage())
        if missing and not all(key.startswith(head) for key in missing[1].split(", ")):
            raise RuntimeError("the file is of another network")
        return False

    log = logging.getLogger(load_pretrained.__module__)
    log.setLevel(logging.INFO)
    log.addFilter(refuse_missing)
    try:
        yield
    finally:
        log.removeFilter(refuse_missing)
