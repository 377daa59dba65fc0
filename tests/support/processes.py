"""Starting servers on 127.0.0.1 and ending them, for the tests and the benchmarks."""

import socket
import subprocess
import time
from contextlib import suppress

import psutil

HOST = "127.0.0.1"


def free_port():
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return probe.getsockname()[1]


def wait_for(condition, seconds=120):
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError):
            if result := condition():
                return result
        time.sleep(0.05)
    raise AssertionError(f"{condition} was not met in {seconds} s")


def start_server(command, environment, log, ready, seconds=120, cwd=None):
    """Gives the process once `ready()` is true. One that does not get so far is ended."""
    with log.open("ab") as file:
        streams = {"stdin": subprocess.DEVNULL, "stdout": file, "stderr": file}
        process = psutil.Popen(list(map(str, command)), env=environment, cwd=cwd, **streams)
    try:
        wait_for(lambda: process.poll() is not None or ready(), seconds)
        assert process.poll() is None, log.read_text()[-5000:]
    except BaseException:
        kill_family(process)
        raise
    return process


def family(process):
    with suppress(psutil.Error):
        return [process, *process.children(recursive=True)]
    return []


def all_ended(processes):
    """An orphan stays a zombie where nothing reaps it, as in a container."""
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                return False
    return True


def kill_family(process):
    """End a process and all that it started, as a power cut would."""
    if process and process.poll() is None:
        members = family(process)
        for step in (psutil.Process.suspend, psutil.Process.kill):  # so that none sees another die
            for member in members:
                with suppress(psutil.NoSuchProcess):
                    step(member)
        process.wait()
