"""Starting Ultralytics (written against 8.4.190) from a virtual environment of its own.

It runs offline, with its reports off. It is under the AGPL, so nothing but `yolo_worker.py` imports it.
"""

import json
import os
import subprocess
from pathlib import Path
from typing import Any

import psutil

NAME = "YOLO26n"
_SETTINGS = {
    "YOLO_OFFLINE": "1",
    "YOLO_AUTOINSTALL": "0",
    "YOLO_VERBOSE": "0",
    "ORT_DISABLE_TELEMETRY": "1",
    # Flawline tunes glibc's allocator for training, so its peer gets the same.
    "MALLOC_MMAP_THRESHOLD_": str(2**29),
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}


class Yolo:
    """A process that runs the functions of `yolo_worker.py`."""

    def __init__(self, venv: Path, scratch: Path, threads: int) -> None:
        (scratch / "Ultralytics").mkdir(parents=True, exist_ok=True)
        for font in ("Arial.ttf", "Arial.Unicode.ttf"):  # present, so that they are not downloaded
            (scratch / "Ultralytics" / font).touch()
        self.process = psutil.Popen(
            [venv.absolute() / "bin/python", Path(__file__).with_name("yolo_worker.py")],
            env=os.environ | _SETTINGS | {"YOLO_CONFIG_DIR": str(scratch), "OMP_NUM_THREADS": str(threads)},
            cwd=scratch,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def call(self, function: str, **arguments: Any) -> Any:
        print(json.dumps([function, arguments], default=os.path.abspath), file=self.process.stdin, flush=True)
        if answer := self.process.stdout.readline():
            return json.loads(answer)
        raise SystemExit(f"Ultralytics failed in {function}.")

    def close(self) -> None:
        self.process.communicate()
