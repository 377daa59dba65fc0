"""The backup file: a plain tar, written and read from end to end. docs/backups.md describes it."""

import hashlib
import io
import re
import tarfile
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any, NamedTuple, TypeVar

import msgspec

from flawline import __version__
from flawline.errors import UserError
from flawline.platform.keeping.reading import Content, Progress, hashed, spool

FORMAT, VERSION = "flawline-backup", 1
HEAD, FILES, ROWS, END = "backup.json", "files/", "rows/", "end.json"
_MAX_RECORD_BYTES = 2**20
_UNSAFE = re.compile(r"(^|/)\.{0,2}(/|$)|[\x00-\x1f\\:\ud800-\udfff]|[^/]{256}")
_CUT_SHORT = "it has been cut short, perhaps while it was copied"

Record = TypeVar("Record")


class _Form(msgspec.Struct):
    """All that later versions promise of their first member."""

    format: str
    version: int
    release: str = ""


class Head(_Form, kw_only=True):
    key: str  # tells one backup from another
    migrations: list[tuple[str, str]]


class End(msgspec.Struct):
    created: datetime  # of the snapshot
    rows: dict[str, int]
    counters: dict[str, int]
    files: int
    faults: int  # files that were missing or damaged already
    chain: str = ""  # SHA-256 of the earlier members' names and hashes


class Member(NamedTuple):
    name: str
    file: IO[bytes]


class Damaged(UserError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(f"{path} is damaged: {cause}.")


def _link(name: str, digest: str) -> bytes:
    return f"{digest} {name}\n".encode()


class ArchiveWriter:
    def __init__(self, tar: tarfile.TarFile) -> None:
        self._tar: Any = tar
        self._chain, self._time = hashlib.sha256(), int(time.time())

    def add(self, name: str, content: Content) -> None:
        info = tarfile.TarInfo(name)
        info.size, info.mode, info.mtime, info.pax_headers = (
            content.size,
            0o600,
            self._time,
            {"comment": content.digest},
        )
        self._tar.addfile(info, content.file)
        self._tar.members.clear()  # tarfile would remember them all
        self._chain.update(_link(name, content.digest))

    def add_bytes(self, name: str, data: bytes) -> None:
        self.add(name, hashed(io.BytesIO(data)))

    def end(self, end: End) -> None:
        self.add_bytes(END, msgspec.json.encode(msgspec.structs.replace(end, chain=self._chain.hexdigest())))


@contextmanager
def writing_archive(path: Path, migrations: list[tuple[str, str]]) -> Iterator[ArchiveWriter]:
    with path.open("wb", buffering=2**20) as file, tarfile.TarFile(mode="w", fileobj=file, copybufsize=2**20) as tar:
        archive = ArchiveWriter(tar)
        head = Head(FORMAT, VERSION, __version__, key=uuid.uuid4().hex, migrations=migrations)
        archive.add_bytes(HEAD, msgspec.json.encode(head))
        yield archive


class ArchiveReader:
    """No member is given out before its name and its hash have been checked."""

    _tar: Any
    head: Head
    end: End  # once `members` has been read to its end

    def __init__(self, path: Path, file: IO[bytes], progress: Progress) -> None:
        self.path, self._file, self._progress, self._chain = path, file, progress, hashlib.sha256()
        self.size = path.stat().st_size
        try:
            self._tar = tarfile.TarFile(fileobj=file)
            first = self._tar.next()
            if not first or first.name != HEAD or not first.isreg() or first.size > _MAX_RECORD_BYTES:
                raise ValueError
            form = msgspec.json.decode(self._tar.extractfile(first).read(), type=_Form)
            if form.format != FORMAT:
                raise ValueError
        except (tarfile.TarError, ValueError, msgspec.DecodeError, MemoryError, OverflowError):
            raise UserError(f"{path} is not a file that `flawline backup` wrote, or it starts with damage.") from None
        if form.version > VERSION:
            raise self.too_new(form.release, f"it has format version {form.version}")
        # Now, and not after hours of copying.
        file.seek(self.size - 2 * tarfile.BLOCKSIZE)
        if any(file.read()):
            raise Damaged(path, _CUT_SHORT)
        self.head = self._record(self._checked(first), Head)

    def too_new(self, release: str, sign: str) -> UserError:
        return UserError(
            f"{self.path} was written by a newer Flawline ({release!r:.40}) than this one, {__version__}: {sign}. "
            "Update Flawline to read it."
        )

    def members(self) -> Iterator[Member]:
        """The files, and then the rows."""
        place = FILES
        while info := self._next():
            if info.name == END:
                chain = self._chain.hexdigest()
                self.end = self._record(self._checked(info), End)
                if self.end.chain != chain:
                    raise Damaged(self.path, "some of its parts are missing or have been changed")
                return
            place = ROWS if info.name.startswith(ROWS) else place
            if not info.name.startswith(place) or _UNSAFE.search(info.name) or not info.isreg() or info.issparse():
                raise Damaged(self.path, f"{info.name!r:.200} has no place in a backup")
            yield self._checked(info)
        raise Damaged(self.path, f"it cannot be read past byte {self._tar.offset:,}")

    def _next(self) -> tarfile.TarInfo | None:
        self._tar.members.clear()
        try:
            return self._tar.next()
        except (tarfile.TarError, ValueError, MemoryError, OverflowError):
            return None

    def _checked(self, info: tarfile.TarInfo) -> Member:
        if not 0 <= info.size <= self.size - info.offset_data:
            raise Damaged(self.path, _CUT_SHORT)
        copy, digest = spool(), hashlib.sha256()
        self._file.seek(info.offset_data)
        for done in range(0, info.size, 2**20):
            self._progress(info.offset_data + done, self.size, "Reading the backup")
            digest.update(block := self._file.read(min(2**20, info.size - done)))
            copy.write(block)
        if digest.hexdigest() != info.pax_headers.get("comment"):
            copy.close()
            raise Damaged(self.path, f"{info.name} in it does not match its hash")
        self._chain.update(_link(info.name, digest.hexdigest()))
        copy.seek(0)
        return Member(info.name, copy)

    def _record(self, member: Member, form: type[Record]) -> Record:
        try:
            with member.file:
                return msgspec.json.decode(member.file.read(_MAX_RECORD_BYTES), type=form)
        except msgspec.DecodeError as error:
            raise Damaged(self.path, f"{member.name} in it is not valid ({error})") from None


@contextmanager
def reading_archive(path: Path, progress: Progress) -> Iterator[ArchiveReader]:
    try:
        file = path.open("rb", buffering=2**16)
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    with file:
        yield ArchiveReader(path, file, progress)
