from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform.accounts import MAX_TOKEN_NAME, issue_token, revoke_token
from flawline.platform.models import ApiToken, User
from flawline.platform.rest.endpoints import Endpoint, IsAdministrator


class TokenSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(max_length=MAX_TOKEN_NAME, help_text="What it is for.")
    created = serializers.DateTimeField(read_only=True)
    last_used = serializers.DateTimeField(read_only=True, allow_null=True, help_text="To the minute.")


class NewTokenSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    token = serializers.CharField(help_text="Shown only this once.")


@extend_schema_view(get=extend_schema(summary="Your API tokens"))
class Tokens(Endpoint, ListAPIView):
    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return self.user.tokens.all()

    @extend_schema(summary="Make an API token", responses={201: NewTokenSerializer})
    def post(self, request: Request) -> Response:
        row, secret = issue_token(self.user, **self.body(TokenSerializer))
        return Response({"id": row.pk, "token": secret}, 201)


@extend_schema_view(get=extend_schema(summary="An account's API tokens"))
class AccountTokens(Endpoint, ListAPIView):
    permission_classes = [IsAdministrator]
    queryset = ApiToken.objects.none()
    serializer_class = TokenSerializer

    def get_queryset(self) -> QuerySet[ApiToken]:
        return get_object_or_404(User, pk=self.kwargs["id"]).tokens.all()


class Token(Endpoint):
    @extend_schema(
        summary="Revoke an API token", description="Yours or, as an administrator, anyone's.", responses={204: None}
    )
    def delete(self, request: Request, id: int) -> Response:
        revoke_token(get_object_or_404(ApiToken.objects if self.user.is_superuser else self.user.tokens, pk=id))
        return Response(status=204)


urlpatterns = [
    path("tokens/", Tokens.as_view()),
    path("tokens/<int:id>/", Token.as_view()),
    path("accounts/<int:id>/tokens/", AccountTokens.as_view()),
]
