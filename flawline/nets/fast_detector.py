"""The `fast-detector` recipe."""

import math
from collections.abc import Sequence
from dataclasses import replace
from statistics import median

import numpy as np
import torch
from torch import Tensor

from flawline.nets.backbone import inherit, load_backbone
from flawline.nets.crops import Crops
from flawline.nets.data import Images, augmentation, balanced_pool, labels_of, shape_sizes, spread, survey, typical_size
from flawline.nets.detector_loss import detection_loss
from flawline.nets.detector_network import Detector
from flawline.nets.detector_plan import make_plan
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Validation, choose, train
from flawline.recipes import Task
from flawline.recipes.settings import FastDetectorSettings
from flawline.recipes.targets import teaches_detector
from flawline.vision.augmentation.steps import Flip, Scale
from flawline.vision.metrics.validation import DetectionScores, score_detections
from flawline.vision.predictor_boxes import LOWEST_SCORE, find_boxes
from flawline.vision.predictor_input import Floats
from flawline.vision.samples import Labels

_VAL_PIXELS, _FEWEST_VAL_IMAGES = 100_000_000, 32  # in the network's pixels; bounds the cost of one validation
_BLIND_THRESHOLD = 0.25
_VAL_BOXES = 100  # an image, beyond twice its labels


@fitting()
def fit(task: Task[FastDetectorSettings]) -> None:
    harmless = {spec.name for spec in task.classes if not spec.defect}
    train_samples, val_samples = (
        [sample for sample in split if teaches_detector(labels_of(sample), harmless)]
        for split in (task.train, task.val)
    )
    task = replace(task, train=train_samples, val=val_samples)
    torch.manual_seed(task.settings.seed)
    hardware = Hardware.choose(task.settings.precision)
    lesson = _Lesson(task, hardware)
    outcome = train(lesson, task, hardware)
    export(lesson.network, task, "detection", lesson.val.spec, outcome, lesson.network.backbone.name)


class _Lesson:
    rate = 1e-3

    def __init__(self, task: Task[FastDetectorSettings], hardware: Hardware) -> None:
        settings, size = task.settings, typical_size(task)
        self.names = [spec.name for spec in task.classes]
        plan = make_plan(size, shape_sizes(task), settings.image_size, settings.crop_size)
        spec = survey(task, scale=plan.scale)
        backbone = load_backbone(task, spec.channels)
        self.network = Detector(backbone, plan.strides, len(self.names))
        inherit(self.network, task)
        backbone.freeze(settings.frozen_layers)
        steps = augmentation(task, spec, Flip(), Scale())
        images = Images(task.train, settings.preprocessing, spec)
        most_val = max(_FEWEST_VAL_IMAGES, int(_VAL_PIXELS / (math.prod(size) * plan.scale**2)))
        self.val = Images(spread(task.val, most_val), settings.preprocessing, spec)
        self.batch = Crops(images, self.names, steps, plan.crop).batch
        self.pool = balanced_pool([{shape.label for shape in labels.shapes} for labels in images.labels])
        self.batch_size = plan.batch_size * (2 if hardware.gpu else 1)
        choose(
            task, backbone=backbone.name, image_size=plan.image_size, augmentation=[step.model_dump() for step in steps]
        )
        task.monitor.log(
            f"{'Colour' if spec.channels == 3 else 'Grey'} images at {plan.scale:.2f} times their size, in crops of "
            f"{plan.crop[0]} x {plan.crop[1]}, with strides {', '.join(map(str, plan.strides))}"
        )
        if len(self.val) < len(task.val):
            task.monitor.log(f"Validating on {len(self.val)} of the {len(task.val)} val images, to save time")

    def loss(self, *batch: Tensor) -> Tensor:
        crops, image, label, truth = batch
        return detection_loss(self.network.candidates(crops), image, label, truth, min(self.network.strides))

    def validate(self) -> Validation:
        scores = self._scores()
        # A class that val cannot judge takes the others' middle threshold.
        judged = {name: scores.thresholds[name] for name in self.names if scores.ap50[name]}
        thresholds = dict.fromkeys(self.names, median(judged.values() or [_BLIND_THRESHOLD])) | judged
        if scores.map50 is None or scores.map is None:  # val holds only good parts
            return Validation(0, {}, thresholds)
        return Validation((scores.map50 + scores.map) / 2, {"map50": scores.map50, "map": scores.map}, thresholds)

    def _scores(self) -> DetectionScores:
        """On val, through the same tiling and suppression as the exported model."""
        floors, predicted = np.full(len(self.names), LOWEST_SCORE), []
        for index, sample in enumerate(self.val.samples):
            image = self.val[index]
            shapes = find_boxes(self._run, image.pixels, image.white, self.val.spec, sample.size, self.names, floors)
            predicted.append(Labels(shapes[: _VAL_BOXES + 2 * len(image.labels.shapes)]))
        return score_detections(self.val.labels, predicted, self.names)

    def _run(self, planes: Floats) -> Sequence[Floats]:
        images = torch.from_numpy(planes)[None].to(next(self.network.parameters()).device)
        return [output[0].cpu().numpy() for output in self.network(images)]
