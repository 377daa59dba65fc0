"""Sending a part whose verdict someone doubts to the labellers."""

import re
from contextlib import suppress
from datetime import datetime
from textwrap import shorten

from django.db import transaction
from django.utils import timezone
from pydantic import BaseModel, Field

from flawline.annotations.files import describe_file
from flawline.annotations.importing.importer import Importer
from flawline.annotations.models import Image
from flawline.annotations.teamwork.comments import MAX_TEXT, add_comment
from flawline.errors import UserError
from flawline.inference.models import PartRecord
from flawline.inference.models.verdicts import lock_station
from flawline.inference.watch.packs import read_picture
from flawline.platform.models import User
from flawline.platform.projects import lock_project
from flawline.vision.formats.reading import Found
from flawline.vision.images import ImageError, probe

FOLDER = "disputed"
MAX_NOTE = 500


class DisputedImage(BaseModel):
    id: int
    view: str
    labelled: bool = Field(description="The project already had this image with labels, so it only got the comment.")


class Dispute(BaseModel):
    by: str
    time: datetime
    note: str
    images: list[DisputedImage]


def dispute_part(record: PartRecord, user: User, note: str = "") -> Dispute:
    """Put the part's images in the labelling queue, each with a comment that says why. Again, it changes nothing."""
    if record.dispute:
        return Dispute.model_validate(record.dispute)
    images = _imported(record, user)
    with transaction.atomic():
        lock_project(record.project)
        lock_station(record.station_id)
        row = PartRecord.objects.filter(pk=record.pk)
        if earlier := row.values_list("dispute", flat=True).first():
            return Dispute.model_validate(earlier)
        for image in set(images.values()):
            add_comment(image, user, text=_comment(record, note))
        sent = [DisputedImage(id=image.pk, view=view, labelled=image.labelled) for view, image in images.items()]
        dispute = Dispute(by=user.username, time=timezone.now(), note=note, images=sent)
        row.update(dispute=dispute.model_dump(mode="json"))
    return dispute


def _imported(record: PartRecord, user: User) -> dict[str, Image]:
    """By view. They share a group, so that no version puts one view in train and another in test."""
    group = f"{FOLDER}/{_in_name(record.station.name)}/{_in_name(record.part_id)}-{record.key.hex[:8]}"
    images = {}
    for view in record.pictures:
        with suppress(ImageError):
            data = read_picture(record, view) or b""
            info = probe(data, whole=True)
            same = record.project.images.filter(file=describe_file(data, info).pk)
            if not same.live().exists():
                name = f"{group}_{_in_name(view)}.{info.format}"
                Importer(record.project, user).run([Found(name, info, data, None, group=group)])
            if image := same.live().order_by("pk").first():
                images[view] = image
    if not images:
        raise UserError(f"No readable picture of the part “{record.part_id}” is kept, so there is nothing to label.")
    return images


def _in_name(text: str) -> str:
    """Fit for a file's name in an export, on any system."""
    return re.sub(r"[^\w-]+", "_", text)[:40] or "_"


def _comment(record: PartRecord, note: str) -> str:
    lot = f" of lot {record.lot}" if record.lot else ""
    said = f"{record.station.name} gave part {record.part_id}{lot} the verdict {record.verdict}."
    reasons = (reason["text"] for reason in record.reasons)
    return shorten(" ".join([f"Disputed: “{note}”" if note else "Disputed.", said, *reasons]), MAX_TEXT)
