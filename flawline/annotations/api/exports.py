from django.core.files.storage import default_storage
from django.http import FileResponse
from django.urls import path
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from flawline.annotations.filters import ImageFilterSerializer
from flawline.annotations.versions import find_version
from flawline.platform.api.jobs import JobResult, JobSerializer, accepted
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.language import translated
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, ProjectEndpoint, download
from flawline.platform.roles import Action
from flawline.platform.storage import job_file
from flawline.vision.formats.options import EXPORT_FORMATS, ExportFormat
from flawline.vision.formats.report import ExportReport


class FormatList(BaseModel):
    results: list[ExportFormat]


class Formats(Endpoint):
    @extend_schema(summary="The formats that can be exported", responses=FormatList)
    def get(self, request: Request) -> Response:
        return Response(translated(FormatList(results=list(EXPORT_FORMATS.values()))))


class NewExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(EXPORT_FORMATS))
    filters = ImageFilterSerializer(required=False)
    version = serializers.IntegerField(required=False, help_text="A version's number, instead of the project as it is.")


class Exports(ProjectEndpoint[Project]):
    needs = {"POST": Action.EXPORT}

    @extend_schema(summary="Start an export", request=NewExportSerializer, responses={202: JobSerializer})
    def post(self, request: Request, id: int) -> Response:
        params = self.body(NewExportSerializer)
        subject = params["format"]
        if "version" in params:
            subject = f"v{find_version(self.project, params['version']).number}-{subject}"
        return accepted(start_job("export", self.project, params, user=self.user, subject=subject))


class ExportSummary(BaseModel):
    report: ExportReport
    notes: list[str]
    downloadable: bool


class ExportResult(JobResult):
    kind = "export"

    @extend_schema(summary="The report of a finished export", responses=ExportSummary)
    def get(self, request: Request, id: int) -> Response:
        report = ExportReport(**self.finished().result or {})
        kept = default_storage.exists(job_file(self.target))
        return Response(ExportSummary(report=report, notes=report.notes(), downloadable=kept))


class ExportFile(JobResult):
    kind = "export"
    needs = {"GET": Action.EXPORT}

    @extend_schema(
        summary="A finished export's zip", responses={(200, "application/octet-stream"): OpenApiTypes.BINARY}
    )
    def get(self, request: Request, id: int) -> FileResponse:
        job = self.finished()
        return download(job_file(job), f"{self.project.name}-{job.subject}.zip".replace("/", "_"))


urlpatterns = [
    path("export-formats/", Formats.as_view()),
    path("projects/<int:id>/exports/", Exports.as_view()),
    path("exports/<int:id>/", ExportResult.as_view()),
    path("exports/<int:id>/file/", ExportFile.as_view()),
]
