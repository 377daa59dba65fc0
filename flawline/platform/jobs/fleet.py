"""Keeping one worker alive for each queue, and sweeping up after lost ones."""

import logging
import threading
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import partial
from subprocess import Popen

from django.db import close_old_connections

from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.processes import spawn
from flawline.platform.jobs.running import remove_abandoned_scratch
from flawline.platform.jobs.threads import alongside
from flawline.platform.signals import swept

logger = logging.getLogger(__name__)

# A worker for each queue means that an import never waits behind training.
SLOTS = {"io": 2, "cpu": 1, "gpu": 1}
SWEEP_SECONDS = 5


def running_workers(queues: Iterable[str] = SLOTS) -> AbstractContextManager[None]:
    return alongside(partial(_tend, list(queues)))


def _start(queue: str) -> Popen[bytes]:
    return spawn("flawline.platform.jobs.worker.worker_main", queue, SLOTS[queue])


def _tend(queues: list[str], stop: threading.Event) -> None:
    workers = {queue: _start(queue) for queue in queues}
    restarted = True
    while True:
        try:
            close_old_connections()
            lifecycle.sweep(resend_all=restarted)  # a stopped worker takes a message or two with it
            remove_abandoned_scratch()
        except Exception as error:
            logger.warning("Jobs could not be swept: %s", error)
        swept.send_robust(None)  # which logs a receiver's failure
        if stop.wait(SWEEP_SECONDS):
            break
        dead = [queue for queue, worker in workers.items() if worker.poll() is not None]
        workers |= {queue: _start(queue) for queue in dead}
        restarted = bool(dead)
    # Workers hold no state: their jobs notice, and queue themselves again.
    for worker in workers.values():
        worker.kill()
        worker.wait()
