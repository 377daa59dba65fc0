"""Each recipe's settings. Forms, `--set` and `--help` come from their JSON schema; `None` means auto."""

from typing import Any, ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field

from flawline.vision.augmentation.steps import Augmentation
from flawline.vision.model_folder import BACKBONE_PATTERN, MAX_INPUT_SIDE
from flawline.vision.preprocessing.steps import Preprocessing

DEFAULT_MINUTES = 2.5
FROZEN_EPOCHS = 50  # with no budget given: on cached features they take seconds
LIGHT_BACKBONE = "mobilenetv4_conv_small.e2400_r224_in1k"
STRONG_BACKBONE = "efficientnet_b0.ra_in1k"


def setting(default: Any, title: str, description: str, *, advanced: bool = True, **limits: Any) -> Any:
    return Field(default, title=title, description=description, json_schema_extra={"advanced": advanced}, **limits)


def backbone_setting(default: str | None, title: str, description: str, *examples: str, advanced: bool = True) -> Any:
    limits = {"pattern": BACKBONE_PATTERN, "max_length": 100, "examples": list(examples)}
    return setting(default, title, description, advanced=advanced, **limits)


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, validate_default=True)

    minutes: float | None = setting(
        None,
        "Minutes",
        f"Time to train for. With no other budget, {DEFAULT_MINUTES:g} minutes.",
        advanced=False,
        gt=0,
        le=7 * 24 * 60,
    )
    seed: int = setting(0, "Seed", "The same seed and step count give the same model on a CPU.", ge=0, lt=2**31)
    preprocessing: Preprocessing = setting(
        [], "Preprocessing", "Applied to every image. It is saved with the model, so prediction repeats it."
    )


class GradientSettings(Settings):
    """Shared by the recipes that run on the training loop."""

    augmentation: Augmentation | None = setting(
        None, "Augmentation", "Random changes to train images. Auto is flips and lighting, and for a detector zoom."
    )
    epochs: int | None = setting(
        None, "Epochs", "Passes over the train split. The run ends at the first budget it reaches.", ge=1, le=100_000
    )
    steps: int | None = setting(None, "Steps", "Batches to train on.", ge=1, le=100_000_000)
    optimiser: Literal["muon", "adamw", "adam", "sgd"] | None = setting(
        None, "Optimiser", "Auto is Muon for the fast recipes, and otherwise AdamW. SGD has momentum."
    )
    rate: float | None = setting(None, "Learning rate", "Its peak. Auto suits the recipe and optimiser.", gt=0, le=10)
    schedule: Literal["linear", "cosine", "step", "constant"] = setting(
        "linear", "Schedule", "How the rate falls over the budget, after a short warm-up."
    )
    decay_epochs: int | None = setting(
        None,
        "Epochs between steps",
        "The step schedule divides the rate by ten this often. Auto does so at 70% and 90% of the budget.",
        ge=1,
    )
    batch: int | None = setting(None, "Batch size", "Images in each step.", ge=2, le=1024)
    image_size: int | None = setting(
        None, "Image size", "Pixels along the longer side of a typical image as the network sees it.", ge=32, le=16_384
    )
    frozen_layers: int | None = setting(
        None,
        "Frozen layers",
        "Backbone stages, counted from the input, that keep their weights. Auto is two for a fast recipe on a CPU.",
        ge=0,
        le=10,
    )
    patience: int | None = setting(
        None, "Early stopping", "Stop after this many validations without a better score. Auto never stops.", ge=1
    )
    precision: Literal["mixed", "full"] | None = setting(
        None, "Precision", "Auto is mixed on a GPU and on a CPU with bfloat16 instructions, and otherwise full."
    )
    stand_in: str | None = backbone_setting(
        None,
        "Stand-in backbone",
        "Used, with a warning, if the backbone's weights cannot be had.",
        "resnet50.a1_in1k",
        "vgg16.tv_in1k",
    )


class DetectorSettings(GradientSettings):
    enough_crops: ClassVar[int] = 18_000  # in a budget for more ordinary crops than these, finer ones pay better

    backbone: str | None = backbone_setting(
        None,
        "Backbone",
        "A pretrained timm network with feature maps. Auto is MobileNetV4 small, or EfficientNet-B0 on a GPU.",
        LIGHT_BACKBONE,
        "mobilenetv3_large_100.ra_in1k",
        "efficientnet_b0.ra_in1k",
        "resnet18.a1_in1k",
        "resnet50.a1_in1k",
    )
    detail: float | None = setting(
        None,
        "Detail",
        "Finer images and larger crops, which take longer. Auto grows from 1 to 2 with the minutes and hardware.",
        ge=1,
        le=2,
    )
    crop_size: int | None = setting(
        None,
        "Crop size",
        "Side of the training crops, in the network's pixels.",
        ge=64,
        le=MAX_INPUT_SIDE,
        multiple_of=32,
    )


class ClassifierSettings(GradientSettings):
    backbone: str | None = backbone_setting(
        None,
        "Backbone",
        "Any pretrained timm network. Auto is MobileNetV4 small.",
        LIGHT_BACKBONE,
        "efficientnet_b0.ra_in1k",
        "resnet18.a1_in1k",
        "resnet50.a1_in1k",
        "inception_v3.tv_in1k",
        "vgg16.tv_in1k",
        "vgg19.tv_in1k",
    )
    frozen: bool = setting(False, "Freeze the backbone", "Train only the head, on features that are computed once.")
    head_width: int = setting(256, "Head width", "Units in each of the head's two hidden layers.", ge=8, le=4096)
    dropout: float = setting(0.5, "Dropout", "Share of the head's inputs dropped in training.", ge=0, le=0.9)


class TextureSettings(Settings):
    features: Literal["glcm", "hog"] = setting(
        "glcm", "Features", "Grey-level co-occurrence statistics, or histograms of oriented gradients.", advanced=False
    )
    learner: Literal["svm", "mlp"] = setting(
        "svm", "Learner", "A support vector machine, or a perceptron with one hidden layer.", advanced=False
    )
    image_size: int | None = setting(
        None, "Image size", "Pixels along the longer side of the image that is measured.", ge=32, le=1024
    )
