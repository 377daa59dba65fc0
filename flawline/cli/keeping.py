import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from django.conf import settings
from rich.filesize import decimal

from flawline.cli.output import JsonFlag, err, out, print_json, progress_bar
from flawline.errors import UserError
from flawline.platform.keeping.backup import Summary, check_backup, write_backup
from flawline.platform.keeping.inventory import Fault
from flawline.platform.keeping.reading import Progress
from flawline.platform.keeping.restore import restore_backup
from flawline.platform.keeping.verify import Findings, verify_installation
from flawline.platform.models import Project, User

BackupFile = Annotated[Path, typer.Argument(metavar="FILE")]
_LISTED = 20


def backup(
    file: BackupFile,
    replace: Annotated[bool, typer.Option("--replace", help="Replace FILE, once the new backup is whole.")] = False,
    json: JsonFlag = False,
) -> None:
    """Save all accounts, projects and files in one file, also while Flawline runs.

    If a stored file is missing or damaged, the rest is saved and the exit status is 1.
    """
    # Run without the server's variables, as by cron, it would replace a good backup with an empty one.
    if not (Project.objects.exists() or User.objects.exists()):
        raise UserError(f"There are no accounts or projects. Is {settings.HOME} the data folder that you meant?")
    with _working() as progress:
        summary = write_backup(file, replace=replace, progress=progress)
    _report(f"Wrote {file}", summary, json)
    raise typer.Exit(1 if summary.faulty_files else 0)


def restore(file: BackupFile, json: JsonFlag = False) -> None:
    """Fill an empty installation from a backup, on any database and store."""
    with _working() as progress:
        summary = restore_backup(file, progress)
    _report(f"Restored {file}", summary, json)


def verify(
    file: Annotated[Path | None, typer.Argument(metavar="[FILE]", help="Check this backup instead.")] = None,
    json: JsonFlag = False,
) -> None:
    """Look for missing, damaged and orphaned files, also while Flawline runs. Nothing is changed.

    The exit status is 1 if anything is missing or damaged.
    """
    if file:
        with _working() as progress:
            summary = check_backup(file, progress)
        _report(f"{file} is whole", summary, json)
        raise typer.Exit(1 if summary.faulty_files else 0)
    with _working() as progress:
        findings = verify_installation(progress)
    if json:
        print_json(findings)
    else:
        _print_findings(findings)
    raise typer.Exit(0 if findings.sound else 1)


@contextmanager
def _working() -> Iterator[Progress]:
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # so that half-done work is removed
    try:
        with progress_bar() as bar:
            yield bar.progress
    except OSError as error:
        raise UserError(f"A file could not be read or stored: {error}") from None


def _report(lead: str, summary: Summary, json: bool) -> None:
    if json:
        print_json(summary)
    else:
        counts = _counted(summary.projects, "project"), _counted(summary.images, "image")
        out.print(
            f"{lead}: {', '.join(counts)}, {decimal(summary.byte_count)}, "
            f"as of {summary.created:%Y-%m-%d %H:%M} UTC, from Flawline {summary.release}."
        )
        _print_faults(summary.faults)
    if summary.faulty_files:
        err.print(f"Warning: {_counted(summary.faulty_files, 'file')} had been lost or damaged before the backup.")
    for note in summary.notes:
        err.print(f"Warning: {note}")


def _print_findings(findings: Findings) -> None:
    if findings.database:
        out.print("The database is damaged, so the files were not checked. Restore a backup.")
        _print_some(findings.database)
        return
    _print_faults(findings.faults)
    _print_some([f"orphaned: {orphan.file!a}" for orphan in findings.orphans])
    faults = f"{len(findings.faults):,} missing or damaged" if findings.faults else "nothing is missing or damaged"
    waste = decimal(sum(orphan.byte_count for orphan in findings.orphans))
    orphans = f"{_counted(len(findings.orphans), 'orphan')} ({waste})" if findings.orphans else "no orphans"
    out.print(f"Read {_counted(findings.files, 'file')}: {faults}; {orphans}.")


def _print_faults(faults: list[Fault]) -> None:
    _print_some([f"{fault.fault}: {fault.holds} ({fault.file})" for fault in faults])


def _print_some(lines: list[str]) -> None:
    for line in lines[:_LISTED]:
        out.print(line)
    if len(lines) > _LISTED:
        out.print(f"and {len(lines) - _LISTED:,} more, which --json lists")


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
