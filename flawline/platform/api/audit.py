from typing import Any

from django.db.models import Q, QuerySet
from django.urls import path
from drf_spectacular.utils import extend_schema, extend_schema_view
from rest_framework import serializers
from rest_framework.generics import ListAPIView

from flawline.platform.audit import AuditEntry, Event
from flawline.platform.models import Project
from flawline.platform.rest.endpoints import Endpoint, IsAdministrator, ProjectEndpoint
from flawline.platform.rest.pagination import NewestFirst
from flawline.platform.roles import Action


class AuditEntrySerializer(serializers.ModelSerializer):
    details = serializers.DictField(read_only=True)

    class Meta:
        model = AuditEntry
        fields = read_only_fields = [field.name for field in AuditEntry._meta.fields]


class AuditFilterSerializer(serializers.Serializer):
    event = serializers.ChoiceField(Event.values, required=False)
    search = serializers.CharField(
        required=False, allow_blank=True, max_length=200, help_text="Part of the actor, the subject or the project."
    )


class Entries(Endpoint, ListAPIView):
    queryset = AuditEntry.objects.none()
    serializer_class = AuditEntrySerializer
    pagination_class = NewestFirst

    def filter_queryset(self, queryset: Any) -> Any:
        asked = self.query(AuditFilterSerializer)
        if part := asked.get("search"):
            named = Q(actor__icontains=part) | Q(subject__icontains=part) | Q(project_name__icontains=part)
            queryset = queryset.filter(named)
        return queryset.filter(event=asked["event"]) if "event" in asked else queryset


@extend_schema_view(get=extend_schema(summary="The whole audit log, newest first", parameters=[AuditFilterSerializer]))
class WholeLog(Entries):
    permission_classes = [IsAdministrator]
    queryset = AuditEntry.objects.all()


@extend_schema_view(get=extend_schema(summary="A project's audit log", parameters=[AuditFilterSerializer]))
class ProjectLog(ProjectEndpoint[Project], Entries):
    needs = {"GET": Action.MANAGE_PROJECT}

    def get_queryset(self) -> QuerySet[AuditEntry]:
        return AuditEntry.objects.filter(project=self.project)


urlpatterns = [path("audit/", WholeLog.as_view()), path("projects/<int:id>/audit/", ProjectLog.as_view())]
