import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from flawline.platform.folders import flush_folder


@contextmanager
def written_whole(path: Path) -> Iterator[Path]:
    """An empty file that only its owner can read. It takes the place of `path` if the block ends well."""
    handle, name = tempfile.mkstemp(".partial", ".flawline-", path.parent)
    os.close(handle)
    partial = Path(name)
    try:
        yield partial
        with partial.open("r+b") as file:
            os.fsync(file.fileno())
        partial.replace(path)
        flush_folder(path.parent)
    finally:
        partial.unlink(missing_ok=True)
