"""Filling an empty installation from a backup, which an earlier release may have written."""

import gzip
import zlib
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from itertools import chain
from pathlib import Path
from typing import Any

import msgspec
from django.apps import apps
from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DataError, IntegrityError, connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder

from flawline.errors import UserError
from flawline.platform.jobs import lifecycle
from flawline.platform.keeping.archive import FILES, ArchiveReader, Damaged, Member, reading_archive
from flawline.platform.keeping.backup import Summary, summarise
from flawline.platform.keeping.counters import raise_counters
from flawline.platform.keeping.inventory import Inventory, file_kinds
from flawline.platform.keeping.reading import Progress, no_progress
from flawline.platform.keeping.rows import Chunk, kept_tables, write_chunk
from flawline.platform.keeping.schema import all_or_nothing, applied_migrations, known_migrations, migrate, schema_lock
from flawline.platform.models import Job, Project, User
from flawline.platform.parallel import in_parallel
from flawline.platform.storage import files_under, read_bytes, save_bytes

# While it is in the store, the files there are those of a restore that was killed, which may run again.
MARKER = "restoring"
MAX_CHUNK_BYTES = 2**30


def restore_backup(path: Path, progress: Progress = no_progress) -> Summary:
    """The files go first. The rows follow in one transaction, so until then the installation is still empty."""
    with reading_archive(path, progress) as archive, schema_lock(), closing(Inventory()) as inventory:
        if newer := set(archive.head.migrations) - known_migrations():
            raise archive.too_new(archive.head.release, f"it needs the migration {'.'.join(min(newer))!r:.100}")
        _check_no_rows()
        was_empty = _claim_store(archive.head.key.encode())
        try:
            rows = _store_files(archive.members(), inventory)
            with all_or_nothing():
                mended = _load_rows(archive, rows, progress)
                _release_jobs()
        except BaseException:
            with suppress(Exception):  # the first fault is the one to tell
                # A connection that is lost while committing leaves the outcome open.
                if was_empty and not _has_rows():
                    _delete(inventory.met())
                    default_storage.delete(MARKER)
            raise
        inventory.take_stock(file_kinds().values())
        _delete(inventory.unowned())  # their rows went while the backup was written
        default_storage.delete(MARKER)
    summary = summarise(archive.head.release, archive.end, path)
    if mended:
        summary.notes.append(f"PostgreSQL stores no NUL characters, so in {mended:,} texts they became \ufffd.")
    return summary


def _has_rows() -> bool:
    return User.objects.exists() or Project.objects.exists()


def _check_no_rows() -> None:
    if _has_rows():
        raise UserError(
            "This installation already has accounts or projects, and has been left as it is. "
            "To restore, set FLAWLINE_HOME to a new folder, or DATABASE_URL to an empty database."
        )


def _claim_store(mark: bytes) -> bool:
    """Whether it was empty. Files in it may be the only ones of another database."""
    if default_storage.exists(MARKER) and read_bytes(MARKER) == mark:
        return False
    if found := next((name for name in files_under("") if name != MARKER), None):
        raise UserError(
            f"The store already holds files, such as {found}, and has been left as it is. "
            "To restore, set FLAWLINE_HOME to a new folder, or FLAWLINE_STORAGE_URL to an empty bucket or prefix."
        )
    save_bytes(MARKER, mark)
    return True


def _store_files(members: Iterator[Member], inventory: Inventory) -> Iterator[Member]:
    """Returns the members that follow the files."""
    following: list[Member] = []

    def files() -> Iterator[Member]:
        for name, file in members:
            if not name.startswith(FILES):
                following.append(Member(name, file))
                return
            inventory.meet(name.removeprefix(FILES))
            yield Member(name.removeprefix(FILES), file)

    def store(member: Member) -> None:
        with member.file:
            default_storage.save(member.name, File(member.file))

    for _ in in_parallel(store, files()):
        pass
    return chain(following, members)


def _delete(names: Iterable[str]) -> None:
    for _ in in_parallel(default_storage.delete, names):
        pass


def _load_rows(archive: ArchiveReader, members: Iterable[Member], progress: Progress) -> int:
    """Into the tables of the backup's own release. They are then migrated as an upgrade would."""
    migrations = set(archive.head.migrations)
    if connection.vendor == "postgresql":  # a server that was left running may have got its first account meanwhile
        _on_tables("LOCK TABLE {}", [User._meta.db_table, Project._meta.db_table])
    _check_no_rows()
    tables = kept_tables()
    if migrations != applied_migrations():
        _drop_tables()
        migrate(migrations)
        tables = kept_tables(MigrationLoader(connection).project_state(sorted(migrations)).apps)
    _on_tables("DELETE FROM {}", tables)
    mended, place = 0, "its rows"
    try:
        for place, file in members:
            with file, gzip.open(file) as unpacked:
                chunk = msgspec.msgpack.decode(unpacked.read(MAX_CHUNK_BYTES), type=Chunk)
            if chunk.table not in tables:
                raise Damaged(archive.path, f"{place} is of no table that its release had")
            mended += write_chunk(tables[chunk.table], chunk)
        progress(0, None, "Checking the rows")
        place = "its rows"
        connection.check_constraints()
    except (msgspec.DecodeError, gzip.BadGzipFile, zlib.error, EOFError, ValueError, ValidationError) as error:
        raise Damaged(archive.path, f"{place} cannot be read ({error})") from None
    except (DataError, IntegrityError) as error:
        raise UserError(f"{archive.path} was not restored, since the database refuses {place}: {error}") from None
    raise_counters({table: last for table, last in archive.end.counters.items() if table in tables})
    migrate(known_migrations())
    if connection.vendor == "postgresql":  # it would plan badly until it noticed the rows by itself
        _on_tables("ANALYZE {}", kept_tables())
    return mended


def _drop_tables() -> None:
    models: list[Any] = [*apps.get_models(include_auto_created=True), MigrationRecorder.Migration]
    _on_tables(connection.SchemaEditorClass.sql_delete_table % {"table": "{}"}, (m._meta.db_table for m in models))


def _on_tables(statement: str, tables: Iterable[str]) -> None:
    with connection.cursor() as cursor:
        for table in tables:
            cursor.execute(statement.format(connection.ops.quote_name(table)))


def _release_jobs() -> None:
    Job.objects.filter(state=Job.State.QUEUED).update(attempt_token=None)  # the command that held them is not here
    for job in Job.objects.filter(state=Job.State.RUNNING):
        lifecycle.release(job, "This job was running when the backup was made.", counts=False)
