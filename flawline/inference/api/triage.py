from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.inference.triage import label_check, queue_order
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.jobs.lifecycle import send
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action


class QueueOrder(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.TRAIN, "DELETE": Action.TRAIN}

    @extend_schema(summary="How much of the labelling queue is ordered", responses=queue_order.QueueOrder)
    def get(self, request: Request, id: int) -> Response:
        return Response(queue_order.queue_order(self.project))

    @extend_schema(
        summary="Order the labelling queue by uncertainty and variety",
        request=queue_order.NewQueueOrder,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        asked = queue_order.NewQueueOrder.model_validate(request.data)
        send(job := queue_order.create_ordering(self.project, asked, self.user))
        return accepted(job)

    @extend_schema(summary="Go back to the order of import", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        queue_order.switch_off(self.project)
        return Response(status=204)


class LabelCheck(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Look for mistakes in the labels", request=label_check.NewLabelCheck, responses={202: JobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        asked = label_check.NewLabelCheck.model_validate(request.data)
        send(job := label_check.create_check(self.project, asked, self.user))
        return accepted(job)


urlpatterns = [
    path("projects/<int:id>/queue-order/", QueueOrder.as_view()),
    path("projects/<int:id>/label-check/", LabelCheck.as_view()),
]
