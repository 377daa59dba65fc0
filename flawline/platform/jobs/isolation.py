"""A worker runs each job in a process of its own, which can be killed and which gives its memory back."""

import logging
import signal
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

from flawline.platform import logs
from flawline.platform.hardware import memory_kills
from flawline.platform.jobs import lifecycle, presence
from flawline.platform.jobs.kinds import kinds_in
from flawline.platform.jobs.processes import exit_with_parent, spawn
from flawline.platform.jobs.running import OUT_OF_MEMORY, patiently, run_claimed
from flawline.platform.models import Job

logger = logging.getLogger(__name__)

CANCEL_GRACE_SECONDS = 5
_SIGKILL = 9
LOW_PRIORITY = getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", 10)  # the first is Windows's


class JobProcess:
    """The worker's view of one attempt."""

    def __init__(self, job: Job, variables: dict[str, str], on_end: Callable[[], None]) -> None:
        self.job, self._on_end = job, on_end
        self.ended = threading.Event()
        self._wanted_at, self._memory_kills, self._out_of_memory = time.monotonic(), memory_kills(), False
        self._child = spawn(f"{__name__}.child_main", job.pk, job.attempt_token, job.worker, **variables)
        if job.kind not in kinds_in("assist"):
            with suppress(psutil.Error):  # people's requests go first
                psutil.Process(self._child.pid).nice(LOW_PRIORITY)
        with suppress(OSError):  # when memory runs out, Linux is to kill a job, not the web server or the database
            Path(f"/proc/{self._child.pid}/oom_score_adj").write_text("800")
        threading.Thread(target=self._await_end, daemon=True).start()

    def _await_end(self) -> None:
        self._child.wait()
        self._out_of_memory = memory_kills() > self._memory_kills
        self.ended.set()
        self._on_end()

    def watch(self) -> None:
        """Kill the process if it goes on after its job was cancelled or given to another."""
        self._memory_kills = memory_kills() if self._child.returncode is None else self._memory_kills
        if lifecycle.attempt(self.job).filter(cancel_requested=False).exists():
            self._wanted_at = time.monotonic()
        elif time.monotonic() - self._wanted_at > CANCEL_GRACE_SECONDS:
            self.kill()

    def kill(self) -> None:
        self._child.kill()
        self.ended.wait(CANCEL_GRACE_SECONDS)

    def settle(self) -> None:
        """Once it has ended. This changes nothing if the process has recorded an outcome itself."""
        # A service manager that stops the worker may send SIGTERM to its children too.
        lifecycle.release(self.job, self._cause(), counts=self._child.returncode != -signal.SIGTERM)
        if state := Job.objects.filter(pk=self.job.pk).values_list("state", "error").first():
            logger.info("Its process has ended, and the job is %s. %s", *state, extra=logs.about(self.job))

    def _cause(self) -> str:
        code = self._child.returncode
        if code == -_SIGKILL:
            return OUT_OF_MEMORY if self._out_of_memory else "The job's process was killed (signal 9)."
        if code < 0:
            return f"The job's process was ended by signal {-code} ({signal.strsignal(-code)})."
        return f"The job's process ended unexpectedly (exit status {code}). The worker's log may say more."


def child_main(job_id: str, token: str, worker_id: str) -> None:
    # Another process tells of the worker's death, so that this one has stopped by the time the job is queued again.
    exit_with_parent(lambda: spawn(f"{presence.__name__}.bury", worker_id))
    logs.note(job=job_id)
    if job := patiently(lambda: lifecycle.claimed(int(job_id), uuid.UUID(token))):
        logs.note(**logs.about(job))
        run_claimed(job)
