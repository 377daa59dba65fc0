"""Long changes go in batches, so that a labeller's save never waits long."""

import time
from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from django.db import connection

Item = TypeVar("Item")

# SQLite has no queue for its one write lock: for its first 0.1 s, a waiting writer tries at least every 25 ms.
_WORK_SECONDS, _PAUSE_SECONDS = 0.08, 0.03


def giving_way(batches: Iterable[Item]) -> Iterator[Item]:
    """Pauses now and then between the batches, each of which the caller writes in a transaction of its own."""
    since = time.monotonic()
    for batch in batches:
        yield batch
        if connection.vendor == "sqlite" and time.monotonic() - since > _WORK_SECONDS:
            time.sleep(_PAUSE_SECONDS)
            since = time.monotonic()


def in_batches(items: Sequence[Item], size: int = 1000) -> Iterator[Sequence[Item]]:
    return giving_way(items[start : start + size] for start in range(0, len(items), size))
