from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.inference.api.stations import StationEndpoint
from flawline.inference.models.stations import StationToken
from flawline.inference.station_tokens import issue_station_token, revoke_station_token, tokens_of
from flawline.platform.api.tokens import NewTokenSerializer, TokenSerializer
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class StationTokens(StationEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_STATIONS}
    pagination_class = None

    @extend_schema(summary="A station's tokens", responses=TokenSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        return Response(TokenSerializer(tokens_of(self.target), many=True).data)

    @extend_schema(
        summary="Make a token that only sends images to this station",
        request=TokenSerializer,
        responses={201: NewTokenSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        row, secret = issue_station_token(self.target, **self.body(TokenSerializer))
        return Response({"id": row.pk, "token": secret}, 201)


class OneStationToken(ProjectEndpoint[StationToken]):
    targets = StationToken.objects.exclude(station=None).select_related("station__project")
    needs = {"DELETE": Action.MANAGE_STATIONS}

    @extend_schema(summary="Revoke a station's token", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        revoke_station_token(self.target)
        return Response(status=204)


urlpatterns = [
    path("stations/<int:id>/tokens/", StationTokens.as_view()),
    path("station-tokens/<int:id>/", OneStationToken.as_view()),
]
