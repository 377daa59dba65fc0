from django.db import models

from flawline.platform.models import Project, User


class Upload(models.Model):
    """A file that arrives in parts, so that a dropped connection costs one part at most."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="uploads")
    creator = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=200)
    size = models.BigIntegerField()
    created = models.DateTimeField(auto_now_add=True)
