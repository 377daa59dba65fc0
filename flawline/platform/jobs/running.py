"""Running one claimed job in this process: heartbeats, progress, cancelling and the outcome."""

import logging
import shutil
import threading
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from typing import Any, Protocol

from django.conf import settings
from django.db import DatabaseError, InterfaceError, connection, transaction
from django.utils.module_loading import import_string
from django.utils.timezone import now
from pydantic_core import to_jsonable_python

from flawline.errors import UserError
from flawline.platform.faults import DISK_FULL, is_disk_full
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.kinds import job_kinds
from flawline.platform.jobs.threads import alongside
from flawline.platform.models import Job
from flawline.platform.storage import scratch_folder

logger = logging.getLogger(__name__)

PULSE_SECONDS = 0.5
HEARTBEAT_SECONDS = 5


class Cancelled(BaseException):
    """The job was cancelled, or given to another process. No `except Exception` may swallow this."""


class Watcher(Protocol):
    def progress(self, done: float, total: float | None, stage: str) -> None: ...
    def log(self, text: str) -> None: ...


class RunningJob:
    """What a job's handler gets. It may be called again after a crash, and must then resume or start over."""

    def __init__(self, row: Job, scratch: Path, watcher: Watcher | None = None) -> None:
        self.row, self.params, self.project, self.user = row, row.params, row.project, row.creator
        self.scratch = scratch  # an empty local folder, removed afterwards
        self._watcher = watcher
        self._cancelled = False
        self._status: dict[str, Any] = {}
        self._stage_start = (time.monotonic(), 0.0)

    def progress(self, done: float, total: float | None, stage: str) -> None:
        """Cheap enough for every item. Raises Cancelled when the job must stop."""
        if self._cancelled:
            raise Cancelled
        fraction = min(done / total, 1.0) if total else None
        if stage != self._status.get("stage"):
            self._stage_start = (time.monotonic(), fraction or 0.0)
        self._status = {"stage": stage, "progress": fraction}
        if self._watcher:
            self._watcher.progress(done, total, stage)

    def log(self, text: str) -> None:
        with self.transaction():
            self.row.lines.create(text=_storable(text))
        if self._watcher:
            self._watcher.log(text)

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make every write in here: it is refused once another attempt has the job."""
        with transaction.atomic():
            if not lifecycle.attempt(self.row).update(heartbeat=now()):
                raise Cancelled
            yield

    def _expected_end(self) -> Any:
        since, first = self._stage_start
        fraction, elapsed = self._status.get("progress"), time.monotonic() - since
        if not fraction or fraction - first < 0.001 or elapsed < 1:
            return None
        return now() + timedelta(seconds=elapsed * (1 - fraction) / (fraction - first))

    def _pulse(self, stop: threading.Event) -> None:
        written, written_at = self._status, time.monotonic()
        while not stop.wait(PULSE_SECONDS):
            try:
                mine, status = lifecycle.attempt(self.row), self._status
                if status != written or time.monotonic() - written_at > HEARTBEAT_SECONDS:
                    mine.update(heartbeat=now(), expected_end=self._expected_end(), **status)
                    written, written_at = status, time.monotonic()
                self._cancelled = not mine.filter(cancel_requested=False).exists()
            except (DatabaseError, InterfaceError):
                connection.close()  # the next pulse reconnects
        connection.close()


def run_claimed(row: Job, watcher: Watcher | None = None) -> None:
    mine = lifecycle.attempt(row)
    try:
        with scratch_folder(f"job-{row.pk}-") as scratch:
            job = RunningJob(row, scratch, watcher)
            with alongside(job._pulse):
                result = import_string(job_kinds()[row.kind].handler)(job)
        lifecycle.finish(mine, Job.State.DONE, result=to_jsonable_python(result), progress=1.0, stage="")
    except Cancelled:
        lifecycle.finish(mine, Job.State.CANCELLED)
    except UserError as error:
        lifecycle.finish(mine, Job.State.FAILED, error=_storable(str(error)))
    except Exception as error:
        logger.exception("Job %s (%s) of project %s failed", row.pk, row.kind, row.project_id)
        cause = DISK_FULL if is_disk_full(error) else f"Unexpected {type(error).__name__}: {error}"
        with suppress(DatabaseError):
            row.lines.create(text=_storable(traceback.format_exc()))
        lifecycle.finish(mine, Job.State.FAILED, error=_storable(cause))


def run_here(job: Job, watcher: Watcher | None = None) -> Any:
    """Run a job from `create_job` in this process, as commands do, and return its result."""
    row = lifecycle.claim(job.pk, attempts_left=0)  # no worker restarts what someone killed in a terminal
    if row:
        try:
            run_claimed(row, watcher)
        except KeyboardInterrupt:
            lifecycle.finish(lifecycle.attempt(row), Job.State.CANCELLED)
            raise
    job.refresh_from_db()
    if job.state != Job.State.DONE:
        raise UserError(job.error or f"The job is {job.state}.")
    return job.result


def remove_abandoned_scratch() -> None:
    """A killed process cannot remove its own."""
    for folder in settings.SCRATCH.glob("job-*-*"):
        if not Job.objects.filter(pk=folder.name.split("-")[1], state=Job.State.RUNNING).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()
