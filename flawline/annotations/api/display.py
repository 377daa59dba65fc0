from django.http import HttpResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.images import ImageEndpoint
from flawline.annotations.display import Layout, layout_of, tile
from flawline.annotations.models import Image
from flawline.platform.rest.endpoints import picture


class PixelsEndpoint(ImageEndpoint):
    targets = Image.objects.select_related("project", "file")


class Tiles(PixelsEndpoint):
    @extend_schema(operation_id="images_layout", summary="How an image is cut into tiles", responses=Layout)
    def get(self, request: Request, id: int) -> Response:
        return Response(layout_of(self.target.file))


class Tile(PixelsEndpoint):
    @extend_schema(
        summary="One tile of the upright image, at full depth",
        parameters=[OpenApiParameter("v", str, description="The image's digest, for the browser's cache.")],
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int, level: int, column: int, row: int) -> HttpResponse:
        if (data := tile(self.target.file, level, column, row)) is None:
            raise NotFound("The image has no such tile.")
        return picture(data, "application/octet-stream")


urlpatterns = [
    path("images/<int:id>/tiles/", Tiles.as_view()),
    path("images/<int:id>/tiles/<int:level>/<int:column>/<int:row>/", Tile.as_view()),
]
