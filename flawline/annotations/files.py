"""Image files, each stored once under its content hash."""

import hashlib
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from django.core.files.storage import default_storage
from django.db import transaction

from flawline.annotations.models import ImageFile
from flawline.platform.storage import read_bytes, save_bytes
from flawline.vision.images import ImageInfo

# Writes wait on the disk's flush or on S3, and many can wait at once.
_WRITERS = 16


def stored_name(digest: str) -> str:
    return f"images/{digest[:2]}/{digest}"


def read_file(digest: str) -> bytes:
    return read_bytes(stored_name(digest))


def describe_file(data: bytes, info: ImageInfo) -> ImageFile:
    digest, (width, height) = hashlib.sha256(data).hexdigest(), info.size
    return ImageFile(digest, len(data), info.format, width, height, info.channels, info.depth, info.orientation)


def store_files(files: Sequence[tuple[ImageFile, bytes]]) -> None:
    """Store a batch. Call it outside a transaction, before writing the rows that point to these files."""
    known = set(ImageFile.objects.filter(pk__in=[file.pk for file, _ in files]).values_list("pk", flat=True))

    def store(digest: str, data: bytes) -> None:
        if digest not in known or not default_storage.exists(stored_name(digest)):
            save_bytes(stored_name(digest), data)

    contents = {file.pk: data for file, data in files}
    with ThreadPoolExecutor(_WRITERS) as pool:
        list(pool.map(store, contents, contents.values()))
    ImageFile.objects.bulk_create([file for file, _ in files if file.pk not in known], ignore_conflicts=True)


def delete_unused_files(digests: Sequence[str]) -> None:
    """Of these files, delete those that no image and no version holds."""
    for start in range(0, len(digests), 200):
        with transaction.atomic():
            # Locked first, so that an import cannot point to a file between the check and its deletion.
            batch = ImageFile.objects.filter(pk__in=digests[start : start + 200])
            list(batch.select_for_update().values_list("pk"))
            unused = list(batch.filter(images=None, version_items=None).values_list("pk", flat=True))
            ImageFile.objects.filter(pk__in=unused).delete()
            for digest in unused:
                default_storage.delete(stored_name(digest))
