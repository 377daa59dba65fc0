from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform.api.projects import with_roles
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.roles import ALLOWED, Action
from flawline.training.overview import ProjectOverview, Standing, project_overview, standing


class OneOverview(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="Labelling progress, the production model and its trend", responses=ProjectOverview)
    def get(self, request: Request, id: int) -> Response:
        return Response(project_overview(self.project))


class Standings(BaseModel):
    results: list[Standing]


class Overview(Endpoint):
    @extend_schema(summary="Where each project stands whose results you may see", responses=Standings)
    def get(self, request: Request) -> Response:
        roles = [role for role, actions in ALLOWED.items() if Action.VIEW_RESULTS in actions]
        projects = with_roles(self.user).filter(role__in=roles).order_by("name")  # type: ignore[misc]
        return Response(Standings(results=[standing(project) for project in projects]))


urlpatterns = [path("overview/", Overview.as_view()), path("projects/<int:id>/overview/", OneOverview.as_view())]
