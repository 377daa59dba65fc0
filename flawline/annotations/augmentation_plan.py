"""Asking for a version's train split to be multiplied. `augmenting` does the work."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.versions import find_version, freeze_version
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User
from flawline.vision.augmentation.steps import Augmentation, BrightnessContrast, Flip, Rotate, Translate

MAX_FACTOR = 50
MAX_COPIES = 2_000_000
DEFAULT_STEPS: Augmentation = [Rotate(), Flip(), Translate(), BrightnessContrast()]

Seed = Annotated[int, Field(ge=0, lt=2**31)]


class AugmentationPlan(BaseModel):
    model_config = ConfigDict(extra="forbid")

    steps: Augmentation = DEFAULT_STEPS
    factor: int = Field(default=10, ge=2, le=MAX_FACTOR, description="10 gives each train image nine copies.")
    seed: Seed = 0


def create_augmentation_job(
    project: Project, plan: AugmentationPlan, number: int | None = None, *, user: User | None = None
) -> Job:
    """A job for the version of that number, or for the labelled images as they are now."""
    if not any(step.chance for step in plan.steps):
        raise UserError("Choose at least one step, or the copies would all equal their source.")
    parent = freeze_version(project, user=user) if number is None else find_version(project, number)
    if parent.parent:
        raise UserError(f"Version {parent.number} already holds copies. Multiply version {parent.parent.number}.")
    copies = parent.counts["train"]["images"] * (plan.factor - 1)
    if not copies:
        raise UserError(f"Version {parent.number} has no train images.")
    if copies > MAX_COPIES:
        raise UserError(f"That would make {copies:,} copies; the limit is {MAX_COPIES:,}. Choose a lower factor.")
    params = {"version": parent.number, "plan": plan.model_dump()}
    return create_job("augment", project, params, user=user, subject=f"version {parent.number} ×{plan.factor}")
