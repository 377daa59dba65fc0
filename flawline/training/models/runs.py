from django.db import models

from flawline.annotations.models import Version
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Job, Project
from flawline.platform.storage import project_folder
from flawline.training.models.registry import MAX_NAME, RegisteredModel


class Sweep(models.Model):
    """Runs that were started together, on one version, to be compared."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="sweeps")
    name = models.CharField(max_length=MAX_NAME)
    preset = models.CharField(max_length=40, blank=True)
    created = models.DateTimeField(auto_now_add=True)


class Run(models.Model):
    """One training, with all that is needed to repeat it. Its state is its job's."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    job = models.OneToOneField(Job, models.CASCADE, related_name="run")
    sweep = models.ForeignKey(Sweep, models.CASCADE, null=True, related_name="runs")
    name = models.CharField(max_length=MAX_NAME, help_text="Its model's.")
    recipe = models.CharField(max_length=40)
    settings = JsonTextField(default=dict, help_text="Those that were given.")
    chosen = JsonTextField(default=dict, help_text="Values for settings that were left on auto.")
    warnings = JsonTextField(default=list)
    version = models.ForeignKey(Version, models.RESTRICT, related_name="runs")
    start_from = models.ForeignKey(RegisteredModel, models.RESTRICT, null=True, related_name="continuing_runs")
    model = models.OneToOneField(RegisteredModel, models.CASCADE, null=True, related_name="run")

    @property
    def folder(self) -> str:
        """Its checkpoint and TensorBoard files, in storage."""
        return f"{project_folder(self.project_id)}/runs/{self.pk}"


class RunPoint(models.Model):
    """Curve values at one step."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="points")
    step = models.PositiveIntegerField()
    epoch = models.FloatField()
    seconds = models.FloatField()
    values = JsonTextField()
