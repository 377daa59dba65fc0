"""How much arithmetic a run takes, in billions of multiply-adds. Divided by a computer's speed, that is its time."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from flawline.recipes.anomaly_plan import DINO, AnomalySettings, anomaly_plan_for
from flawline.recipes.detector_settings import AnchorSettings
from flawline.recipes.layout import Layout, layout_for
from flawline.recipes.mask_plan import DECODER_WIDTHS, SegmenterSettings, mask_plan_for
from flawline.recipes.plan import plan_for, typical_size
from flawline.recipes.settings import (
    DEFAULT_MINUTES,
    FROZEN_EPOCHS,
    LIGHT_BACKBONE,
    ClassifierSettings,
    DetectorSettings,
    GradientSettings,
    Settings,
)
from flawline.vision.samples import Sample

CORE_SPEED = 60.0  # assumed of one processor core until a run has been timed

# One pass over 224 x 224 pixels. Narrow and depthwise networks leave a processor idle, so they count for more.
_BACKBONES = {
    "mobilenetv4_conv_small": 0.35,
    "mobilenetv3_large_100": 0.9,
    "efficientnet_b0": 1.6,
    "resnet18": 1.8,
    DINO: 4.6,
    "resnet34": 3.7,
    "resnet50": 4.1,
    "resnet101": 7.8,
    "resnet152": 11.5,
    "densenet121": 4.0,
    "inception_v3": 2.9,
    "darknet53": 7.1,
    "vgg16": 15.4,
    "vgg19": 19.6,
}
_PASSES_TO_LEARN = 3  # forward, and backward for both weights and inputs
_SAMPLE = 30  # multiply-adds that take as long as pooling one value of a region
_PATCH = 256  # multiply-adds to compare two of an anomaly model's patches
_TEXTURE = 0.3  # for an image's features and its share of the fitting


@dataclass(frozen=True)
class Cost:
    learning: float  # from one image or crop, each time that it is drawn
    predicting: float  # one whole image
    once: float = 0.0  # for each train image, however long the run
    batch: int = 32
    backbone: str = ""
    layout: Layout | None = None

    def work(self, train_images: int, draws: float) -> float:
        return self.once * train_images + self.learning * draws


def budget_of(settings: Settings, train_images: int, batch: int) -> tuple[float, float]:
    """The most images that a run draws, and the most seconds that it trains for."""
    draws, minutes = math.inf, settings.minutes
    if isinstance(settings, GradientSettings):
        draws = min((settings.epochs or math.inf) * train_images, (settings.steps or math.inf) * batch)
    if math.isinf(draws) and not minutes:
        if _is_cached(settings):
            return FROZEN_EPOCHS * train_images, math.inf
        minutes = DEFAULT_MINUTES
    return draws if isinstance(settings, GradientSettings) else 0, 60 * (minutes or math.inf)


def cost_of(train: Sequence[Sample], settings: Settings, gpu: bool, backbone: str | None = None) -> Cost:
    """`backbone` is one that takes the place of the setting, such as that of a model to start from."""
    size = typical_size(train, settings)
    if isinstance(settings, ClassifierSettings):
        backbone = backbone or settings.backbone or LIGHT_BACKBONE
        scale = settings.image_size / max(size) if settings.image_size else min(1, 256 / math.sqrt(math.prod(size)))
        one = _per_pixel(backbone) * math.prod(size) * scale**2
        if _is_cached(settings):
            return Cost(0.01, one, one, settings.batch or 32, backbone)
        return Cost(one * (1 if settings.frozen else _PASSES_TO_LEARN), one, 0, settings.batch or 16, backbone)
    if isinstance(settings, AnomalySettings):
        anomaly = anomaly_plan_for(train, settings)
        network = _per_pixel(anomaly.backbone) * math.prod(anomaly.size)
        search = anomaly.patches * anomaly.bank_size * _PATCH / 1e9
        return Cost(0, network + search, network + 2 * search, backbone=anomaly.backbone)
    if not isinstance(settings, DetectorSettings):
        return Cost(0, _TEXTURE, _TEXTURE)
    if isinstance(settings, SegmenterSettings):
        return _segmenter_cost(train, settings, gpu, backbone or settings.backbone)
    layout = layout_for(train, settings, gpu) if isinstance(settings, AnchorSettings) else None
    plan = layout.plan if layout else plan_for(train, settings, gpu)
    backbone = backbone or settings.backbone or (layout.backbone if layout else plan.means.backbone)
    strides, width, convolutions = plan.strides, 48, 2
    if layout:
        strides, width, convolutions = layout.strides, layout.width, layout.method.convolutions[layout.published]
    per_pixel = _per_pixel(backbone) + sum(convolutions * 9 * width**2 / stride**2 for stride in strides) / 1e9
    regions = _second_stage(layout) if layout else 0
    learning = _PASSES_TO_LEARN * (per_pixel * math.prod(plan.crop) + regions)
    batch = settings.batch or plan.batch_size
    return Cost(learning, per_pixel * math.prod(size) * plan.scale**2 + regions, 0, batch, backbone, layout)


def _segmenter_cost(train: Sequence[Sample], settings: SegmenterSettings, gpu: bool, backbone: str | None) -> Cost:
    plan = mask_plan_for(train, settings, gpu)
    backbone = backbone or plan.means.backbone
    per_pixel = _per_pixel(backbone) + sum(9 * (width / stride) ** 2 for stride, width in DECODER_WIDTHS.items()) / 1e9
    predicting = per_pixel * math.prod(typical_size(train, settings)) * plan.scale**2
    learning = _PASSES_TO_LEARN * per_pixel * math.prod(plan.crop)
    return Cost(learning, predicting, 0, settings.batch or plan.batch_size, backbone)


def _per_pixel(backbone: str) -> float:
    return _BACKBONES.get(backbone.partition(".")[0], _BACKBONES["resnet50"]) / 224**2


def _second_stage(layout: Layout) -> float:
    width = layout.width * (2 if layout.published and len(layout.strides) == 1 else 1)
    box = 49 * width * (layout.head_width + 4 * _SAMPLE) + layout.head_width**2
    mask = 196 * width * (9 * width * (4 if layout.published else 2) + 4 * _SAMPLE) if layout.masks else 0
    return layout.regions * (box + mask / 12) / 1e9  # few regions hold a defect


def _is_cached(settings: Settings) -> bool:
    return isinstance(settings, ClassifierSettings) and settings.frozen and not settings.augmentation
