"""Which stored files the rows own. Each app lists its kinds in `stored_files.py`."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal, NamedTuple

from django.conf import settings

from flawline.platform.storage import files_under

State = Literal["sound", "missing", "damaged", "unreadable"]


class Owned(NamedTuple):
    name: str
    digest: str = ""  # its SHA-256, where a row records one


@dataclass(frozen=True)
class FileKind:
    name: str
    files: Callable[[], Iterable[Owned]]
    # Says whose a file is, in the user's words. Only kinds that have it are a loss when they go missing.
    describe: Callable[[str], str] | None = None
    backed_up: bool = True


@dataclass(frozen=True)
class Fault:
    file: str
    fault: State
    holds: str


@cache
def file_kinds() -> dict[str, FileKind]:
    modules = [import_module(f"{app}.stored_files") for app in settings.FLAWLINE_APPS if app != "flawline.platform"]
    return {kind.name: kind for module in modules for kind in module.FILE_KINDS}


def all_under(folders: Iterable[str]) -> Iterator[Owned]:
    return (Owned(f"{folder}/{name}") for folder in folders for name in files_under(folder))


class Inventory:
    """The files that rows own, and those that have been met. It spills to a temporary file, so memory stays flat."""

    _DUE = "FROM owned LEFT JOIN met USING (name) WHERE coalesce(state, 'missing') = 'missing'"

    def __init__(self) -> None:
        self._lists = sqlite3.connect("")
        self._lists.executescript("""
            CREATE TABLE owned (name UNIQUE, digest, kind, essential);
            CREATE TABLE met (name PRIMARY KEY, state) WITHOUT ROWID;
        """)

    def close(self) -> None:
        self._lists.close()

    def take_stock(self, kinds: Iterable[FileKind]) -> None:
        self._lists.execute("DELETE FROM owned")
        # What may still change comes last, so that a backup gets its latest form.
        for kind in sorted(kinds, key=lambda kind: not kind.describe):
            rows = ((*file, kind.name, bool(kind.describe)) for file in kind.files())
            self._lists.executemany("INSERT OR IGNORE INTO owned VALUES (?, ?, ?, ?)", rows)

    def meet(self, name: str, state: State = "sound") -> None:
        self._lists.execute("REPLACE INTO met VALUES (?, ?)", (name, state))

    def count_due(self) -> int:
        return self._one(f"SELECT count(*) {self._DUE}")

    def due(self) -> Iterator[tuple[Owned, bool]]:
        """Files not yet read, each with whether it would be a fresh loss if it were missing now."""
        query = f"SELECT name, digest, essential AND state IS NULL {self._DUE} ORDER BY owned.rowid"
        return ((Owned(name, digest), fresh) for name, digest, fresh in self._lists.execute(query))

    def count_present(self) -> int:
        return self._one("SELECT count(*) FROM owned JOIN met USING (name) WHERE state IN ('sound', 'damaged')")

    def faults(self) -> list[Fault]:
        query = "SELECT name, state, kind FROM owned JOIN met USING (name) WHERE state != 'sound' ORDER BY name"
        return [
            Fault(name, state, describe(name))
            for name, state, kind in self._lists.execute(query)
            if (describe := file_kinds()[kind].describe)
        ]

    def met(self) -> Iterator[str]:
        return (name for (name,) in self._lists.execute("SELECT name FROM met"))

    def unowned(self) -> Iterator[str]:
        """Those that have been met, but that no row owns."""
        query = "SELECT name FROM met WHERE name NOT IN (SELECT name FROM owned) ORDER BY name"
        return (name for (name,) in self._lists.execute(query))

    def _one(self, query: str) -> int:
        return self._lists.execute(query).fetchone()[0]
