from django.db import models

from flawline.platform.fields import JsonTextField
from flawline.platform.models import Project, User
from flawline.training.models import RegisteredModel

MAX_NAME = 100
MAX_NOTE = 500


class Station(models.Model):
    """A place on the line. What it checks is in its revisions, of which it always has one."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="stations")
    name = models.CharField(max_length=MAX_NAME)
    line = JsonTextField(default=dict, help_text="Folders, addresses and secrets: for administrators, in no revision.")
    named_models = models.ManyToManyField(
        RegisteredModel, related_name="stations", help_text="Those of the latest revision, which must not be deleted."
    )
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_station_per_name")]

    def latest(self) -> "StationRevision":
        return self.revisions.latest("number")


class StationRevision(models.Model):
    """A station's views, steps and rules as someone saved them. It never changes."""

    station = models.ForeignKey(Station, models.CASCADE, related_name="revisions", db_index=False)
    number = models.PositiveIntegerField()
    definition = JsonTextField()
    class_ids = JsonTextField(default=dict, help_text="Of the classes that it names, so that they may be renamed.")
    note = models.CharField(max_length=MAX_NOTE, blank=True)
    author = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["station", "number"], name="one_station_revision_per_number")]

    @property
    def project(self) -> Project:
        return self.station.project


class StationToken(models.Model):
    """Lets a camera send images to one station: a saved one, or else the one in a file."""

    station = models.ForeignKey(Station, models.CASCADE, null=True, related_name="tokens")
    file = models.TextField(blank=True, help_text="As a file: URL.")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True, help_text="SHA-256; the token itself is never stored.")
    created = models.DateTimeField(auto_now_add=True)
    last_used = models.DateTimeField(null=True, help_text="To the minute.")

    @property
    def project(self) -> Project | None:
        return self.station.project if self.station else None
