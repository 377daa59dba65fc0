from django.contrib.auth import update_session_auth_hash
from django.db import transaction
from django.db.models import Prefetch, QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform import accounts
from flawline.platform.api.session import LoginSerializer, MeSerializer
from flawline.platform.members import sole_owners
from flawline.platform.models import User
from flawline.platform.rest.endpoints import Endpoint, IsAdministrator


class AccountSerializer(MeSerializer):
    active = serializers.BooleanField(source="is_active")
    sole_owner_of = serializers.SerializerMethodField(help_text="The projects that have no other owner.")

    class Meta(MeSerializer.Meta):
        fields = [*MeSerializer.Meta.fields, "active", "last_login", "sole_owner_of"]

    def get_sole_owner_of(self, user: User) -> list[str]:
        return [member.project.name for member in user.owned_alone]  # type: ignore[attr-defined]


class NewAccountSerializer(LoginSerializer):
    admin = serializers.BooleanField(default=False)


class AccountChangeSerializer(serializers.Serializer):
    admin = serializers.BooleanField()
    active = serializers.BooleanField(help_text="Deactivating ends the account's logins and tokens.")
    password = serializers.CharField(max_length=1000, trim_whitespace=False, help_text="Ends its other logins.")
    leave_ownerless = serializers.BooleanField(help_text="Deactivate even a project's only owner.")


class AccountEndpoint(Endpoint):
    permission_classes = [IsAdministrator]
    queryset = User.objects.none()
    serializer_class = AccountSerializer

    def get_queryset(self) -> QuerySet[User]:
        owned = Prefetch("memberships", sole_owners().select_related("project"), "owned_alone")
        return User.objects.prefetch_related(owned)

    def described(self, user: User, status: int = 200) -> Response:
        return Response(AccountSerializer(self.get_queryset().get(pk=user.pk)).data, status)


@extend_schema_view(get=extend_schema(summary="All accounts"))
class Accounts(AccountEndpoint, ListAPIView):
    @extend_schema(summary="Create an account", request=NewAccountSerializer, responses={201: AccountSerializer})
    def post(self, request: Request) -> Response:
        return self.described(accounts.create_user(**self.body(NewAccountSerializer)), 201)


class OneAccount(AccountEndpoint):
    @extend_schema(summary="Change an account", request=AccountChangeSerializer, responses=AccountSerializer)
    def patch(self, request: Request, id: int) -> Response:
        user, given = get_object_or_404(User, pk=id), self.body(AccountChangeSerializer, partial=True)
        with transaction.atomic():
            if "password" in given:
                accounts.set_password(user, given["password"])
            if "admin" in given:
                accounts.set_administrator(user, given["admin"])
            if given.get("active"):
                accounts.activate(user)
            elif "active" in given:
                accounts.deactivate(user, leave_ownerless=given.get("leave_ownerless", False))
        if "password" in given and user == self.user and user.is_active:
            request.user = user
            update_session_auth_hash(request._request, user)
        return self.described(user)


urlpatterns = [path("accounts/", Accounts.as_view()), path("accounts/<int:id>/", OneAccount.as_view())]
