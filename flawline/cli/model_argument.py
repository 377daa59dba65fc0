"""The MODEL argument of the commands that run a model."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from flawline.cli import open_data_folder
from flawline.training.typed_names import is_model_folder
from flawline.vision.model_folder import read_card

MODEL_HELP = "A model folder, or a registered model: [PROJECT/]NAME[:NUMBER] or [PROJECT/]production."
ModelArgument = Annotated[str, typer.Argument(help=MODEL_HELP)]


def open_model(typed: str) -> tuple[Path, dict[str, str]]:
    """Its folder, and what to call each of its classes. Only a registered model opens the data folder and Django."""
    if is_model_folder(typed):
        return Path(typed), {name: name for name in read_card(Path(typed)).names}
    open_data_folder()
    model = resolve_name("flawline.training.registry:find_model")(typed)
    files = resolve_name("flawline.training.model_files")
    return files.local_folder(model), files.current_names(model)
