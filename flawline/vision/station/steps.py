"""The table of a view's steps. Forms are made from its JSON schema."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from flawline.vision.samples import MAX_CLASS_NAME, MAX_CLASSES
from flawline.vision.spots.settings import SpotSettings
from flawline.vision.steps import Step

Unit = Literal["px", "mm"]
ClassNames = Annotated[
    list[Annotated[str, Field(min_length=1, max_length=MAX_CLASS_NAME)]], Field(max_length=MAX_CLASSES)
]
_MAX_SIDE = 1_000_000


class RoiStep(Step, title="Region of interest"):
    """The other steps see only this rectangle. An image that does not hold all of it is an error."""

    kind: Literal["roi"] = "roi"
    x: int = Field(default=0, ge=0, le=_MAX_SIDE, title="Left", description="In pixels.")
    y: int = Field(default=0, ge=0, le=_MAX_SIDE, title="Top", description="In pixels.")
    width: int | None = Field(
        default=None, ge=16, le=_MAX_SIDE, title="Width", description="In pixels. Left out, up to the right edge."
    )
    height: int | None = Field(
        default=None, ge=16, le=_MAX_SIDE, title="Height", description="In pixels. Left out, down to the bottom."
    )


class RoundnessStep(Step, title="Roundness"):
    """Finds the part's outer outline and rejects it if it strays from a circle. It needs no settings."""

    kind: Literal["roundness"] = "roundness"
    max_deviation: float | None = Field(
        default=None, gt=0, title="Largest deviation", description="How far any point may lie from the circle."
    )
    max_std: float | None = Field(
        default=None, gt=0, title="Standard deviation", description="The limit for the outline as a whole."
    )
    min_diameter: float | None = Field(
        default=None, gt=0, title="Smallest diameter", description="Left out, any size will do."
    )
    max_diameter: float | None = Field(
        default=None, gt=0, title="Largest diameter", description="Left out, any size will do."
    )
    unit: Unit = Field(default="px", title="Unit", description="Of these limits. mm needs the view's mm per pixel.")

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_diameter and self.max_diameter and self.min_diameter > self.max_diameter:
            raise ValueError("the smallest diameter is above the largest")
        return self


class ModelStep(Step, title="Model"):
    """Finds defects with a detector, a segmenter or a classifier."""

    kind: Literal["model"] = "model"
    model: str = Field(
        default="production",
        min_length=1,
        max_length=1000,
        title="Model",
        description="production, or a registered model as NAME or NAME:NUMBER.",
    )
    min_score: float | None = Field(
        default=None, ge=0.01, le=0.99, title="Least score", description="Left out, the model's own thresholds apply."
    )


class AreaStep(Step, title="Defect area"):
    """Measures the defect inside each box that a model found. Without this step, the whole box or mask counts."""

    kind: Literal["area"] = "area"
    method: Literal["otsu", "fixed", "adaptive", "mask"] = Field(
        default="otsu", title="Method", description="A threshold, or the mask of a segmenter."
    )
    polarity: Literal["auto", "dark", "bright"] = Field(
        default="auto", title="Defects", description="Darker or brighter than their surroundings."
    )
    level: float | None = Field(
        default=None, gt=0, lt=1, title="Fixed level", description="For the fixed method: 0 is black and 1 is white."
    )
    offset: float = Field(
        default=0.02,
        ge=0,
        le=0.5,
        title="Adaptive offset",
        description="For the adaptive method: how far from the local mean, from 0 to 1.",
    )

    @model_validator(mode="after")
    def _has_level(self) -> Self:
        if self.method == "fixed" and self.level is None:
            raise ValueError("the fixed method needs a level")
        return self


class SpotsStep(SpotSettings, title="Spots"):
    """Finds round spots by the Laplacian of Gaussian, as the classes "dark spot" and "bright spot"."""

    only_if: ClassNames = Field(
        default=[],
        title="Only if the model finds",
        description="Classes of an earlier model step. The spots then decide in their place.",
    )


StationStep = Annotated[RoiStep | RoundnessStep | ModelStep | AreaStep | SpotsStep, Field(discriminator="kind")]
