from django.db import models
from django.db.models import F

from flawline.annotations.models.images import Image
from flawline.annotations.models.labels import LabelClass
from flawline.platform.models import Project, User


class FindingQuerySet(models.QuerySet["Finding"]):
    def unanswered(self) -> "FindingQuerySet":
        return self.filter(answered=0)

    def standing(self) -> "FindingQuerySet":
        """Unanswered, and about the labels as they still are."""
        return self.unanswered().filter(revision=F("image__revision"))


class Finding(models.Model):
    """A likely mistake in one revision's labels. It is stale once the image has a later one."""

    class Kind(models.TextChoices):
        MARKED_GOOD = "marked_good"
        MISSED = "missed"
        WRONG_CLASS = "wrong_class"
        LOOSE = "loose"
        DOUBLED = "doubled"
        NOTHING_THERE = "nothing_there"

    project = models.ForeignKey(Project, models.CASCADE, related_name="findings", db_index=False)
    image = models.ForeignKey(Image, models.CASCADE, related_name="findings")
    revision = models.PositiveIntegerField()
    rank = models.PositiveIntegerField(help_text="The image's in its check. The worst has 1.")
    score = models.FloatField(help_text="From 0 to 1. It orders the findings, and is no probability.")
    kind = models.CharField(max_length=20, choices=Kind)
    bbox = models.JSONField(null=True, help_text="x0, y0, x1, y1; null for the whole image.")
    labelled_as = models.ForeignKey(LabelClass, models.CASCADE, null=True, related_name="+")
    seen_as = models.ForeignKey(LabelClass, models.CASCADE, null=True, related_name="+")
    source = models.CharField(max_length=200, help_text="The model, or the recipe of the folds. It outlives them.")
    answered = models.PositiveIntegerField(default=0, help_text="The revision that a reviewer settled on; 0 before.")
    rejected = models.BooleanField(default=False, help_text="A reviewer found the labels right.")
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    objects = FindingQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["project", "answered", "rank"], name="findings_worst_first")]

    @property
    def stale(self) -> bool:
        return self.revision != self.image.revision
