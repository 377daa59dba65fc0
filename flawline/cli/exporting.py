from pathlib import Path
from typing import Annotated, Any

import typer

from flawline.annotations.filters import ImageFilterSerializer
from flawline.cli import output
from flawline.cli.options import pairs
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project
from flawline.vision.formats.options import EXPORT_FORMATS
from flawline.vision.formats.report import ExportReport

_FILTERS = ", ".join(ImageFilterSerializer().fields)


def export(
    project: str,
    out: Annotated[Path, typer.Argument(help="A new or empty folder, or a new .zip.")],
    format: Annotated[str, typer.Option(help=f"One of {', '.join(EXPORT_FORMATS)}.")] = "flawline",
    version: Annotated[int | None, typer.Option(min=1, help="A frozen version's number.")] = None,
    filter: Annotated[
        list[str] | None, typer.Option(metavar="KEY=VALUE", help=f"Only some images, by {_FILTERS}.")
    ] = None,
    json: output.JsonFlag = False,
) -> None:
    """Export images and labels."""
    params = {"format": format, "version": version, "filters": _filters(filter), "out": str(out.absolute())}
    with output.progress_bar() as bar:
        report = ExportReport(**run_here(create_job("export", find_project(project), params, subject=format), bar))
    if json:
        output.print_json(report)
    else:
        output.out.print(
            f"Wrote {report.images:,} images and {report.shapes:,} shapes to {out}.", *report.notes(), sep="\n"
        )


def _filters(given: list[str] | None) -> dict[str, Any]:
    values = pairs(given, "--filter")
    serializer = ImageFilterSerializer(data=values)
    if unknown := values.keys() - serializer.fields.keys():
        raise UserError(f"There is no filter named “{unknown.pop()}”. The filters are {_FILTERS}.")
    if not serializer.is_valid():
        raise UserError(" ".join(f"--filter {name}: {faults[0]}" for name, faults in serializer.errors.items()))
    return serializer.validated_data
