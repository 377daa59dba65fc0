"""Files in a folder of this host: the stored ones, unless S3 holds them, and the cache."""

import errno
import os
import shutil
import time
import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage
from filelock import FileLock

from flawline.platform.faults import NO_SPACE

RESERVE = 256 * 2**20  # that files leave free, so that the database can still take labels
_BLOCK = 4096
_IN_USE_SECONDS = 600


def flush_folder(folder: Path) -> None:
    """A file's new name survives a power cut only after this."""
    with suppress(OSError):  # Windows and some network file systems refuse it
        handle = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(handle)
        finally:
            os.close(handle)


class FolderStorage(FileSystemStorage):
    """Like S3, it overwrites, and a file appears whole or not at all."""

    def __init__(self, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        self.write(name, content.chunks(2**20), content.size, durable=True)
        return name

    def write(self, name: str, chunks: Iterable[Any], size: int, *, durable: bool) -> None:
        disk = shutil.disk_usage(self.location if Path(self.location).exists() else settings.HOME)
        if disk.free - size < min(RESERVE, disk.total // 20):
            raise OSError(errno.ENOSPC, NO_SPACE)
        path = Path(self.path(name))
        partial = path.with_name(f".{uuid.uuid4().hex}.partial")
        try:
            with _created(partial) as file:
                file.writelines(chunks)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            partial.replace(path)
            if durable:
                flush_folder(path.parent)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise

    def read_range(self, name: str, offset: int, length: int) -> bytes:
        with self.open(name) as file:
            file.seek(offset)
            return file.read(length)

    def sizes_under(self, name: str) -> Iterator[tuple[str, int]]:
        return ((file, stat.st_size) for file, stat in _walk(self.path(name)) if not file.endswith(".partial"))

    def delete_folder(self, name: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self.path(name))


class CacheStorage(FolderStorage):
    """All processes of a host share it. Past its limit, the files that were used longest ago are deleted."""

    def write(self, name: str, chunks: Iterable[Any], size: int, *, durable: bool) -> None:
        try:
            super().write(name, chunks, size, durable=durable)
        finally:
            with suppress(OSError):
                self._count(size)

    def exists(self, name: str) -> bool:
        """Asking for a file counts as using it."""
        with suppress(FileNotFoundError):
            os.utime(self.path(name))
            return True
        return False

    def room(self, held: int = 0) -> int:
        """It leaves half of the free space to other work."""
        return int(min(settings.CACHE_BYTES, (shutil.disk_usage(settings.HOME).free + held) / 2))

    def _count(self, size: int) -> None:
        # Each process appends a byte for each block that it writes: a shared sum that needs no lock.
        with Path(self.path(".written")).open("ab", buffering=0) as tally:
            tally.write(bytes(size // _BLOCK + 1))
            if tally.tell() * _BLOCK > self.room() // 10:
                with FileLock(self.path(".lock"), blocking=False):  # its Timeout is an OSError
                    tally.truncate(0)
                    self._trim()

    def _trim(self) -> None:
        files = [
            (stat.st_mtime, (stat.st_size // _BLOCK + 1) * _BLOCK, name)
            for name, stat in _walk(self.location)
            if not name.startswith(".")
        ]
        held = sum(size for _, size, _ in files)
        excess = held - self.room(held) * 9 // 10
        for used, size, name in sorted(files):
            if excess <= 0:
                break
            # Model folders are handed out by path, and must stay until they have been read.
            may_be_open = name.startswith("projects/") or name.endswith(".partial")
            if not may_be_open or used < time.time() - _IN_USE_SECONDS:
                with suppress(OSError):  # Windows keeps a file that is open
                    Path(self.location, name).unlink()
                    excess -= size


def _created(path: Path) -> IO[bytes]:
    # The folder nearly always exists, and with many writing threads each system call is dear.
    try:
        return path.open("wb", buffering=2**16)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb", buffering=2**16)


def _walk(folder: Any, prefix: str = "") -> Iterator[tuple[str, os.stat_result]]:
    """Other processes may be deleting files meanwhile."""
    with suppress(FileNotFoundError), os.scandir(folder) as entries:
        for entry in entries:
            if entry.is_dir():
                yield from _walk(entry.path, f"{prefix}{entry.name}/")
            else:
                with suppress(FileNotFoundError):
                    yield f"{prefix}{entry.name}", entry.stat()
