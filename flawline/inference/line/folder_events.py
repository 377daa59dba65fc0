"""What Linux says about a watched folder. Other systems, and network shares, say nothing and are searched instead."""

import os
import sys
import time
from contextlib import suppress
from typing import Literal

Change = Literal["created", "written", "closed", "gone", "folder", "unknown"]


class Silence:
    def watch(self, path: bytes, prefix: bytes) -> None:
        """Report changes in this one folder, with `prefix` before each name."""

    def read(self, seconds: float) -> list[tuple[Change, bytes]]:
        time.sleep(seconds)
        return []

    def close(self) -> None:
        pass


def folder_events() -> Silence:
    if sys.platform == "linux":
        with suppress(OSError):  # the system's limit of listeners is reached
            return _Inotify()
    return Silence()


if sys.platform == "linux":
    from inotify_simple import INotify, flags

    _WANTED = (
        flags.CREATE | flags.MODIFY | flags.CLOSE_WRITE | flags.MOVED_TO | flags.MOVED_FROM | flags.DELETE
    ) | flags.MOVE_SELF

    class _Inotify(Silence):
        def __init__(self) -> None:
            self._inotify = INotify()
            self._prefixes: dict[int, bytes] = {}

        def watch(self, path: bytes, prefix: bytes) -> None:
            with suppress(OSError):  # past the system's limit of watches, searching still finds the files
                self._prefixes[self._inotify.add_watch(path, _WANTED)] = prefix

        def read(self, seconds: float) -> list[tuple[Change, bytes]]:
            changes: list[tuple[Change, bytes]] = []
            for watch, mask, _, name in self._inotify.read(round(seconds * 1000)):
                prefix = self._prefixes.get(watch)
                if mask & (flags.IGNORED | flags.MOVE_SELF):
                    self._prefixes.pop(watch, None)
                if mask & flags.Q_OVERFLOW or (prefix == b"" and not name):
                    changes.append(("unknown", b""))
                elif prefix is not None and name and (change := _change(mask)):
                    changes.append((change, prefix + os.fsencode(name)))
            return changes

        def close(self) -> None:
            self._inotify.close()

    def _change(mask: int) -> Change | None:
        if mask & flags.ISDIR:
            return "folder" if mask & (flags.CREATE | flags.MOVED_TO) else None
        if mask & (flags.DELETE | flags.MOVED_FROM):
            return "gone"
        if mask & (flags.CLOSE_WRITE | flags.MOVED_TO):
            return "closed"
        return "written" if mask & flags.MODIFY else "created"
