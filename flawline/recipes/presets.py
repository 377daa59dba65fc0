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

PRESETS = {
    preset.name: preset
    for preset in (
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
    )
}


def get_preset(name: str) -> Preset:
    if name not in PRESETS:
        raise UserError(f"There is no preset {name!r}. The presets are {', '.join(PRESETS)}.")
    return PRESETS[name]
