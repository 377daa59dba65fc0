"""The `classifier` recipe: a pretrained backbone, frozen or fine-tuned, under the head of Sun et al."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from flawline.nets.backbone import Backbone, inherit, load_backbone
from flawline.nets.classifying import MOST_VAL_IMAGES, Targets, input_size
from flawline.nets.data import Images, augmentation, balanced_pool, spread, stack, survey
from flawline.nets.export import export
from flawline.nets.hardware import Hardware, fitting
from flawline.nets.loop import Validation, choose, train
from flawline.nets.weights import describe
from flawline.recipes import Task
from flawline.recipes.settings import FROZEN_EPOCHS, ClassifierSettings
from flawline.recipes.targets import image_classes
from flawline.vision.augmentation.apply import augment
from flawline.vision.augmentation.steps import Flip
from flawline.vision.predictor_input import Floats, normalise

_SMALLEST_AREA = 96**2  # below this a backbone's last feature map is hardly more than one cell
_BATCH_PIXELS = 16 * 256**2
_LABEL_SMOOTHING = 0.05


class Classifier(nn.Module):
    def __init__(self, backbone: Backbone, width: int, dropout: float, outputs: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.hidden = nn.Sequential(
            *(nn.Dropout(dropout), nn.Linear(backbone.widths[-1], width), nn.ReLU()),
            *(nn.Dropout(dropout), nn.Linear(width, width), nn.ReLU()),
        )
        self.class_scores = nn.Linear(width, outputs)

    def features(self, images: Tensor) -> Tensor:
        return self.backbone(images)[-1].float().mean((2, 3))

    def logits(self, features: Tensor) -> Tensor:
        return self.class_scores(self.hidden(features))

    def forward(self, images: Tensor) -> Tensor:
        return self.logits(self.features(images)).softmax(1)


@fitting()
def fit(task: Task[ClassifierSettings]) -> None:
    settings = task.settings
    torch.manual_seed(settings.seed)
    hardware = Hardware.choose(settings.precision)
    if settings.frozen and not settings.augmentation:
        if not (settings.minutes or settings.epochs or settings.steps):
            choose(task, epochs=FROZEN_EPOCHS)
            task = replace(task, settings=settings.model_copy(update={"epochs": FROZEN_EPOCHS}))
        lesson: _Lesson = _CachedLesson(task, hardware)
    else:
        lesson = _Lesson(task, hardware)
    outcome = train(lesson, task, hardware)
    export(lesson.network, task, "classification", lesson.val.spec, outcome, lesson.network.backbone.name)


class _Lesson:
    optimiser = "adamw"

    def __init__(self, task: Task[ClassifierSettings], hardware: Hardware) -> None:
        settings = task.settings
        self.hardware, self.targets = hardware, Targets(task)
        self.size = input_size(task, _SMALLEST_AREA)
        spec = survey(task, size=self.size)
        backbone = load_backbone(task, spec.channels)
        if (record := describe(backbone.name)).fixed_input_size:  # as in a vision transformer
            self.size = record.input_size[2], record.input_size[1]
            spec = spec.model_copy(update={"size": self.size})
        with torch.no_grad():
            backbone.try_on(self.size)
        self.network = Classifier(backbone, settings.head_width, settings.dropout, self.targets.outputs)
        inherit(self.network, task)
        backbone.freeze(len(backbone.strides) if settings.frozen else settings.frozen_layers or 0)
        self.steps = (settings.augmentation or ()) if settings.frozen else augmentation(task, spec, Flip())
        self.train = Images(task.train, settings.preprocessing, spec)
        self.tagged = any(labels.tags for labels in self.train.labels)
        self.val = Images(spread(task.val, MOST_VAL_IMAGES), settings.preprocessing, spec)
        self.val_draws = len(self.val) / 2
        self.pool = balanced_pool([image_classes(labels) or {""} for labels in self.train.labels])
        self.images_at_once = int(np.clip(_BATCH_PIXELS // math.prod(self.size), 4, 16)) * (2 if hardware.gpu else 1)
        self.batch_size = 32 if settings.frozen else self.images_at_once
        self.rate = 1e-3 if settings.frozen else 5e-4
        choose(
            task,
            backbone=backbone.name,
            image_size=max(self.size),
            augmentation=[step.model_dump() for step in self.steps],
        )
        task.monitor.log(f"{'Colour' if spec.channels == 3 else 'Grey'} images of {self.size[0]} x {self.size[1]}")

    def batch(self, indices: Sequence[int], rng: Generator) -> tuple[Tensor, ...]:
        def variant(index: int) -> Floats:
            image = self.train[index]
            pixels, _ = augment(
                image.pixels, image.labels, self.steps, rng, white=image.white, among_tagged=self.tagged
            )
            return normalise(pixels, image.white, self.train.spec)

        return stack(map(variant, indices), len(indices)), self._targets(indices)

    def loss(self, *batch: Tensor) -> Tensor:
        images, targets = batch
        return self._head_loss(self.network.features(images), targets)

    def validate(self) -> Validation:
        return self.targets.judge(self.network.logits(self._features(self.val, range(len(self.val)))), self.val.samples)

    def _targets(self, indices: Sequence[int]) -> Tensor:
        return self.targets.of([self.train.samples[index] for index in indices])

    def _head_loss(self, features: Tensor, targets: Tensor) -> Tensor:
        return functional.cross_entropy(self.network.logits(features), targets, label_smoothing=_LABEL_SMOOTHING)

    @torch.no_grad()
    def _features(self, images: Images, indices: Sequence[int]) -> Tensor:
        parts = []
        for start in range(0, len(indices), self.images_at_once):
            some = [images[index] for index in indices[start : start + self.images_at_once]]
            batch = stack((normalise(image.pixels, image.white, images.spec) for image in some), len(some))
            with self.hardware.autocast():
                parts.append(self.network.features(batch.to(self.hardware.device)))
        return torch.cat(parts)


class _CachedLesson(_Lesson):
    """A frozen backbone sees each image once, when it is first drawn, so that this too counts against the budget."""

    def __init__(self, task: Task[ClassifierSettings], hardware: Hardware) -> None:
        super().__init__(task, hardware)
        self._cache: dict[Images, dict[int, Tensor]] = {self.train: {}, self.val: {}}

    def batch(self, indices: Sequence[int], rng: Generator) -> tuple[Tensor, ...]:
        return torch.tensor(indices), self._targets(indices)

    def loss(self, *batch: Tensor) -> Tensor:
        indices, targets = batch
        return self._head_loss(self._features(self.train, indices.tolist()), targets)

    def _features(self, images: Images, indices: Sequence[int]) -> Tensor:
        known = self._cache[images]
        if new := sorted(set(indices) - known.keys()):
            known.update(zip(new, super()._features(images, new), strict=True))
        return torch.stack([known[index] for index in indices])
