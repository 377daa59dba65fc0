from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform import members
from flawline.platform.accounts import find_user
from flawline.platform.models import Membership, Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.roles import ALLOWED, Action, Role


class MemberSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="user.username")
    active = serializers.BooleanField(source="user.is_active")
    admin = serializers.BooleanField(source="user.is_superuser", help_text="Acts as an owner, whatever the role.")

    class Meta:
        model = Membership
        fields = ["id", "user", "name", "role", "active", "admin"]


class RoleChoiceSerializer(serializers.Serializer):
    role = serializers.ChoiceField(Role.values)


class NewMemberSerializer(RoleChoiceSerializer):
    name = serializers.CharField(max_length=150, help_text="Of an account.")


class RoleSerializer(RoleChoiceSerializer):
    may = serializers.ListField(child=serializers.ChoiceField([str(action) for action in Action]))


class Roles(Endpoint):
    pagination_class = None

    @extend_schema(summary="What each role allows", responses=RoleSerializer(many=True))
    def get(self, request: Request) -> Response:
        table = [{"role": role, "may": [action for action in Action if action in may]} for role, may in ALLOWED.items()]
        return Response(RoleSerializer(table, many=True).data)


class Members(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_PROJECT}
    pagination_class = None

    @extend_schema(summary="A project's members", responses=MemberSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        rows = self.project.memberships.select_related("user").order_by("user__username")
        return Response(MemberSerializer(rows, many=True).data)

    @extend_schema(summary="Add a member", request=NewMemberSerializer, responses={201: MemberSerializer})
    def post(self, request: Request, id: int) -> Response:
        given = self.body(NewMemberSerializer)
        member = members.add_member(self.project, find_user(given["name"]), given["role"])
        return Response(MemberSerializer(member).data, 201)


class OneMember(ProjectEndpoint[Membership]):
    targets = Membership.objects.select_related("project", "user")
    needs = {"PUT": Action.MANAGE_PROJECT, "DELETE": Action.MANAGE_PROJECT}

    @extend_schema(summary="Change a member's role", request=RoleChoiceSerializer, responses=MemberSerializer)
    def put(self, request: Request, id: int) -> Response:
        members.change_role(self.target, **self.body(RoleChoiceSerializer))
        return Response(MemberSerializer(self.target).data)

    @extend_schema(summary="Remove a member", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        members.remove_member(self.target)
        return Response(status=204)


urlpatterns = [
    path("roles/", Roles.as_view()),
    path("projects/<int:id>/members/", Members.as_view()),
    path("members/<int:id>/", OneMember.as_view()),
]
