"""Where an export goes: a folder or a zip, under names that are safe on every system."""

import re
import shutil
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from flawline.errors import UserError
from flawline.vision.formats import names

_FORBIDDEN = re.compile(r'[\x00-\x1f<>:"|?*\\]|^[. ]|[. ]$|^~(?=\$)|^(?=(con|prn|aux|nul|com\d|lpt\d)(\.|$))', re.I)
_MAX_PART_BYTES = 220
_PACKED = (".jpg", ".jpeg", ".png", ".webp")


def safe_path(name: str) -> str:
    return "/".join(_safe_part(part) for part in name.split("/") if part) or "_"


def _safe_part(part: str) -> str:
    part = _FORBIDDEN.sub("_", part)
    if len(part.encode()) > _MAX_PART_BYTES:
        return part.encode()[: _MAX_PART_BYTES - 40].decode(errors="ignore") + part[-10:]
    return part


class Output:
    def __init__(self, target: Path | zipfile.ZipFile, stack: ExitStack) -> None:
        self._target, self._stack = target, stack
        self._folders: set[str] = set()
        self._streams: dict[str, tuple[bytes | IO[bytes], ...]] = {}
        self._now = time.localtime()[:6]

    def write(self, name: str, data: bytes) -> None:
        if isinstance(self._target, Path):
            with self._create(name) as file:
                file.write(data)
        else:
            self._target.writestr(self._entry(name), data, compresslevel=1)

    def scratch(self) -> IO[bytes]:
        return self._stack.enter_context(tempfile.TemporaryFile())

    def assemble(self, name: str, *pieces: bytes | IO[bytes]) -> None:
        """Make a file of these pieces at the end, so that scratch files among them can grow until then."""
        self._streams[name] = pieces

    def stream(self, name: str) -> IO[bytes]:
        self.assemble(name, file := self.scratch())
        return file

    def finish(self) -> None:
        for name, pieces in self._streams.items():
            with self._create(name) as file:
                for piece in pieces:
                    if isinstance(piece, bytes):
                        file.write(piece)
                    else:
                        piece.seek(0)
                        shutil.copyfileobj(piece, file)

    def _entry(self, name: str) -> zipfile.ZipInfo:
        entry = zipfile.ZipInfo(name, self._now)
        entry.compress_type = zipfile.ZIP_STORED if name.lower().endswith(_PACKED) else zipfile.ZIP_DEFLATED
        entry.external_attr = 0o644 << 16
        return entry

    def _create(self, name: str) -> IO[bytes]:
        if isinstance(self._target, zipfile.ZipFile):
            return self._target.open(self._entry(name), "w", force_zip64=True)
        if (folder := names.folder_of(name)) not in self._folders:
            (self._target / folder).mkdir(parents=True, exist_ok=True)
            self._folders.add(folder)
        return open(f"{self._target}/{name}", "xb")  # noqa: PTH123 (a Path costs as much as the write)


@contextmanager
def open_output(path: Path) -> Iterator[Output]:
    """Nothing appears at `path` until all is written: half an export would pass for a smaller data set."""
    is_zip, shown, path = path.suffix.lower() == ".zip", path, path.resolve()
    if path.exists() and (any(path.iterdir()) if path.is_dir() else path.stat().st_size or not is_zip):
        raise UserError(f"{shown} already exists and is not empty. Choose another name, or delete it first.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        home = path if path.is_dir() and not is_zip else path.parent
        with tempfile.TemporaryDirectory(prefix=".export-", dir=home) as scratch:
            staged = Path(scratch, "export")
            with ExitStack() as stack:
                output = Output(stack.enter_context(zipfile.ZipFile(staged, "w")) if is_zip else staged, stack)
                yield output
                output.finish()
            if home == path:
                for entry in list(staged.iterdir()):
                    entry.rename(path / entry.name)
            else:
                staged.replace(path)
    except OSError as error:
        raise UserError(f"{shown} could not be written: {error}") from error
