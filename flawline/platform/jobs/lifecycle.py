"""Every change of a job's state. Each is one conditional UPDATE, so that processes may race."""

import json
import logging
import uuid
from datetime import timedelta
from functools import partial
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Now

from flawline.errors import UserError
from flawline.platform.jobs.kinds import job_kinds
from flawline.platform.logs import about
from flawline.platform.models import Job, Project, User

logger = logging.getLogger(__name__)
State = Job.State

MAX_ATTEMPTS = 3
MAX_QUEUED = 1000  # in one project
MAX_POSTPONEMENTS, LONGEST_PAUSE_SECONDS = 65, 60  # about an hour in all
HEARTBEAT_SECONDS = settings.WORKER_TIMEOUT / 9
SILENT = Q(heartbeat__lt=Now() - timedelta(seconds=settings.WORKER_TIMEOUT))

_THIS_PROCESS = uuid.uuid4()  # the token of jobs that were made here and not sent
_LET_GO = {"attempt_token": None, "seconds_left": None}


def create_job(
    kind: str, project: Project, params: dict[str, Any], *, user: User | None = None, subject: str = ""
) -> Job:
    """A queued job that no worker takes yet: hand it to `send` or `running.run_here`."""
    if "\\u0000" in json.dumps(params).replace("\\\\", ""):  # PostgreSQL's JSON cannot hold it
        raise UserError("A job's options may not hold the character NUL.")
    if project.jobs.filter(state=State.QUEUED).count() >= MAX_QUEUED:
        raise UserError(f"This project already has {MAX_QUEUED:,} jobs waiting.")
    held = {"attempt_token": _THIS_PROCESS, "heartbeat": Now()}
    job = project.jobs.create(kind=job_kinds()[kind].name, params=params, creator=user, subject=subject[:200], **held)
    job.refresh_from_db(fields=["heartbeat"])
    return job


def start_job(
    kind: str, project: Project, params: dict[str, Any], *, user: User | None = None, subject: str = ""
) -> Job:
    job = create_job(kind, project, params, user=user, subject=subject)
    send(job)
    return job


def unsent() -> QuerySet[Job]:
    """The jobs that wait for this process, such as the later runs of a sweep."""
    return Job.objects.filter(state=State.QUEUED, attempt_token=_THIS_PROCESS)


def send(job: Job) -> None:
    """Offer a job to the workers."""
    if unsent().filter(pk=job.pk).update(attempt_token=None):
        job.attempt_token = None
    transaction.on_commit(partial(_publish, job))


def _publish(job: Job) -> None:
    try:
        # Loaded on first use: Celery and SQLAlchemy would double the web server's start-up.
        import_module("flawline.platform.jobs.broker").publish(job_kinds()[job.kind].queue)
    except Exception as error:
        logger.warning("The broker took no message, so the job may start a second late: %s", error, extra=about(job))


def offered() -> QuerySet[Job]:
    """The jobs that a worker may take now, in their order."""
    due = Q(not_before=None) | Q(not_before__lte=Now())
    return Job.objects.filter(due, state=State.QUEUED, attempt_token=None).order_by("id")


def claim(job_id: int, **changes: Any) -> Job | None:
    """Take a queued job, or return None if someone else has."""
    token = uuid.uuid4()
    fields = {"state": State.RUNNING, "attempt_token": token, "attempts_left": F("attempts_left") - 1}
    fresh = {"error": "", "stage": "", "progress": None, "not_before": None, "worker": None, "slot": ""}
    Job.objects.filter(pk=job_id, state=State.QUEUED).update(heartbeat=Now(), started=Now(), **fields | fresh | changes)
    return claimed(job_id, token)


def claimed(job_id: int, token: uuid.UUID) -> Job | None:
    return Job.objects.select_related("project", "creator").filter(pk=job_id, attempt_token=token).first()


def attempt(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as this attempt holds it."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, attempt_token=job.attempt_token)


def finish(rows: QuerySet[Job], state: State, **fields: Any) -> int:
    return rows.update(state=state, finished=Now(), **_LET_GO, **fields)


@transaction.atomic
def release(job: Job, cause: str, *, counts: bool = True, **changes: Any) -> None:
    """Queue a job again whose process has gone, unless it was cancelled or has used up its attempts."""
    finish(attempt(job).filter(cancel_requested=True), State.CANCELLED)
    left = F("attempts_left") + int(not counts)
    if counts and finish(attempt(job).filter(attempts_left=0), State.FAILED, error=cause):
        _record(job, f"{cause} It is not tried again.")
    elif attempt(job).update(state=State.QUEUED, attempts_left=left, stage="", progress=None, **_LET_GO, **changes):
        _record(job, f"{cause} It is queued again.")
        send(job)


def postpone(job: Job, cause: str) -> None:
    """For a fault that should pass, and that is not the job's: each pause is twice the last."""
    if (count := job.postponements + 1) > MAX_POSTPONEMENTS:
        finish(attempt(job), State.FAILED, error=cause)
    else:
        pause = timedelta(seconds=min(2**count, LONGEST_PAUSE_SECONDS))
        release(job, cause, counts=False, error=cause, postponements=count, not_before=Now() + pause)


def _record(job: Job, text: str) -> None:
    job.lines.create(text=text)
    logger.warning("%s", text, extra=about(job))


def cancel(job: Job) -> None:
    rows = Job.objects.filter(pk=job.pk)
    finish(rows.filter(state=State.QUEUED), State.CANCELLED, error="")
    rows.filter(state=State.RUNNING).update(cancel_requested=True)


def retry(job: Job) -> None:
    fresh = {"error": "", "stage": "", "progress": None, "finished": None, "cancel_requested": False}
    ended = Job.objects.filter(pk=job.pk, state__in=[State.FAILED, State.CANCELLED])
    if not ended.update(state=State.QUEUED, attempts_left=MAX_ATTEMPTS, postponements=0, not_before=None, **fresh):
        raise UserError("Only a failed or cancelled job can be tried again.")
    send(job)


def silent() -> QuerySet[Job]:
    return Job.objects.filter(SILENT, state__in=Job.UNFINISHED, attempt_token__isnull=False)


@transaction.atomic
def sweep() -> None:
    """Recover from processes that have gone without a word."""
    # A locked row is in a transaction of its job, which either ends or is cut off by the database.
    for job in silent().select_for_update(skip_locked=True):
        if job.state == State.QUEUED:
            finish(silent().filter(pk=job.pk), State.FAILED, error="The process that was to start this job has ended.")
        elif job.worker:
            release(job, "The worker was lost: it has stopped answering, as after a power cut or a network failure.")
        else:
            release(job, "The command that ran this job was killed, or cut off from the database.")
