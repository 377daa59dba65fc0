from django.db import models


class Embedding(models.Model):
    """A window of an image file that SAM has embedded, or is asked to. Any of these may be deleted at any time."""

    class Urgency(models.IntegerChoices):
        AHEAD = 0
        IN_VIEW = 1
        CLICKED = 2

    key = models.CharField(primary_key=True, max_length=120, help_text="The file's digest and the window's edges.")
    urgency = models.PositiveSmallIntegerField(choices=Urgency)
    wanted = models.DateTimeField(help_text="When it was last asked for, to within some seconds.")
    taken = models.DateTimeField(null=True, help_text="When a job began on it.")
    ready = models.BooleanField(default=False)
    error = models.TextField(blank=True)
