from django.db import models

from flawline.annotations.models.images import Image
from flawline.platform.models import Project, User


class Queue(models.TextChoices):
    LABEL = "label"
    REVIEW = "review"


class Claim(models.Model):
    """Keeps an image out of other people's queues. An expired one marks work that was left unfinished."""

    image = models.OneToOneField(Image, models.CASCADE, primary_key=True, related_name="claim")
    user = models.ForeignKey(User, models.CASCADE, related_name="claims")
    queue = models.CharField(max_length=6, choices=Queue)
    expires = models.DateTimeField()


class Skip(models.Model):
    """Keeps an image out of one person's queue."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="skips", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="skips")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "user"], name="one_skip_per_person")]


class Decision(models.Model):
    """Who submitted, approved or sent back which revision."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="decisions")
    revision = models.PositiveIntegerField()
    outcome = models.CharField(max_length=10, choices=Image.Review)
    user = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)


class Comment(models.Model):
    """Opens a thread, perhaps pinned to a place, or answers in the thread of `parent`."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="comments")
    parent = models.ForeignKey("self", models.CASCADE, null=True, related_name="answers")
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    at = models.JSONField(null=True, help_text="[x, y] in pixels.")
    resolved = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    @property
    def project(self) -> Project:
        return self.image.project


class Tally(models.Model):
    """One person's work in a quarter of an hour, since every time zone's days are made of whole quarters.

    It is counted as the work is done: shapes cannot be counted from a million revisions while a page loads.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="tallies", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    start = models.DateTimeField()
    images = models.PositiveIntegerField(default=0, help_text="Images whose labels they saved for the first time.")
    shapes = models.PositiveIntegerField(default=0, help_text="Shapes that they added.")
    erased = models.PositiveIntegerField(default=0, help_text="Shapes that they deleted.")
    submitted = models.PositiveIntegerField(default=0)
    approved = models.PositiveIntegerField(default=0, help_text="Their images that were approved.")
    returned = models.PositiveIntegerField(default=0, help_text="Their images that were sent back.")
    reviewed = models.PositiveIntegerField(default=0, help_text="Images that they approved or sent back.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "start", "user"], name="one_tally_per_quarter")]
