"""Settings of the five detectors that work from anchors."""

import re
from typing import Annotated, Any, ClassVar, Literal

from pydantic import BeforeValidator

from flawline.recipes.settings import LIGHT_BACKBONE, DetectorSettings, backbone_setting, setting

MOST_NUMBERS = 15
_RESNETS = tuple(f"resnet{depth}.a1_in1k" for depth in (18, 34, 50, 101, 152))


def numbers_in(text: str) -> list[float]:
    return sorted({float(word) for word in re.split(r"[\s,\[\]]+", text) if word})


def _numbers_between(least: float, most: float) -> BeforeValidator:
    def tidy(value: Any) -> str | None:
        if value is None:
            return None
        try:
            numbers = numbers_in(str(value))
        except ValueError:
            numbers = []
        if not 0 < len(numbers) <= MOST_NUMBERS or not all(least <= number <= most for number in numbers):
            raise ValueError(f"give 1 to {MOST_NUMBERS} numbers from {least:g} to {most:g}, between spaces or commas")
        return " ".join(f"{number:g}" for number in numbers)

    return BeforeValidator(tidy)


def _backbone(published: str, *examples: str) -> Any:
    description = f"A pretrained timm network. Auto is MobileNetV4 small, or {published} under published heads."
    return backbone_setting(None, "Backbone", description, LIGHT_BACKBONE, *examples)


class AnchorSettings(DetectorSettings):
    enough_crops: ClassVar[int] = 150_000

    heads: Literal["light", "published"] | None = setting(
        None,
        "Heads",
        "Light ones are narrow and shallow, for a CPU. Auto is published on a GPU or from COCO weights.",
    )
    anchors: Literal["fitted", "stock"] = setting(
        "fitted", "Anchors", "Fitted to the sizes of the train labels, or the method's stock set.", advanced=False
    )
    anchor_sizes: Annotated[str | None, _numbers_between(2, 4096)] = setting(
        None,
        "Anchor sizes",
        "In the network's pixels, in place of the fitted or stock ones.",
        examples=["64 128 256 512"],
    )
    anchor_ratios: Annotated[str | None, _numbers_between(0.01, 100)] = setting(
        None, "Anchor ratios", "Height over width, in place of the fitted or stock ones.", examples=["0.5 1 2"]
    )


class CocoSettings(AnchorSettings):
    """For the detectors that torchvision has trained on COCO."""

    pretraining: Literal["imagenet", "coco", "coco-or-imagenet"] = setting(
        "imagenet",
        "Pretraining",
        "COCO weights are torchvision's, for one backbone. The last choice warns and goes on if they cannot be had.",
    )


class RcnnSettings(CocoSettings):
    pooling: Literal["align", "align-max", "pool"] = setting(
        "align", "Region pooling", "RoI Align with the mean or the largest of four samples, or RoI Pooling."
    )
    regions: int | None = setting(
        None, "Regions", "Sampled from each crop to train the second stage. Auto is 32 to 512.", ge=8, le=1024
    )
    head_width: int | None = setting(
        None, "Head width", "Units in the second stage's two dense layers. Auto is 256 to 4,096.", ge=16, le=4096
    )


class FasterRcnnSettings(RcnnSettings):
    backbone: str | None = _backbone("ResNet-50", "vgg16.tv_in1k", *_RESNETS)
    fpn: bool = setting(True, "Feature pyramid", "Without it, everything is read from the one map at stride 16.")


class MaskRcnnSettings(RcnnSettings):
    backbone: str | None = _backbone("ResNet-50", *_RESNETS)
    p5_convolution: bool = setting(True, "3x3 convolution on P5", "Smooths the pyramid's coarsest level.")


class RetinaNetSettings(CocoSettings):
    backbone: str | None = _backbone("ResNet-50", "densenet121.ra_in1k", *_RESNETS)
    focal_alpha: float = setting(0.25, "Focal alpha", "The weight of defects against background.", gt=0, lt=1)
    focal_gamma: float = setting(2.0, "Focal gamma", "How strongly easy anchors are played down.", ge=0, le=5)


class SsdSettings(CocoSettings):
    backbone: str | None = _backbone("VGG16", "vgg16.tv_in1k", *_RESNETS)


class YoloSettings(AnchorSettings):
    backbone: str | None = _backbone("Darknet-53", "darknet53.c2ns_in1k", *_RESNETS)
