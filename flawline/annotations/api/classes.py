from django.urls import path
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.class_map import ClassMap
from flawline.annotations.classes import create_class
from flawline.annotations.models import LabelClass
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.samples import ClassSpec


class ClassSerializer(serializers.ModelSerializer):
    class Meta:
        model = LabelClass
        fields = read_only_fields = ["id", "name", "colour", "description", "defect"]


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
        return Response(ClassSerializer(ClassMap.of(self.project).current, many=True).data)

    @extend_schema(summary="Add a class", request=NewClassSerializer, responses={201: ClassSerializer})
    def post(self, request: Request, id: int) -> Response:
        return Response(
            ClassSerializer(create_class(self.project, ClassSpec(**self.body(NewClassSerializer)))).data, 201
        )


urlpatterns = [path("projects/<int:id>/classes/", Classes.as_view())]
