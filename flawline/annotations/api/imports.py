from pathlib import Path
from typing import Self

from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field, model_validator
from rest_framework import serializers
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.api.wire import ShapeJson
from flawline.annotations.importing import uploads
from flawline.annotations.importing.reports import ImportOptions, ImportReport, Tally
from flawline.annotations.models import Upload
from flawline.platform.api.jobs import JobResult, JobSerializer, accepted
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Project
from flawline.platform.rest.codecs import read_body
from flawline.platform.rest.endpoints import ProjectEndpoint
from flawline.platform.roles import Action
from flawline.vision.formats.report import ReadReport


class UploadSerializer(serializers.ModelSerializer):
    size = serializers.IntegerField(min_value=1)
    part_size = serializers.SerializerMethodField(help_text="Bytes in every part but the last.")
    missing = serializers.SerializerMethodField(help_text="The parts still to send, counted from 0.")

    class Meta:
        model = Upload
        fields = ["id", "name", "size", "part_size", "missing"]

    def get_part_size(self, upload: Upload) -> int:
        return uploads.PART_SIZE

    def get_missing(self, upload: Upload) -> list[int]:
        return uploads.missing_parts(upload)


class Uploads(ProjectEndpoint[Project]):
    needs = {"POST": Action.MANAGE_DATA}

    @extend_schema(
        summary="Begin to upload a zip, image or label file",
        request=UploadSerializer,
        responses={201: UploadSerializer},
    )
    def post(self, request: Request, id: int) -> Response:
        upload = uploads.begin_upload(self.project, self.user, **self.body(UploadSerializer))
        return Response(UploadSerializer(upload).data, 201)


class UploadEndpoint(ProjectEndpoint[Upload]):
    targets = Upload.objects.select_related("project")


class OneUpload(UploadEndpoint):
    needs = {"GET": Action.MANAGE_DATA, "DELETE": Action.MANAGE_DATA}

    @extend_schema(summary="How far an upload has come", responses=UploadSerializer)
    def get(self, request: Request, id: int) -> Response:
        return Response(UploadSerializer(self.target).data)

    @extend_schema(summary="Discard an upload", responses={204: None})
    def delete(self, request: Request, id: int) -> Response:
        uploads.delete_upload(self.target)
        return Response(status=204)


class UploadPart(UploadEndpoint):
    needs = {"PUT": Action.MANAGE_DATA}

    @extend_schema(
        summary="Send one part", request={"application/octet-stream": OpenApiTypes.BINARY}, responses={204: None}
    )
    def put(self, request: Request, id: int, number: int) -> Response:
        uploads.save_part(self.target, number, read_body(request._request, uploads.PART_SIZE))
        return Response(status=204)


class NewImport(BaseModel):
    model_config = ConfigDict(extra="forbid")

    upload: int | None = Field(None, ge=1, lt=2**63)
    path: str | None = Field(None, pattern=r"^[^\x00]+$", description="On the server. For administrators only.")
    options: ImportOptions = ImportOptions()

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.upload is None) == (self.path is None):
            raise ValueError("Give either upload or path")
        return self


class PreviewSample(BaseModel):
    name: str
    size: tuple[int, int]
    picture: str = Field(description="A data: URL.")
    labelled: bool
    shapes: list[ShapeJson]
    tags: list[str]


class ImportPreview(BaseModel):
    found: Tally
    read: ReadReport
    aliases: dict[str, str] = Field(description="Names in the files that lead to a renamed or merged class.")
    samples: list[PreviewSample]
    already_labelled: int = Field(description="Images with labels here that have labels in the project too.")


class Imports(ProjectEndpoint[Project]):
    needs = {"POST": Action.MANAGE_DATA}
    kind = "import"

    @extend_schema(request=NewImport, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        """Start an import, or a preview of what it would find."""
        given = NewImport.model_validate(request.data)
        if given.upload:
            upload = uploads.find_upload(self.project, given.upload)
            uploads.check_complete(upload)
            subject = upload.name
        elif self.user.is_superuser:
            subject = Path(str(given.path)).name
        else:
            raise PermissionDenied("Only administrators may import from a path on the server.")
        return accepted(start_job(self.kind, self.project, given.model_dump(), user=self.user, subject=subject))


class Previews(Imports):
    kind = "preview"


class ImportResult(JobResult):
    kind = "import"

    @extend_schema(summary="The report of a finished import", responses=ImportReport)
    def get(self, request: Request, id: int) -> Response:
        return Response(self.finished().result)


class PreviewResult(JobResult):
    kind = "preview"

    @extend_schema(summary="What a finished preview found", responses=ImportPreview)
    def get(self, request: Request, id: int) -> Response:
        return Response(self.finished().result)


urlpatterns = [
    path("projects/<int:id>/uploads/", Uploads.as_view()),
    path("uploads/<int:id>/", OneUpload.as_view()),
    path("uploads/<int:id>/parts/<int:number>/", UploadPart.as_view()),
    path("projects/<int:id>/import-previews/", Previews.as_view()),
    path("import-previews/<int:id>/", PreviewResult.as_view()),
    path("projects/<int:id>/imports/", Imports.as_view()),
    path("imports/<int:id>/", ImportResult.as_view()),
]
