"""What lists of versions show, on the page and in the terminal."""

from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Version
from flawline.annotations.models.versions import VersionQuerySet
from flawline.vision.samples import SPLITS


class SplitCounts(BaseModel):
    train: int
    val: int
    test: int


class VersionClass(BaseModel):
    id: int
    name: str
    colour: str
    defect: bool
    images: SplitCounts


class VersionSummary(BaseModel):
    id: int
    number: int
    note: str
    approved_only: bool
    parent: int | None = Field(description="The number of the version that this one augments.")
    augmentation: dict[str, Any] | None
    creator: str | None
    created: datetime
    images: SplitCounts
    good: SplitCounts
    classes: list[VersionClass] = Field(description="As they were named then.")


def summaries(versions: VersionQuerySet) -> list[VersionSummary]:
    return [_summary(row) for row in versions.complete().select_related("parent", "creator").order_by("-number")]


def _summary(version: Version) -> VersionSummary:
    counts = version.counts
    classes = [
        {field: getattr(row, field) for field in ("id", "name", "colour", "defect")}
        | {"images": {split: counts[split]["classes"].get(str(row.pk), 0) for split in SPLITS}}
        for row in ClassMap.thawed(version.classes).current
    ]
    own = ("id", "number", "note", "approved_only", "augmentation", "created")
    return VersionSummary.model_validate(
        {field: getattr(version, field) for field in own}
        | {key: {split: counts[split][key] for split in SPLITS} for key in ("images", "good")}
        | {
            "parent": version.parent and version.parent.number,
            "creator": version.creator and version.creator.username,
            "classes": classes,
        }
    )
