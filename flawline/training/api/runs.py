from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from pydantic import BaseModel, Field
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.platform.jobs.lifecycle import send
from flawline.platform.language import translated
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action
from flawline.training import runs, sweeps
from flawline.training.catalogue import Catalogue, catalogue
from flawline.training.downloads import events_zip
from flawline.training.forecast import Forecast, forecast
from flawline.training.models import Run, Sweep
from flawline.training.serializers import RUNS, RunDetailSerializer, RunSummarySerializer, SweepSerializer, with_figures


class Recipes(Endpoint):
    @extend_schema(summary="The recipes with their settings, and the presets", responses=Catalogue)
    def get(self, request: Request) -> Response:
        return Response(translated(catalogue()))


class TrainingDefaults(BaseModel):
    recipe: str = Field(description="The one that suits the labels as they are now.")
    labelled: int
    approved: int
    refusal: str = Field(description="Why the labels as they are now cannot be trained on, or nothing.")
    most_sweep_runs: int


class Defaults(ProjectEndpoint[Project]):
    needs = {"GET": Action.TRAIN}

    @extend_schema(summary="What a run with no settings would use", responses=TrainingDefaults)
    def get(self, request: Request, id: int) -> Response:
        images = self.project.images.live().filter(labelled=True)
        labelled = images.count()
        defaults = TrainingDefaults(
            recipe=runs.choose_recipe(self.project, runs.NewRun()).name,
            labelled=labelled,
            approved=images.filter(review="approved").count(),
            refusal=runs.too_few_images(labelled),
            most_sweep_runs=sweeps.MAX_RUNS,
        )
        return Response(defaults)


@extend_schema_view(get=extend_schema(summary="A project's runs, newest first"))
class Runs(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.TRAIN}
    queryset = Run.objects.none()
    serializer_class = RunSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Run]:
        return RUNS.filter(project=self.project)

    def get_serializer(self, page: Any = None, **options: Any) -> Any:
        return RunSummarySerializer(page, many=True, context=with_figures(run.model for run in page or ()))

    @extend_schema(summary="Start a run", request=runs.NewRun, responses={202: RunDetailSerializer})
    def post(self, request: Request, id: int) -> Response:
        run = runs.create_run(self.project, runs.NewRun.model_validate(request.data), self.user)
        send(run.job)
        return Response(RunDetailSerializer(run).data, 202)


class RunEndpoint(ProjectEndpoint[Run]):
    targets = RUNS
    needs = {"GET": Action.VIEW_RESULTS}


class OneRun(RunEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "DELETE": Action.TRAIN}

    @extend_schema(
        summary="A run. Cancel it, try it again and read its log through its job", responses=RunDetailSerializer
    )
    def get(self, request: Request, id: int) -> Response:
        return Response(RunDetailSerializer(self.target).data)

    @extend_schema(summary="Delete a run that ended without a model", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        runs.delete_run(self.target)
        return Response(status=204)


class CurvePoint(BaseModel):
    step: int
    epoch: float
    seconds: float
    values: dict[str, float]


class RunCurves(BaseModel):
    points: list[CurvePoint]


class Curves(RunEndpoint):
    @extend_schema(summary="A run's loss and its scores on val so far", responses=RunCurves)
    def get(self, request: Request, id: int) -> Response:
        return Response({"points": list(self.target.points.order_by("id").values(*CurvePoint.model_fields))})


class Events(RunEndpoint):
    @extend_schema(
        summary="A run's TensorBoard event files, up to its last checkpoint",
        responses={(200, "application/zip"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> FileResponse:
        return FileResponse(events_zip(self.target), as_attachment=True, filename=f"run-{id}-tensorboard.zip")


class Sweeps(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(summary="Start a sweep or a preset", request=sweeps.NewSweep, responses={202: SweepSerializer})
    def post(self, request: Request, id: int) -> Response:
        sweep = sweeps.create_sweep(self.project, sweeps.NewSweep.model_validate(request.data), self.user)
        for run in sweep.runs.order_by("id"):
            send(run.job)
        return Response(SweepSerializer(sweep).data, 202)


class RunForecast(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="How long a run, sweep or preset would take, and how its anchors suit the labels. Starts nothing",
        request=sweeps.NewSweep,
        responses=Forecast,
    )
    def post(self, request: Request, id: int) -> Response:
        return Response(forecast(self.project, sweeps.NewSweep.model_validate(request.data)))


class SweepEndpoint(ProjectEndpoint[Sweep]):
    targets = Sweep.objects.select_related("project")


class OneSweep(SweepEndpoint):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="A sweep and its runs", responses=SweepSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(SweepSerializer(self.target).data)


class CancelSweep(SweepEndpoint):
    needs = {"POST": Action.TRAIN}

    @extend_schema(summary="Cancel a sweep's unfinished runs", request=None, responses={202: SweepSerializer})
    def post(self, request: Request, id: int) -> Response:
        sweeps.cancel_sweep(self.target)
        return Response(SweepSerializer(self.target).data, 202)


urlpatterns = [
    path("recipes/", Recipes.as_view()),
    path("projects/<int:id>/training-defaults/", Defaults.as_view()),
    path("projects/<int:id>/run-forecast/", RunForecast.as_view()),
    path("projects/<int:id>/runs/", Runs.as_view()),
    path("runs/<int:id>/", OneRun.as_view()),
    path("runs/<int:id>/curves/", Curves.as_view()),
    path("runs/<int:id>/tensorboard/", Events.as_view()),
    path("projects/<int:id>/sweeps/", Sweeps.as_view()),
    path("sweeps/<int:id>/", OneSweep.as_view()),
    path("sweeps/<int:id>/cancel/", CancelSweep.as_view()),
]
