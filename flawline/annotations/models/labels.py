from django.db import models
from django.db.models import Q

from flawline.annotations.models.images import Image
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Project, User
from flawline.vision.samples import MAX_CLASS_NAME


class LabelClass(models.Model):
    """Its id is stable. A merged class keeps its row, so that old revisions and models still resolve."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=MAX_CLASS_NAME)
    colour = models.CharField(max_length=7)
    description = models.TextField(blank=True, max_length=5000)
    defect = models.BooleanField(default=True)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"], condition=Q(merged_into__isnull=True), name="one_class_per_name"
            )
        ]


class Revision(models.Model):
    """One save of one image's labels. It never changes."""

    image = models.ForeignKey(Image, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    origin = models.CharField(max_length=10, help_text="How it came about: edit, import, bulk or restore.")
    created = models.DateTimeField(auto_now_add=True)
    labels = JsonTextField(
        null=True, help_text="The JSON form of labels, with class ids for names; null if unlabelled."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "number"], name="one_revision_per_number")]


class Mark(models.Model):
    """An index of the shapes and tags in each image's latest revision, for filters, crops and statistics."""

    TAG = "tag"

    image = models.ForeignKey(Image, models.CASCADE, related_name="marks")
    label_class = models.ForeignKey(LabelClass, models.CASCADE, related_name="marks", db_index=False)
    kind = models.CharField(max_length=8, help_text="A shape's kind, or `tag`.")
    position = models.PositiveIntegerField(help_text="In the revision's shapes, or in its tags.")
    x0 = models.FloatField()
    y0 = models.FloatField()
    x1 = models.FloatField()
    y1 = models.FloatField()

    class Meta:
        indexes = [models.Index(fields=["label_class", "image"], name="marks_by_class")]


class Offer(models.Model):
    """What one source suggests for one image, with people's answers. None of it is a label."""

    class Source(models.TextChoices):
        MODEL = "model"  # a model's predictions
        MASKS = "masks"  # masks in place of boxes

    image = models.ForeignKey(Image, models.CASCADE, related_name="offers", db_index=False)
    source = models.CharField(max_length=10, choices=Source)
    stamp = models.CharField(max_length=100, blank=True, help_text="Tells a job which images it has done.")
    waiting = models.PositiveIntegerField(help_text="How many reach their threshold and still need an answer.")
    suggestions = JsonTextField(help_text="Each has key, by, mark, replaces, threshold and perhaps answer.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["image", "source"], name="one_offer_per_source")]
        indexes = [models.Index(fields=["image", "source", "waiting"], condition=Q(waiting__gt=0), name="open_offers")]
