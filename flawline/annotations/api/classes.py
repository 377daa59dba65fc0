from collections import defaultdict
from typing import Any

from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import create_class, delete_class, merge_class, update_class
from flawline.annotations.filters import id_field
from flawline.annotations.models import LabelClass
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.samples import ClassSpec


class ClassSerializer(serializers.ModelSerializer):
    merged_ids = serializers.SerializerMethodField(help_text="Of the classes that were merged into this one.")

    class Meta:
        model = LabelClass
        fields = read_only_fields = ["id", "name", "colour", "description", "defect", "merged_ids"]

    def get_merged_ids(self, row: LabelClass) -> list[int]:
        return self.context.get("merged", {}).get(row.pk, [])


def _shown(project: Project) -> list[dict[str, Any]]:
    classes, merged = ClassMap.of(project), defaultdict(list)
    for key, survivor in classes.by_id.items():
        if key != survivor.pk:
            merged[survivor.pk].append(key)
    return list(ClassSerializer(classes.current, many=True, context={"merged": merged}).data)


class NewClassSerializer(serializers.Serializer):
    name = serializers.CharField()
    colour = serializers.RegexField(r"^#[0-9a-fA-F]{6}$", required=False)
    description = serializers.CharField(max_length=5000, allow_blank=True, required=False)
    defect = serializers.BooleanField(required=False)


class Classes(ProjectEndpoint[Project]):
    needs = {"GET": Action.VIEW, "POST": Action.MANAGE_DATA}
    pagination_class = None

    @extend_schema(summary="A project's classes", responses=ClassSerializer(many=True))
    def get(self, request: Request, id: int) -> Response:
        return Response(_shown(self.project))

    @extend_schema(summary="Add a class", request=NewClassSerializer, responses={201: ClassSerializer})
    def post(self, request: Request, id: int) -> Response:
        return Response(
            ClassSerializer(create_class(self.project, ClassSpec(**self.body(NewClassSerializer)))).data, 201
        )


class ClassEndpoint(ProjectEndpoint[LabelClass]):
    targets = LabelClass.objects.filter(merged_into=None).select_related("project")

    def reply(self, row: LabelClass) -> Response:
        return Response(next(shown for shown in _shown(self.project) if shown["id"] == row.pk))


class OneClass(ClassEndpoint):
    needs = {"PATCH": Action.MANAGE_DATA, "DELETE": Action.MANAGE_DATA}

    @extend_schema(summary="Change a class", request=NewClassSerializer, responses=ClassSerializer)
    def patch(self, request: Request, id: int) -> Response:
        return self.reply(update_class(self.target, **self.body(NewClassSerializer, partial=True)))

    @extend_schema(summary="Delete a class that was never used", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        delete_class(self.target)
        return Response(status=204)


class MergeSerializer(serializers.Serializer):
    into = id_field(help_text="The id of the class that remains.")


class MergeClass(ClassEndpoint):
    needs = {"POST": Action.MANAGE_DATA}

    @extend_schema(summary="Merge a class into another", request=MergeSerializer, responses=ClassSerializer)
    def post(self, request: Request, id: int) -> Response:
        return self.reply(merge_class(self.target, self.body(MergeSerializer)["into"]))


urlpatterns = [
    path("projects/<int:id>/classes/", Classes.as_view()),
    path("classes/<int:id>/", OneClass.as_view()),
    path("classes/<int:id>/merge/", MergeClass.as_view()),
]
