from typing import Any

from django.db.models import QuerySet
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.importing import uploads
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action
from flawline.training import stages
from flawline.training.downloads import model_zip
from flawline.training.models import RegisteredModel, StageChange
from flawline.training.promotion import evidence_for, promotion_exam
from flawline.training.registry import checked_name, write_notes
from flawline.training.serializers import (
    MODELS,
    ModelDetailSerializer,
    ModelLinkSerializer,
    ModelSummarySerializer,
    StageChangeSerializer,
    with_figures,
)


class ModelFilterSerializer(serializers.Serializer):
    stage = serializers.ChoiceField(RegisteredModel.Stage.values, required=False)


class NewModelSerializer(serializers.Serializer):
    upload = serializers.IntegerField(min_value=1, max_value=2**31, help_text="Of a model's zip.")
    name = serializers.CharField(required=False, help_text="By default, the name that it was trained under.")


@extend_schema_view(get=extend_schema(summary="A project's models, newest first", parameters=[ModelFilterSerializer]))
class Models(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.TRAIN}
    queryset = RegisteredModel.objects.none()
    serializer_class = ModelSummarySerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[RegisteredModel]:
        return MODELS.filter(project=self.project, **self.query(ModelFilterSerializer)).defer("origin")

    def get_serializer(self, page: Any = None, **options: Any) -> Any:
        return ModelSummarySerializer(page, many=True, context=with_figures(page or ()))

    @extend_schema(
        summary="Check and register an uploaded model", request=NewModelSerializer, responses={202: JobSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        params = self.body(NewModelSerializer)
        if "name" in params:
            checked_name(params["name"])
        upload = uploads.find_upload(self.project, params["upload"])
        uploads.check_complete(upload)
        return accepted(start_job("model-upload", self.project, params, user=self.user, subject=upload.name))


class ModelEndpoint(ProjectEndpoint[RegisteredModel]):
    targets = MODELS


class ModelChangeSerializer(serializers.Serializer):
    notes = serializers.CharField(required=False, allow_blank=True)
    archived = serializers.BooleanField(required=False)


class OneModel(ModelEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "PATCH": Action.TRAIN, "DELETE": Action.TRAIN}

    @extend_schema(summary="A model", responses=ModelDetailSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(ModelDetailSerializer(self.target).data)

    @extend_schema(summary="Write notes, or archive", request=ModelChangeSerializer, responses=ModelDetailSerializer)
    def patch(self, request: Request, id: int) -> Response:
        changes = self.body(ModelChangeSerializer)
        if "notes" in changes:
            write_notes(self.target, changes["notes"])
        if "archived" in changes:
            stages.set_archived(self.target, changes["archived"], user=self.user)
        return Response(ModelDetailSerializer(self.target).data)

    @extend_schema(summary="Delete a model that is not in use, with its run and evaluations", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        stages.delete_model(self.target, user=self.user)
        return Response(status=204)


class ModelFile(ModelEndpoint):
    needs = {"GET": Action.EXPORT}

    @extend_schema(summary="A model's folder as a zip", responses={(200, "application/zip"): OpenApiTypes.BINARY})
    def get(self, request: Request, id: int) -> FileResponse:
        model = self.target
        return FileResponse(model_zip(model), as_attachment=True, filename=f"{model.name}-{model.number}.zip")


class PromotionPlanSerializer(serializers.Serializer):
    replaces = ModelLinkSerializer(allow_null=True, help_text="The production model.")
    version = serializers.IntegerField(allow_null=True, help_text="Evaluate and compare the two on this one.")
    obstacle = serializers.CharField(help_text="Why the two cannot be compared, or nothing.")


class PromotionSerializer(serializers.Serializer):
    replaces = serializers.IntegerField(
        allow_null=True, required=False, help_text="Refuse unless this is the production model's id."
    )
    note = serializers.CharField(required=False, allow_blank=True)


class Promotion(ModelEndpoint):
    needs = {"GET": Action.VIEW_RESULTS, "POST": Action.TRAIN}

    @extend_schema(summary="What a model would replace, and where to compare them", responses=PromotionPlanSerializer)
    def get(self, request: Request, id: int) -> Response:
        production = stages.production_model(self.project)
        exam, obstacle = promotion_exam(self.target, production)
        plan = {"replaces": production, "version": exam and exam.version.number, "obstacle": obstacle}
        return Response(PromotionPlanSerializer(plan).data)

    @extend_schema(summary="Promote a model", request=PromotionSerializer, responses={201: StageChangeSerializer})
    def post(self, request: Request, id: int) -> Response:
        given, production = self.body(PromotionSerializer), stages.production_model(self.project)
        stages.check_promotable(self.target)
        change = stages.promote(
            self.target,
            given.get("replaces", production and production.pk),
            evidence=evidence_for(self.target, production),
            note=given.get("note", ""),
            user=self.user,
        )
        return Response(StageChangeSerializer(change).data, 201)


class Rollback(ModelEndpoint):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Undo the production model's promotion", request=None, responses={201: StageChangeSerializer}
    )
    def post(self, request: Request, id: int) -> Response:
        return Response(StageChangeSerializer(stages.roll_back(self.target, user=self.user)).data, 201)


class ProductionSerializer(serializers.Serializer):
    promotion = StageChangeSerializer(allow_null=True, help_text="Of the model in production. A rollback undoes it.")


class Production(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW_RESULTS}

    @extend_schema(summary="The model in production, and the one that it replaced", responses=ProductionSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(ProductionSerializer({"promotion": stages.standing_promotion(self.project)}).data)


@extend_schema_view(get=extend_schema(summary="Promotions, rollbacks, archiving and deletions, newest first"))
class StageChanges(ProjectEndpoint[Project], ListAPIView):
    needs = {"GET": Action.VIEW_RESULTS}
    queryset = StageChange.objects.none()
    serializer_class = StageChangeSerializer
    pagination_class = NewestFirst

    def get_queryset(self) -> QuerySet[StageChange]:
        return self.project.stage_changes.select_related("author")


urlpatterns = [
    path("projects/<int:id>/models/", Models.as_view()),
    path("projects/<int:id>/production/", Production.as_view()),
    path("projects/<int:id>/stage-changes/", StageChanges.as_view()),
    path("models/<int:id>/", OneModel.as_view()),
    path("models/<int:id>/file/", ModelFile.as_view()),
    path("models/<int:id>/promotion/", Promotion.as_view()),
    path("models/<int:id>/rollback/", Rollback.as_view()),
]
