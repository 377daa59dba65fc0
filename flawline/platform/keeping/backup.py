"""Writing a backup while Flawline runs, and checking one."""

import gzip
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from django.utils.timezone import now

from flawline import __version__
from flawline.errors import UserError
from flawline.platform.keeping.archive import FILES, ROWS, ArchiveWriter, End, reading_archive, writing_archive
from flawline.platform.keeping.counters import read_counters
from flawline.platform.keeping.inventory import Fault, Inventory
from flawline.platform.keeping.reading import Progress, no_progress, snapshot_with_files
from flawline.platform.keeping.rows import kept_tables, read_chunks
from flawline.platform.keeping.schema import applied_migrations
from flawline.platform.keeping.whole import written_whole

# Their rows describe running processes, or files that are not backed up.
PASSING_TABLES = {"platform_worker", "platform_passwordtry", "inference_embedding", "inference_livestatus"}


@dataclass(frozen=True)
class Summary:
    """What a backup holds."""

    release: str
    created: datetime
    projects: int
    images: int
    rows: int
    files: int
    byte_count: int
    faulty_files: int
    faults: list[Fault] = field(default_factory=list)  # known only to the command that wrote it
    notes: list[str] = field(default_factory=list)


def summarise(release: str, end: End, path: Path) -> Summary:
    projects, images = (end.rows.get(table, 0) for table in ("platform_project", "annotations_image"))
    rows = sum(end.rows.values())
    return Summary(release, end.created, projects, images, rows, end.files, path.stat().st_size, end.faults)


def write_backup(path: Path, *, replace: bool = False, progress: Progress = no_progress) -> Summary:
    """A file that is missing or damaged is reported, and does not stop the rest from being saved."""
    migrations = sorted(applied_migrations())
    try:
        if path.exists() and not path.is_file():
            raise UserError(f"{path} is not a file. Name the file to write, such as flawline-backup.tar.")
        if path.exists() and not replace:
            raise UserError(f"{path} exists already. Choose another name, or add --replace.")
        with (
            written_whole(path.resolve()) as partial,
            writing_archive(partial, migrations) as archive,
            closing(Inventory()) as inventory,
            snapshot_with_files(inventory, progress, lambda name, content: archive.add(FILES + name, content)),
        ):
            if sorted(applied_migrations()) != migrations:
                raise UserError("The database was upgraded meanwhile. Make the backup again, with the new release.")
            faults, created = inventory.faults(), now()
            end = End(created, _add_rows(archive, progress), read_counters(), inventory.count_present(), len(faults))
            archive.end(end)
    except OSError as error:
        raise UserError(f"{path} was not written: {error.strerror or error}.") from None
    summary = summarise(__version__, end, path)
    summary.faults.extend(faults)
    return summary


def _add_rows(archive: ArchiveWriter, progress: Progress) -> dict[str, int]:
    tables = {table: model for table, model in kept_tables().items() if table not in PASSING_TABLES}
    counts = dict.fromkeys(tables, 0)
    for done, (table, model) in enumerate(tables.items()):
        progress(done, len(tables), "Reading the database")
        for count, data in read_chunks(model):
            archive.add_bytes(f"{ROWS}{table}/{counts[table]}.msgpack.gz", gzip.compress(data, 1))
            counts[table] += count
    return counts


def check_backup(path: Path, progress: Progress = no_progress) -> Summary:
    """Read all of it, and change nothing."""
    with reading_archive(path, progress) as archive:
        for member in archive.members():
            member.file.close()
        return summarise(archive.head.release, archive.end, path)
