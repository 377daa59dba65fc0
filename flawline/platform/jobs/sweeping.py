"""Clearing up after lost processes, in each server and worker."""

import logging
import threading
import time
from contextlib import AbstractContextManager

from django.db import close_old_connections

from flawline.platform.jobs import lifecycle, presence
from flawline.platform.jobs.running import remove_abandoned_scratch
from flawline.platform.jobs.threads import alongside
from flawline.platform.signals import swept

logger = logging.getLogger(__name__)


def sweeping() -> AbstractContextManager[None]:
    return alongside(_sweep)


def _waited_awake(stop: threading.Event, seconds: float) -> bool:
    began = time.time()  # unlike the wait's own clock, it runs on while a laptop sleeps
    return not stop.wait(seconds) and time.time() - began < seconds + 10


def _sweep(stop: threading.Event) -> None:
    while True:
        try:
            close_old_connections()
            presence.bury_local_workers()
            remove_abandoned_scratch()
            # After an outage of the database, or a night's sleep, all look silent. They get time to answer.
            suspect = lifecycle.silent().exists() or presence.silent().exists()
            if suspect and _waited_awake(stop, 2 * lifecycle.HEARTBEAT_SECONDS):
                presence.sweep()
                lifecycle.sweep()
        except Exception as error:
            logger.warning("Jobs could not be swept: %s", error)
        else:
            swept.send_robust(None)  # which logs a receiver's failure
        if stop.wait(lifecycle.HEARTBEAT_SECONDS):
            return
