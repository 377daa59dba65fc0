"""What every detector recipe shares: its crops, its score on val, and the way from samples to a model folder."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, median
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.backbone import Backbone, inherit
from flawline.nets.crops import Crops, Truth
from flawline.nets.data import Images, augmentation, balanced_pool, spread
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Validation, choose, train
from flawline.recipes import Task
from flawline.recipes.plan import Plan, typical_size
from flawline.recipes.targets import labels_of, teaches_detector
from flawline.vision.augmentation.steps import Flip, Scale
from flawline.vision.metrics.validation import score_detections
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_boxes import LOWEST_SCORE, find_boxes
from flawline.vision.predictor_input import Floats
from flawline.vision.samples import Labels

_VAL_PIXELS, _FEWEST_VAL_IMAGES = 100_000_000, 32  # in the network's pixels; bounds the cost of one validation
_BLIND_THRESHOLD = 0.25
_VAL_BOXES = 100  # an image, beyond twice its labels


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
    facts: Mapping[str, Any] = field(default_factory=dict)  # for the model's origin


@fitting()
def fit_detector(task: Task, set_up: Callable[[Task, Hardware], Setup]) -> None:
    harmless = {spec.name for spec in task.classes if not spec.defect}
    train_samples, val_samples = (
        [sample for sample in split if teaches_detector(labels_of(sample), harmless)]
        for split in (task.train, task.val)
    )
    task = replace(task, train=train_samples, val=val_samples)
    torch.manual_seed(task.settings.seed)
    hardware = Hardware.choose(task.settings.precision)
    setup = set_up(task, hardware)
    inherit(setup.network, task)
    setup.network.backbone.freeze(task.settings.frozen_layers)
    outcome = train(_Lesson(task, setup, hardware), task, hardware)
    outcome = replace(outcome, facts={**outcome.facts, **setup.facts})
    backbone = setup.network.backbone.name
    export(setup.network, task, "segmentation" if setup.masks else "detection", setup.spec, outcome, backbone)


class _Lesson:
    def __init__(self, task: Task, setup: Setup, hardware: Hardware) -> None:
        settings, spec, plan = task.settings, setup.spec, setup.plan
        self.network, self.rate, self.masks = setup.network, setup.rate, setup.masks
        self.names = [spec.name for spec in task.classes]
        steps = augmentation(task, spec, Flip(), Scale())
        images = Images(task.train, settings.preprocessing, spec)
        pixels = math.prod(typical_size(task.train, settings)) * plan.scale**2
        most_val = max(_FEWEST_VAL_IMAGES, int(_VAL_PIXELS / pixels))
        self.val = Images(spread(task.val, most_val), settings.preprocessing, spec)
        self.batch = Crops(images, self.names, steps, plan.crop, setup.masks).batch
        self.pool = balanced_pool([{shape.label for shape in labels.shapes} for labels in images.labels])
        self.batch_size = plan.batch_size * (2 if hardware.gpu else 1)
        chosen_steps = [step.model_dump() for step in steps]
        choose(task, backbone=self.network.backbone.name, image_size=plan.image_size, augmentation=chosen_steps)
        task.monitor.log(
            f"{'Colour' if spec.channels == 3 else 'Grey'} images at {plan.scale:.2f} times their size, in crops of "
            f"{plan.crop[0]} x {plan.crop[1]}, with strides {', '.join(map(str, plan.strides))}"
        )
        if len(self.val) < len(task.val):
            task.monitor.log(f"Validating on {len(self.val)} of the {len(task.val)} val images, to save time")

    def loss(self, *batch: Tensor) -> Tensor:
        return self.network.loss(batch[0], Truth(*batch[1:]))

    def validate(self) -> Validation:
        predicted = self._predictions()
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

    def _predictions(self) -> list[Labels]:
        """On val, through the same tiling and suppression as the exported model."""
        floors, predicted = np.full(len(self.names), LOWEST_SCORE), []
        for index, sample in enumerate(self.val.samples):
            image = self.val[index]
            shapes = find_boxes(self._run, image.pixels, image.white, self.val.spec, sample.size, self.names, floors)
            predicted.append(Labels(shapes[: _VAL_BOXES + 2 * len(image.labels.shapes)]))
        return predicted

    def _run(self, planes: Floats) -> Sequence[Floats]:
        images = torch.from_numpy(planes)[None].to(next(self.network.parameters()).device)
        return [output[0].cpu().numpy() for output in self.network(images)]


def _is_aligned(backbone: Backbone) -> bool:
    side = 96
    maps = backbone.try_on((side, side))
    return all(features.shape[-1] * stride == side for features, stride in zip(maps, backbone.strides, strict=True))
