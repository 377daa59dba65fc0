"""Reading every stored file while people add and delete them."""

import errno
import hashlib
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple, cast

from django.conf import settings
from django.core.files.storage import default_storage

from flawline.platform.keeping.inventory import Inventory, Owned, State, file_kinds
from flawline.platform.keeping.rows import snapshot
from flawline.platform.parallel import in_parallel

Progress = Callable[[float, float | None, str], None]

SETTLE_SECONDS = 2.0  # between a file's coming or going and its row's
_MOST_SNAPSHOTS = 10


class Content(NamedTuple):
    file: IO[bytes]
    size: int
    digest: str


Keep = Callable[[str, Content], None]


def no_progress(done: float, total: float | None, stage: str) -> None:
    pass


def spool() -> IO[bytes]:
    return SpooledTemporaryFile(2**21, dir=str(settings.HOME))


def hashed(file: IO[bytes]) -> Content:
    """Ready to be read again. A download cannot seek, so it is copied."""
    again, digest, size = file if file.seekable() else spool(), hashlib.sha256(), 0
    while block := file.read(2**18):
        digest.update(block)
        size += len(block)
        if again is not file:
            again.write(block)
    if again is not file:
        file.close()
    again.seek(0)
    return Content(again, size, digest.hexdigest())


@contextmanager
def snapshot_with_files(inventory: Inventory, progress: Progress, keep: Keep | None = None) -> Iterator[None]:
    """A snapshot of the database, all of whose files have been read, and handed to `keep` if that is given.

    The long read comes first, so a snapshot only has to catch up. If one of its files has gone, someone may have just
    deleted the row too: the file is lost only if a later snapshot still owns it.
    """
    fresh_losses = _read_due(inventory, progress, keep)
    for left in reversed(range(_MOST_SNAPSHOTS)):
        if fresh_losses:
            time.sleep(SETTLE_SECONDS)
        with snapshot():
            fresh_losses = _read_due(inventory, progress, keep)
            if not fresh_losses or not left:
                yield
                return


def _read_due(inventory: Inventory, progress: Progress, keep: Keep | None) -> int:
    inventory.take_stock(kind for kind in file_kinds().values() if (kind.backed_up if keep else kind.describe))
    total, fresh_losses = inventory.count_due(), 0
    for done, (owned, fresh, found) in enumerate(in_parallel(lambda due: (*due, _opened(due[0])), inventory.due())):
        progress(done, total, "Reading files")
        if isinstance(found, Content):
            with found.file:
                if keep:
                    keep(owned.name, found)
            inventory.meet(owned.name, "sound" if owned.digest in ("", found.digest) else "damaged")
        else:
            inventory.meet(owned.name, found)
            fresh_losses += fresh and found == "missing"
    return fresh_losses


def _opened(owned: Owned) -> Content | State:
    try:
        return hashed(cast(IO[bytes], default_storage.open(owned.name).file))
    except FileNotFoundError:
        return "missing"
    except OSError as error:
        if error.errno in (errno.EIO, errno.EACCES, errno.EISDIR):  # the file's own fault, not the store's
            return "unreadable"
        raise
