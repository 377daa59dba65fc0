"""The workers, their slots and the queues. Of a job in a project that the caller cannot see, only the kind shows."""

from typing import Any

from django.db.models import F, QuerySet
from django.db.models.functions import Now
from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform.hardware import Gpu
from flawline.platform.jobs.kinds import QUEUES, Queue, kinds_in
from flawline.platform.jobs.routing import Fleet, Slot, slots_of
from flawline.platform.models import Job, Project, User, Worker
from flawline.platform.rest.endpoints import Endpoint
from flawline.platform.roles import Action, roles_that_may

MAX_LISTED = 20  # waiting jobs of one queue


class JobOrigin(BaseModel):
    id: int
    project: int
    project_name: str
    subject: str
    creator: str | None


class PlacedJob(BaseModel):
    kind: str
    progress: float | None
    origin: JobOrigin | None = Field(description="Null unless you may see the project's jobs.")


class SlotState(BaseModel):
    queue: Queue
    gpu: Gpu | None
    takes: list[Queue] = Field(description="Empty for a CPU that leaves the `gpu` queue to a GPU.")
    job: PlacedJob | None


class WorkerState(BaseModel):
    id: str
    host: str
    processor: str
    cores: int
    memory: int
    lost: bool
    silent_seconds: float
    slots: list[SlotState]


class QueueState(BaseModel):
    name: Queue
    slots: int
    on_gpu: bool
    running: int
    waiting: int
    next: list[PlacedJob] = Field(description=f"The first {MAX_LISTED} that wait.")


class WorkersOverview(BaseModel):
    workers: list[WorkerState]
    queues: list[QueueState]


class _View:
    def __init__(self, user: User) -> None:
        self.fleet, self.readable = Fleet(), set(_readable(user).values_list("pk", flat=True))
        self.jobs = Job.objects.select_related("project", "creator").defer("params", "result", "carried")
        self.running = {job.slot: job for job in self.jobs.filter(state=Job.State.RUNNING).exclude(slot="")}

    def job(self, job: Job) -> PlacedJob:
        creator = job.creator.username if job.creator else None
        origin = JobOrigin(
            id=job.pk, project=job.project_id, project_name=job.project.name, subject=job.subject, creator=creator
        )
        return PlacedJob(
            kind=job.kind, progress=job.progress, origin=origin if job.project_id in self.readable else None
        )

    def slot(self, slot: Slot) -> SlotState:
        job, takes = self.running.get(slot.key), self.fleet.queues_of(slot)
        return SlotState(queue=slot.queue, gpu=slot.gpu, takes=takes, job=self.job(job) if job else None)

    def worker(self, worker: Any) -> WorkerState:
        return WorkerState(
            id=str(worker.pk),
            **{name: getattr(worker, name) for name in ("host", "processor", "cores", "memory", "lost")},
            silent_seconds=max(worker.silence.total_seconds(), 0),
            slots=[self.slot(slot) for slot in slots_of(worker)],
        )

    def queue(self, name: Queue) -> QueueState:
        takers, kinds = self.fleet.takers[name], kinds_in(name)
        waiting = self.jobs.filter(state=Job.State.QUEUED, attempt_token=None, kind__in=kinds).order_by("id")
        return QueueState(
            name=name,
            slots=len(takers),
            on_gpu=any(slot.gpu for slot in takers),
            running=sum(job.kind in kinds for job in self.running.values()),
            waiting=waiting.count(),
            next=[self.job(job) for job in waiting[:MAX_LISTED]],
        )


def _readable(user: User) -> QuerySet[Project]:
    if user.is_superuser:
        return Project.objects.all()
    return Project.objects.filter(memberships__user=user, memberships__role__in=roles_that_may(Action.VIEW_RESULTS))


class Workers(Endpoint):
    @extend_schema(summary="Workers, their devices, and the queues", responses=WorkersOverview)
    def get(self, request: Request) -> Response:
        view = _View(self.user)
        if not (view.readable or self.user.is_superuser):
            raise PermissionDenied("The workers are shown to those who may see the jobs of a project.")
        workers = Worker.objects.annotate(silence=Now() - F("heartbeat")).order_by("lost", "host", "id")
        return Response(WorkersOverview(workers=list(map(view.worker, workers)), queues=list(map(view.queue, QUEUES))))


urlpatterns = [path("workers/", Workers.as_view())]
