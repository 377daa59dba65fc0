"""From an anchor detector's settings and the labels to its levels, widths and anchors.

Training builds the network from this, and the form draws and prices the same thing without torch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from flawline.errors import UserError
from flawline.recipes import anchors, detector_settings
from flawline.recipes.anchors import Sizes
from flawline.recipes.detector_settings import AnchorSettings, CocoSettings, RcnnSettings, numbers_in
from flawline.recipes.plan import Plan, plan_for, shape_sizes
from flawline.recipes.settings import LIGHT_BACKBONE
from flawline.recipes.targets import is_outlined, labels_of
from flawline.vision.samples import Sample

AnchorSet = Literal["fitted", "stock", "given"]

RESNET, VGG, DARKNET = "resnet50.a1_in1k", "vgg16.tv_in1k", "darknet53.c2ns_in1k"
_STOCK_RATIOS = (0.5, 1.0, 2.0)
_FPN_SIZES = (32, 64, 128, 256, 512)
_RETINANET_SIZES = tuple(size * 2 ** (third / 3) for size in _FPN_SIZES for third in range(3))
_SSD_SIZES = (21, 31, 45, 67, 99, 123, 153, 178, 207, 232, 261, 287)  # of SSD300, as torchvision has it
_YOLO_SHAPES = ((10, 13), (16, 30), (33, 23), (30, 61), (62, 45), (59, 119), (116, 90), (156, 198), (373, 326))
_ENOUGH_COVERED = 0.95  # below this, five ratios are fitted instead of three
_MOST_ANCHORS = 60  # on one cell


@dataclass(frozen=True)
class Method:
    """A detector as published."""

    backbone: str
    strides: tuple[int, ...]
    stock_sizes: tuple[float, ...]  # none for YOLO, whose anchors have free shapes
    positive_iou: float  # from which an anchor learns a label
    convolutions: tuple[int, int]  # 3x3 ones over each level, light and published


@dataclass(frozen=True)
class Layout:
    plan: Plan
    method: Method
    published: bool
    backbone: str  # if the setting is on auto
    strides: tuple[int, ...]
    width: int  # of the maps that the heads read
    labels: Sizes  # in the network's pixels
    anchor_sets: dict[AnchorSet, Sizes]
    used: AnchorSet
    regions: int = 0  # these three are of a second stage
    head_width: int = 0
    masks: bool = False

    @property
    def anchors(self) -> Sizes:
        """Levels x anchors of a cell x 2."""
        return self.anchor_sets[self.used].reshape(len(self.strides), -1, 2)

    def coverage(self, name: AnchorSet) -> float:
        return anchors.coverage(self.labels, self.anchor_sets[name], self.method.positive_iou)


def wants_coco(settings: AnchorSettings) -> bool:
    return isinstance(settings, CocoSettings) and settings.pretraining != "imagenet"


def layout_for(train: Sequence[Sample], settings: AnchorSettings, gpu: bool) -> Layout:
    method, plan = _method(settings), plan_for(train, settings, gpu)
    labels = plan.as_seen(shape_sizes(train, settings)).clip(min=2)
    outlined = any(is_outlined(shape) for sample in train for shape in labels_of(sample).shapes)
    published = settings.heads == "published" if settings.heads else gpu or wants_coco(settings)
    if wants_coco(settings) and not (published and len(method.strides) > 1):
        raise UserError("COCO weights fit only the published heads with their pyramid. Change heads or pretraining.")
    masks = outlined and isinstance(settings, detector_settings.MaskRcnnSettings)
    if published or len(method.strides) == 1 or not method.stock_sizes:
        strides = method.strides
    else:
        strides = (8, 16, 32) if masks else plan.strides
    sets = _anchor_sets(settings, method, labels, len(strides), published)
    used: AnchorSet = "given" if "given" in sets else settings.anchors
    if (count := len(sets[used]) // len(strides)) > _MOST_ANCHORS:
        raise UserError(f"These sizes and ratios make {count} anchors a cell, and the limit is {_MOST_ANCHORS}.")
    backbone, width = (method.backbone, 256) if published else (LIGHT_BACKBONE, 64)
    if published:
        plan = replace(plan, batch_size=8 if gpu else 4)
    layout = Layout(plan, method, published, backbone, strides, width, labels, sets, used)
    if not isinstance(settings, RcnnSettings):
        return layout
    # The published 512 are for a whole photo, and a small crop has far fewer places to look at.
    regions = int(np.clip(math.prod(plan.crop) / 512, 64, 512))
    if not published:
        regions, head_width = 32, 256
    elif len(strides) > 1:
        head_width = 1024
    else:
        regions, head_width = min(regions, 128), 4096 if (settings.backbone or "").startswith("vgg") else 1024
    return replace(
        layout, regions=settings.regions or regions, head_width=settings.head_width or head_width, masks=masks
    )


def _method(settings: AnchorSettings) -> Method:
    match settings:
        case detector_settings.FasterRcnnSettings(fpn=False):
            return Method(RESNET, (16,), (128, 256, 512), 0.7, (2, 8))
        case RcnnSettings():
            return Method(RESNET, (4, 8, 16, 32, 64), _FPN_SIZES, 0.7, (2, 2))
        case detector_settings.RetinaNetSettings():
            return Method(RESNET, (8, 16, 32, 64, 128), _RETINANET_SIZES, 0.5, (3, 9))
        case detector_settings.SsdSettings():
            return Method(VGG, (8, 16, 32, 64, 128, 256), _SSD_SIZES, 0.5, (4, 2))
        case _:
            return Method(DARKNET, (8, 16, 32), (), 0.5, (4, 4))


def _anchor_sets(
    settings: AnchorSettings, method: Method, labels: Sizes, levels: int, published: bool
) -> dict[AnchorSet, Sizes]:
    # With few levels, each needs several sizes to span the labels.
    count = 5 if levels == 1 else len(method.stock_sizes) if published and method.stock_sizes else 3 * levels
    sizes, ratios = anchors.fit_sizes(labels, count), anchors.fit_ratios(labels, 3)
    if anchors.coverage(labels, anchors.combine(sizes, ratios, levels), method.positive_iou) < _ENOUGH_COVERED:
        ratios = anchors.fit_ratios(labels, 5)
    sets: dict[AnchorSet, Sizes]
    if method.stock_sizes:
        stock = anchors.combine(method.stock_sizes, _STOCK_RATIOS, levels)
        sets = {"fitted": anchors.combine(sizes, ratios, levels), "stock": stock}
    else:
        sets = {"fitted": anchors.fit_shapes(labels, len(_YOLO_SHAPES)), "stock": np.array(_YOLO_SHAPES, float)}
    if settings.anchors == "stock":
        sizes, ratios = list(method.stock_sizes or np.sqrt(np.prod(_YOLO_SHAPES, axis=1))), list(_STOCK_RATIOS)
    if settings.anchor_sizes or settings.anchor_ratios:
        given = numbers_in(settings.anchor_sizes or "") or sizes, numbers_in(settings.anchor_ratios or "") or ratios
        sets["given"] = anchors.combine(*given, levels)
    return sets
