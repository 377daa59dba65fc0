from typing import Any

from django.contrib.auth import authenticate, login, logout, update_session_auth_hash
from django.middleware.csrf import get_token
from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import SessionAuthentication
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response

from flawline import __version__
from flawline.errors import UserError
from flawline.platform import accounts
from flawline.platform.models import User
from flawline.platform.rest.endpoints import Endpoint
from flawline.platform.throttling import password_try, remember_browser


class MeSerializer(serializers.ModelSerializer):
    name = serializers.CharField(source="username")
    admin = serializers.BooleanField(source="is_superuser")

    class Meta:
        model = User
        fields = ["id", "name", "admin"]


class SessionSerializer(serializers.Serializer):
    user = MeSerializer(allow_null=True)
    needs_setup = serializers.BooleanField(help_text="There is no administrator yet.")
    version = serializers.CharField()


class LoginSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=150)
    password = serializers.CharField(max_length=1000, trim_whitespace=False)


class SetupSerializer(LoginSerializer):
    key = serializers.CharField(max_length=100)


class PasswordChangeSerializer(serializers.Serializer):
    current = serializers.CharField(max_length=1000, trim_whitespace=False)
    new = serializers.CharField(max_length=1000, trim_whitespace=False)


class OpenEndpoint(Endpoint):
    permission_classes = [AllowAny]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        SessionAuthentication().enforce_csrf(request)  # DRF itself checks only those who are logged in

    def session(self) -> Response:
        get_token(self.request._request)  # sets the CSRF cookie
        user = self.user if self.user.is_authenticated else None
        state = {"user": user, "needs_setup": accounts.setup_key() is not None, "version": __version__}
        return Response(SessionSerializer(state).data, headers={"Cache-Control": "no-store"})

    def enter(self, user: User) -> Response:
        login(self.request._request, user)
        self.request.session.clear_expired()
        self.request.user = user
        remember_browser(self.request._request, response := self.session(), user)
        return response


class Session(OpenEndpoint):
    @extend_schema(summary="Who is logged in", responses=SessionSerializer)
    def get(self, request: Request) -> Response:
        return self.session()

    @extend_schema(summary="Log in", request=LoginSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        given = self.body(LoginSerializer)
        with password_try(request._request, given["name"]):
            user = authenticate(request._request, username=given["name"], password=given["password"])
            if user is None:
                raise UserError("The name or the password is wrong.")
        return self.enter(user)

    @extend_schema(summary="Log out", responses={204: None})
    def delete(self, request: Request) -> Response:
        logout(request._request)
        return Response(status=204)


class Setup(OpenEndpoint):
    @extend_schema(summary="Create the first administrator", request=SetupSerializer, responses=SessionSerializer)
    def post(self, request: Request) -> Response:
        return self.enter(accounts.create_first_administrator(**self.body(SetupSerializer)))


class Password(Endpoint):
    @extend_schema(summary="Change your password", request=PasswordChangeSerializer, responses={204: None})
    def post(self, request: Request) -> Response:
        given = self.body(PasswordChangeSerializer)
        with password_try(request._request, self.user.username):
            if not self.user.check_password(given["current"]):
                raise UserError("The current password is wrong.")
        accounts.set_password(self.user, given["new"])
        update_session_auth_hash(request._request, self.user)
        remember_browser(request._request, response := Response(status=204), self.user)
        return response


urlpatterns = [
    path("session/", Session.as_view()),
    path("setup/", Setup.as_view()),
    path("password/", Password.as_view()),
]
