"""The MODEL argument of the commands that run a model."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from flawline.cli import open_data_folder
from flawline.training.typed_names import is_model_folder

MODEL_HELP = "A model folder, or a registered model: [PROJECT/]NAME[:NUMBER] or [PROJECT/]production."
ModelArgument = Annotated[str, typer.Argument(help=MODEL_HELP)]


def model_folder(typed: str) -> Path:
    """Only a registered model's name opens the data folder and loads Django."""
    if is_model_folder(typed):
        return Path(typed)
    open_data_folder()
    model = resolve_name("flawline.training.registry:find_model")(typed)
    return resolve_name("flawline.training.model_files:local_folder")(model)
