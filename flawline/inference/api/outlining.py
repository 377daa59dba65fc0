from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.filters import ImageFilterSerializer
from flawline.inference.masking.outlining import METHODS, create_outlining
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.jobs.lifecycle import send
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class NewOutliningSerializer(serializers.Serializer):
    method = serializers.ChoiceField(METHODS, default="sam")
    filters = ImageFilterSerializer(required=False, help_text="Every box on these images gets a mask.")


class BoxesToMasks(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Start suggesting a mask for each box", request=NewOutliningSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        body = self.body(NewOutliningSerializer)
        send(job := create_outlining(self.project, body["method"], body.get("filters", {}), self.user))
        return accepted(job)


urlpatterns = [path("projects/<int:id>/boxes-to-masks/", BoxesToMasks.as_view())]
