from typing import Annotated

import typer

from flawline.cli import output
from flawline.cli.filters import FilterOption, parse_filters
from flawline.inference.suggesting import UNLABELLED, create_suggesting
from flawline.platform.jobs.running import run_here
from flawline.training.registry import find_model


def suggest(
    model: Annotated[str, typer.Argument(help="A registered model: [PROJECT/]NAME[:NUMBER] or [PROJECT/]production.")],
    filters: FilterOption = None,
    json: output.JsonFlag = False,
) -> None:
    """Have a model suggest labels for the unlabelled images, or for those of another `--filter state=`."""
    found = find_model(model)
    with output.progress_bar() as bar:
        result = run_here(create_suggesting(found, {**UNLABELLED, **parse_filters(filters)}), bar)
    if json:
        output.print_json(result)
        return
    summary = "{suggestions:,} suggestions wait on {suggested:,} of {images:,} images."
    output.out.print((summary + (" {errors:,} more could not be read." if result["errors"] else "")).format(**result))
    output.err.print(f"In the browser: /projects/{found.project_id}/images?suggested=model")
