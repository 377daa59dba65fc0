"""Augmentation jobs, and the previews of augmentation and preprocessing.

`previews` is loaded on first use, as OpenCV would otherwise weigh on every web process.
"""

from functools import cached_property
from pkgutil import resolve_name
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.wire import ShapeJson
from flawline.annotations.augmentation_plan import DEFAULT_STEPS, AugmentationPlan, Seed, create_augmentation_job
from flawline.annotations.class_map import ClassMap
from flawline.annotations.examples import example_ids, has_tags
from flawline.annotations.models import Image
from flawline.annotations.samples import image_entries
from flawline.platform.api.jobs import JobSerializer, accepted
from flawline.platform.jobs.lifecycle import send
from flawline.platform.language import translated
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.augmentation.steps import Augmentation, AugmentationStep
from flawline.vision.preprocessing.steps import Preprocessing, PreprocessingStep
from flawline.vision.spots.settings import COLOURS, SpotSettings
from flawline.vision.steps import table_of


class StepTables(BaseModel):
    augmentation: list[dict[str, Any]] = Field(description="The JSON schema of each step.")
    preprocessing: list[dict[str, Any]]
    spots: dict[str, Any]
    default_augmentation: list[dict[str, Any]]
    spot_colours: dict[str, str]


class Steps(Endpoint):
    @extend_schema(summary="The settings of augmentation, preprocessing and spot detection", responses=StepTables)
    def get(self, request: Request) -> Response:
        tables = StepTables(
            augmentation=[step.model_json_schema() for step in table_of(AugmentationStep)],
            preprocessing=[step.model_json_schema() for step in table_of(PreprocessingStep)],
            spots=SpotSettings.model_json_schema(),
            default_augmentation=[{"kind": step.kind} for step in DEFAULT_STEPS],
            spot_colours=COLOURS,
        )
        return Response(translated(tables))


class NewAugmentation(AugmentationPlan):
    version: int | None = Field(
        default=None, ge=1, lt=2**31, description="A version's number. Left out, the labelled images are frozen now."
    )


class Augmentations(ProjectEndpoint[Project]):
    needs = {"POST": Action.TRAIN}

    @extend_schema(
        summary="Multiply a version's train split",
        description="The job's result has the new version's `id` and `number`.",
        request=NewAugmentation,
        responses={202: JobSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        asked = NewAugmentation.model_validate(request.data)
        plan = AugmentationPlan(steps=asked.steps, factor=asked.factor, seed=asked.seed)
        job = create_augmentation_job(self.project, plan, asked.version, user=self.user)
        send(job)
        return accepted(job)


class DrawSerializer(serializers.Serializer):
    draw = serializers.IntegerField(default=0, help_text="Another number gives other images.")
    count = serializers.IntegerField(default=3, min_value=1, max_value=12)
    name = serializers.CharField(default="", allow_blank=True, help_text="Prefer images whose names hold this.")


class ExampleImageSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()


class Examples(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW}
    pagination_class = None

    @extend_schema(
        summary="A few random images to try steps on",
        description="Train images with labels, if there are any: settings must not be tuned on val or test.",
        parameters=[DrawSerializer],
        responses=ExampleImageSerializer(many=True),
    )
    def get(self, request: Request, id: int) -> Response:
        images = Image.objects.filter(pk__in=example_ids(self.project, **self.query(DrawSerializer)))
        return Response(list(images.order_by("pk").values("id", "name")))


class InlinePicture(BaseModel):
    src: str = Field(description="A JPEG as a data URL. It may be smaller than `size`.")
    size: tuple[int, int] = Field(description="The width and height that the shapes refer to.")


class PreviewPicture(InlinePicture):
    shapes: list[ShapeJson]


class PreviewPictures(BaseModel):
    pictures: list[PreviewPicture] = Field(description="The image itself comes first.")


class Preview(ProjectEndpoint[Image]):
    targets = Image.objects.select_related("project")
    needs = {"POST": Action.TRAIN}

    @cached_property
    def classes(self) -> ClassMap:
        return ClassMap.of(self.project)

    def preview(self, function: str, *settings: Any) -> Any:
        entry = next(image_entries(Image.objects.filter(pk=self.target.pk), self.classes))
        return resolve_name(f"flawline.annotations.previews:{function}")(entry, *settings)

    def with_class_ids(self, pictures: list[dict[str, Any]]) -> Response:
        for picture in pictures:
            for shape in picture["shapes"]:
                shape["class_id"] = self.classes.find(shape["class"]).pk
        return Response({"pictures": pictures})


class AugmentationTrial(BaseModel):
    model_config = ConfigDict(extra="forbid")

    steps: Augmentation
    seed: Seed = 0
    count: int = Field(default=3, ge=1, le=9)


class AugmentationPreview(Preview):
    @extend_schema(summary="An image's first augmented copies", request=AugmentationTrial, responses=PreviewPictures)
    def post(self, request: Request, id: int) -> Response:
        trial = AugmentationTrial.model_validate(request.data)
        pictures = self.preview("preview_augmentation", trial.steps, trial.seed, trial.count, has_tags(self.project))
        return self.with_class_ids(pictures)


class PreprocessingTrial(BaseModel):
    steps: Preprocessing


class PreprocessingPreview(Preview):
    @extend_schema(summary="An image after preprocessing", request=PreprocessingTrial, responses=PreviewPictures)
    def post(self, request: Request, id: int) -> Response:
        steps = PreprocessingTrial.model_validate(request.data).steps
        return self.with_class_ids(self.preview("preview_preprocessing", steps))


urlpatterns = [
    path("steps/", Steps.as_view()),
    path("projects/<int:id>/augmentations/", Augmentations.as_view()),
    path("projects/<int:id>/examples/", Examples.as_view()),
    path("images/<int:id>/augmented/", AugmentationPreview.as_view()),
    path("images/<int:id>/preprocessed/", PreprocessingPreview.as_view()),
]
