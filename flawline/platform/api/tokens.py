from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform.accounts import issue_token
from flawline.platform.models import ApiToken
from flawline.platform.rest.endpoints import Endpoint


class TokenSerializer(serializers.ModelSerializer):
    class Meta:
        model = ApiToken
        fields = ["id", "name", "created"]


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


class Token(Endpoint):
    @extend_schema(summary="Revoke an API token", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        get_object_or_404(self.user.tokens, pk=id).delete()
        return Response(status=204)


urlpatterns = [path("tokens/", Tokens.as_view()), path("tokens/<int:id>/", Token.as_view())]
