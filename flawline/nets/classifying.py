"""What the classifier recipes share: the input's size, the targets, and the score on val."""

import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from flawline.errors import UserError
from flawline.nets.loop import Validation
from flawline.recipes import Task
from flawline.recipes.plan import shape_sizes, typical_size
from flawline.recipes.targets import image_classes, labels_of
from flawline.vision.metrics.validation import score_classification
from flawline.vision.model_folder import MAX_INPUT_SIDE
from flawline.vision.predictor_tags import find_tags
from flawline.vision.samples import Sample
from flawline.vision.shapes import Size

MOST_VAL_IMAGES = 2000
_SHORTEST_SIDE = 32
_USUAL_AREA, _LARGEST_AREA = 256**2, 512**2
_SMALL_DEFECT = 8  # network pixels


def input_size(task: Task, smallest_area: int = 0) -> Size:
    """The typical image's proportions. On auto, large images shrink, but less so if their shapes are small."""
    width, height = typical_size(task.train, task.settings)
    area, longer = width * height, task.settings.image_size
    if not longer:
        scale = math.sqrt(_USUAL_AREA / area)
        if len(shapes := shape_sizes(task.train, task.settings)):
            small = np.quantile(np.sqrt(shapes.prod(axis=1)), 0.1)
            scale = np.clip(_SMALL_DEFECT / small, scale, math.sqrt(_LARGEST_AREA / area))
        scale = max(min(scale, 1), math.sqrt(smallest_area / area))
        longer = int(np.clip(round(max(width, height) * scale), _SHORTEST_SIDE, 1024))
    if longer > MAX_INPUT_SIDE:
        raise UserError(f"A classifier's image size (image_size) is at most {MAX_INPUT_SIDE}.")
    width, height = (max(_SHORTEST_SIDE, round(side * longer / max(width, height))) for side in (width, height))
    return width, height


class Targets:
    """One output for each class, and one more for good parts if the train split has any."""

    def __init__(self, task: Task) -> None:
        self.names = [spec.name for spec in task.classes]
        self.outputs = len(self.names) + any(not labels_of(sample).classes for sample in task.train)
        self._numbers = {name: number for number, name in enumerate(self.names)}

    def of(self, samples: Sequence[Sample]) -> Tensor:
        table = np.zeros((len(samples), len(self.names) + 1), np.float32)
        for row, sample in zip(table, samples, strict=True):
            answers = [self._numbers[name] for name in image_classes(labels_of(sample))] or [-1]
            row[answers] = 1 / len(answers)
        return torch.from_numpy(table[:, : self.outputs])

    def judge(self, logits: Tensor, samples: Sequence[Sample]) -> Validation:
        """Accuracy and the mean F1 of the classes decide; they move in steps, so the loss breaks their ties."""
        logits = logits.float().cpu()
        predicted = [find_tags(scores, self.names, np.zeros(len(self.names))) for scores in logits.softmax(1).numpy()]
        scores = score_classification([labels_of(sample) for sample in samples], predicted, self.names)
        accuracy, loss = scores.accuracy or 0.0, functional.cross_entropy(logits, self.of(samples)).item()
        score = (accuracy + (scores.macro_f1 or 0.0)) / 2 - 0.05 * loss
        return Validation(score, {"accuracy": accuracy, "val_loss": loss}, dict.fromkeys(self.names, 0.0))
