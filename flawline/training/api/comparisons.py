from typing import Any, Literal, TypeVar

from django.http import HttpResponse
from django.urls import path
from django.utils.http import content_disposition_header
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import Field
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.training.evaluation import reports
from flawline.training.evaluation.comparing import compare
from flawline.training.evaluation.evidence import Evidence, Focus, find_evidence
from flawline.training.evaluation.exam import Exam
from flawline.training.evaluation.part_evidence import find_parts
from flawline.training.evaluation.results import part_result_of, result_of
from flawline.training.evaluation.selection import Id, ModelSelection
from flawline.training.evaluation.tuning import Share, Solution, ThresholdTrial, solve_thresholds, try_thresholds
from flawline.training.evaluation.wire import Comparison
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.pass_fail import PartGoal
from flawline.vision.metrics.scorecard import Metric
from flawline.vision.metrics.thresholds import Goal

Query = TypeVar("Query", bound=ModelSelection)
_LISTS = ("models", "thresholds")


class ComparisonQuery(ModelSelection):
    metric: Metric | None = Field(None, description="By default AP50, F1 for classifiers, or AUROC for anomaly models.")
    baseline: Id | None = Field(None, description="The model that differences are from. By default the first.")


class OneModelQuery(ModelSelection):
    model: Id

    def resolve_one(self, project: Project) -> tuple[list[RegisteredModel], Exam, RegisteredModel]:
        models, exam = self.resolve(project)
        if self.model not in self.models:
            raise UserError("`model` must be one of `models`.")
        return models, exam, next(model for model in models if model.pk == self.model)


class TrialQuery(OneModelQuery):
    thresholds: list[Share] | None = Field(None, description="One for each class. By default the saved ones.")


class EvidenceQuery(TrialQuery, Focus):
    offset: int = Field(0, ge=0)
    limit: int = Field(12, ge=1, le=100)


class GoalQuery(OneModelQuery):
    goal: Literal[Goal, PartGoal] = Field("f1", description="Specificity is the share of good parts that pass.")
    at_least: Share = 0


def parameters(query: type[ModelSelection]) -> list[OpenApiParameter]:
    schema = query.model_json_schema()
    described = []
    for name, field in schema["properties"].items():
        kind, required = field.get("anyOf", [field])[0], name in schema["required"]  # null is the second choice
        kind = {key: value for key, value in kind.items() if key not in ("title", "description")}
        described.append(OpenApiParameter(name, kind, required=required, description=field.get("description", "")))
    return described


class ComparisonEndpoint(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    def asked(self, query: type[Query]) -> Query:
        given: Any = self.request.query_params
        return query.model_validate({key: given.getlist(key) if key in _LISTS else given[key] for key in given})

    def comparison(self) -> Comparison:
        query = self.asked(ComparisonQuery)
        return compare(*query.resolve(self.project), query.metric, query.baseline)


class Figures(ComparisonEndpoint):
    @extend_schema(
        summary="Compare models on the images that are new to all of them",
        parameters=parameters(ComparisonQuery),
        responses=Comparison,
    )
    def get(self, request: Request, id: int) -> Response:
        return Response(self.comparison().model_dump())


class Report(ComparisonEndpoint):
    kind = ""

    @extend_schema(
        summary="A comparison as a file",
        parameters=parameters(ComparisonQuery),
        responses={(200, "application/octet-stream"): OpenApiTypes.BINARY},
    )
    def get(self, request: Request, id: int) -> HttpResponse:
        comparison = self.comparison()
        saved_as = content_disposition_header(True, f"comparison-version-{comparison.version}.{self.kind}")
        data = reports.WRITERS[self.kind](comparison)
        return HttpResponse(data, "application/octet-stream", headers={"Content-Disposition": str(saved_as)})


class Images(ComparisonEndpoint):
    @extend_schema(
        summary="The images behind a figure",
        description="A class id of 0 stands for nothing: `predicted=0` gives misses, and `actual=0` false alarms.",
        parameters=parameters(EvidenceQuery),
        responses=Evidence,
    )
    def get(self, request: Request, id: int) -> Response:
        query = self.asked(EvidenceQuery)
        focus, page = Focus(**query.model_dump()), slice(query.offset, query.offset + query.limit)
        models, exam, model = query.resolve_one(self.project)
        if exam.task == "parts":
            return Response(find_parts(models, part_result_of(model, exam, query.thresholds), focus, page))
        return Response(find_evidence(models, result_of(model, exam, query.thresholds), focus, page))


class Trial(ComparisonEndpoint):
    @extend_schema(summary="What thresholds would do", parameters=parameters(TrialQuery), responses=ThresholdTrial)
    def get(self, request: Request, id: int) -> Response:
        query = self.asked(TrialQuery)
        _, exam, model = query.resolve_one(self.project)
        return Response(try_thresholds(model, exam, query.thresholds))


class Solve(ComparisonEndpoint):
    @extend_schema(summary="Thresholds that meet a goal on val", parameters=parameters(GoalQuery), responses=Solution)
    def get(self, request: Request, id: int) -> Response:
        query = self.asked(GoalQuery)
        _, exam, model = query.resolve_one(self.project)
        return Response(solve_thresholds(model, exam, query.goal, query.at_least))


urlpatterns = [
    path("projects/<int:id>/comparison/", Figures.as_view()),
    path("projects/<int:id>/comparison/images/", Images.as_view()),
    path("projects/<int:id>/comparison/thresholds/", Trial.as_view()),
    path("projects/<int:id>/comparison/solution/", Solve.as_view()),
    *(path(f"projects/<int:id>/comparison/{kind}/", Report.as_view(kind=kind)) for kind in reports.WRITERS),
]
