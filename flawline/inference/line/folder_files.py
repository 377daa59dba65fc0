"""The files of a watched folder: finding those that are new, and moving or deleting those that are done."""

import itertools
import os
import shutil
import sqlite3
import stat
import time
from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from flawline.errors import UserError
from flawline.inference.line.folder_events import folder_events
from flawline.inference.line.settings import FolderIntake
from flawline.inference.line.spool import FileMark, Spool
from flawline.vision.images import SUFFIXES

Found = tuple[bytes, os.stat_result]
_SUFFIXES = tuple(suffix.encode() for suffix in SUFFIXES)
_BATCH = 500
_LITTLE_SPACE = 2**30  # or a tenth of a small disk


def is_image(name: bytes) -> bool:
    """A hidden file is none: programs write under such a name, and rename the file when it is whole."""
    return name.lower().endswith(_SUFFIXES) and not name.rpartition(b"/")[2].startswith(b".")


def is_unchanged(mark: FileMark | None, status: os.stat_result) -> bool:
    return mark is not None and (mark.size, mark.modified) == (status.st_size, status.st_mtime_ns)


def oldest_first(files: Iterable[Found]) -> list[Found]:
    return sorted(files, key=lambda found: (found[1].st_mtime_ns, found[0]))


def check_folder(settings: FolderIntake) -> None:
    folder = Path(settings.path).resolve()
    try:
        os.scandir(folder).close()
    except OSError as error:
        raise UserError(f"The watched folder {folder} cannot be read: {error.strerror}.") from None
    if settings.after != "keep" and not os.access(folder, os.W_OK):
        raise UserError(f"The watched folder {folder} is read-only, so its files cannot be {settings.after}d.")
    if settings.after == "move":
        if (target := Path(settings.move_to).resolve()) == folder:
            raise UserError(f"Inspected files cannot be moved to {target}, which is the watched folder itself.")
        try:
            target.mkdir(exist_ok=True)
        except OSError as error:
            raise UserError(f"The folder {target} for inspected files cannot be made: {error.strerror}.") from None


class FolderFiles:
    """What has been seen is in the spool. Memory holds eight bytes for each name."""

    def __init__(self, settings: FolderIntake, spool: Spool) -> None:
        self._settings, self._spool = settings, spool
        self.folder = Path(settings.path).resolve()
        self.root = os.fsencode(self.folder).rstrip(b"/") + b"/"
        self._target = Path(settings.move_to).resolve() if settings.after == "move" else None
        self._listed: dict[bytes, array[int]] = {}  # the hashes of each folder's names, at the last look
        self.events = folder_events()
        self.problem = self.space_warning = ""

    def identity(self) -> tuple[int, int]:
        """It changes when a share is mounted on the folder."""
        status = self.folder.stat()
        return status.st_dev, status.st_ino

    def pass_over_old(self, started: float) -> int:
        """At the first start on this folder, mark what was there before, unless it is wanted. Gives how many."""
        known = self._spool.note("folder") == self.root
        if self._settings.existing or not known:
            self._spool.forget_all(only_unread=known)
        if known:
            return 0
        for batch in () if self._settings.existing else self._batches():
            now = time.time()
            old = ((name, status) for name, status in batch if not started <= status.st_ctime <= now)
            self._spool.remember(FileMark(name, status.st_size, status.st_mtime_ns) for name, status in old)
        self._spool.write_note("folder", self.root)
        return self._spool.count_marks()

    def search(self) -> tuple[list[Found], list[FileMark]]:
        """The files that are new or changed, oldest first, and those that are still to be moved or deleted."""
        new, leaving, known, marked = [], [], 0, self._spool.count_marks()
        total, _, free = shutil.disk_usage(self.folder)
        full = free < min(_LITTLE_SPACE, total / 10)
        self.space_warning = "The watched folder's disk is nearly full." if full else ""
        self._listed.clear()  # of subfolders that have gone
        for batch in self._batches():
            marks = self._spool.marks([name for name, _ in batch])
            known += len(marks)
            for name, status in batch:
                if not is_unchanged(marks.get(name), status):
                    new.append((name, status))
                elif marks[name].leaving:
                    leaving.append(marks[name])
        # A folder with no known file may be the empty mount point of a share, whose files will be back.
        if 0 < known < marked:
            self._forget_missing()
        return oldest_first(new), leaving

    def glance(self) -> list[Found]:
        """Only the files whose names are new. In a full folder, that takes a small part of the time of a search."""
        new: list[Found] = []
        for prefix, before in list(self._listed.items()):
            try:
                names = os.listdir(self.root + prefix)  # noqa: PTH208
            except OSError:
                self._listed.pop(prefix, None)  # a search finds it again, or reports the fault
                continue
            self._listed[prefix] = listed = array("q", map(hash, names))
            for name in (prefix + names[place] for place in np.flatnonzero(~np.isin(listed, before))):
                with suppress(OSError):
                    if is_image(name):
                        new.append((name, os.stat(self.root + name)))  # noqa: PTH116
                    elif stat.S_ISDIR(os.lstat(self.root + name).st_mode) and self.enters(name):
                        new += self.walk(name + b"/")
        return oldest_first(new)

    def enters(self, name: bytes) -> bool:
        """Whether this subfolder is watched."""
        hidden = name.rpartition(b"/")[2].startswith(b".")
        return self._settings.subfolders and not hidden and self.folder / os.fsdecode(name) != self._target

    def walk(self, prefix: bytes = b"") -> Iterator[Found]:
        """Each folder is watched before it is listed, so that no file falls between the two."""
        prefixes = [prefix]
        while prefixes:
            prefix, listed = prefixes.pop(), array("q")
            self.events.watch(self.root + prefix, prefix)
            # A subfolder may go at any time, or be closed to us.
            with suppress(*(OSError,) if prefix else ()), os.scandir(self.root + prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    listed.append(hash(entry.name))
                    with suppress(FileNotFoundError):
                        if is_image(name) and entry.is_file():
                            yield name, entry.stat()
                        elif entry.is_dir(follow_symlinks=False) and self.enters(name):
                            prefixes.append(name + b"/")
                self._listed[prefix] = listed

    def clear_away(self, marks: list[FileMark]) -> None:
        """Move or delete inspected files. One that was written again since then is a new image, and stays."""
        cleared = []
        for mark in marks if self._settings.after != "keep" else ():
            path = self.folder / os.fsdecode(mark.name)
            try:
                if is_unchanged(mark, path.stat()):
                    self._clear(path)
                    cleared.append(mark)
                self.problem = ""
            except OSError as error:
                if os.path.lexists(path):
                    self.problem = f"Inspected files cannot be {self._settings.after}d: {error.strerror}."
        with suppress(sqlite3.Error):  # a later search forgets them
            self._spool.forget(cleared)

    def _clear(self, path: Path) -> None:
        if not self._target:
            path.unlink()
            return
        first = self._target / path.relative_to(self.folder)
        first.parent.mkdir(parents=True, exist_ok=True)
        # Cameras use names again, and a move must overwrite nothing.
        stamp = path.stat().st_mtime_ns
        others = (first.with_stem(f"{first.stem}.{stamp + step}") for step in itertools.count())
        shutil.move(path, next(each for each in itertools.chain([first], others) if not os.path.lexists(each)))

    def _batches(self) -> Iterator[list[Found]]:
        files = self.walk()
        while batch := list(itertools.islice(files, _BATCH)):
            yield batch

    def _forget_missing(self) -> None:
        name = b""
        while marks := self._spool.marks_after(name, _BATCH):
            if missing := [mark for mark in marks if _is_missing(self.root + mark.name)]:
                self._spool.forget(missing)
            name = marks[-1].name


def _is_missing(path: bytes) -> bool:
    """Any other fault, as of a share that has just dropped out, is raised."""
    try:
        os.lstat(path)
    except (FileNotFoundError, NotADirectoryError):
        return True
    return False
