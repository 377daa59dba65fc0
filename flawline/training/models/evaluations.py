from django.db import models

from flawline.annotations.models import Version
from flawline.annotations.models.images import SPLIT_CHOICES
from flawline.platform.fields import JsonTextField
from flawline.training.models.registry import RegisteredModel


class Prediction(models.Model):
    """What a model says of one picture, down to a low score. It outlives corrections to the labels."""

    model = models.ForeignKey(RegisteredModel, models.CASCADE, related_name="predictions", db_index=False)
    digest = models.CharField(max_length=64, help_text="Of the image's file.")
    labels = models.BinaryField(help_text="The JSON form, with the model's own class names, packed by zlib.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "digest"], name="one_prediction_per_picture")]


class Evaluation(models.Model):
    """One model's predictions matched to the labels of one exam. It never changes."""

    model = models.ForeignKey(RegisteredModel, models.CASCADE, related_name="evaluations", db_index=False)
    exam = models.CharField(max_length=64, help_text="Exam.key. Versions that agree on a split share evaluations.")
    version = models.ForeignKey(Version, models.RESTRICT, related_name="evaluations")
    split = models.CharField(max_length=5, choices=SPLIT_CHOICES)
    summary = JsonTextField(help_text="ModelFigures, for lists of models.")
    matches = models.BinaryField()
    ranking = models.BinaryField()
    latency_ms = models.FloatField(null=True, help_text="From pixels to result, on one core; null if imported.")
    images_per_second = models.FloatField(null=True, help_text="One after another, with decoding.")
    hardware = models.CharField(max_length=200, blank=True)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["model", "exam"], name="one_evaluation_per_exam")]
