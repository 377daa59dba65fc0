from functools import cached_property

from django.db.models import Count, QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Finding, Image
from flawline.annotations.teamwork import findings
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.rest.pagination import Pages
from flawline.platform.roles import Action

FINDINGS = Finding.objects.select_related("project", "image__file", "reviewer")


class LabelFindingSerializer(serializers.ModelSerializer):
    bbox = serializers.ListField(
        child=serializers.FloatField(), read_only=True, allow_null=True, help_text="Null for the whole image."
    )
    labelled_as = serializers.SerializerMethodField(help_text="The doubted label's class; null if one is missing.")
    seen_as = serializers.SerializerMethodField(help_text="The class that the model sees there.")
    stale = serializers.BooleanField(read_only=True, help_text="The image has been saved since.")

    class Meta:
        model = Finding
        fields = read_only_fields = ["id", "rank", "score", "kind", "bbox", "labelled_as", "seen_as", "source", "stale"]

    @cached_property
    def _classes(self) -> dict[int, ClassMap]:
        return {}

    def _name(self, finding: Finding, class_id: int | None) -> str | None:
        if finding.project_id not in self._classes:
            self._classes[finding.project_id] = ClassMap.of(finding.project)
        return self._classes[finding.project_id].find(class_id).name if class_id else None

    def get_labelled_as(self, finding: Finding) -> str | None:
        return self._name(finding, finding.labelled_as_id)

    def get_seen_as(self, finding: Finding) -> str | None:
        return self._name(finding, finding.seen_as_id)


class DoubtedImageSerializer(serializers.ModelSerializer):
    digest = serializers.CharField(source="file_id", read_only=True)
    width = serializers.IntegerField(source="file.width", read_only=True)
    height = serializers.IntegerField(source="file.height", read_only=True)

    class Meta:
        model = Image
        fields = read_only_fields = ["id", "name", "digest", "width", "height", "split"]


class ListedFindingSerializer(LabelFindingSerializer):
    image = DoubtedImageSerializer(read_only=True)
    reviewer = serializers.CharField(source="reviewer.username", read_only=True, allow_null=True)

    class Meta(LabelFindingSerializer.Meta):
        fields = read_only_fields = [*LabelFindingSerializer.Meta.fields, "image", "rejected", "reviewer"]


class FindingFilterSerializer(serializers.Serializer):
    state = serializers.ChoiceField(list(findings.STATES), default="open")


class FindingCountsSerializer(serializers.Serializer):
    open = serializers.IntegerField()
    changed = serializers.IntegerField(help_text="The image has been saved since.")
    rejected = serializers.IntegerField()


class RejectionSerializer(serializers.Serializer):
    rejected = serializers.BooleanField()


class WorstFirst(Pages):
    ordering = ("rank", "id")  # type: ignore[assignment]


@extend_schema_view(get=extend_schema(summary="Likely mistakes, worst first", parameters=[FindingFilterSerializer]))
class Findings(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "DELETE": Action.TRAIN}
    queryset = Finding.objects.none()
    serializer_class = ListedFindingSerializer
    pagination_class = WorstFirst

    def get_queryset(self) -> QuerySet[Finding]:
        state = findings.STATES[self.query(FindingFilterSerializer)["state"]]
        return findings.live_findings(self.project).filter(state).select_related("image__file", "reviewer")

    @extend_schema(summary="Take the open findings out of the review queue", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        findings.clear_findings(self.project)
        return Response(status=204)


class FindingCounts(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="Findings by state", responses=FindingCountsSerializer)
    def get(self, request: Request, id: int) -> Response:
        counts = {f"{name}_": Count("pk", filter=state) for name, state in findings.STATES.items()}
        found = findings.live_findings(self.project).aggregate(**counts)
        return Response({name: found[f"{name}_"] for name in findings.STATES})


class Rejection(ProjectEndpoint[Finding]):
    targets = FINDINGS
    needs = {"PUT": Action.REVIEW}

    @extend_schema(summary="Reject a finding, or take that back", request=RejectionSerializer, responses={204: None})
    def put(self, request: Request, id: int) -> Response:
        findings.set_rejected(self.target, self.user, **self.body(RejectionSerializer))
        return Response(status=204)


urlpatterns = [
    path("projects/<int:id>/findings/", Findings.as_view()),
    path("projects/<int:id>/findings/counts/", FindingCounts.as_view()),
    path("findings/<int:id>/rejection/", Rejection.as_view()),
]
