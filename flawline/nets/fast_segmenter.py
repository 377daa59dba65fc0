"""The `fast-segmenter` recipe."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from flawline.nets.backbone import inherit, load_backbone
from flawline.nets.crop_lesson import CropLesson, teachable, zoom_chance
from flawline.nets.data import survey
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Validation, train
from flawline.nets.segmenter_crops import MapCrops
from flawline.nets.segmenter_loss import covered_cells, segmentation_loss
from flawline.nets.segmenter_network import Segmenter
from flawline.recipes import Task
from flawline.recipes.mask_plan import SegmenterSettings, direction_tells_classes, mask_plan_for
from flawline.recipes.plan import Plan
from flawline.vision.augmentation.steps import AugmentationStep, BrightnessContrast, Flip, Rotate, Scale
from flawline.vision.metrics.validation import score_masks
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_maps import find_regions

_LIGHTING = 0.4
_VAL_MASKS = 20
_MEASURED_BATCHES = 64, 4  # their number and size


@fitting()
def fit(task: Task[SegmenterSettings]) -> None:
    task = teachable(task)
    torch.manual_seed(task.settings.seed)
    hardware = Hardware.choose(task.settings.precision)
    plan = mask_plan_for(task.train, task.settings, hardware.gpu)
    spec = survey(task, scale=plan.scale)
    network = Segmenter(load_backbone(task, spec.channels, plan.means.backbone), len(task.classes))
    inherit(network, task)
    outcome = train(_Lesson(task, network, spec, plan), task, hardware)
    export(network, task, "segmentation", spec, outcome, network.backbone.name, maps=True)


def _augmentation(task: Task[SegmenterSettings], spec: InputSpec) -> Sequence[AugmentationStep]:
    """Stronger than a detector's: outlines cost more to draw, so there are fewer parts to learn from."""
    if task.settings.augmentation is not None:
        return task.settings.augmentation
    brightness = round(_LIGHTING * min(1, 10 * spec.std / max(spec.mean, spec.std)), 4)  # less on very faint images
    turns = () if direction_tells_classes(task.train) else (Rotate(multiple_of=90),)
    zoom = Scale(smallest=0.7, largest=1.4, chance=zoom_chance(spec))
    return Flip(), zoom, *turns, BrightnessContrast(brightness=brightness, contrast=_LIGHTING)


class _Lesson(CropLesson):
    def __init__(self, task: Task[SegmenterSettings], network: Segmenter, spec: InputSpec, plan: Plan) -> None:
        super().__init__(task, network, network.backbone, spec, plan, _augmentation(task, spec))
        self.quicken(task, network.backbone, plan)
        self.network, self.batch = network, MapCrops(self.cutter, self.names).batch
        rng, cells = np.random.default_rng(0), []
        for indices in rng.choice(self.pool, _MEASURED_BATCHES).tolist():
            task.monitor.progress(0, "Measuring the labels")
            cells.append(covered_cells(self.batch(indices, rng)[2]))
        self.usual_cells = torch.cat(cells).mean(0)

    def loss(self, *batch: Tensor) -> Tensor:
        pixels, placing, maps, boxes = batch
        logits = self.network.logits(self.cutter.finish(pixels, placing))
        return segmentation_loss(*logits, maps, boxes, self.usual_cells.to(maps.device))

    def validate(self) -> Validation:
        predicted = self.predictions(find_regions, 0, _VAL_MASKS)
        scores = score_masks(self.val.labels, predicted, self.names, [sample.size for sample in self.val.samples])
        if scores.mean_iou is None or scores.map50 is None:  # val holds only good parts
            return Validation(0, {}, scores.thresholds)
        values = {"mask_iou": scores.mean_iou, "mask_map50": scores.map50}
        return Validation((scores.mean_iou + scores.map50) / 2, values, scores.thresholds)
