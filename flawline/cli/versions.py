from typing import Annotated

import typer
from django.utils.timezone import now
from rich.table import Table

from flawline.annotations.version_summary import summaries
from flawline.annotations.versions import freeze_version
from flawline.cli import output
from flawline.errors import UserError
from flawline.platform.projects import find_project

app = typer.Typer(
    name="version", help="Frozen versions.", add_completion=False, no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def freeze(
    project: str,
    note: Annotated[str, typer.Option(help="What is new in it.")] = "",
    approved_only: Annotated[bool, typer.Option("--approved-only", help="Leave out what is not approved.")] = False,
    json: output.JsonFlag = False,
) -> None:
    """Freeze the labelled images, with their classes and splits."""
    if len(note) > 200:
        raise UserError("A note takes at most 200 characters.")
    found, asked = find_project(project), now()
    (version,) = summaries(found.versions.filter(pk=freeze_version(found, note=note, approved_only=approved_only).pk))
    if json:
        output.print_json(version)
    else:
        start = "Froze version" if version.created >= asked else "Nothing has changed since version"
        counts = ", ".join(f"{count:,} {split}" for split, count in version.images)
        output.out.print(f"{start} {version.number}: {counts}.")


@app.command("list")
def list_(project: str, json: output.JsonFlag = False) -> None:
    """List a project's versions, newest first."""
    versions = summaries(find_project(project).versions.all())
    if json:
        output.print_json({"versions": versions})
        return
    table = Table("Version", "Frozen (UTC)", "Train", "Val", "Test", "Made from", "Note", box=None, pad_edge=False)
    for version in versions:
        source = "approved images" if version.approved_only else "labelled images"
        table.add_row(
            str(version.number),
            f"{version.created:%Y-%m-%d %H:%M}",
            *(f"{count:,}" for _, count in version.images),
            f"version {version.parent}, augmented" if version.parent else source,
            version.note,
        )
    output.out.print(table if versions else f"“{project}” has no versions yet.")
