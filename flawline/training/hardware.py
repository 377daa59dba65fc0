import os
import platform
import re
from pathlib import Path


def cpu_name() -> str:
    """Such as "AMD EPYC 7B13, 4 cores"."""
    info = Path("/proc/cpuinfo")
    named = re.search(r"^model name\s*: (.+)", info.read_text(), re.MULTILINE) if info.exists() else None
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"{named[1] if named else platform.processor() or platform.machine()}, {cores} core{'s' * (cores != 1)}"
