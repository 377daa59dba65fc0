"""Files, always through Django's storage API, so that a folder and S3 behave alike."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import FileSystemStorage, Storage, default_storage, storages

from flawline.platform.models import Job


class FolderStorage(FileSystemStorage):
    """Like S3, it overwrites, and a file appears whole or not at all."""

    def __init__(self, *, durable: bool = True, **options: Any) -> None:
        super().__init__(allow_overwrite=True, **options)
        self.durable = durable

    def get_available_name(self, name: str, max_length: int | None = None) -> str:
        return name

    def _save(self, name: str, content: File) -> str:
        path = Path(self.path(name))
        partial = path.with_name(f".{os.getpid()}-{threading.get_ident()}.partial")
        try:
            with _created(partial) as file:
                file.writelines(content.chunks(2**20))
                file.flush()
                if self.durable:
                    os.fsync(file.fileno())
            partial.replace(path)
        except BaseException:
            partial.unlink(missing_ok=True)
            raise
        return name


def _created(path: Path) -> IO[bytes]:
    # The folder nearly always exists, and with many writing threads each system call is dear.
    try:
        return path.open("wb", buffering=2**16)
    except FileNotFoundError:
        path.parent.mkdir(parents=True, exist_ok=True)
        return path.open("wb", buffering=2**16)


def project_folder(project_id: int) -> str:
    """Where a project's files lie, images aside. It goes when the project does."""
    return f"projects/{project_id}"


def job_file(job: Job) -> str:
    """The file that a job leaves for download."""
    return f"{project_folder(job.project_id)}/downloads/{job.pk}"


def read_bytes(name: str) -> bytes:
    with default_storage.open(name) as file:
        return file.read()


def save_bytes(name: str, data: bytes) -> None:
    default_storage.save(name, ContentFile(data))


def save_file(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def save_folder(name: str, folder: Path) -> None:
    for path in folder.rglob("*"):
        if path.is_file():
            save_file(f"{name}/{path.relative_to(folder).as_posix()}", path)


def fetch_file(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target, 2**20)


def fetch_folder(name: str, folder: Path) -> None:
    """Copy a stored folder, if there is one, to a local folder."""
    for relative in files_under(name):
        fetch_file(f"{name}/{relative}", folder / relative)


def files_under(name: str, storage: Storage = default_storage) -> Iterator[str]:
    """Paths relative to the stored folder `name`."""
    with suppress(FileNotFoundError):
        folders, files = storage.listdir(name)
        yield from (file for file in files if not file.endswith(".partial"))
        for folder in folders:
            yield from (f"{folder}/{file}" for file in files_under(f"{name}/{folder}", storage))


def delete_folder(name: str) -> None:
    with suppress(FileNotFoundError):
        folders, files = default_storage.listdir(name)
        for folder in folders:
            delete_folder(f"{name}/{folder}")
        for file in files:
            default_storage.delete(f"{name}/{file}")
        default_storage.delete(name)


def cached(name: str, make: Callable[[], bytes]) -> bytes:
    """Bytes from this host's cache, made and kept if they are missing. The cache may be deleted at any time."""
    with suppress(FileNotFoundError), storages["cache"].open(name) as file:
        return file.read()
    data = make()
    with suppress(OSError):  # a full disk must not stop people from looking at images
        storages["cache"].save(name, ContentFile(data))
    return data


@contextmanager
def scratch_folder(prefix: str = "") -> Iterator[Path]:
    """A temporary folder in the data folder, since the system's is often small."""
    settings.SCRATCH.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=prefix, dir=settings.SCRATCH, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
