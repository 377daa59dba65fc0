"""The `flawline` command. A subcommand's module loads only when it is called, which keeps start-up short."""

import pkgutil
import sys
from typing import Annotated, Any

import typer
from pydantic_core import ValidationError
from typer.core import TyperGroup

from flawline import __version__
from flawline.errors import UserError, describe_invalid

# Each names a function or a Typer app.
COMMANDS = {
    "serve": "serving:serve",
    "demo": "demo:demo",
    "import": "importing:import_",
    "export": "exporting:export",
    "version": "versions:app",
    "augment": "augmenting:augment",
    "preprocess": "preprocessing:preprocess",
    "spots": "spots:spots",
    "train": "training:train",
    "sweep": "sweeping:sweep",
    "recipes": "recipes:recipes",
    "predict": "predicting:predict",
    "suggest": "suggesting:suggest",
    "boxes-to-masks": "outlining:boxes_to_masks",
    "order-queue": "triage:order_queue",
    "check-labels": "triage:check_labels",
    "inspect": "inspecting:inspect",
    "station": "line:app",
    "compare": "comparing:compare",
    "import-predictions": "comparing:import_predictions",
    "model": "models:app",
    "user": "users:app",
    "worker": "serving:worker",
    "check": "checking:check",
    "backup": "keeping:backup",
    "restore": "keeping:restore",
    "verify": "keeping:verify",
    "weights": "weights:app",
}
# These run without a data folder, or open it themselves with `open_data_folder`.
STANDALONE = {"recipes", "predict", "inspect", "station", "preprocess", "spots", "weights"}


def open_data_folder() -> None:
    pkgutil.resolve_name("flawline.platform.bootstrap:open_data_folder")()


class LazyCommands(TyperGroup):
    def list_commands(self, ctx: Any) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: Any, cmd_name: str) -> Any:
        if cmd_name not in COMMANDS:
            return None
        if cmd_name not in STANDALONE:
            open_data_folder()
        target = pkgutil.resolve_name(f"{__name__}.{COMMANDS[cmd_name]}")
        if not isinstance(target, typer.Typer):
            function, target = target, typer.Typer(add_completion=False, rich_markup_mode=None)
            target.command(cmd_name)(function)
        return typer.main.get_command(target)


app = typer.Typer(
    cls=LazyCommands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def flawline(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Surface-defect inspection. FLAWLINE_HOME names the data folder."""


def main() -> None:
    try:
        app(prog_name="flawline")
    except UserError as error:
        sys.exit(f"Error: {error}")
    except ValidationError as error:
        sys.exit(f"Error: {describe_invalid(error)}")
    except Exception as error:
        if fault := pkgutil.resolve_name("flawline.platform.faults:fault_of")(error):
            said = "" if str(error) == fault.message else f"\n{str(error).strip()}"
            sys.exit(f"Error: {fault.message}{said}")
        raise
