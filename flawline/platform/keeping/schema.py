"""Creating and upgrading the database. A release is known by its migrations."""

import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError, connection, transaction
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.recorder import MigrationRecorder
from django.utils.timezone import now
from filelock import FileLock

from flawline import __version__
from flawline.errors import UserError
from flawline.platform.keeping.counters import raise_counters, read_counters
from flawline.platform.keeping.whole import written_whole

Migration = tuple[str, str]  # its app and its name

COPIES_KEPT = 3
_LOCK_KEY = int.from_bytes(b"flawline")


def applied_migrations() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def known_migrations() -> set[Migration]:
    return set(MigrationExecutor(connection).loader.disk_migrations)


@contextmanager
def schema_lock() -> Iterator[None]:
    """One process at a time, of all hosts. It is released when its holder dies."""
    with FileLock(settings.HOME / "migrate.lock"):
        if connection.vendor == "sqlite":
            yield
            return
        _execute("SELECT pg_advisory_lock(%s)", _LOCK_KEY)
        try:
            yield
        finally:
            with suppress(DatabaseError, InterfaceError):  # the connection has gone, and the lock with it
                _execute("SELECT pg_advisory_unlock(%s)", _LOCK_KEY)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """A transaction in which the schema may change."""
    # SQLite's foreign keys can be switched off, as migrations need, only outside a transaction.
    with connection.constraint_checks_disabled(), transaction.atomic():
        yield


def upgrade() -> None:
    with schema_lock():
        applied, known = applied_migrations(), known_migrations()
        if newer := applied - known:
            raise UserError(
                f"This data was last opened by a newer Flawline than {__version__}, and has been left as it is. "
                f"Install that release again. (This one lacks the migration {'.'.join(min(newer))}.)"
            )
        if applied == known:
            return
        with ExitStack() as stack:
            if applied:
                print(f"Upgrading the database for Flawline {__version__}.", file=sys.stderr)
                if connection.vendor == "sqlite":
                    stack.enter_context(_copy_kept())
            with all_or_nothing():
                migrate(known)


def migrate(wanted: Collection[Migration]) -> None:
    """Call it inside `all_or_nothing`."""
    executor = MigrationExecutor(connection, _after_each)
    executor.recorder.ensure_schema()
    counters = read_counters()  # SQLite forgets a table's when a migration remakes it
    missing = set(wanted) - set(executor.loader.applied_migrations)
    implied = {parent.key for key in missing for parent in executor.loader.graph.node_map[key].parents}
    executor.migrate(sorted(missing - implied))
    raise_counters(counters)


def _after_each(action: str, *_: Any) -> None:
    if action == "apply_success" and connection.vendor == "postgresql":
        connection.check_constraints()  # it alters no table whose checks are pending


@contextmanager
def _copy_kept() -> Iterator[None]:
    folder: Path = settings.HOME / "upgrades"
    copy = folder / f"{now():%Y%m%d-%H%M%S}-before-{__version__}.sqlite3"
    try:
        folder.mkdir(exist_ok=True)
        with written_whole(copy) as partial:
            _execute("VACUUM INTO %s", str(partial))
    except (OSError, OperationalError) as error:
        raise UserError(f"The database was not upgraded, since it could not be copied to {folder}: {error}") from None
    try:
        yield
    except Exception:
        copy.unlink()  # nothing has changed, and a service that keeps restarting would fill the disk
        raise
    print(f"The database as it was is kept in {copy}.", file=sys.stderr)
    for old in sorted(folder.glob("*-before-*.sqlite3"))[:-COPIES_KEPT]:
        old.unlink()


def _execute(sql: str, *params: Any) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql, params)
