from typing import ClassVar

from django.contrib.auth.models import AbstractUser, UserManager
from django.db import models
from django.db.models.functions import Lower, Now

from flawline.platform.queries import prepared
from flawline.platform.roles import Role


class AnyCaseUserManager(UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(AbstractUser):
    """An account. `is_superuser` marks an administrator."""

    objects: ClassVar[AnyCaseUserManager] = AnyCaseUserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_account_per_name")]


class ApiToken(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="SHA-256; the token itself is never stored.")
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True, help_text="To the minute.")


class ProjectQuerySet(models.QuerySet["Project"]):
    def visible_to(self, user: User) -> "ProjectQuerySet":
        return self.all() if user.is_superuser else self.filter(memberships__user=user)


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    description = models.TextField(blank=True, max_length=5000)
    generated = models.BooleanField(default=False, help_text="Its parts were drawn by a program, not photographed.")
    created = models.DateTimeField(auto_now_add=True)

    objects = ProjectQuerySet.as_manager()

    def role_of(self, user: User) -> str | None:
        if user.is_superuser:
            return Role.OWNER
        return next(iter(_roles(self.pk, user.pk)), None)


@prepared
def _roles(project_id: int, user_id: int) -> models.QuerySet["Membership", str]:
    return Membership.objects.filter(project=project_id, user=user_id).values_list("role", flat=True)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_per_member")]


class Job(models.Model):
    """Background work. This row is the truth; the broker's message only wakes a worker.

    Hosts' clocks may differ, so the times that are compared come from the database's.
    """

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    subject = models.CharField(max_length=200, blank=True, help_text="What it works on, such as a file's name.")
    params = models.JSONField(default=dict)
    creator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    result = models.JSONField(null=True)
    error = models.TextField(blank=True)
    carried = models.JSONField(default=dict, help_text="What an attempt leaves for the next.")

    stage = models.CharField(max_length=200, blank=True)
    progress = models.FloatField(null=True, help_text="Of the current stage, from 0 to 1.")
    seconds_left = models.FloatField(null=True)

    attempt_token = models.UUIDField(null=True, help_text="Held by the one process that may run this job.")
    attempts_left = models.PositiveSmallIntegerField(default=3)
    cancel_requested = models.BooleanField(default=False)
    heartbeat = models.DateTimeField(null=True, help_text="Of the process that holds the token.")
    worker = models.UUIDField(null=True, help_text="Of the latest attempt, unless a command made it.")
    slot = models.CharField(max_length=100, blank=True)
    postponements = models.PositiveSmallIntegerField(default=0, help_text="For faults that should pass.")
    not_before = models.DateTimeField(null=True)

    created = models.DateTimeField(auto_now_add=True)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = [
            # Two workers on one host may both see a GPU.
            models.UniqueConstraint(
                fields=["slot"], condition=models.Q(state="running") & ~models.Q(slot=""), name="one_job_per_slot"
            )
        ]


class JobLine(models.Model):
    job = models.ForeignKey(Job, models.CASCADE, related_name="lines")
    time = models.DateTimeField(db_default=Now())
    text = models.TextField()


class Worker(models.Model):
    """A process that takes jobs. It writes this row itself, and removes it when it is stopped."""

    id = models.UUIDField(primary_key=True)
    host = models.CharField(max_length=255)
    processor = models.CharField(max_length=200)
    cores = models.PositiveIntegerField()
    memory = models.PositiveBigIntegerField(help_text="In bytes.")
    slots = models.JSONField(default=list)
    heartbeat = models.DateTimeField(db_default=Now())
    lost = models.BooleanField(default=False)
