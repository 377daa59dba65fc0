"""The work is loaded on first use, as ONNX Runtime and OpenCV would weigh on every web process."""

from pkgutil import resolve_name
from typing import Annotated

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.display import PixelsEndpoint
from flawline.inference.masking.answer import MaskAnswer
from flawline.platform.roles import Action
from flawline.vision.masking.prompt import Area, Prompt

_CLICKS = "flawline.inference.masking.clicks"


class Sam(PixelsEndpoint):
    needs = {"POST": Action.LABEL}

    @extend_schema(summary="A mask from clicks or a box, by SAM", request=Prompt, responses=MaskAnswer)
    def post(self, request: Request, id: int) -> Response:
        return Response(resolve_name(f"{_CLICKS}:ask_sam")(self.target, Prompt.model_validate(self.json), self.user))


class SamViews(BaseModel):
    view: Area | None = Field(None, description="The part of the image that is on the screen. Left out, all of it.")
    ahead: list[Annotated[int, Field(ge=0, le=2**53)]] = Field([], max_length=3, description="The next images' ids.")


class SamPreparation(PixelsEndpoint):
    needs = {"POST": Action.LABEL}

    @extend_schema(summary="Have SAM embed a view before the first click", request=SamViews, responses=MaskAnswer)
    def post(self, request: Request, id: int) -> Response:
        views = SamViews.model_validate(self.json)
        return Response(resolve_name(f"{_CLICKS}:prepare_sam")(self.target, views.view, views.ahead, self.user))


urlpatterns = [
    path("images/<int:id>/sam/", Sam.as_view()),
    path("images/<int:id>/sam/prepare/", SamPreparation.as_view()),
]
