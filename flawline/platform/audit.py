"""Who deleted, promoted or changed rights. Use cases call `record`, which knows the request or command it is in."""

import socket
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

import psutil
from django.db import models
from django.http import HttpRequest, HttpResponse

from flawline.platform.fields import JsonTextField
from flawline.platform.models import ApiToken, Project

_request: ContextVar[HttpRequest | None] = ContextVar("request", default=None)


class Event(models.TextChoices):
    ACCOUNT_CREATED = "account.created"
    PASSWORD_SET = "account.password_set"
    ADMINISTRATOR_MADE = "account.administrator_made"
    ADMINISTRATOR_REVOKED = "account.administrator_revoked"
    ACCOUNT_DEACTIVATED = "account.deactivated"
    ACCOUNT_ACTIVATED = "account.activated"
    TOKEN_MADE = "token.made"
    TOKEN_REVOKED = "token.revoked"
    PROJECT_CREATED = "project.created"
    PROJECT_RENAMED = "project.renamed"
    PROJECT_DELETED = "project.deleted"
    MEMBER_ADDED = "member.added"
    ROLE_CHANGED = "member.role_changed"
    MEMBER_REMOVED = "member.removed"
    IMAGES_BINNED = "images.binned"
    IMAGES_RESTORED = "images.restored"
    IMAGES_DELETED = "images.deleted"
    CLASS_MERGED = "class.merged"
    CLASS_DELETED = "class.deleted"
    VERSION_DELETED = "version.deleted"
    RUN_DELETED = "run.deleted"
    MODEL_PROMOTED = "model.promoted"
    MODEL_ROLLED_BACK = "model.rolled_back"
    MODEL_ARCHIVED = "model.archived"
    MODEL_RESTORED = "model.restored"
    MODEL_DELETED = "model.deleted"
    THRESHOLDS_CHANGED = "model.thresholds_changed"
    BATCH_DELETED = "batch.deleted"
    LINE_CHANGED = "station.line_changed"
    RETENTION_CHANGED = "station.retention_changed"
    STATION_TOKEN_MADE = "station.token_made"
    STATION_TOKEN_REVOKED = "station.token_revoked"
    STATION_DELETED = "station.deleted"


class AuditEntry(models.Model):
    """It holds names, not references, so that it outlives whom and what it speaks of."""

    class Via(models.TextChoices):
        BROWSER = "browser"
        TOKEN = "token"
        COMMAND = "command"

    time = models.DateTimeField(auto_now_add=True)
    actor = models.TextField(blank=True, help_text="An account or, for a command, the system's user.")
    via = models.CharField(max_length=10, choices=Via)
    token = models.TextField(blank=True, help_text="The name of the token that was used.")
    address = models.TextField(blank=True, help_text="The client's address, or the computer that ran the command.")
    event = models.CharField(max_length=40, choices=Event)
    subject = models.TextField()
    details = JsonTextField(default=dict)
    project = models.ForeignKey(Project, models.SET_NULL, null=True, related_name="audit_entries")
    project_name = models.TextField(blank=True, help_text="At the time.")


def record(event: Event, subject: object, project: Project | None = None, **details: Any) -> AuditEntry:
    """Call it in the transaction of the change, so that neither is stored without the other."""
    return AuditEntry.objects.create(
        event=event,
        subject=str(subject),
        details={name: value for name, value in details.items() if value != ""},
        project=project,
        project_name=project.name if project else "",
        **_actor(),
    )


def _actor() -> dict[str, str]:
    if not (request := _request.get()):
        return {"actor": psutil.Process().username(), "via": AuditEntry.Via.COMMAND, "address": socket.gethostname()}
    who = {"actor": request.user.get_username(), "address": request.META.get("REMOTE_ADDR", "")}
    if isinstance(token := getattr(request, "auth", None), ApiToken):
        return who | {"via": AuditEntry.Via.TOKEN, "token": token.name}
    return who | {"via": AuditEntry.Via.BROWSER}


def middleware(respond: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    def within_request(request: HttpRequest) -> HttpResponse:
        before = _request.set(request)
        try:
            return respond(request)
        finally:
            _request.reset(before)

    return within_request
