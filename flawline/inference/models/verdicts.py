from functools import partial
from typing import Any

from django.db import connection, transaction
from django.db import models as db
from django.db.models import Q
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from flawline.errors import UserError
from flawline.inference.models.stations import Station
from flawline.platform.fields import JsonTextField
from flawline.platform.models import Project
from flawline.platform.storage import delete_folder, project_folder
from flawline.vision.samples import MAX_CLASS_NAME

MAX_ID = 255


class Verdict(db.TextChoices):
    PASS = "pass"
    FAIL = "fail"
    ERROR = "error"


class Shelf(db.Model):
    """How much a station may keep of the parts with one verdict, and how much it does keep."""

    station = db.ForeignKey(Station, db.CASCADE, related_name="shelves", db_index=False)
    verdict = db.CharField(max_length=5, choices=Verdict)
    record_days = db.PositiveIntegerField()
    record_megabytes = db.PositiveIntegerField()
    picture_days = db.PositiveIntegerField()
    picture_megabytes = db.PositiveIntegerField()
    # Counted under the station's lock, since limits are checked with every batch.
    records = db.BigIntegerField(default=0)
    record_bytes = db.BigIntegerField(default=0)
    picture_bytes = db.BigIntegerField(default=0)
    record_ceiling = db.BigIntegerField(
        null=True, help_text="While the disk is nearly full: the bytes kept until then."
    )
    picture_ceiling = db.BigIntegerField(null=True)

    class Meta:
        constraints = [db.UniqueConstraint(fields=["station", "verdict"], name="one_shelf_per_verdict")]


class PicturePack(db.Model):
    """The image files of a batch of parts, end to end: a flush or an S3 request for each would not keep up."""

    shelf = db.ForeignKey(Shelf, db.CASCADE, related_name="packs", db_index=False)
    name = db.CharField(max_length=200)
    time = db.DateTimeField(help_text="Of its newest part.")
    byte_count = db.BigIntegerField()

    class Meta:
        indexes = [db.Index(fields=["shelf", "time"], name="packs_by_age")]


class PartRecord(db.Model):
    """One verdict. It names its product and models in words, so that it outlives them."""

    station = db.ForeignKey(Station, db.CASCADE, related_name="parts", db_index=False)
    key = db.UUIDField()
    time = db.DateTimeField()
    part_id = db.CharField(max_length=MAX_ID)
    lot = db.CharField(max_length=MAX_ID, blank=True)
    verdict = db.CharField(max_length=5, choices=Verdict)
    product = db.TextField(help_text="The name of the station whose settings judged the part.")
    revision = db.PositiveIntegerField()
    sequence = db.BigIntegerField()
    milliseconds = db.FloatField()
    byte_count = db.PositiveIntegerField(help_text="An estimate, with its share of the indexes.")
    # Without a cascade or a constraint, here and in PartDefect, a million rows can go without being loaded.
    pack = db.ForeignKey(PicturePack, db.DO_NOTHING, null=True, related_name="+", db_constraint=False, db_index=False)
    dispute = JsonTextField(null=True)
    pictures = JsonTextField(default=dict, help_text="By view: the file's offset and length in the pack.")
    models = JsonTextField(default=list)
    reasons = JsonTextField(default=list)
    views = JsonTextField(default=list)

    class Meta:
        # Time leads, so that new rows go to the end. The last columns let a search stay within the index.
        constraints = [db.UniqueConstraint(fields=["station", "time", "part_id", "key"], name="one_record_per_part")]
        indexes = [
            db.Index(fields=["station", "verdict", "time", "part_id", "lot"], name="parts_by_verdict"),
            db.Index(fields=["station", "lot", "time", "part_id", "verdict"], name="parts_by_lot"),
            db.Index(fields=["station", "part_id", "time"], name="parts_by_id"),
            db.Index(fields=["station", "time"], condition=Q(dispute__isnull=False), name="disputed_parts"),
        ]

    @property
    def project(self) -> Project:
        return self.station.project


class PartDefect(db.Model):
    """Indexes the records by the classes that rejected them."""

    station = db.ForeignKey(Station, db.CASCADE, related_name="+", db_index=False)
    part = db.ForeignKey(PartRecord, db.DO_NOTHING, related_name="defects", db_constraint=False)
    name = db.CharField(max_length=MAX_CLASS_NAME)
    time = db.DateTimeField()

    class Meta:
        indexes = [db.Index(fields=["station", "name", "time", "part"], name="parts_by_defect")]


class YieldTally(db.Model):
    """A lot's parts in a quarter of an hour, since every time zone's days are made of whole quarters. Never pruned."""

    station = db.ForeignKey(Station, db.CASCADE, related_name="yields", db_index=False)
    start = db.DateTimeField()
    lot = db.CharField(max_length=MAX_ID, blank=True)
    passed = db.PositiveIntegerField(default=0)
    failed = db.PositiveIntegerField(default=0)
    errors = db.PositiveIntegerField(default=0)

    class Meta:
        constraints = [db.UniqueConstraint(fields=["station", "start", "lot"], name="one_yield_per_quarter")]
        indexes = [db.Index(fields=["station", "lot", "start"], name="yields_by_lot")]


class DefectTally(db.Model):
    station = db.ForeignKey(Station, db.CASCADE, related_name="defect_tallies", db_index=False)
    start = db.DateTimeField()
    lot = db.CharField(max_length=MAX_ID, blank=True)
    name = db.CharField(max_length=MAX_CLASS_NAME)
    parts = db.PositiveIntegerField(default=0)

    class Meta:
        constraints = [db.UniqueConstraint(fields=["station", "start", "lot", "name"], name="one_defect_per_quarter")]


class LiveStatus(db.Model):
    """What a running station last said of itself."""

    station = db.OneToOneField(Station, db.CASCADE, primary_key=True, related_name="+")
    report = JsonTextField()
    sent = db.DateTimeField(help_text="By the station's clock, as its parts' times are.")
    received = db.DateTimeField(help_text="By the database's clock, which all hosts share.")
    stopped = db.BooleanField(default=False)
    requested = db.TextField(blank=True, help_text="The product that the operator asked for, until it is handed over.")


class StationGone(UserError):
    def __init__(self) -> None:
        super().__init__("This station has been deleted.")


def lock_station(station_id: int) -> None:
    """Until the transaction ends, nobody else changes the station's records, or deletes it."""
    locked = Station.objects.select_for_update(no_key=connection.features.has_select_for_no_key_update)
    if not locked.filter(pk=station_id).values_list("pk"):
        raise StationGone


def pack_folder(station: Station) -> str:
    return f"{project_folder(station.project_id)}/parts/{station.pk}"


@receiver(pre_delete, sender=Station)
def _release_pictures(instance: Station, **kwargs: Any) -> None:
    lock_station(instance.pk)
    transaction.on_commit(partial(delete_folder, pack_folder(instance)))
