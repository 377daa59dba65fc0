import uuid

from django.db import models
from django.db.models import Q

from flawline.annotations.models import Version
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Project, User

MAX_NAME = 100
MAX_NOTES = 10_000


class RegisteredModel(models.Model):
    """A model that was trained here or uploaded, or a name for predictions made elsewhere."""

    class Stage(models.TextChoices):
        CANDIDATE = "candidate"
        PRODUCTION = "production"
        ARCHIVED = "archived"

    project = models.ForeignKey(Project, models.CASCADE, related_name="models")
    name = models.CharField(max_length=MAX_NAME)
    number = models.PositiveIntegerField(help_text="Counts the models of one name.")
    key = models.UUIDField(default=uuid.uuid4, db_index=True, help_text="Also in model.json, so a folder leads here.")
    task = models.CharField(max_length=20)
    class_ids = JsonTextField(default=dict, help_text="The model's own class names, each with its class's stable id.")
    thresholds = JsonTextField(default=dict, help_text="By the model's own class names.")
    folder = models.CharField(max_length=200, blank=True, help_text="In storage; none for predictions made elsewhere.")
    digests = JsonTextField(default=dict, help_text="The SHA-256 of each file in the folder.")
    version = models.ForeignKey(Version, models.RESTRICT, null=True, related_name="models")
    parent = models.ForeignKey("self", models.RESTRICT, null=True, related_name="children")
    origin = JsonTextField(default=dict, help_text="As in model.json. For an upload, nothing of its form is known.")
    uploaded = models.BooleanField(default=False)
    byte_count = models.BigIntegerField(null=True, help_text="Of model.onnx.")
    training_seconds = models.FloatField(null=True)
    stage = models.CharField(max_length=10, choices=Stage, default=Stage.CANDIDATE)
    notes = models.TextField(blank=True, max_length=MAX_NOTES)
    creator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "name", "number"], name="one_model_per_number"),
            models.UniqueConstraint(fields=["project"], condition=Q(stage="production"), name="one_production_model"),
        ]

    @property
    def label(self) -> str:
        """What people read and type."""
        return f"{self.name}:{self.number}"


class StageChange(models.Model):
    """The record of a promotion, a rollback, a move to or from the archive, or a deletion."""

    class Kind(models.TextChoices):
        PROMOTE = "promote"
        ROLL_BACK = "roll_back"
        ARCHIVE = "archive"
        RESTORE = "restore"
        DELETE = "delete"

    project = models.ForeignKey(Project, models.CASCADE, related_name="stage_changes")
    kind = models.CharField(max_length=10, choices=Kind)
    model = models.ForeignKey(RegisteredModel, models.SET_NULL, null=True, related_name="+")
    replaced = models.ForeignKey(RegisteredModel, models.SET_NULL, null=True, related_name="+")
    model_label = models.TextField(blank=True, help_text="The record outlives the models.")
    replaced_label = models.TextField(blank=True)
    undone = models.BooleanField(default=False, help_text="A promotion that was rolled back.")
    evidence = models.TextField(blank=True, help_text="What the comparison of the two said at the time.")
    note = models.CharField(max_length=500, blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
