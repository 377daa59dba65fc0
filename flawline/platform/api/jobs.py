from dataclasses import asdict
from typing import Any, cast, get_args

from django.db.models import QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.errors import UserError
from flawline.platform.jobs import lifecycle
from flawline.platform.jobs.kinds import QUEUES, job_kinds, kinds_in
from flawline.platform.jobs.waiting import Outlook, Reason
from flawline.platform.models import Job, JobLine, Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action


class WaitingSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(
        get_args(Reason), help_text="`fault`: see the job's `error`. `command`: it follows a command's earlier jobs."
    )
    queue = serializers.ChoiceField(QUEUES)
    ahead = serializers.IntegerField(help_text="Waiting jobs that start before it.")
    gpu = serializers.BooleanField(help_text="Whether it waits for a GPU.")


class JobSerializer(serializers.ModelSerializer):
    creator = serializers.CharField(source="creator.username", read_only=True, allow_null=True)
    waiting = serializers.SerializerMethodField()

    class Meta:
        model = Job
        fields = read_only_fields = [
            *("id", "project", "kind", "subject", "creator", "state", "stage", "progress", "seconds_left"),
            *("waiting", "cancel_requested", "result", "error", "created", "started", "finished"),
        ]

    @extend_schema_field(WaitingSerializer(allow_null=True))
    def get_waiting(self, job: Job) -> dict[str, Any] | None:
        waiting = cast(dict[str, Any], self.context).setdefault("outlook", Outlook()).of(job)
        return waiting and asdict(waiting)


def accepted(job: Job) -> Response:
    """The answer to a request that starts work."""
    return Response(JobSerializer(job).data, 202)


class JobSummarySerializer(JobSerializer):
    class Meta(JobSerializer.Meta):
        fields = read_only_fields = [name for name in JobSerializer.Meta.fields if name != "result"]


class JobFilterSerializer(serializers.Serializer):
    kind = serializers.CharField(required=False)
    state = serializers.ChoiceField(Job.State.values, required=False)


class JobLineSerializer(serializers.ModelSerializer):
    class Meta:
        model = JobLine
        fields = read_only_fields = ["id", "time", "text"]


@extend_schema_view(get=extend_schema(summary="A project's jobs, newest first", parameters=[JobFilterSerializer]))
class Jobs(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS}
    queryset = Job.objects.none()
    serializer_class = JobSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Job]:
        jobs = self.project.jobs.filter(**self.query(JobFilterSerializer)).exclude(kind__in=kinds_in("assist"))
        return jobs.select_related("creator").defer("result", "carried")


class JobEndpoint(ProjectEndpoint[Job]):
    targets = Job.objects.select_related("project", "creator")
    needs = {"GET": Action.VIEW_RESULTS}


class JobResult(JobEndpoint):
    """For the endpoints that give what one kind of job has made."""

    kind: str

    def finished(self) -> Job:
        if self.target.kind != self.kind:
            raise UserError(f"Job {self.target.pk} is no {self.kind}.")
        if self.target.state != Job.State.DONE:
            raise UserError(f"This {self.kind} is {self.target.state}.")
        return self.target


class OneJob(JobEndpoint):
    @extend_schema(summary="A job", responses=JobSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(JobSerializer(self.target).data)


@extend_schema_view(get=extend_schema(summary="A job's log, newest line first"))
class JobLog(JobEndpoint, ListAPIView):
    queryset = JobLine.objects.none()
    serializer_class = JobLineSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[JobLine]:
        return self.target.lines.all()


class JobControl(JobEndpoint):
    needs = {"POST": Action.EXPORT}  # the least that starts any job; each kind then asks for its own

    def controlled(self) -> Job:
        self.require(job_kinds()[self.target.kind].needs)
        return self.target


class CancelJob(JobControl):
    @extend_schema(summary="Cancel a job", request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        job = self.controlled()
        if job.creator != self.user:
            self.require(Action.MANAGE_DATA)
        lifecycle.cancel(job)
        return accepted(self.targets.get(pk=id))


class RetryJob(JobControl):
    @extend_schema(summary="Try a failed or cancelled job again", request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        job = self.controlled()
        # A job acts with the rights of whoever started it, which may include the server's own folders.
        if job.creator != self.user and not self.user.is_superuser:
            raise PermissionDenied("Only the person who started this job, or an administrator, can try it again.")
        lifecycle.retry(job)
        return accepted(self.targets.get(pk=id))


urlpatterns = [
    path("projects/<int:id>/jobs/", Jobs.as_view()),
    path("jobs/<int:id>/", OneJob.as_view()),
    path("jobs/<int:id>/log/", JobLog.as_view()),
    path("jobs/<int:id>/cancel/", CancelJob.as_view()),
    path("jobs/<int:id>/retry/", RetryJob.as_view()),
]
