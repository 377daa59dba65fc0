"""What this computer has to work with."""

import json
import logging
import os
import platform
import re
import shutil
import subprocess
import sys
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

logger = logging.getLogger(__name__)

VISIBLE_GPUS = "CUDA_VISIBLE_DEVICES"
KERNEL_COUNTERS = Path("/proc/vmstat")


@dataclass(frozen=True)
class Gpu:
    uuid: str
    name: str
    memory: int  # bytes
    number: str  # as CUDA_VISIBLE_DEVICES names it


def processor_name() -> str:
    named = _search(Path("/proc/cpuinfo"), r"^model name\s*: (.+)")
    return named or platform.processor() or platform.machine()


def physical_cores() -> int:
    return import_module("joblib").cpu_count(
        only_physical_cores=True
    )  # it knows a container's limits, and loads slowly


def usable_gpus() -> list[Gpu]:
    """PyTorch is asked, since a driver may list a GPU that this build cannot use. That takes seconds."""
    if not shutil.which("nvidia-smi"):
        return []
    listing = subprocess.run([sys.executable, "-P", "-m", "flawline.nets.devices"], capture_output=True, text=True)
    found = [] if listing.returncode else json.loads(listing.stdout.splitlines()[-1])
    if not found:
        logger.warning("This host has NVIDIA's driver, but PyTorch can use no GPU. %s", listing.stderr[-500:].strip())
    allowed = os.environ.get(VISIBLE_GPUS, "").replace(",", " ").split()
    return [Gpu(**gpu, number=allowed[index] if allowed else str(index)) for index, gpu in enumerate(found)]


def memory_kills() -> int:
    """How many processes Linux has killed for lack of memory, in containers too."""
    return int(_search(KERNEL_COUNTERS, r"^oom_kill (\d+)") or 0)


def _search(path: Path, pattern: str) -> str | None:
    found = re.search(pattern, path.read_text(), re.MULTILINE) if path.exists() else None
    return found[1] if found else None
