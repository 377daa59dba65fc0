"""The runner's own SQLite file: verdicts that wait for an output, how far each output has come, and the files seen.

A verdict and the marks of its files are written in one transaction, and reach the disk before anyone hears of them.
"""

import sqlite3
import threading
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from flawline.errors import UserError
from flawline.inference.watch.wire import Inspected

DATABASE = "database"  # the one output that takes images
FORMAT = 1
_BATCH_BYTES = 32 * 2**20
_MAX_IMAGE_BYTES = 256 * 2**20  # of one part
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    PRAGMA journal_size_limit = {16 * 2**20};
    PRAGMA secure_delete = OFF;
    PRAGMA user_version = {FORMAT};
    CREATE TABLE IF NOT EXISTS verdicts (id INTEGER PRIMARY KEY, size, body);
    CREATE TABLE IF NOT EXISTS images (id INTEGER PRIMARY KEY, size, body);
    CREATE TABLE IF NOT EXISTS positions (output PRIMARY KEY, id) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS notes (name PRIMARY KEY, value) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS files (name PRIMARY KEY, size, modified, checksum, leaving) WITHOUT ROWID;
"""


class FileMark(NamedTuple):
    """A file of the watched folder as it was when it was dealt with."""

    name: bytes  # relative, with /; bytes, since a name need not be text
    size: int
    modified: int  # nanoseconds
    checksum: int | None = None  # None if it was there before the first start, and never read
    leaving: bool = False  # it is still to be moved or deleted


class Entry(msgspec.Struct):
    record: Inspected
    product: int


class Spool:
    """Threads may share it."""

    def __init__(self, path: Path, outputs: Collection[str], limit: int) -> None:
        """An output that is new starts after the last verdict. `limit` is in bytes."""
        self._path, self._limit = path, limit
        self._readers, self._write_lock = threading.local(), threading.Lock()
        self.grown = threading.Condition()
        self._skipped: Counter[str] = Counter()
        self.images_lost = self._used = 0
        self._floor = 0  # verdicts up to this one are gone
        try:
            self._writer = sqlite3.connect(path, isolation_level="IMMEDIATE", check_same_thread=False)
            if self._writer.execute("PRAGMA user_version").fetchone()[0] > FORMAT:
                raise UserError(f"{path} was written by a newer Flawline.")
            self._writer.executescript(_SCHEMA)
            self.last: int = self.note("last") or 0
            known = dict(self._read("SELECT * FROM positions"))
            self.positions: dict[str, int] = {name: known.get(name, self.last) for name in outputs}
            self._measure()
            with self._writing() as db:
                db.execute("DELETE FROM positions")
                db.executemany("INSERT INTO positions VALUES (?, ?)", self.positions.items())
        except sqlite3.Error as error:
            raise UserError(f"The station's spool {path} cannot be opened: {error}.") from None

    def append(self, entries: Sequence[Entry], marks: Iterable[FileMark]) -> None:
        """Number and keep these verdicts. Their images go first when space runs out."""
        marks = list(marks)
        try:
            self._append(entries, marks, DATABASE in self.positions)
        except sqlite3.OperationalError:  # a full disk, as a rule
            with self._writing():
                self.images_lost += self._drop("images", self.last)
            self._append(entries, marks, False)
            self.images_lost += len(entries) * (DATABASE in self.positions)
        with self.grown:
            self.last += len(entries)
            self.grown.notify_all()

    def after(self, output: str, most: int) -> list[Entry]:
        """The oldest verdicts that this output has not taken."""
        sizes = "v.size + coalesce(i.size, 0), i.body" if output == DATABASE else "v.size, NULL"
        query = f"SELECT v.body, {sizes} FROM verdicts v LEFT JOIN images i USING (id) WHERE id BETWEEN ? AND ? LIMIT ?"
        entries, total = [], 0
        rows = self._read(query, self.positions[output] + 1, self.last, most)
        for body, size, images in rows:
            entries.append(entry := msgspec.msgpack.decode(body, type=Entry))
            if images:
                entry.record = msgspec.structs.replace(entry.record, images=msgspec.msgpack.decode(images))
            if (total := total + size) > _BATCH_BYTES:
                break
        rows.close()
        return entries

    def advance(self, output: str, to: int, *, taken: int, durable: bool = False, **notes: Any) -> None:
        """The output is done with all verdicts up to `to`, of which it got `taken`."""
        with self._writing(durable) as db:
            db.execute("UPDATE positions SET id = ? WHERE output = ?", (to, output))
            db.executemany("REPLACE INTO notes VALUES (?, ?)", notes.items())
            if (slowest := min((self.positions | {output: to}).values())) > self._floor:
                self._drop("verdicts", slowest)
            if output == DATABASE:
                self._drop("images", to)
        self._skipped[output] += to - self.positions[output] - taken
        self.positions[output] = to

    def waiting(self, output: str) -> int:
        return max(0, self.last - max(self.positions[output], self._floor))

    def lost(self, output: str) -> int:
        """Verdicts that this output never got."""
        return self._skipped[output] + max(0, self._floor - self.positions[output])

    def note(self, name: str) -> Any:
        return next((value for (value,) in self._read("SELECT value FROM notes WHERE name = ?", name).fetchall()), None)

    def write_note(self, name: str, value: Any) -> None:
        with self._writing(durable=True) as db:
            db.execute("REPLACE INTO notes VALUES (?, ?)", (name, value))

    def marks(self, names: Sequence[bytes]) -> dict[bytes, FileMark]:
        rows = self._read(f"SELECT * FROM files WHERE name IN ({','.join('?' * len(names))})", *names)
        return {row[0]: FileMark(*row) for row in rows}

    def marks_after(self, name: bytes, most: int) -> list[FileMark]:
        rows = self._read("SELECT * FROM files WHERE name > ? ORDER BY name LIMIT ?", name, most)
        return [FileMark(*row) for row in rows]

    def count_marks(self) -> int:
        return self._read("SELECT count(*) FROM files").fetchall()[0][0]

    def remember(self, marks: Iterable[FileMark]) -> None:
        with self._writing() as db:
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", marks)

    def forget(self, marks: Iterable[FileMark]) -> None:
        """The mark of a later file of the same name stays."""
        with self._writing() as db:
            db.executemany("DELETE FROM files WHERE name = ? AND size = ? AND modified = ?", (m[:3] for m in marks))

    def forget_all(self, *, only_unread: bool) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM files WHERE checksum IS NULL OR NOT ?", (only_unread,))

    def _append(self, entries: Sequence[Entry], marks: list[FileMark], with_images: bool) -> None:
        last = self.last + len(entries)
        with self._writing(durable=True) as db:
            for number, entry in enumerate(entries, self.last + 1):
                entry.record = record = msgspec.structs.replace(entry.record, sequence=number)
                if self.positions:
                    self._insert("verdicts", number, Entry(msgspec.structs.replace(record, images={}), entry.product))
                if with_images and 0 < sum(map(len, record.images.values())) <= _MAX_IMAGE_BYTES:
                    self._insert("images", number, record.images)
            db.executemany("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", marks)
            db.execute("REPLACE INTO notes VALUES ('last', ?)", (last,))
            while self._used > self._limit:
                if oldest := db.execute("SELECT min(id) FROM images").fetchone()[0]:
                    self.images_lost += self._drop("images", oldest)
                else:
                    self._drop("verdicts", self._floor + 1)

    def _insert(self, table: str, number: int, value: object) -> None:
        body = msgspec.msgpack.encode(value)
        self._writer.execute(f"INSERT INTO {table} VALUES (?, ?, ?)", (number, len(body), body))
        self._used += len(body)

    def _drop(self, table: str, last: int) -> int:
        count, size = self._writer.execute(f"SELECT count(*), sum(size) FROM {table} WHERE id <= ?", (last,)).fetchone()
        if count:
            self._writer.execute(f"DELETE FROM {table} WHERE id <= ?", (last,))
            self._used -= size
        if table == "verdicts":
            self._floor = max(self._floor, last)
        return count

    def _measure(self) -> None:
        sizes = "SELECT size FROM verdicts UNION ALL SELECT size FROM images"
        self._used = self._writer.execute(f"SELECT sum(size) FROM ({sizes})").fetchone()[0] or 0
        first = self._writer.execute("SELECT min(id) FROM verdicts").fetchone()[0]
        self._floor = first - 1 if first else self.last

    @contextmanager
    def _writing(self, durable: bool = False) -> Iterator[sqlite3.Connection]:
        """What is not `durable` survives a crash, but perhaps not a power cut."""
        with self._write_lock:
            self._writer.execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            before = self._used, self._floor
            try:
                with self._writer:
                    yield self._writer
            except BaseException:
                self._used, self._floor = before
                raise

    def _read(self, query: str, *values: Any) -> sqlite3.Cursor:
        # Each thread has a connection, so that no reader waits for the disk on a writer's behalf.
        if not hasattr(self._readers, "db"):
            self._readers.db = sqlite3.connect(self._path)
        return self._readers.db.execute(query, values)
