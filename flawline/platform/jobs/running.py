"""Running one claimed job in this process: heartbeats, progress, cancelling and the outcome."""

import logging
import shutil
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, Protocol, TypeVar

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection, transaction
from django.db.models.functions import Now
from django.utils.module_loading import import_string
from pydantic_core import to_jsonable_python

from flawline.errors import UserError
from flawline.platform.faults import fault_of
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.kinds import job_kinds
from flawline.platform.jobs.threads import alongside
from flawline.platform.logs import about
from flawline.platform.models import Job
from flawline.platform.storage import scratch_folder

logger = logging.getLogger(__name__)
Result = TypeVar("Result")

PULSE_SECONDS = 0.5
OUT_OF_MEMORY = "The job ran out of memory. Give it less to do at once, or a host with more memory."
# A host that loses power in a transaction would keep its locks until TCP gives up, which takes hours.
_LIMIT_IDLING = "SET LOCAL idle_in_transaction_session_timeout = '60s'"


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
        self._status: tuple[str, float | None] = ("", None)
        self._stage_start = (time.monotonic(), 0.0)
        self._beat_at = time.monotonic()

    def progress(self, done: float, total: float | None, stage: str) -> None:
        """Cheap enough for every item. Raises Cancelled when the job must stop."""
        # Unheard for so long, the job may be running elsewhere. A transaction of its own holds up the heartbeat.
        while time.monotonic() - self._beat_at > settings.WORKER_TIMEOUT and not connection.in_atomic_block:
            time.sleep(PULSE_SECONDS)
        if self._cancelled:
            raise Cancelled
        fraction = min(done / total, 1.0) if total else None
        if stage != self._status[0]:
            self._stage_start = (time.monotonic(), fraction or 0.0)
        self._status = (stage, fraction)
        if self._watcher:
            self._watcher.progress(done, total, stage)

    def log(self, text: str) -> None:
        with self.transaction():
            self.row.lines.create(text=_storable(text))
        if self._watcher:
            self._watcher.log(text)

    def carry(self, **values: Any) -> None:
        """Leave JSON data for later attempts, which find it in `row.carried`."""
        with self.transaction():
            lifecycle.attempt(self.row).update(carried=self.row.carried | values)
        self.row.carried |= values

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make every write in here: it waits for a database that is down, and is refused to a replaced attempt."""
        with patiently(self._begin):
            yield

    def _begin(self) -> ExitStack:
        with ExitStack() as stack:
            stack.enter_context(transaction.atomic())
            if connection.vendor == "postgresql":
                with connection.cursor() as cursor:
                    cursor.execute(_LIMIT_IDLING)
            if not lifecycle.attempt(self.row).update(heartbeat=Now()):
                raise Cancelled
            return stack.pop_all()

    def _seconds_left(self, fraction: float | None) -> float | None:
        since, first = self._stage_start
        elapsed = time.monotonic() - since
        if not fraction or fraction - first < 0.001 or elapsed < 1:
            return None
        return elapsed * (1 - fraction) / (fraction - first)

    def _pulse(self, stop: threading.Event) -> None:
        written = self._status
        while not stop.wait(PULSE_SECONDS):
            mine, status, now = lifecycle.attempt(self.row), self._status, time.monotonic()
            try:
                self._cancelled = not mine.filter(cancel_requested=False).exists()
                if status != written or now - self._beat_at > lifecycle.HEARTBEAT_SECONDS:
                    stage, fraction = _storable(status[0])[:200], status[1]
                    mine.update(
                        heartbeat=Now(), stage=stage, progress=fraction, seconds_left=self._seconds_left(fraction)
                    )
                    if not self.row.worker:
                        lifecycle.unsent().update(heartbeat=Now())
                    written, self._beat_at = status, now
            except DatabaseFault as error:
                connection.close()  # the next pulse reconnects
                self._beat_at = self._beat_at if _is_passing(error) else now
        connection.close()


def _is_passing(error: BaseException) -> bool:
    return bool((fault := fault_of(error)) and fault.passing)


def patiently(action: Callable[[], Result], worth_waiting: Callable[[Exception], object] = _is_passing) -> Result:
    """Do something with the database, once it is back."""
    pause = 0  # the first failure may only be of a connection from before a restart
    while True:
        try:
            return action()
        except DatabaseFault as error:
            if connection.in_atomic_block or not worth_waiting(error):
                raise
            if not pause:
                logger.warning("Waiting for the database: %s", error)
        connection.close()
        time.sleep(pause)
        pause = 1


def run_claimed(row: Job, watcher: Watcher | None = None) -> None:
    def finish(state: Job.State, **fields: Any) -> None:
        # A worker's job also waits for room on the database's disk, since it has no other way to name the cause.
        record = partial(lifecycle.finish, lifecycle.attempt(row), state, **fields)
        patiently(record, fault_of if row.worker else _is_passing)

    try:
        with scratch_folder(_scratch_prefix(row.attempt_token)) as scratch:
            job = RunningJob(row, scratch, watcher)
            with alongside(job._pulse):
                result = import_string(job_kinds()[row.kind].handler)(job)
        finish(Job.State.DONE, result=to_jsonable_python(result), progress=1.0, stage="")
    except Cancelled:
        finish(Job.State.CANCELLED)
    except Exception as error:
        if row.worker and (fault := fault_of(error)) and fault.passing:
            patiently(partial(lifecycle.postpone, row, fault.message))
        else:
            finish(Job.State.FAILED, error=_storable(_explain(row, error)))


def _explain(row: Job, error: Exception) -> str:
    if fault := fault_of(error):
        logger.warning("The %s job failed: %r", row.kind, error, extra=about(row))
        return fault.message
    if isinstance(error, UserError):
        return str(error)
    logger.exception("The %s job failed", row.kind, extra=about(row))
    with suppress(DatabaseFault):
        row.lines.create(text=_storable(traceback.format_exc()))
    return OUT_OF_MEMORY if isinstance(error, MemoryError) else f"Unexpected {type(error).__name__}: {error}"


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


def _scratch_prefix(token: object) -> str:
    return f"job-{str(token)[:8]}-"


def remove_abandoned_scratch() -> None:
    """A killed process cannot remove its own."""
    if folders := list(settings.SCRATCH.glob("job-*-*")):  # listed first: a folder is made after its job is claimed
        tokens = Job.objects.filter(state=Job.State.RUNNING).values_list("attempt_token", flat=True)
        in_use = tuple(map(_scratch_prefix, tokens))
        for folder in folders:
            if not folder.name.startswith(in_use):
                shutil.rmtree(folder, ignore_errors=True)


def _storable(text: str) -> str:
    return text.replace("\0", "").encode(errors="replace").decode()
