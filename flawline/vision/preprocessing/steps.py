"""The table of preprocessing steps. Forms and --help are made from its JSON schema."""

from collections.abc import Sequence
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from flawline.vision.shapes import Size
from flawline.vision.steps import Step, each_kind_once, steps_from_text


class WeightedGrey(Step, title="Weighted grey"):
    """Mixes red, green and blue into grey. The weights are scaled to add up to 1."""

    kind: Literal["grey"] = "grey"
    red: float = Field(default=0.299, ge=0, le=1, title="Red", description="The weight of red.")
    green: float = Field(default=0.587, ge=0, le=1, title="Green", description="The weight of green.")
    blue: float = Field(default=0.114, ge=0, le=1, title="Blue", description="The weight of blue.")

    @model_validator(mode="after")
    def _some_weight(self) -> Self:
        if not self.red + self.green + self.blue:
            raise ValueError("at least one weight must be above 0")
        return self


class LogGrey(Step, title="Logarithmic grey"):
    """Lifts dark tones by s = c log(1 + k r). White stays white."""

    kind: Literal["log-grey"] = "log-grey"
    strength: float = Field(
        default=10, ge=0.1, le=255, title="Strength", description="k; 255 is the textbook curve for 8 bits."
    )


class HaarDenoise(Step, title="Haar wavelet denoising"):
    """Drops wavelet details that are no stronger than the noise. Keeps small spots that a blur would erase."""

    kind: Literal["haar-denoise"] = "haar-denoise"
    threshold: float = Field(
        default=3, ge=0, le=10, title="Threshold", description="In multiples of the image's own noise."
    )
    levels: int = Field(default=2, ge=1, le=5, title="Levels", description="More levels also smooth coarser noise.")
    mode: Literal["hard", "soft"] = Field(
        default="hard", title="Mode", description="Hard leaves stronger details as they are; soft weakens them too."
    )


class Clahe(Step, title="CLAHE"):
    """Raises local contrast by equalising the histogram of each tile."""

    kind: Literal["clahe"] = "clahe"
    clip_limit: float = Field(
        default=2, ge=1, le=40, title="Clip limit", description="Higher gives more contrast and noise."
    )
    tiles: int = Field(default=8, ge=1, le=32, title="Tiles", description="How many along each side.")


class Resize(Step, title="Resize"):
    """Scales the image. Predictions are mapped back to its own size."""

    kind: Literal["resize"] = "resize"
    width: int = Field(default=512, ge=16, le=8192, title="Width", description="In pixels.")
    height: int = Field(default=512, ge=16, le=8192, title="Height", description="In pixels.")
    keep_aspect: bool = Field(
        default=True, title="Keep proportions", description="Fit inside the size instead of stretching."
    )

    def size_for(self, size: Size) -> Size:
        if not self.keep_aspect:
            return self.width, self.height
        scale = min(self.width / size[0], self.height / size[1])
        return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


PreprocessingStep = Annotated[WeightedGrey | LogGrey | HaarDenoise | Clahe | Resize, Field(discriminator="kind")]
Preprocessing = Annotated[
    list[PreprocessingStep], Field(max_length=20), BeforeValidator(steps_from_text), AfterValidator(each_kind_once)
]


def output_size(size: Size, steps: Sequence[PreprocessingStep]) -> Size:
    for step in steps:
        if isinstance(step, Resize):
            size = step.size_for(size)
    return size
