from typing import Annotated

import typer

from flawline.cli import output
from flawline.cli.filters import FilterOption, parse_filters
from flawline.inference.masking.outlining import Method, create_outlining
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project


def boxes_to_masks(
    project: str,
    method: Annotated[Method, typer.Option(help="SAM, or a threshold that needs no model.")] = "sam",
    filter: FilterOption = None,
    json: output.JsonFlag = False,
) -> None:
    """Suggest a mask for each box. Labellers accept them in the editor."""
    job = create_outlining(find_project(project), method, parse_filters(filter))
    with output.progress_bar() as bar:
        result = run_here(job, bar)
    if json:
        output.print_json(result)
    else:
        unreadable = " {unreadable:,} more could not be read." if result["unreadable"] else ""
        summary = "Suggested {masks:,} masks for {boxes:,} boxes on {images:,} images."
        output.out.print((summary + unreadable).format(**result))
