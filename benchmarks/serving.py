"""Starting a server on 127.0.0.1, calling it, and watching what its processes use."""

import http.client
import json
import statistics
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

from tests.support.processes import HOST, family, kill_family, start_server

CLIENTS = 8
_SAVES_EACH = 30
_LISTS = 15
_LIST_SECONDS = 20  # no list is repeated past this

Figure = tuple[str, float | str]  # what was measured, and its value or why it has none


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total / 2**20


@dataclass
class Usage:
    seconds: float = 0
    peak_mb: float = 0


@contextmanager
def watching(process: psutil.Process) -> Iterator[Usage]:
    """Time a block, and sample the memory of a process and its children ten times a second."""
    usage, done = Usage(), threading.Event()

    def sample() -> None:
        while not done.wait(0.1):
            usage.peak_mb = max(usage.peak_mb, megabytes(family(process)))

    sampler = threading.Thread(target=sample)
    sampler.start()
    start = time.perf_counter()
    try:
        yield usage
    finally:
        usage.seconds = time.perf_counter() - start
        done.set()
        sampler.join()


class Server:
    def __init__(self, command: Sequence[object], environment: dict[str, str], port: int, log: Path, ready: str):
        self.command, self.environment, self.port, self.log, self.ready = command, environment, port, log, ready
        self.authorization = ""
        self.process: Any = None

    def start(self) -> float:
        """Return the seconds until it answers."""
        start = time.perf_counter()
        self.process = start_server(self.command, self.environment, self.log, self._answers, 600, self.log.parent)
        return time.perf_counter() - start

    def _answers(self) -> bool:
        with self.request("GET", self.ready, headers={"Authorization": ""}):
            return True

    def stop(self) -> None:
        kill_family(self.process)
        self.process = None

    @contextmanager
    def request(
        self, method: str, path: str, body: Any = None, headers: dict[str, str] | None = None, timeout: float = 3600
    ) -> Iterator[http.client.HTTPResponse]:
        sent = {"Content-Type": "application/json", "Authorization": self.authorization} | (headers or {})
        data = body if isinstance(body, bytes | None) else json.dumps(body).encode()
        with closing(http.client.HTTPConnection(HOST, self.port, timeout=timeout)) as connection:
            connection.request(method, path, data, {name: value for name, value in sent.items() if value})
            response = connection.getresponse()
            if response.status >= 400:
                raise ConnectionError(f"{method} {path}: {response.status} {response.read(300)!r}")
            yield response

    def call(self, method: str, path: str, body: Any = None, **options: Any) -> Any:
        with self.request(method, path, body, **options) as response:
            return json.load(response)

    def download(self, path: str) -> None:
        with self.request("GET", path) as response:
            while response.read(2**20):
                pass

    def start_figures(self) -> Iterator[Figure]:
        yield "First start, s", self.start()
        self.stop()
        yield "Later start, s", self.start()
        time.sleep(5)  # for its workers to finish starting
        yield "Idle memory of the web process, MB", megabytes([self.process])
        yield "Idle memory of all processes, MB", megabytes(family(self.process))


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)


def list_time(call: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < _LISTS and sum(times) < 1000 * _LIST_SECONDS:
        times.append(milliseconds(call))
    return statistics.median(times)


def save_figures(savers: Sequence[Callable[[], object]]) -> Iterator[Figure]:
    """Each of `savers` changes the labels of an image of its own."""
    yield "Save, median ms", statistics.median(milliseconds(savers[0]) for _ in range(2 * _SAVES_EACH))

    def successes(save: Callable[[], object]) -> int:
        count = 0
        for _ in range(_SAVES_EACH):
            with suppress(OSError):
                save()
                count += 1
        return count

    start = time.perf_counter()
    with ThreadPoolExecutor(len(savers)) as pool:
        saved = sum(pool.map(successes, savers))
    yield f"Saves a second from {CLIENTS} clients", saved / (time.perf_counter() - start)
    yield "Saves that failed", len(savers) * _SAVES_EACH - saved
