from pathlib import Path
from typing import Annotated, Any

import typer

from flawline.annotations.importing.reports import ImportOptions, ImportReport
from flawline.cli.options import pairs
from flawline.cli.output import JsonFlag, out, print_json, progress_bar
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.models import Project
from flawline.platform.projects import create_project
from flawline.vision.formats.names import natural
from flawline.vision.samples import SPLITS


def _option(name: str, *flags: str, **details: Any) -> Any:
    return typer.Option(*flags, help=ImportOptions.model_fields[name].description, show_default=False, **details)


def import_(
    project: Annotated[str, typer.Argument(help="Created if it does not exist.")],
    path: Annotated[Path, typer.Argument(help="A folder, a zip or one label file.")],
    rename: Annotated[list[str] | None, _option("rename", metavar="OLD=NEW")] = None,
    class_attribute: Annotated[str | None, _option("class_attribute")] = None,
    unnamed_class: Annotated[str | None, _option("unnamed_class")] = None,
    empty_is_good: Annotated[bool, _option("empty_is_good", "--empty-is-good")] = False,
    encoding: Annotated[str | None, _option("encoding")] = None,
    folders_are_classes: Annotated[bool | None, _option("folders_are_classes")] = None,
    good_folder: Annotated[list[str] | None, _option("good_folders", metavar="NAME")] = None,
    group_by_folder: Annotated[bool, _option("group_by_folder", "--group-by-folder")] = False,
    group_pattern: Annotated[str | None, _option("group_pattern")] = None,
    replace: Annotated[bool, _option("replace", "--replace")] = False,
    json: JsonFlag = False,
) -> None:
    """Import images and labels in any known format."""
    given = locals() | {"rename": pairs(rename, "--rename"), "good_folders": good_folder or None}
    options = ImportOptions.model_validate(
        {key: given[key] for key in ImportOptions.model_fields if given[key] is not None}
    )
    if not path.exists():
        raise UserError(f"{path} does not exist.")
    existing = Project.objects.filter(name=project.strip()).first()
    target = existing or create_project(project)
    job = create_job(
        "import", target, {"path": str(path.absolute()), "options": options.model_dump()}, subject=path.resolve().name
    )
    try:
        with progress_bar() as bar:
            report = ImportReport(**run_here(job, bar))
    finally:
        if not existing and not target.images.exists():
            target.delete()
    if json:
        print_json(report)
    else:
        out.print("\n".join(_lines(report)))


def _listed(counts: dict[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items())


def _lines(report: ImportReport) -> list[str]:
    found, read = report.found, report.read
    marked = found.images - found.good - found.unlabelled
    states = _listed({"with shapes or tags": marked, "good": found.good, "unlabelled": found.unlabelled})
    lines = [f"Images found: {found.images:,} ({states})"]
    classes = {name: found.classes[name] for name in sorted(found.classes, key=natural)}
    splits: dict[str, int] = {split: found.splits[split] for split in SPLITS if split in found.splits}
    listings = {"Formats": read.formats, "Shapes and tags": classes, "Splits": splits}
    lines += [f"{title}: {_listed(counts)}" for title, counts in listings.items() if counts]
    lines += [f"Images in groups: {found.grouped:,}"] if found.grouped else []
    lines += [f"“{old}” is now called “{new}” in this project." for old, new in report.aliases.items()]
    lines += [f"{what}: {count:,}" for what, count in report.outcomes().items()]
    unseen = min(read.empty_entries, found.unlabelled)
    others = [name for name in read.class_attributes if name != read.class_attribute]
    source = f"“{read.class_attribute}”" if read.class_attribute else "no attribute"
    hints = {
        "--replace takes the labels in these files instead.": report.kept,
        f"The classes came from {source}. --class-attribute can take them from: {', '.join(others)}.": others,
        f"Shapes that name no class: {read.unnamed_shapes:,}. --unnamed-class names them.": read.unnamed_shapes,
        "Some folder names were not taken for classes. --folders-are-classes takes them.": (
            found.unlabelled and read.formats.keys() == {"folders"}
        ),
        f"VIA entries without regions: {unseen:,}. --empty-is-good makes them good parts.": unseen,
    }
    lines += [hint for hint, applies in hints.items() if applies]
    if good := [folder.name for folder in read.class_folders if folder.good]:
        lines.append(f"Folders of good parts: {', '.join(good)}. --good-folder names others.")
    lines += [
        f"Read as {encoding}: {file}. If names look wrong, set --encoding." for encoding, file in read.encodings.items()
    ]
    if read.problem_count:
        lines.append(f"Problems: {read.problem_count:,}")
        lines += [f"  {problem.file}: {problem.cause}" for problem in read.problems]
        if unlisted := read.problem_count - len(read.problems):
            lines.append(f"  and {unlisted:,} more")
    return lines
