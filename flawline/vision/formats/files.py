"""The files of a folder or a zip, by name. Zips are read in place, so nothing is ever unpacked onto the disk."""

import io
import lzma
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO

from flawline.vision.formats import names, text
from flawline.vision.formats.report import ReadReport
from flawline.vision.formats.text import CODE_PAGES, FormatError
from flawline.vision.samples import MAX_IMAGE_NAME

MAX_FILES = 1_000_000
MAX_IMAGE_BYTES = 1536 * 2**20  # 200 megapixels of 16-bit colour, uncompressed
MAX_LABEL_BYTES = 512 * 2**20
MAX_INNER_ZIP_BYTES = 512 * 2**20  # a zip in a zip is held in memory
MAX_ZIP_RATIO = 200  # applies past FREE_ZIP_BYTES, since masks pack a thousandfold
FREE_ZIP_BYTES = 4 * 2**30

_SYSTEM_NAMES = {"__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "@eadir", "system volume information"}
_NOT_UTF8 = re.compile("[\udc80-\udcff]")  # how Python shows the bytes of such a file name
_UTF8_NAME = 0x800
_UNREADABLE = (OSError, EOFError, RuntimeError, ValueError, zipfile.BadZipFile, zlib.error, lzma.LZMAError)
_Member = tuple[zipfile.ZipFile, zipfile.ZipInfo]


class Files(ExitStack):
    def __init__(self, report: ReadReport, encoding: str) -> None:
        super().__init__()
        self.report, self.encoding = report, encoding
        self.root = Path()
        # None stands for the file of that name under `root`.
        self.places: dict[str, _Member | Path | None] = {}
        self._packed = self._unpacked = self._held = 0

    def add_folder(self, root: Path, inside: str = "", deep: bool = True) -> None:
        self.root = root
        seen, waiting, foreign = set(), [inside], []
        while waiting:
            folder = waiting.pop()
            try:
                if (real := (root / folder).resolve()) in seen:  # links may form a loop
                    continue
                seen.add(real)
                with os.scandir(root / folder) as entries:
                    for entry in entries:
                        name = names.join(folder, entry.name)
                        if _is_system(entry.name):
                            continue
                        if entry.is_dir():
                            waiting += [name] if deep else []
                        elif not entry.is_file():
                            self.report.problem(name, "not a file, or a link to one that is missing")
                        elif _NOT_UTF8.search(name):
                            foreign.append(name)
                        else:
                            self._add(proper := names.composed(name), None if proper == name else root / name)
            except OSError as error:
                self.report.problem(folder or root.name, f"the folder cannot be read ({error.strerror})")
        for name, proper in zip(foreign, self._decode_names(map(os.fsencode, foreign), "file names"), strict=True):
            self._add(names.composed(proper), root / name)

    def _decode_names(self, encoded: Iterable[bytes], title: str) -> list[str]:
        """All at once, since one name is too short to tell its encoding."""
        joined = b"\n".join(name.replace(b"\n", b"\r") for name in encoded)
        return self.decode(joined, title, text.ZIP_CODE_PAGES).split("\n") if joined else []

    def _add(self, name: str, place: _Member | Path | None) -> None:
        if len(self.places) >= MAX_FILES:
            raise FormatError(f"An import takes at most {MAX_FILES:,} files. Import the folders one by one.")
        if not names.is_proper(name):
            self.report.problem(name, f"the name has control characters, or over {MAX_IMAGE_NAME} letters")
        elif name in self.places:
            self.report.problem(name, "a second file has this name, and was left out")
        else:
            self.places[name] = place

    def add_zip(self, path: Path) -> None:
        self._packed += path.stat().st_size
        try:
            members = self._members(path, path.name)
        except FormatError as error:
            raise FormatError(f"{path.name}: {error}") from None
        for name, member in members:
            self._add(name, member)

    def open_inner_zips(self) -> None:
        """Show each zip's files as if unpacked where it lies, or in a folder of its name if they would clash."""
        for name in sorted(name for name in self.places if names.suffix_of(name) == ".zip"):
            try:
                members = self._members(self._inner_zip(name), name)
                folder = names.folder_of(name)
                if any(self._clashes(names.join(folder, inner), info) for inner, (_, info) in members):
                    folder = name[:-4]
            except FormatError as error:
                self.report.problem(name, error)
                continue
            for inner, member in members:
                if names.suffix_of(inner) == ".zip":
                    self.report.problem(f"{name}/{inner}", "zips are opened only two deep")
                elif names.join(folder, inner) not in self.places:
                    self._add(names.join(folder, inner), member)

    def _inner_zip(self, name: str) -> Path | IO[bytes]:
        place = self._place(name)
        if isinstance(place, Path):
            self._packed += place.stat().st_size
            return place
        if self._held + place[1].file_size > MAX_INNER_ZIP_BYTES:
            raise FormatError(f"zips in a zip may total {MAX_INNER_ZIP_BYTES >> 20} MB; import this one by itself")
        self._held += place[1].file_size
        return io.BytesIO(self.read(name))

    def _clashes(self, name: str, info: zipfile.ZipInfo) -> bool:
        return name in self.places and zlib.crc32(self.read(name)) != info.CRC

    def _members(self, file: Path | IO[bytes], title: str) -> list[tuple[str, _Member]]:
        try:
            archive = self.enter_context(zipfile.ZipFile(file))
        except _UNREADABLE as error:
            raise FormatError(f"the zip is damaged or incomplete ({error})") from None
        infos = archive.infolist()
        unpacked = self._unpacked + sum(info.file_size for info in infos)
        if unpacked > max(FREE_ZIP_BYTES, MAX_ZIP_RATIO * self._packed):
            raise FormatError(
                f"the zip unpacks to over {FREE_ZIP_BYTES >> 30} GB and over {MAX_ZIP_RATIO} times its own size"
            )
        self._unpacked = unpacked
        old = [info for info in infos if not (info.flag_bits & _UTF8_NAME or info.filename.isascii())]
        decoded = self._decode_names((info.filename.encode("cp437", "replace") for info in old), title)
        for info, name in zip(old, decoded, strict=False):
            info.filename = name
        members = []
        for info in infos:
            parts = [part for part in info.filename.replace("\\", "/").split("/") if part not in ("", ".")]
            if ".." in parts or info.filename.startswith(("/", "\\")) or info.filename[1:3] in (":/", ":\\"):
                self.report.problem(info.filename, "the name leads outside the zip")
            elif stat.S_ISLNK(info.external_attr >> 16):
                self.report.problem(info.filename, "links in a zip are not followed")
            elif parts and not info.filename.endswith(("/", "\\")) and not any(map(_is_system, parts)):
                members.append((names.composed("/".join(parts)), (archive, info)))
        return members

    def _place(self, name: str) -> _Member | Path:
        return self.places[name] or self.root / name

    def size(self, name: str) -> int:
        place = self._place(name)
        return place.stat().st_size if isinstance(place, Path) else place[1].file_size

    @contextmanager
    def _opened(self, name: str) -> Iterator[tuple[IO[bytes], int]]:
        place = self.places[name]
        if isinstance(place, tuple):
            if place[1].flag_bits & 1:
                raise FormatError("the zip has a password; unpack it first")
            with place[0].open(place[1]) as member:
                yield member, place[1].file_size
        else:
            with open(place or f"{self.root}/{name}", "rb") as file:  # noqa: PTH123 (a Path costs as much as the read)
                yield file, os.fstat(file.fileno()).st_size

    def read(self, name: str, limit: int = MAX_IMAGE_BYTES) -> bytes:
        try:
            with self._opened(name) as (file, size):
                if size > limit:
                    raise FormatError(f"the file is above the limit of {limit >> 20:,} MB")
                return file.read(size + 1)
        except _UNREADABLE as error:
            raise FormatError(f"the file cannot be read ({getattr(error, 'strerror', None) or error})") from None

    def text(self, name: str) -> str:
        return self.decode(self.read(name, MAX_LABEL_BYTES), name)

    def decode(self, data: bytes, name: str, likely: tuple[str, ...] = CODE_PAGES) -> str:
        decoded, encoding = text.decode(data, self.encoding, likely)
        if encoding != "utf_8":
            self.report.encodings.setdefault(encoding.replace("_", "-"), name)
        return decoded


def _is_system(part: str) -> bool:
    return part.startswith((".", "~$")) or part.lower() in _SYSTEM_NAMES
