from pathlib import Path
from typing import Annotated

import typer

from flawline.cli import output
from flawline.cli.filters import FilterOption, parse_filters
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project
from flawline.vision.formats.options import EXPORT_FORMATS
from flawline.vision.formats.report import ExportReport


def export(
    project: str,
    out: Annotated[Path, typer.Argument(help="A new or empty folder, or a new .zip.")],
    format: Annotated[str, typer.Option(help=f"One of {', '.join(EXPORT_FORMATS)}.")] = "flawline",
    version: Annotated[int | None, typer.Option(min=1, help="A frozen version's number.")] = None,
    filter: FilterOption = None,
    json: output.JsonFlag = False,
) -> None:
    """Export images and labels."""
    params = {"format": format, "version": version, "filters": parse_filters(filter), "out": str(out.absolute())}
    with output.progress_bar() as bar:
        report = ExportReport(**run_here(create_job("export", find_project(project), params, subject=format), bar))
    if json:
        output.print_json(report)
    else:
        output.out.print(
            f"Wrote {report.images:,} images and {report.shapes:,} shapes to {out}.", *report.notes(), sep="\n"
        )
