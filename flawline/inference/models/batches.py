from django.db import models

from flawline.annotations.models import Image
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Job, Project
from flawline.training.models import RegisteredModel


class Batch(models.Model):
    """One model's predictions on a project's images. They change no label."""

    model = models.ForeignKey(RegisteredModel, models.CASCADE, related_name="batches")
    job = models.OneToOneField(Job, models.CASCADE, related_name="batch")
    min_score = models.FloatField(null=True, help_text="Null for the model's own thresholds.")
    thresholds = JsonTextField(default=dict, help_text="The model's, as they were.")

    @property
    def project(self) -> Project:
        return self.model.project


class BatchResult(models.Model):
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="results", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="batch_results")
    labels = JsonTextField(help_text="The JSON form, with the model's own class names.")
    classes = models.TextField(blank=True, help_text="The ids of the classes found, as `,3,7,`, for filters.")
    score = models.FloatField(null=True, help_text="The highest; null if nothing was found.")
    error = models.TextField(blank=True, help_text="Why the image has no prediction.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["batch", "image"], name="one_result_per_image")]
