from pathlib import Path
from pkgutil import resolve_name
from typing import Annotated

import typer

from flawline.cli import output
from flawline.errors import UserError

app = typer.Typer(name="weights", add_completion=False, no_args_is_help=True, rich_markup_mode=None)
_FETCHING = "flawline.nets.fetching"  # it loads torch, which `--help` must not wait for


@app.callback()
def weights() -> None:
    """Pretrained weights."""


@app.command()
def fetch(
    folder: Annotated[Path, typer.Argument(envvar="FLAWLINE_WEIGHTS", help="Made if need be.")] = Path("weights"),
    names: Annotated[list[str] | None, typer.Argument(help="Only these: timm backbones, sam or coco.")] = None,
    presets: Annotated[bool, typer.Option("--presets", help="Also all that the presets use.")] = False,
    cpu_only: Annotated[bool, typer.Option("--cpu-only", help="Leave out the defaults of a GPU.")] = False,
    json: output.JsonFlag = False,
) -> None:
    """Download the recipes' backbones and SAM, for an installation without internet access."""
    defaults = resolve_name(f"{_FETCHING}:default_names")(gpu=not cpu_only, presets=presets)
    wanted = [*(names or ()), *(defaults if presets or not names else ())]
    files = resolve_name(f"{_FETCHING}:fetch_weights")(folder, wanted, output.err.print)
    if json:
        output.print_json({"folder": str(folder.absolute()), "files": files})
    else:
        for one in files:
            output.out.print(f"{one.file}: {one.error or f'{one.byte_count / 1e6:,.0f} MB'}")
        output.out.print(f"Copy {folder.absolute()} to each worker, and set FLAWLINE_WEIGHTS to it.")
    if missing := sum(bool(one.error) for one in files):
        raise UserError(f"{missing} of {len(files)} files could not be downloaded. Run this again to get only those.")
