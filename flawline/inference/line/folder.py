"""Taking images from a watched folder: each one once, in the order of their arrival, and none before it is whole."""

import logging
import math
import os
import stat
import threading
import time
import zlib
from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

from flawline.inference.line.engine import Engine
from flawline.inference.line.folder_events import Change
from flawline.inference.line.folder_files import FolderFiles, Found, is_image, is_unchanged, oldest_first
from flawline.inference.line.parts import Arrival
from flawline.inference.line.settings import FolderIntake
from flawline.inference.line.spool import FileMark, Spool
from flawline.vision.images import ImageError, probe

MAX_FILE_BYTES = 512 * 2**20
_TICK = 0.02
_UNWRITTEN = bytes(1024)
_BROKEN = -1  # as a checksum, it matches no later file
_LEAST_PAUSE, _LONGEST_LOOK = 0.1, 30
_GLANCE_SHARE, _SEARCH_SHARE = 0.2, 0.02  # of one core
_IDLE_SEARCH_SHARE = 0.002  # while the system reports the files

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _File:
    product: int
    arrived: float  # by the monotonic clock
    state: Literal["open", "closed", "unknown"] = "unknown"
    seen: FileMark | None = None  # at the last look
    resting_since: float = 0
    due: float = 0
    searched: bool = False  # no report led to it
    unseen: float = 0  # seconds that it had lain there when it was found


class _Changed(Exception):
    """The file changed while it was read."""


class WatchedFolder:
    name = "folder"

    def __init__(self, settings: FolderIntake, spool: Spool, engine: Engine) -> None:
        self._settings, self._spool, self._engine = settings, spool, engine
        self._files = FolderFiles(settings, spool)
        self._ready: OrderedDict[bytes, _File] = OrderedDict()
        self._resting: dict[bytes, _File] = {}
        self._taken: dict[bytes, FileMark] = {}  # handed over, and not yet in the spool
        self._found: deque[tuple[list[Found], float]] = deque()  # with the longest that they can have lain there
        self._looked, self._identity = time.monotonic(), self._files.identity()
        self._recorded: deque[list[FileMark]] = deque()
        self._reported, self._fault, self._checked = False, "", 0.0
        self._looking_since: float | None = None
        self._stopping, self._search_now = threading.Event(), threading.Event()
        self._clearing = ThreadPoolExecutor(1, "clearing")
        self._thread = threading.Thread(target=self._run, name="folder", daemon=True)

    @property
    def problem(self) -> str:
        return self._unreadable or self._files.problem or self._files.space_warning

    @property
    def readable(self) -> bool:
        return not self._unreadable

    @property
    def _unreadable(self) -> str:
        """A share that has dropped out may hang, and never fail."""
        hangs = self._looking_since and time.monotonic() > self._looking_since + _LONGEST_LOOK and not self._reported
        return self._fault or ("The watched folder does not answer." if hangs else "")

    def start(self, started: float) -> int:
        """Gives the number of files that are passed over because they were there before the first start."""
        old = self._files.pass_over_old(started)
        self._engine.files_recorded = self._on_recorded
        before = time.thread_time()
        found, self._first_cost = self._search(), time.thread_time() - before
        for name, status in found:
            # These came while the station was stopped, and their verdicts must show their true age.
            self._offer(name, status, age=_age(status))
        self._thread.start()
        threading.Thread(target=self._keep_searching, name="searching", daemon=True).start()
        return old

    def stop(self) -> None:
        self._stopping.set()
        self._search_now.set()
        if self._thread.is_alive():
            self._thread.join(5)

    def close(self) -> None:
        self._clearing.shutdown()
        self._files.events.close()

    def _on_recorded(self, marks: list[FileMark]) -> None:
        self._recorded.append(marks)
        if leaving := [mark for mark in marks if mark.leaving]:
            self._clearing.submit(self._files.clear_away, leaving)

    def _search(self) -> list[Found]:
        new, leaving = self._files.search()
        if leaving:
            self._clearing.submit(self._files.clear_away, leaving).result()
        return new

    def _look_around(self, find: Callable[[], list[Found]]) -> None:
        """A share's clock may be wrong, but a new file is no older than the last look, unless it was just mounted."""
        self._looking_since = began = time.monotonic()
        identity, found = self._files.identity(), find()
        same = self._identity == identity == self._files.identity()
        self._found.append((found, time.monotonic() - self._looked if same else math.inf))
        self._looked, self._identity, self._looking_since = began, identity, None

    def _keep_searching(self) -> None:
        """The only source of files on a share, and a safety net elsewhere."""
        searched, cost, pause = time.monotonic(), self._first_cost, _LEAST_PAUSE
        while True:
            asked = self._search_now.wait(pause)
            self._search_now.clear()
            if self._stopping.is_set():
                return
            rest = max(5, cost / _IDLE_SEARCH_SHARE) if self._reported else cost / _SEARCH_SHARE
            before, pause = time.thread_time(), _LEAST_PAUSE
            try:
                if asked or self._fault or time.monotonic() > searched + rest:
                    self._look_around(self._search)
                    searched, cost, self._fault = time.monotonic(), time.thread_time() - before, ""
                elif not self._reported:
                    self._look_around(self._files.glance)
                    pause = max(pause, (time.thread_time() - before) / _GLANCE_SHARE)
            except Exception as error:
                self._fault, self._reported = f"The watched folder cannot be searched: {_cause(error)}.", False
                pause = 1

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._step()
            except Exception:  # the next search finds the file again
                log.exception("A file of the watched folder could not be taken.")
                self._search_now.set()
                self._stopping.wait(1)

    def _step(self) -> None:
        room = bool(self._ready) and self._engine.wait_for_room(_TICK)
        self._heed(self._files.events.read(0 if self._ready else _TICK))
        while self._recorded:
            for mark in self._recorded.popleft():
                if (taken := self._taken.get(mark.name)) and taken[:3] == mark[:3]:
                    del self._taken[mark.name]
        while self._found:
            found, longest = self._found.popleft()
            for name, status in found:
                self._offer(name, status, unseen=min(_age(status), longest))
        if (now := time.monotonic()) > self._checked + _TICK:
            self._checked = now
            for name in [name for name, file in self._resting.items() if file.due <= now]:
                self._ready[name] = self._resting.pop(name)
        if self._ready and (room or self._engine.wait_for_room(0)):
            self._look_at(*self._ready.popitem(last=False))
        self._engine.behind_since = next(iter(self._ready.values())).arrived if self._ready else None

    def _heed(self, changes: list[tuple[Change, bytes]]) -> None:
        gone, now = [], time.monotonic()
        for change, name in changes:
            if change == "unknown":  # reports were lost
                for each in self._resting.values():
                    each.state, each.due = "unknown", now
                self._reported = False
                self._search_now.set()
            elif change == "folder" and self._files.enters(name):
                for found in oldest_first(self._files.walk(name + b"/")):
                    self._offer(*found)
            elif change != "folder" and is_image(name):
                file = self._ready.pop(name, None) or self._resting.pop(name, None)
                if change == "gone":
                    self._taken.pop(name, None)
                    gone.append(name)
                    continue
                file = file or _File(self._engine.products.chosen, now)
                # A link is created and never closed.
                file.state = "closed" if change == "closed" else "open" if change == "written" else "unknown"
                file.arrived, file.resting_since, file.seen, file.searched, file.unseen = now, now, None, False, 0
                file.due = now + (self._settings.patience if file.state == "open" else self._settings.settle)
                (self._ready if change == "closed" else self._resting)[name] = file
        if marks := [mark for name in gone for mark in self._spool.marks([name]).values()]:
            self._spool.forget(marks)

    def _offer(self, name: bytes, status: os.stat_result, age: float = 0, unseen: float = 0) -> None:
        """Both make its verdict older, but only `age` counts as time that it has rested."""
        if name not in self._ready and name not in self._resting and not is_unchanged(self._taken.get(name), status):
            since, seen = time.monotonic() - age, FileMark(name, status.st_size, status.st_mtime_ns)
            due = since + self._settings.settle
            file = _File(self._engine.products.chosen, since, "unknown", seen, since, due, searched=True, unseen=unseen)
            (self._ready if age >= self._settings.settle else self._resting)[name] = file

    def _look_at(self, name: bytes, file: _File) -> None:
        """Hand the file over, let it rest for another look, or drop it as one that is known."""
        path, now, settings = self._files.root + name, time.monotonic(), self._settings
        try:
            status = os.stat(path)  # noqa: PTH116
        except OSError:
            return None
        known = self._taken.get(name) or self._spool.marks([name]).get(name)
        if is_unchanged(known, status) or not stat.S_ISREG(status.st_mode):
            return None
        mark = FileMark(name, status.st_size, status.st_mtime_ns)
        if file.seen and file.seen != mark:
            file.arrived, file.resting_since, file.unseen = now, now, 0
        file.seen, rested = mark, now - file.resting_since
        if file.state != "closed" and rested < settings.settle:
            return self._rest(name, file, settings.settle - rested)
        try:
            data, fault = _read(path, mark)
        except _Changed:
            self._ready[name] = file
            return self._ready.move_to_end(name, last=False)
        needed = 0.0
        if fault and status.st_size <= MAX_FILE_BYTES:
            needed = settings.patience
        elif data.endswith(_UNWRITTEN):  # black pixels, or space that the writer has reserved and not yet filled
            filled = file.state == "closed" and status.st_blocks * 512 >= status.st_size
            needed = settings.settle if filled else settings.patience
        if rested < needed:
            return self._rest(name, file, min(needed - rested, max(settings.settle, rested)))
        mark = mark._replace(checksum=_BROKEN if fault else zlib.crc32(data), leaving=settings.after != "keep")
        if known and _is_same_image(known, mark, data):
            if name in self._taken:  # marked now, it would be skipped if the runner stopped before its verdict
                return self._rest(name, file, settings.settle)
            self._taken[name] = mark
            return self._engine.pass_over(mark._replace(leaving=known.leaving))
        self._taken[name], self._reported = mark, not file.searched
        shown = name.decode(errors="replace")
        return self._engine.take_file(Arrival(data, shown, file.product, file.arrived, mark, fault, file.unseen))

    def _rest(self, name: bytes, file: _File, seconds: float) -> None:
        file.due = time.monotonic() + seconds
        self._resting[name] = file


def _age(status: os.stat_result) -> float:
    return max(0, time.time() - max(status.st_mtime, status.st_ctime))


def _read(path: bytes, mark: FileMark) -> tuple[bytes, str]:
    """The file's bytes, and why they are not a whole image, if so."""
    if mark.size > MAX_FILE_BYTES:
        return b"", f"the file is above the limit of {MAX_FILE_BYTES // 2**20} MB"
    data = b""
    try:
        with open(path, "rb") as file:  # noqa: PTH123
            data = file.read(mark.size)
            if not is_unchanged(mark, os.fstat(file.fileno())):
                raise _Changed
        probe(data, whole=True)
    except (OSError, ImageError) as error:
        return data, _cause(error)
    return data, ""


def _is_same_image(known: FileMark, mark: FileMark, data: bytes) -> bool:
    """A copy has its time set back once it is closed, and a few bytes may follow an image's last pixel."""
    written_again = mark.size == known.size and mark.modified > known.modified
    return not written_again and zlib.crc32(data[: known.size]) == known.checksum


def _cause(error: Exception) -> str:
    return getattr(error, "strerror", None) or str(error)
