"""Image files, each stored once under its content hash."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from django.core.files.storage import default_storage
from django.db import transaction

from flawline.annotations.models import ImageFile
from flawline.platform.parallel import in_parallel
from flawline.platform.storage import cached, copy_to_cache, is_remote, read_bytes, save_bytes
from flawline.vision.images import ImageError, ImageInfo

Item = TypeVar("Item")


def stored_name(digest: str) -> str:
    return f"images/{digest[:2]}/{digest}"


def read_file(digest: str) -> bytes:
    """From S3 it comes by way of this host's cache, and each copy is checked against its hash."""
    name = stored_name(digest)
    if not is_remote():
        return read_bytes(name)

    def is_whole(data: bytes) -> bool:
        return hashlib.sha256(data).hexdigest() == digest

    def download() -> bytes:
        if not is_whole(data := read_bytes(name)):
            raise ImageError(f"The stored file {name} is damaged. `flawline verify` lists all such files.")
        return data

    return cached(name, download, is_whole)


def fetched_ahead(items: Iterable[Item], files_of: Callable[[Item], Iterable[str]] | None = None) -> Iterator[Item]:
    """The same items, each once `read_file` has its files at hand. S3 is asked for many at once.

    The items are digests, unless `files_of` gives each one's.
    """

    def fetch(item: Item) -> Item:
        for digest in files_of(item) if files_of else [str(item)]:
            copy_to_cache(stored_name(digest))
        return item

    return in_parallel(fetch, items) if is_remote() else iter(items)


def describe_file(data: bytes, info: ImageInfo) -> ImageFile:
    digest, (width, height) = hashlib.sha256(data).hexdigest(), info.size
    return ImageFile(digest, len(data), info.format, width, height, info.channels, info.depth, info.orientation)


def store_files(files: Sequence[tuple[ImageFile, bytes]]) -> None:
    """Store a batch. Call it outside a transaction, before writing the rows that point to these files."""
    known = set(ImageFile.objects.filter(pk__in=[file.pk for file, _ in files]).values_list("pk", flat=True))
    contents = {file.pk: data for file, data in files}

    def store(digest: str) -> None:
        if digest not in known or not default_storage.exists(stored_name(digest)):
            save_bytes(stored_name(digest), contents[digest])

    list(in_parallel(store, contents))
    # In one order, or two imports of the same pictures could each wait for a row of the other.
    new = sorted((file for file, _ in files if file.pk not in known), key=lambda file: file.pk)
    ImageFile.objects.bulk_create(new, ignore_conflicts=True)


def delete_unused_files(digests: Sequence[str]) -> None:
    """Of these files, delete those that no image and no version holds."""
    for start in range(0, len(digests), 200):
        with transaction.atomic():
            # Locked first, so that an import cannot point to a file between the check and its deletion.
            batch = ImageFile.objects.filter(pk__in=digests[start : start + 200])
            list(batch.order_by("pk").select_for_update().values_list("pk"))
            unused = list(batch.filter(images=None, version_items=None).values_list("pk", flat=True))
            ImageFile.objects.filter(pk__in=unused).delete()
            list(in_parallel(default_storage.delete, map(stored_name, unused)))
