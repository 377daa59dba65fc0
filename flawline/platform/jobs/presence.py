"""Which workers are alive. Each reports to the database, and holds a lock in its data folder until it dies."""

import logging
import socket
import uuid
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

import psutil
from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from filelock import BaseFileLock, FileLock, Timeout

from flawline.platform.hardware import physical_cores, processor_name
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.routing import Slot
from flawline.platform.models import Job, Worker

logger = logging.getLogger(__name__)

LOCKS = settings.HOME / "workers"
_LOCK_OF_LOCKS = settings.HOME / "workers.lock"
LOST_SHOWN_FOR = timedelta(days=1)


def this_worker(slots: list[Slot]) -> Worker:
    """Not yet saved."""
    return Worker(
        id=uuid.uuid4(),
        host=socket.gethostname(),
        processor=processor_name()[:200],
        cores=physical_cores(),
        memory=psutil.virtual_memory().total,
        slots=list(map(asdict, slots)),
    )


def take_life_lock(worker: Worker) -> BaseFileLock:
    lock = FileLock(LOCKS / f"{worker.pk}.lock")
    with FileLock(_LOCK_OF_LOCKS):  # between its making and its locking, the file looks like a dead worker's
        lock.acquire()
    return lock


def report(worker: Worker) -> None:
    if not Worker.objects.filter(pk=worker.pk).update(heartbeat=Now(), lost=False):
        bury_local_workers()
        Worker.objects.filter(lost=True, host=worker.host).delete()  # this one takes their place
        Worker.objects.filter(lost=True, heartbeat__lt=Now() - LOST_SHOWN_FOR).delete()
        worker.heartbeat = Now()
        worker.save(force_insert=True)


@transaction.atomic
def leave(worker: Worker, cause: str) -> None:
    """Hand back the jobs of a worker that stops in good order."""
    Worker.objects.filter(pk=worker.pk).delete()
    for job in Job.objects.filter(state=Job.State.RUNNING, worker=worker.pk).order_by("id"):
        lifecycle.release(job, cause, counts=False)


@transaction.atomic
def bury(worker_id: str) -> None:
    """Hand back the jobs of a worker of this host that is known to be dead."""
    Worker.objects.filter(pk=worker_id).update(lost=True)
    for job in Job.objects.filter(state=Job.State.RUNNING, worker=worker_id).order_by("id"):
        lifecycle.release(job, f"The worker on {socket.gethostname()} was lost: it was killed, or it crashed.")


def bury_local_workers() -> None:
    with FileLock(_LOCK_OF_LOCKS):
        for path in LOCKS.glob("*.lock"):
            with suppress(Timeout):
                with FileLock(path, blocking=False):
                    bury(path.stem)
                path.unlink(missing_ok=True)


def reporting_here() -> bool:
    """Whether a worker on this data folder has reported lately."""
    here = [path.stem for path in LOCKS.glob("*.lock")]
    return Worker.objects.filter(pk__in=here, lost=False).exclude(lifecycle.SILENT).exists()


def silent() -> QuerySet[Worker]:
    return Worker.objects.filter(lifecycle.SILENT, lost=False)


def sweep() -> None:
    """A silent worker gets no more jobs. Those that it runs have heartbeats of their own."""
    for worker in silent():
        if silent().filter(pk=worker.pk).update(lost=True):
            logger.warning("The worker on %s has stopped answering.", worker.host)
