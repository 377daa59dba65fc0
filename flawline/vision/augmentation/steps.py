"""The table of augmentations. Forms and --help are made from its JSON schema."""

from typing import Annotated, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from flawline.vision.steps import Step, each_kind_once, steps_from_text

Chance = Annotated[float, Field(ge=0, le=1, title="Chance", description="The share of images that get this step.")]


class Rotate(Step, title="Rotation"):
    """Turns the image about its centre by a random angle."""

    kind: Literal["rotate"] = "rotate"
    degrees: float = Field(default=180, ge=0, le=180, title="Largest angle", description="In degrees, either way.")
    multiple_of: float = Field(
        default=0, ge=0, le=180, title="In steps of", description="90 gives quarter turns only; 0 gives any angle."
    )
    boxes: Literal["ellipse", "corners"] = Field(
        default="ellipse",
        title="Turned boxes",
        description="A new box goes around the ellipse inside the old one (tight), or around its corners (loose).",
    )
    chance: Chance = 1


class Translate(Step, title="Translation"):
    """Shifts the image by a random number of whole pixels."""

    kind: Literal["translate"] = "translate"
    x: float = Field(
        default=0.1, ge=0, le=0.5, title="Sideways", description="The largest shift, as a share of the width."
    )
    y: float = Field(
        default=0.1, ge=0, le=0.5, title="Up and down", description="The largest shift, as a share of the height."
    )
    chance: Chance = 1


class Flip(Step, title="Flip"):
    """Mirrors the image."""

    kind: Literal["flip"] = "flip"
    horizontal: bool = Field(
        default=True, title="Left to right", description="Mirror half of the images left to right."
    )
    vertical: bool = Field(default=True, title="Top to bottom", description="Mirror half of the images top to bottom.")
    chance: Chance = 1


class Scale(Step, title="Scale"):
    """Zooms in or out about the centre."""

    kind: Literal["scale"] = "scale"
    smallest: float = Field(default=0.8, ge=0.2, le=1, title="Smallest", description="The lowest zoom factor.")
    largest: float = Field(default=1.25, ge=1, le=4, title="Largest", description="The highest zoom factor.")
    chance: Chance = 1


class Crop(Step, title="Crop"):
    """Cuts out a random part and enlarges it to the image's size."""

    kind: Literal["crop"] = "crop"
    smallest: float = Field(
        default=0.7, ge=0.2, le=1, title="Smallest part", description="As a share of the width and height."
    )
    chance: Chance = 1


class RandomLogGrey(Step, title="Logarithmic grey"):
    """Lifts dark tones by s = c log(1 + k r), with a random strength k. White stays white."""

    kind: Literal["log-grey"] = "log-grey"
    strength: float = Field(default=10, ge=0.1, le=255, title="Strength", description="The largest k.")
    chance: Chance = 1


class SaltAndPepper(Step, title="Salt-and-pepper noise"):
    """Turns random pixels black or white."""

    kind: Literal["salt-and-pepper"] = "salt-and-pepper"
    amount: float = Field(default=0.01, ge=0, le=0.2, title="Amount", description="The share of pixels that are hit.")
    chance: Chance = 1


class BrightnessContrast(Step, title="Brightness and contrast"):
    """Changes the exposure, and the contrast about the image's median grey."""

    kind: Literal["brightness-contrast"] = "brightness-contrast"
    brightness: float = Field(default=0.2, ge=0, le=0.8, title="Brightness", description="0.2 gives 80% to 120%.")
    contrast: float = Field(default=0.2, ge=0, le=0.8, title="Contrast", description="0.2 gives 80% to 120%.")
    chance: Chance = 1


class Blur(Step, title="Blur"):
    """Softens the image, as a lens slightly out of focus does."""

    kind: Literal["blur"] = "blur"
    sigma: float = Field(
        default=1.5, ge=0.3, le=10, title="Radius", description="The largest Gaussian sigma, in pixels."
    )
    chance: Chance = 0.5


Geometric = Rotate | Translate | Flip | Scale | Crop
Photometric = RandomLogGrey | SaltAndPepper | BrightnessContrast | Blur
AugmentationStep = Annotated[Geometric | Photometric, Field(discriminator="kind")]
Augmentation = Annotated[
    list[AugmentationStep], Field(max_length=20), BeforeValidator(steps_from_text), AfterValidator(each_kind_once)
]
