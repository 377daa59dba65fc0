"""The work is loaded on first use, as OpenCV would weigh on every web process."""

from pkgutil import resolve_name

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.display import PixelsEndpoint
from flawline.inference.masking.answer import MaskAnswer
from flawline.platform.roles import Action
from flawline.vision.masking.prompt import Prompt


class Wand(PixelsEndpoint):
    needs = {"POST": Action.LABEL}

    @extend_schema(summary="A mask from clicks or a box, by a threshold", request=Prompt, responses=MaskAnswer)
    def post(self, request: Request, id: int) -> Response:
        return Response(
            resolve_name("flawline.inference.masking.wand:ask_wand")(self.target, Prompt.model_validate(self.json))
        )


urlpatterns = [path("images/<int:id>/wand/", Wand.as_view())]
