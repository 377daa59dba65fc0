from django.db import models

from flawline.annotations.models.images import SPLIT_CHOICES, Image, ImageFile
from flawline.annotations.models.labels import Revision
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Project, User


class VersionQuerySet(models.QuerySet["Version"]):
    def complete(self) -> "VersionQuerySet":
        return self.filter(number__isnull=False)


class Version(models.Model):
    """Frozen images, labels, classes and splits."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField(null=True, help_text="Null until all of its items are written.")
    note = models.CharField(max_length=200, blank=True)
    classes = models.JSONField(help_text="The project's classes as they were: see ClassMap.frozen.")
    counts = models.JSONField(default=dict, help_text="For each split: images, good parts and images by class id.")
    digest = models.CharField(max_length=64, blank=True, help_text="Of the content, so that it is frozen only once.")
    approved_only = models.BooleanField(default=False)
    parent = models.ForeignKey("self", models.RESTRICT, null=True, related_name="children")
    augmentation = models.JSONField(null=True, help_text="How the parent's train split was multiplied.")
    creator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    objects = VersionQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version_per_number")]


class VersionItem(models.Model):
    """An image as a version holds it. An augmented copy has its own file and labels; `image` is then its source."""

    version = models.ForeignKey(Version, models.CASCADE, related_name="items")
    image = models.ForeignKey(Image, models.RESTRICT, related_name="version_items")
    name = models.TextField()
    file = models.ForeignKey(ImageFile, models.PROTECT, related_name="version_items")
    split = models.CharField(max_length=5, choices=SPLIT_CHOICES)
    group = models.TextField(blank=True)
    revision = models.ForeignKey(Revision, models.RESTRICT, null=True, related_name="+")
    copy_labels = JsonTextField(null=True)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=models.Q(revision__isnull=False) | models.Q(split="train", copy_labels__isnull=False),
                name="copies_only_in_train",
            )
        ]

    @property
    def project(self) -> Project:
        return self.version.project
