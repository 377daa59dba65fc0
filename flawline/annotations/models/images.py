from typing import Any

from django.db import models
from django.db.models import F, FilteredRelation, Q

from flawline.platform.models import Project, User
from flawline.vision.samples import MAX_IMAGE_NAME, SPLITS

SPLIT_CHOICES = [(split, split) for split in SPLITS]


class ImageFile(models.Model):
    """A picture's bytes, stored once for all names and projects."""

    digest = models.CharField(primary_key=True, max_length=64, help_text="SHA-256 of the file.")
    byte_count = models.BigIntegerField()
    format = models.CharField(max_length=8)
    width = models.PositiveIntegerField()
    height = models.PositiveIntegerField()
    channels = models.PositiveSmallIntegerField()
    depth = models.PositiveSmallIntegerField()
    orientation = models.PositiveSmallIntegerField()


class ImageQuerySet(models.QuerySet["Image"]):
    def live(self) -> "ImageQuerySet":
        return self.filter(binned__isnull=True)

    def with_labels(self) -> "ImageQuerySet":
        """Joins the latest revision as `current`, and adds its labels as `stored_labels` (None if unlabelled)."""
        current = FilteredRelation("revisions", condition=Q(revisions__number=F("revision")))
        return self.annotate(current=current, stored_labels=F("current__labels"))


class Image(models.Model):
    class Review(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        APPROVED = "approved"
        RETURNED = "returned"

    project = models.ForeignKey(Project, models.CASCADE, related_name="images")
    name = models.CharField(max_length=MAX_IMAGE_NAME + 20)  # room to tell two pictures of one name apart
    file = models.ForeignKey(ImageFile, models.PROTECT, related_name="images")
    revision = models.PositiveIntegerField(default=0, help_text="The latest revision's number; 0 before the first.")
    labelled = models.BooleanField(default=False)
    split = models.CharField(max_length=5, blank=True, choices=SPLIT_CHOICES)
    split_settled = models.BooleanField(default=False, help_text="A version has used this split, so it stays.")
    group = models.CharField(max_length=MAX_IMAGE_NAME, blank=True)
    review = models.CharField(max_length=10, choices=Review, default=Review.OPEN)
    assignee = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    priority = models.PositiveIntegerField(default=0, help_text="The labelling queue gives the highest first.")
    created = models.DateTimeField(auto_now_add=True)
    binned = models.DateTimeField(null=True)

    objects = ImageQuerySet.as_manager()
    stored_labels: Any  # on rows from `with_labels`

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_image_per_name")]
        indexes = [
            models.Index(
                fields=["project", "review", "assignee", "labelled", "-priority", "id"], name="images_to_label"
            ),
            models.Index(fields=["project", "review", "id"], name="images_by_review"),
        ]
