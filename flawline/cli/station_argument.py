"""The STATION argument. Only a saved station or a registered model opens the data folder and Django."""

import os
from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from flawline.cli import open_data_folder
from flawline.errors import UserError
from flawline.training.typed_names import is_model_folder
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.models import LoadedModel, LoadModel
from flawline.vision.station.toml_file import read_station

StationArgument = Annotated[str, typer.Argument(help="A station's TOML file, or a saved station: [PROJECT/]NAME.")]
_LOOKUP = "flawline.inference.lookup"


def is_station_file(typed: str) -> bool:
    # Path.is_file raises on a name that is too long for a file.
    return os.path.isfile(typed) or typed.lower().endswith(".toml")  # noqa: PTH113


def open_station(typed: str) -> tuple[StationDefinition, LoadModel]:
    if is_station_file(typed):
        return read_station(Path(typed)), file_models(Path(typed))
    open_data_folder()
    lookup = resolve_name(_LOOKUP)
    station = lookup.find_station(typed)
    return lookup.definition_of(station.latest()), lookup.station_models(station.project)


def file_models(path: Path, threads: int = 0) -> LoadModel:
    """A station file may also name model folders, relative to itself."""

    def load(typed: str) -> LoadedModel:
        folder = path.parent / typed
        try:
            if is_model_folder(str(folder)):
                return LoadedModel(resolve_name("flawline.vision.predictor:Predictor")(folder, threads), typed)
            open_data_folder()
            return resolve_name(_LOOKUP).station_models(None)(typed)
        except UserError as error:
            raise UserError(f"{path}, model {typed}: {error}") from None

    return load
