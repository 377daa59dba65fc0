"""Files, always through Django's storage API, so that a folder and S3 behave alike."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage, storages

from flawline.platform.faults import MissingFile
from flawline.platform.folders import CacheStorage, FolderStorage
from flawline.platform.models import Job
from flawline.platform.parallel import in_parallel

_stored = cast(FolderStorage, default_storage)  # a bucket has the same methods


def is_remote() -> bool:
    return not isinstance(storages["default"], FolderStorage)


def local_cache() -> CacheStorage:
    return cast(CacheStorage, storages["cache"])


def project_folder(project_id: int) -> str:
    """Where a project's files lie, images aside. It goes when the project does."""
    return f"projects/{project_id}"


def job_file(job: Job) -> str:
    """The file that a job leaves for download."""
    return f"{project_folder(job.project_id)}/downloads/{job.pk}"


def read_bytes(name: str) -> bytes:
    try:
        with default_storage.open(name) as file:
            return file.read()
    except FileNotFoundError:
        raise MissingFile(name) from None


def read_range(name: str, offset: int, length: int) -> bytes:
    return _stored.read_range(name, offset, length)


def save_bytes(name: str, data: bytes) -> None:
    default_storage.save(name, ContentFile(data))


def save_file(name: str, path: Path) -> None:
    with path.open("rb") as file:
        default_storage.save(name, File(file))


def save_folder(name: str, folder: Path) -> None:
    paths = (path for path in folder.rglob("*") if path.is_file())
    list(in_parallel(lambda path: save_file(f"{name}/{path.relative_to(folder).as_posix()}", path), paths))


def fetch_file(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with default_storage.open(name) as source, path.open("wb") as target:
        shutil.copyfileobj(source, target, 2**20)


def fetch_folder(name: str, folder: Path) -> None:
    """Copy a stored folder, if there is one, to a local folder."""
    list(in_parallel(lambda relative: fetch_file(f"{name}/{relative}", folder / relative), files_under(name)))


def sizes_under(name: str) -> Iterator[tuple[str, int]]:
    """Paths relative to the stored folder `name`, each with its file's size."""
    return _stored.sizes_under(name)


def files_under(name: str) -> Iterator[str]:
    return (file for file, _ in sizes_under(name))


def delete_folder(name: str) -> None:
    _stored.delete_folder(name)


def cached(name: str, make: Callable[[], bytes], is_whole: Callable[[bytes], bool] = bool) -> bytes:
    """Bytes from this host's cache, made and kept if they are missing. The cache may be deleted at any time."""
    cache = local_cache()
    with suppress(OSError):
        # It is not flushed to the disk, so a power cut may have left the file empty.
        if cache.exists(name) and is_whole(data := Path(cache.path(name)).read_bytes()):
            return data
    data = make()
    with suppress(OSError):  # a full disk must not stop people from looking at images
        cache.write(name, [data], len(data), durable=False)
    return data


def copy_to_cache(name: str) -> None:
    """Ahead of its use. A file that is missing, or has no room, is left to whoever reads it."""
    if not local_cache().exists(name):
        with suppress(OSError), default_storage.open(name) as file:
            local_cache().write(name, file.chunks(2**20), file.size, durable=False)


@contextmanager
def scratch_folder(prefix: str = "") -> Iterator[Path]:
    """A temporary folder in the data folder, since the system's is often small."""
    settings.SCRATCH.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix=prefix, dir=settings.SCRATCH, ignore_cleanup_errors=True) as folder:
        yield Path(folder)
