"""The one clock for Flawline and its peers. It needs only the standard library, so any environment can import it."""

import time
from collections.abc import Callable, Iterable


def timed(work: Callable, items: Iterable) -> list[tuple[float, float]]:
    """Wall and CPU seconds for each item."""
    times = []
    for item in items:
        wall, cpu = time.perf_counter(), time.process_time()
        work(item)
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    return times
