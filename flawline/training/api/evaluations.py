from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.importing import uploads
from flawline.platform.api.jobs import JobResult, JobSerializer, accepted
from flawline.platform.jobs.lifecycle import send, start_job
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.training.evaluation.selection import Id, ModelSelection, evaluation_job, running_evaluation
from flawline.training.evaluation.tuning import Share, set_thresholds
from flawline.training.evaluation.wire import ImportedPredictions, PredictionOptions
from flawline.training.models import RegisteredModel
from flawline.training.registry import checked_name


class Evaluations(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Evaluate models on the images that are new to all of them",
        request=ModelSelection,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        models, exam = ModelSelection.model_validate(request.data).resolve(self.project)
        if not (job := running_evaluation(models, exam)):
            send(job := evaluation_job(models, exam, self.user))
        return accepted(job)


class NewPredictions(PredictionOptions):
    upload: Id


class PredictionImports(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Import predictions that were made elsewhere", request=NewPredictions, responses={202: JobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        given = NewPredictions.model_validate(request.data)
        name = checked_name(given.name)
        uploads.check_complete(uploads.find_upload(self.project, given.upload))
        return accepted(start_job("predictions", self.project, given.model_dump(), user=self.user, subject=name))


class PredictionImport(JobResult):
    kind = "predictions"

    @extend_schema(summary="The report of a finished import of predictions", responses=ImportedPredictions)
    def get(self, request: Request, id: int) -> Response:
        return Response(self.finished().result)


class NewThresholds(BaseModel):
    thresholds: dict[int, Share] = Field(description="By class id. Classes that are left out keep theirs.")


class Thresholds(ProjectEndpoint[RegisteredModel]):
    targets = RegisteredModel.objects.select_related("project")
    needs = {"PUT": Action.TRAIN}

    @extend_schema(summary="Save thresholds with a model", request=NewThresholds, responses={204: None})
    def put(self, request: Request, id: int) -> Response:
        set_thresholds(self.target, NewThresholds.model_validate(request.data).thresholds)
        return Response(status=204)


urlpatterns = [
    path("projects/<int:id>/evaluations/", Evaluations.as_view()),
    path("projects/<int:id>/prediction-imports/", PredictionImports.as_view()),
    path("prediction-imports/<int:id>/", PredictionImport.as_view()),
    path("models/<int:id>/thresholds/", Thresholds.as_view()),
]
