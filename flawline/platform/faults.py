"""Telling a fault of the installation (a full disk, a service that is down) from a bug, and naming it."""

import errno
import shutil
from collections.abc import Iterator

from django.conf import settings
from django.db import DatabaseError, InterfaceError, OperationalError

from flawline.errors import UserError

DISK_FULL = "The server's disk is full. Free some space, then try again."
DATABASE_FULL = "The database server's disk is full. Free some space, then try again."
DATABASE_DOWN = "The database cannot be reached at the moment."
DATABASE_BUSY = "The database is busy with other work. Try again."
DATABASE_DAMAGED = "The database file is damaged. Restore a backup with `flawline restore`."
NO_SPACE = "No space left on device"


class Fault(Exception):
    """If it is `passing`, the same work may succeed later with nobody's help."""

    def __init__(self, message: str, passing: bool = False) -> None:
        super().__init__(message)
        self.message, self.passing = message, passing


class MissingFile(FileNotFoundError):
    """A stored file that the database points to."""

    def __init__(self, name: str) -> None:
        super().__init__(f"The stored file {name} is missing. `flawline verify` lists all such files.")


def fault_of(error: BaseException) -> Fault | None:
    """The fault behind an error, however it was wrapped on its way."""
    return next(filter(None, map(_own_fault, _with_causes(error))), None)


def is_disk_full(error: BaseException) -> bool:
    return (fault := fault_of(error)) is not None and fault.message in (DISK_FULL, DATABASE_FULL)


def _with_causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ if error.__suppress_context__ else error.__context__


def _own_fault(error: BaseException) -> Fault | None:
    if isinstance(error, Fault):
        return error
    if isinstance(error, MissingFile):
        return Fault(str(error))
    if type(error) in (OperationalError, InterfaceError, DatabaseError):
        return _sqlite_fault(error) if hasattr(error.__cause__, "sqlite_errorname") else _postgres_fault(error)
    if isinstance(error, OSError) and error.errno:
        return Fault(DISK_FULL) if error.errno in (errno.ENOSPC, errno.EDQUOT) else None
    # safetensors and PyTorch pass on only the system's words.
    return Fault(DISK_FULL) if NO_SPACE in str(error) and not isinstance(error, UserError) else None


def _sqlite_fault(error: BaseException) -> Fault | None:
    code = error.__cause__.sqlite_errorname.split("_")[1]  # type: ignore[union-attr]
    # With no room for its side files, SQLite reports only that it cannot open or write them.
    if code == "FULL" or (code in ("IOERR", "CANTOPEN") and shutil.disk_usage(settings.HOME).free < 2**20):
        return Fault(DISK_FULL)
    if code in ("CORRUPT", "NOTADB"):
        return Fault(DATABASE_DAMAGED)
    return Fault(DATABASE_BUSY, passing=True) if code == "BUSY" else None


def _postgres_fault(error: BaseException) -> Fault | None:
    if not hasattr(error.__cause__, "pgcode"):
        return None
    code = error.__cause__.pgcode or "08"  # type: ignore[union-attr]  # a lost connection brings none
    if code == "53100":
        return Fault(DATABASE_FULL)
    if code.startswith(("08", "53", "57P")):
        return Fault(DATABASE_DOWN, passing=True)
    return Fault(DATABASE_BUSY, passing=True) if code.startswith("40") else None  # it lost in a deadlock
