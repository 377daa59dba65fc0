"""What the recipes that learn from crops share: their images, their draws, and telling the user what was chosen."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from flawline.nets.backbone import Backbone
from flawline.nets.cutting import Cutter
from flawline.nets.data import Images, balanced_pool, spread
from flawline.nets.loop import choose
from flawline.recipes import Task
from flawline.recipes.plan import Plan, typical_size
from flawline.recipes.targets import labels_of, teaches_detector
from flawline.vision.augmentation.steps import AugmentationStep
from flawline.vision.images import Pixels
from flawline.vision.model_folder import InputSpec
from flawline.vision.predictor_boxes import Network
from flawline.vision.predictor_input import Floats
from flawline.vision.samples import Labels
from flawline.vision.shapes import Shape, Size

_VAL_PIXELS, _FEWEST_VAL_IMAGES = 60_000_000, 32  # in the network's pixels; bounds the cost of one validation
_LIGHT_RATE, _RATE = 2e-3, 5e-4
_FROZEN_STAGES = 2
_SOFT_FROM = 1.25  # times an image's own size


class Finder(Protocol):
    """The predictor's way from a network's outputs to shapes."""

    def __call__(
        self,
        network: Network,
        pixels: Pixels,
        white: int,
        spec: InputSpec,
        size: Size,
        names: Sequence[str],
        floors: NDArray[np.float64],
    ) -> tuple[Shape, ...]: ...


def teachable(task: Task) -> Task:
    """Without the images that would teach that a defect is background."""
    harmless = {spec.name for spec in task.classes if not spec.defect}
    train, val = (
        [sample for sample in split if teaches_detector(labels_of(sample), harmless)]
        for split in (task.train, task.val)
    )
    return replace(task, train=train, val=val)


def zoom_chance(spec: InputSpec) -> float:
    """Zooming blurs, and a network that never saw a sharp image misjudges sizes on one. An enlarged one is soft."""
    return 1 if spec.scale >= _SOFT_FROM else 0.5


class CropLesson:
    optimiser, rate = "adamw", 1e-3

    def __init__(
        self,
        task: Task,
        network: nn.Module,
        backbone: Backbone,
        spec: InputSpec,
        plan: Plan,
        steps: Sequence[AugmentationStep],
    ) -> None:
        settings, self._network = task.settings, network
        backbone.freeze(settings.frozen_layers or 0)
        self.names = [spec.name for spec in task.classes]
        images = Images(task.train, settings.preprocessing, spec)
        pixels = math.prod(typical_size(task.train, settings)) * plan.scale**2
        most_val = max(_FEWEST_VAL_IMAGES, int(_VAL_PIXELS / pixels))
        self.val = Images(spread(task.val, most_val), settings.preprocessing, spec)
        self.val_draws = len(self.val) * pixels / math.prod(plan.crop) / 2
        self.cutter = Cutter(images, steps, plan.crop, plan.wide_crop, on_device=plan.means.gpu)
        self.pool = balanced_pool([{shape.label for shape in labels.shapes} for labels in images.labels])
        self.batch_size = plan.batch_size
        chosen = {"backbone": backbone.name, "image_size": plan.image_size, "detail": plan.means.detail}
        choose(task, **chosen, augmentation=[step.model_dump() for step in steps])
        for line in _explained(spec, plan, images, self.pool):
            task.monitor.log(line)
        if len(self.val) < len(task.val):
            task.monitor.log(f"Validating on {len(self.val)} of the {len(task.val)} val images, to save time")

    def quicken(self, task: Task, backbone: Backbone, plan: Plan) -> None:
        """What makes the fast recipes learn most in a given time."""
        self.optimiser, self.rate = "muon", _LIGHT_RATE if backbone.is_light else _RATE
        if task.settings.frozen_layers is None and backbone.is_light and not plan.means.gpu:
            backbone.freeze(_FROZEN_STAGES)
            backbone.freeze_depthwise()
            task.monitor.log(f"The backbone's first {_FROZEN_STAGES} stages and its depthwise filters stay frozen")

    def predictions(self, find: Finder, floor: float, most: int) -> list[Labels]:
        """On val, as the exported model would give them. `most` is for an image, beyond twice its labels."""
        floors, predicted = np.full(len(self.names), floor), []
        for index, sample in enumerate(self.val.samples):
            image = self.val[index]
            shapes = find(self._run, image.pixels, image.white, self.val.spec, sample.size, self.names, floors)
            predicted.append(Labels(shapes[: most + 2 * len(image.labels.shapes)]))
        return predicted

    def _run(self, planes: Floats) -> Sequence[Floats]:
        outputs = self._network(torch.from_numpy(planes)[None].to(next(self._network.parameters()).device))
        return [output[0].cpu().numpy() for output in (outputs if isinstance(outputs, tuple) else [outputs])]


def _explained(spec: InputSpec, plan: Plan, images: Images, pool: NDArray[np.int64]) -> Iterator[str]:
    yield (
        f"{'Colour' if spec.channels == 3 else 'Grey'} images at {plan.scale:.2f} times their size, in crops of "
        f"{plan.crop[0]} x {plan.crop[1]}, with strides {', '.join(map(str, plan.strides))}"
    )
    if plan.wide_crop:
        yield f"Large defects are learnt from crops of {plan.wide_crop[0]} x {plan.wide_crop[1]}"
    if spec.overview:
        yield f"Defects too large for any crop are learnt and found at {plan.scale * spec.overview.zoom:.2f} times"
    good = np.mean([not images.labels[index].shapes for index in pool.tolist()])
    yield f"Good parts give {good:.0%} of the crops; an image is drawn up to {np.bincount(pool).max()} times a turn"
    if images.streams:
        yield "The images do not fit in memory, so they are read as they are needed"
