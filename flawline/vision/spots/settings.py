"""The settings of spot detection. Forms and --help are made from their JSON schema."""

from typing import Literal, Self

from pydantic import Field, model_validator

from flawline.vision.steps import Step

BRIGHT, DARK = "bright spot", "dark spot"
COLOURS = {BRIGHT: "#22d3ee", DARK: "#ff5c5c"}


class SpotSettings(Step, title="Spot detection"):
    """Finds round spots by the Laplacian of Gaussian, and circles each."""

    kind: Literal["spots"] = "spots"
    polarity: Literal["both", "dark", "bright"] = Field(
        default="both", title="Spots", description="Darker or brighter than their surroundings, or both."
    )
    min_radius: float = Field(default=1.5, ge=1, le=500, title="Smallest radius", description="In pixels.")
    max_radius: float = Field(default=50, ge=1, le=500, title="Largest radius", description="In pixels.")
    threshold: float = Field(
        default=6,
        ge=2,
        le=50,
        title="Threshold",
        description="In multiples of the surface's own grain. Lower finds more.",
    )
    min_contrast: float = Field(
        default=0.04, ge=0.002, le=1, title="Least contrast", description="As a share of the range from black to white."
    )

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.min_radius > self.max_radius:
            raise ValueError("the smallest radius is above the largest")
        return self
