"""Asking for embeddings, and keeping few of them. The web process and the job meet only in this table and storage."""

from datetime import timedelta

from django.core.files.storage import default_storage
from django.db.models import Q, QuerySet
from django.utils.timezone import now

from flawline.errors import UserError
from flawline.inference.models import Embedding
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Job, Project, User
from flawline.vision.masking.prompt import Window

KIND = "embed"
FOLDER = "click-to-mask"
FORM = "1"  # changes with the networks, so that nothing made by an earlier release is used
MAX_KEPT = 500  # of 2 MB each
LIFETIME = timedelta(hours=12)
_FRESH = timedelta(seconds=10)  # for which asking again writes nothing
_PATIENCE = timedelta(minutes=1)  # after which a wish that nobody repeats is passed over, and a taken one is free
_FAILURE_STANDS = timedelta(seconds=20)
_BACKLOG = 10  # from which a worker on another host may help


def key_of(digest: str, window: Window) -> str:
    return "-".join((FORM, digest, *map(str, window)))


def subject_of(key: str) -> tuple[str, Window]:
    _, digest, *edges = key.split("-")
    x0, y0, x1, y1 = map(int, edges)
    return digest, (x0, y0, x1, y1)


def stored_name(key: str) -> str:
    return f"{FOLDER}/embeddings/{key}"


def want(key: str, urgency: Embedding.Urgency) -> Embedding:
    row, _ = Embedding.objects.get_or_create(key=key, defaults={"urgency": urgency, "wanted": now()})
    if row.wanted < now() - _FRESH or (urgency > row.urgency and not row.ready):
        Embedding.objects.filter(pk=key).update(urgency=urgency, wanted=now())
    return row


def is_ready(key: str, urgency: Embedding.Urgency) -> bool:
    """Asks for it if it is not."""
    row = want(key, urgency)
    if row.error:
        row.delete()  # the next click tries again
        raise UserError(row.error)
    return row.ready


def waiting() -> QuerySet[Embedding]:
    free = Q(taken=None) | Q(taken__lt=now() - _PATIENCE)
    return Embedding.objects.filter(
        free, ready=False, error="", wanted__gt=now() - _PATIENCE, key__startswith=f"{FORM}-"
    )


def take_next() -> str | None:
    """The newest of the most urgent: an older wish may be for a view that was panned away."""
    for key in waiting().order_by("-urgency", "-wanted").values_list("pk", flat=True)[:5]:
        if waiting().filter(pk=key).update(taken=now()):
            return key
    return None


def serving_job(project: Project, user: User) -> Job:
    """The job that works through all projects' wishes, started if need be. Raises the cause if it has just failed."""
    jobs = Job.objects.filter(kind=KIND).order_by("pk")
    unfinished = list(jobs.filter(state__in=Job.UNFINISHED))
    if unfinished and (unfinished[-1].state == Job.State.QUEUED or waiting().count() < _BACKLOG):
        return unfinished[0]
    if not unfinished and (failed := jobs.filter(state=Job.State.FAILED, finished__gt=now() - _FAILURE_STANDS).last()):
        raise UserError(failed.error)
    jobs.exclude(state__in=Job.UNFINISHED).delete()  # they would fill the Jobs page
    started = start_job(KIND, project, {}, user=user)
    return unfinished[0] if unfinished else started


def prune() -> None:
    """Delete what has not been used for long, and the least recently used beyond the limit."""
    keys = Embedding.objects.order_by("-wanted").values_list("pk", flat=True)
    for key in {*keys[MAX_KEPT:], *keys.filter(wanted__lt=now() - LIFETIME)}:
        default_storage.delete(stored_name(key))
        Embedding.objects.filter(pk=key).delete()
