"""Asking for a station's score, and what the answer holds."""

from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.class_map import ClassMap
from flawline.inference.lookup import definition_of, station_model
from flawline.inference.models import Station
from flawline.platform.jobs.lifecycle import start_job
from flawline.platform.models import Job, User
from flawline.vision.samples import Split
from flawline.vision.station.scoring import StationScore
from flawline.vision.station.verdict import Outcome

MAX_LISTED = 500  # escapes, and as many false rejects


class ScoringOptions(BaseModel):
    model_config = ConfigDict(extra="forbid")

    split: Split | None = Field(default=None, description="Only parts whose images are all in this split.")
    seen: bool = Field(default=False, description="Also parts that a model learned from or was tuned on.")
    good_tag: str | None = Field(
        default=None, description="A class. An image with this tag is good, whatever is marked on it."
    )


class ScoredImage(BaseModel):
    id: int
    name: str
    digest: str
    view: str
    verdict: Outcome


class WrongPart(BaseModel):
    id: str
    lot: str
    verdict: Outcome
    reasons: list[str]
    labelled: list[str] = Field(description="The defect classes in its labels.")
    images: list[ScoredImage]


class LeftOut(BaseModel):
    model_config = ConfigDict(json_schema_serialization_defaults_required=True)

    misnamed: int = Field(default=0, description="Images whose names do not fit the station's pattern.")
    incomplete: int = Field(default=0, description="Parts that lack a view, or have one twice.")
    unlabelled: int = Field(default=0, description="Parts with an unlabelled image.")
    other_split: int = 0
    seen: int = Field(default=0, description="Parts with an image that a model learned from or was tuned on.")


class ScoringResult(BaseModel):
    station: int
    revision: int
    models: list[str]
    options: ScoringOptions
    score: StationScore
    left_out: LeftOut
    escapes: list[WrongPart] = Field(description=f"The first {MAX_LISTED}.")
    false_rejects: list[WrongPart] = Field(description=f"The first {MAX_LISTED}.")


def start_scoring(station: Station, options: ScoringOptions, *, user: User | None = None) -> Job:
    """Of the latest revision."""
    project, revision = station.project, station.latest()
    if options.good_tag:
        ClassMap.of(project).find(options.good_tag)
    models = [station_model(project, typed).pk for typed in definition_of(revision).model_names]
    params = {"station": station.pk, "revision": revision.number, "models": models, "options": options.model_dump()}
    return start_job("score", project, params, user=user, subject=station.name)
