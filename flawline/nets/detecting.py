"""What every detector recipe shares: its crops, its score on val, and the way from samples to a model folder."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, median
from typing import Any

import torch
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.backbone import Backbone, inherit
from flawline.nets.crop_lesson import CropLesson, teachable, zoom_chance
from flawline.nets.crops import Crops, Truth
from flawline.nets.data import augmentation
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Validation, train
from flawline.recipes import Task
from flawline.recipes.plan import Plan
from flawline.vision.augmentation.steps import Flip, Scale
from flawline.vision.metrics.validation import score_detections
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_boxes import LOWEST_SCORE
from flawline.vision.predictor_overview import find_defects

_BLIND_THRESHOLD = 0.25
_VAL_BOXES = 100


class DetectorNetwork(nn.Module):
    """`forward` gives the outputs of the model folder for one image."""

    def __init__(self, backbone: Backbone, strides: Sequence[int]) -> None:
        """`strides` are those of the backbone's maps that it reads."""
        super().__init__()
        if not set(strides) <= set(backbone.strides) or not _is_aligned(backbone):
            raise UserError(
                f"The backbone {backbone.name} has no evenly spaced feature maps at strides "
                f"{', '.join(map(str, strides))}, which this detector needs. Choose another, such as resnet18.a1_in1k."
            )
        self.backbone, self.read_strides = backbone, list(strides)
        widths = dict(zip(backbone.strides, backbone.widths, strict=True))
        self.read_widths = [widths[stride] for stride in strides]

    def read(self, images: Tensor) -> list[Tensor]:
        maps = dict(zip(self.backbone.strides, self.backbone(images), strict=True))
        return [maps[stride] for stride in self.read_strides]

    def loss(self, crops: Tensor, truth: Truth) -> Tensor:
        raise NotImplementedError


@dataclass(frozen=True)
class Setup:
    """What differs between the recipes."""

    network: DetectorNetwork
    spec: InputSpec
    plan: Plan
    rate: float = 1e-3
    masks: bool = False
    quick: bool = False  # as `CropLesson.quicken`
    facts: Mapping[str, Any] = field(default_factory=dict)  # for the model's origin


@fitting()
def fit_detector(task: Task, set_up: Callable[[Task, Hardware], Setup]) -> None:
    task = teachable(task)
    torch.manual_seed(task.settings.seed)
    hardware = Hardware.choose(task.settings.precision)
    setup = set_up(task, hardware)
    inherit(setup.network, task)
    outcome = train(_Lesson(task, setup), task, hardware)
    outcome = replace(outcome, facts={**outcome.facts, **setup.facts})
    backbone = setup.network.backbone.name
    export(setup.network, task, "segmentation" if setup.masks else "detection", setup.spec, outcome, backbone)


class _Lesson(CropLesson):
    def __init__(self, task: Task, setup: Setup) -> None:
        steps = augmentation(task, setup.spec, Flip(), Scale(chance=zoom_chance(setup.spec)))
        super().__init__(task, setup.network, setup.network.backbone, setup.spec, setup.plan, steps)
        self.network, self.rate, self.masks = setup.network, setup.rate, setup.masks
        if setup.quick:
            self.quicken(task, setup.network.backbone, setup.plan)
        self.batch = Crops(self.cutter, self.names, setup.masks).batch

    def loss(self, *batch: Tensor) -> Tensor:
        return self.network.loss(self.cutter.finish(*batch[:2]), Truth(*batch[2:]))

    def validate(self) -> Validation:
        predicted = self.predictions(find_defects, LOWEST_SCORE, _VAL_BOXES)
        scores = score_detections(self.val.labels, predicted, self.names)
        # A class that val cannot judge takes the others' middle threshold.
        judged = {name: scores.thresholds[name] for name in self.names if scores.ap50[name]}
        thresholds = dict.fromkeys(self.names, median(judged.values() or [_BLIND_THRESHOLD])) | judged
        if scores.map50 is None or scores.map is None:  # val holds only good parts
            return Validation(0, {}, thresholds)
        values = {"map50": scores.map50, "map": scores.map}
        if self.masks:
            sizes = [sample.size for sample in self.val.samples]
            values["mask_map50"] = score_detections(self.val.labels, predicted, self.names, "masks", sizes).map50 or 0
        return Validation(fmean(values.values()), values, thresholds)


def _is_aligned(backbone: Backbone) -> bool:
    side = 96
    maps = backbone.try_on((side, side))
    return all(features.shape[-1] * stride == side for features, stride in zip(maps, backbone.strides, strict=True))
