"""Every change of a job's state. Each is one conditional UPDATE, so that processes may race."""

import logging
import uuid
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import Any

from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.utils.timezone import now

from flawline.errors import UserError
from flawline.platform.jobs.kinds import job_kinds
from flawline.platform.models import Job, Project, User

logger = logging.getLogger(__name__)
State = Job.State

MAX_ATTEMPTS = 3
MAX_QUEUED = 1000  # in one project
SILENCE = timedelta(seconds=45)  # without a heartbeat, after which a job's process or message counts as lost


def create_job(
    kind: str, project: Project, params: dict[str, Any], *, user: User | None = None, subject: str = ""
) -> Job:
    """A queued job whose message is not sent: hand it to `send` or `running.run_here`."""
    if project.jobs.filter(state=State.QUEUED).count() >= MAX_QUEUED:
        raise UserError(f"This project already has {MAX_QUEUED:,} jobs waiting.")
    return Job.objects.create(
        kind=job_kinds()[kind].name, project=project, params=params, creator=user, subject=subject[:200]
    )


def start_job(
    kind: str, project: Project, params: dict[str, Any], *, user: User | None = None, subject: str = ""
) -> Job:
    job = create_job(kind, project, params, user=user, subject=subject)
    send(job)
    return job


def send(job: Job) -> None:
    Job.objects.filter(pk=job.pk, state=State.QUEUED).update(heartbeat=now())
    transaction.on_commit(partial(_publish, job))


def _publish(job: Job) -> None:
    try:
        # Loaded on first use: Celery and SQLAlchemy would double the web server's start-up.
        import_module("flawline.platform.jobs.broker").publish(job.pk, job_kinds()[job.kind].queue)
    except Exception as error:
        logger.warning("Job %s could not be sent to the broker, and will be sent again: %s", job.pk, error)


def claim(job_id: int, **changes: Any) -> Job | None:
    """Take a queued job, or return None if someone else has."""
    token = uuid.uuid4()
    fields = {"state": State.RUNNING, "attempt_token": token, "attempts_left": F("attempts_left") - 1}
    Job.objects.filter(pk=job_id, state=State.QUEUED).update(heartbeat=now(), started=now(), **fields | changes)
    return Job.objects.filter(pk=job_id, attempt_token=token).first()


def attempt(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt holds it."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt_token=job.attempt_token)


def finish(rows: QuerySet[Job], state: State, **fields: Any) -> int:
    return rows.update(state=state, finished=now(), attempt_token=None, expected_end=None, **fields)


def release(job: Job, cause: str, *, counts: bool = True) -> None:
    """Queue a job again whose process has gone, unless it was cancelled or has used up its attempts."""
    finish(attempt(job).filter(cancel_requested=True), State.CANCELLED)
    if counts:
        finish(attempt(job).filter(attempts_left=0), State.FAILED, error=cause)
    left = F("attempts_left") + int(not counts)
    if attempt(job).update(state=State.QUEUED, attempt_token=None, attempts_left=left, expected_end=None):
        job.lines.create(text=f"{cause} It is queued again.")
        send(job)


def cancel(job: Job) -> None:
    rows = Job.objects.filter(pk=job.pk)
    finish(rows.filter(state=State.QUEUED), State.CANCELLED)
    rows.filter(state=State.RUNNING).update(cancel_requested=True)


def retry(job: Job) -> None:
    fresh = {"error": "", "stage": "", "progress": None, "finished": None, "cancel_requested": False}
    ended = Job.objects.filter(pk=job.pk, state__in=[State.FAILED, State.CANCELLED])
    if not ended.update(state=State.QUEUED, attempts_left=MAX_ATTEMPTS, **fresh):
        raise UserError("Only a failed or cancelled job can be tried again.")
    send(job)


def sweep(*, resend_all: bool = False) -> None:
    """Recover from lost processes and lost messages."""
    silent = Q(heartbeat__lt=now() - SILENCE)
    for job in Job.objects.filter(silent, state=State.RUNNING):
        release(job, "The process that ran this job stopped without a word.")
    # A job that was never sent belongs to the command that is about to run it.
    for job in Job.objects.filter(Q(heartbeat__isnull=False) if resend_all else silent, state=State.QUEUED).order_by(
        "id"
    ):
        send(job)
