"""Child processes that do not outlive their parent."""

import os
import subprocess
import sys
import threading
import time
from collections.abc import Callable

import psutil

PARENT = "FLAWLINE_PARENT_PID"


def spawn(function: str, *args: object, **variables: str) -> subprocess.Popen[bytes]:
    """Call a function by dotted path, with its arguments as text, in a new process that has Django set up."""
    # -P keeps the user's working folder off the import path.
    command = [sys.executable, "-P", "-m", "flawline.platform.jobs.child", function, *map(str, args)]
    environment = {**os.environ, **variables, PARENT: str(os.getpid())}
    # In a group of its own, it leaves Ctrl+C to the parent. In another session, Linux would ignore its priority.
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, env=environment, process_group=0)


def exit_with_parent(last_words: Callable[[], object]) -> None:
    def watch() -> None:
        try:
            parent = psutil.Process(int(os.environ[PARENT]))
            while parent.is_running() and parent.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.3)
        finally:
            try:
                last_words()
            finally:
                os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
