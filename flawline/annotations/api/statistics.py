from django.db.models import Count, Exists, OuterRef, Q
from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.duplicate_sets import Duplicates, list_duplicates
from flawline.annotations.models import Image, Revision
from flawline.annotations.statistics import Statistics, project_statistics
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Job, Project, User
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class ProjectStatistics(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}

    @extend_schema(summary="Class balance, and defects' sizes, shapes and positions", responses=Statistics)
    def get(self, request: Request, id: int) -> Response:
        return Response(project_statistics(self.project))


class FilterPerson(BaseModel):
    id: int
    name: str


class FilterChoices(BaseModel):
    people: list[FilterPerson] = Field(description="Who has saved labels here, or has images assigned.")
    resolutions: list[str] = Field(description="The commonest first.")


class Choices(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}

    @extend_schema(summary="Values for the filters on images", responses=FilterChoices)
    def get(self, request: Request, id: int) -> Response:
        saved = Revision.objects.filter(author=OuterRef("pk"), image__project=self.project)
        assigned = Image.objects.filter(assignee=OuterRef("pk"), project=self.project)
        people = User.objects.filter(Q(Exists(saved)) | Q(Exists(assigned))).order_by("username")
        sizes = self.project.images.live().values_list("file__width", "file__height").annotate(count=Count("*"))
        return Response(
            FilterChoices(
                people=[FilterPerson(id=user.pk, name=user.username) for user in people],
                resolutions=[f"{width}x{height}" for width, height, _ in sizes.order_by("-count")[:50]],
            )
        )


class ProjectDuplicates(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_DATA}

    @extend_schema(summary="Identical files, and the near-duplicates of the last search", responses=Duplicates)
    def get(self, request: Request, id: int) -> Response:
        return Response(list_duplicates(self.project))

    @extend_schema(summary="Search for near-duplicates", request=None, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        waiting = self.project.jobs.filter(kind="duplicates", state=Job.State.QUEUED).first()
        return accepted(waiting or start_job("duplicates", self.project, {}, user=self.user))


urlpatterns = [
    path("projects/<int:id>/duplicates/", ProjectDuplicates.as_view()),
    path("projects/<int:id>/statistics/", ProjectStatistics.as_view()),
    path("projects/<int:id>/filter-choices/", Choices.as_view()),
]
