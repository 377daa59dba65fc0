"""A worker runs each job in a process of its own, which can be killed and which gives its memory back."""

import subprocess
import time
from contextlib import suppress

from django.db import DatabaseError, InterfaceError, connection

from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.processes import exit_with_parent, spawn
from flawline.platform.jobs.running import run_claimed
from flawline.platform.models import Job

CANCEL_GRACE_SECONDS = 5


def run_in_child(job_id: int) -> None:
    try:
        if job := lifecycle.claim(job_id):
            code = _supervise(job, spawn(f"{__name__}.child_main", job.pk, job.attempt_token))
            hint = " The system may have run out of memory." if code == -9 else ""
            lifecycle.release(job, f"The job's process ended unexpectedly (exit status {code}).{hint}")
    finally:
        connection.close()


def _supervise(job: Job, child: subprocess.Popen[bytes]) -> int:
    wanted_at = time.monotonic()
    while time.monotonic() - wanted_at < CANCEL_GRACE_SECONDS:
        with suppress(subprocess.TimeoutExpired):
            return child.wait(1)
        if _still_wanted(job):
            wanted_at = time.monotonic()
    child.kill()
    return child.wait()


def _still_wanted(job: Job) -> bool:
    try:
        return lifecycle.attempt(job).filter(cancel_requested=False).exists()
    except (DatabaseError, InterfaceError):
        connection.close()
        return True


def child_main(job_id: str, token: str) -> None:
    if job := Job.objects.filter(pk=job_id, attempt_token=token).first():
        exit_with_parent(lambda: lifecycle.release(job, "The worker was stopped.", counts=False))
        run_claimed(job)
