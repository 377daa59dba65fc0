"""Presets: a published method and its rivals, as a named sweep."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flawline.errors import UserError


@dataclass(frozen=True)
class PresetRun:
    name: str
    recipe: str
    settings: Mapping[str, Any]  # for `Recipe.parse`, with the preprocessing and augmentation


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    description: str
    credit: str
    runs: tuple[PresetRun, ...]
    station: str = ""  # the template of the station that puts the method on a line


_METAL_SPOTS: dict[str, Any] = {"image_size": 200, "preprocessing": [{"kind": "grey"}, {"kind": "haar-denoise"}]}
_METAL_SPOTS_NETWORK = _METAL_SPOTS | {
    "frozen": True,
    "augmentation": [],
    "optimiser": "adam",
    "rate": 1e-4,
    "schedule": "constant",
    "batch": 32,
    "epochs": 20,
}

_VGG, _RESNET, _DENSENET = "vgg16.tv_in1k", "resnet50.a1_in1k", "densenet121.ra_in1k"


def _resnet(depth: int) -> dict[str, Any]:
    return {"backbone": f"resnet{depth}.a1_in1k"} | ({"stand_in": _RESNET} if depth > 50 else {})


# Stock anchors mean what the papers say only at the size that Faster R-CNN scales photos to.
_ORIGINAL_RCNN = {"heads": "published", "fpn": False, "anchors": "stock", "pooling": "pool", "image_size": 800}
_GLASS = _ORIGINAL_RCNN | {"augmentation": [{"kind": "rotate"}, {"kind": "log-grey"}], "epochs": 100}
_STEEL = {"heads": "published", "optimiser": "adam", "rate": 1e-4, "schedule": "step", "batch": 8, "epochs": 100}
_STEEL_RCNN = _STEEL | _ORIGINAL_RCNN | {"backbone": _VGG}
_GEAR = {
    "heads": "published",
    "augmentation": [{"kind": "translate"}, {"kind": "rotate"}, {"kind": "salt-and-pepper"}],
    "p5_convolution": False,
    "anchor_ratios": "0.5 1 2",
    "batch": 2,
    "epochs": 500,
}
_GEAR_STOCK = _GEAR | {"p5_convolution": True, "anchors": "stock", "anchor_ratios": None}
_ROLLER = {"heads": "published", "epochs": 50}

PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "glass-bottle",
            "Glass bottles",
            "Rotation and the logarithmic grey transform, then Faster R-CNN on VGG16, ResNet-50 and ResNet-101, and "
            "the last with an added 64 px anchor. ResNet-50 stands in where ResNet-101's weights cannot be had.",
            "Lin, Zhang and Fu",
            (
                PresetRun("VGG16", "faster-rcnn", _GLASS | {"backbone": _VGG}),
                PresetRun("ResNet-50", "faster-rcnn", _GLASS | _resnet(50)),
                PresetRun("ResNet-101", "faster-rcnn", _GLASS | _resnet(101)),
                PresetRun(
                    "ResNet-101 anchors 64-512",
                    "faster-rcnn",
                    _GLASS | _resnet(101) | {"anchor_sizes": "64 128 256 512"},
                ),
            ),
        ),
        Preset(
            "steel-plate",
            "Steel plate",
            "Faster R-CNN on VGG16 with RoI Pooling against RoI Align, and YOLOv3 as the one-stage rival. ResNet-50 "
            "stands in where Darknet-53's weights cannot be had.",
            "Wu, Yang, Su and Han",
            (
                PresetRun("RoI Pooling", "faster-rcnn", _STEEL_RCNN),
                PresetRun("RoI Align", "faster-rcnn", _STEEL_RCNN | {"pooling": "align-max"}),
                PresetRun(
                    "YOLOv3",
                    "yolov3",
                    _STEEL | {"backbone": "darknet53.c2ns_in1k", "stand_in": _RESNET, "image_size": 800},
                ),
            ),
        ),
        Preset(
            "gear-teeth",
            "Gear teeth",
            "Mask R-CNN as it comes, against anchors from the labels and no 3x3 convolution on P5, on ResNet-18 to 152 "
            "and from COCO weights. ResNet-50 and ImageNet stand in for weights that cannot be had.",
            "Han, Wu and Zeng",
            (
                PresetRun("ResNet-101 stock", "mask-rcnn", _GEAR_STOCK | _resnet(101)),
                *(PresetRun(f"ResNet-{n}", "mask-rcnn", _GEAR | _resnet(n)) for n in (18, 34, 50, 101, 152)),
                PresetRun("ResNet-50 COCO", "mask-rcnn", _GEAR | _resnet(50) | {"pretraining": "coco-or-imagenet"}),
            ),
        ),
        Preset(
            "metal-spots",
            "Spots and pitting on metal",
            "Weighted grey and Haar denoising, then frozen InceptionV3 against frozen VGG-19 under a new head, with "
            "two texture classifiers as baselines. VGG16 stands in where VGG-19's weights cannot be had.",
            "Sun, Xu, Wang and Chen",
            (
                PresetRun("InceptionV3", "classifier", _METAL_SPOTS_NETWORK | {"backbone": "inception_v3.tv_in1k"}),
                PresetRun(
                    "VGG",
                    "classifier",
                    _METAL_SPOTS_NETWORK | {"backbone": "vgg19.tv_in1k", "stand_in": "vgg16.tv_in1k"},
                ),
                PresetRun("GLCM + SVM", "texture-classifier", _METAL_SPOTS | {"features": "glcm"}),
                PresetRun("HOG + SVM", "texture-classifier", _METAL_SPOTS | {"features": "hog"}),
            ),
        ),
        Preset(
            "bearing-roller",
            "Bearing rollers",
            "RetinaNet on DenseNet against ResNet, with SSD and four texture classifiers as rivals. All are compared "
            "by macro F1, and the detectors also by AP.",
            "Wen, Zhou, Zhang and Chen",
            (
                PresetRun("RetinaNet ResNet", "retinanet", _ROLLER | _resnet(50)),
                PresetRun("RetinaNet DenseNet", "retinanet", _ROLLER | {"backbone": _DENSENET}),
                PresetRun("SSD", "ssd", _ROLLER | {"backbone": _VGG}),
                *(
                    PresetRun(f"{kind} + {by}", "texture-classifier", {"features": kind.lower(), "learner": by.lower()})
                    for kind in ("GLCM", "HOG")
                    for by in ("SVM", "MLP")
                ),
            ),
            station="bearing-roller",
        ),
    )
}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise UserError(f"There is no preset {name!r}. The presets are {', '.join(PRESETS)}.")
    return PRESETS[name]
