from django.db.models import F, QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_field, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.inference.api.stations import StationEndpoint
from flawline.inference.scores import ScoringOptions, ScoringResult, start_scoring
from flawline.platform.api.jobs import JobResult, JobSerializer, JobSummarySerializer, accepted
from flawline.platform.models import Job
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action
from flawline.vision.station.scoring import StationScore


@extend_schema_field(StationScore)  # type: ignore[arg-type]
class ScoreField(serializers.JSONField):
    pass


class ScoringSerializer(JobSummarySerializer):
    revision = serializers.IntegerField(source="params.revision", read_only=True)
    score = ScoreField(read_only=True, allow_null=True)

    class Meta(JobSummarySerializer.Meta):
        fields = read_only_fields = [*JobSummarySerializer.Meta.fields, "revision", "score"]


@extend_schema_view(get=extend_schema(summary="The jobs that scored a station, newest first"))
class Scorings(StationEndpoint, ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.MANAGE_STATIONS}
    queryset = Job.objects.none()
    serializer_class = ScoringSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[Job]:
        jobs = self.project.jobs.filter(kind="score", params__station=self.target.pk)
        return jobs.annotate(score=F("result__score")).select_related("creator").defer("result")

    @extend_schema(summary="Score a station on labelled parts", request=ScoringOptions, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        return accepted(start_scoring(self.target, ScoringOptions.model_validate(request.data), user=self.user))


class Score(JobResult):
    kind = "score"

    @extend_schema(summary="A station's score, with its escapes and false rejects", responses=ScoringResult)
    def get(self, request: Request, id: int) -> Response:
        return Response(self.finished().result)


urlpatterns = [
    path("stations/<int:id>/scores/", Scorings.as_view()),
    path("station-scores/<int:id>/", Score.as_view()),
]
