from django.db.models import OuterRef, QuerySet, Subquery, Value
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform import projects
from flawline.platform.models import Project, User
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.roles import ALLOWED, Action, Role


class ProjectSerializer(serializers.ModelSerializer):
    role = serializers.ChoiceField(Role.values, read_only=True, help_text="Yours.")
    may = serializers.SerializerMethodField(help_text="What your role allows.")

    class Meta:
        model = Project
        fields = read_only_fields = ["id", "name", "description", "generated", "created", "role", "may"]

    @extend_schema_field(serializers.ListField(child=serializers.ChoiceField([str(action) for action in Action])))
    def get_may(self, project: Project) -> list[Action]:
        return sorted(ALLOWED[project.role])  # type: ignore[attr-defined]


class ProjectDetailsSerializer(serializers.Serializer):
    name = serializers.CharField()
    description = serializers.CharField(max_length=5000, allow_blank=True, default="")


class ConfirmationSerializer(serializers.Serializer):
    name = serializers.CharField(help_text="The project's exact name, as confirmation.")


def with_roles(user: User) -> QuerySet[Project]:
    mine = Subquery(user.memberships.filter(project=OuterRef("pk")).values("role"))
    return Project.objects.visible_to(user).annotate(role=Value(Role.OWNER.value) if user.is_superuser else mine)


def described(project: Project, user: User, status: int = 200) -> Response:
    return Response(ProjectSerializer(with_roles(user).get(pk=project.pk)).data, status)


@extend_schema_view(get=extend_schema(summary="Your projects"))
class Projects(Endpoint, ListAPIView):
    queryset = Project.objects.none()
    serializer_class = ProjectSerializer

    def get_queryset(self) -> QuerySet[Project]:
        return with_roles(self.user)

    @extend_schema(summary="Create a project", request=ProjectDetailsSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        project = projects.create_project(owner=self.user, **self.body(ProjectDetailsSerializer))
        return described(project, self.user, 201)


class OneProject(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW, "PUT": Action.MANAGE_PROJECT, "DELETE": Action.MANAGE_PROJECT}

    @extend_schema(summary="A project", responses=ProjectSerializer)
    def get(self, request: Request, id: int) -> Response:
        return described(self.project, self.user)

    @extend_schema(
        summary="Rename or describe a project", request=ProjectDetailsSerializer, responses=ProjectSerializer
    )
    def put(self, request: Request, id: int) -> Response:
        projects.update_project(self.project, **self.body(ProjectDetailsSerializer))
        return described(self.project, self.user)

    @extend_schema(summary="Delete a project for good", parameters=[ConfirmationSerializer], responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        projects.delete_project(self.project, confirmation=self.query(ConfirmationSerializer)["name"])
        return Response(status=204)


urlpatterns = [path("projects/", Projects.as_view()), path("projects/<int:id>/", OneProject.as_view())]
