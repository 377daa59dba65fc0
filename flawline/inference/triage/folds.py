"""Training the models of a label check, which are thrown away afterwards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flawline.platform.jobs.running import RunningJob
from flawline.recipes import Recipe, Settings, Task, check_data
from flawline.recipes.targets import labels_of
from flawline.vision.predictor import Predictor
from flawline.vision.samples import ClassSpec, Sample

_MOST_VAL_IMAGES = 50  # val only guards against a run that goes astray: the check uses no thresholds


@dataclass(frozen=True)
class _Monitor:
    job: RunningJob
    stage: str

    def progress(self, done: float, message: str) -> None:
        self.job.progress(done, 1, self.stage)

    def log(self, line: str) -> None:
        self.job.log(line)

    def warn(self, text: str) -> None:
        self.log(f"Warning: {text}")

    def point(self, step: int, epoch: float, seconds: float, values: Mapping[str, float]) -> None:
        pass

    def chose(self, settings: Mapping[str, Any]) -> None:
        pass

    def checkpoint(self, path: Path) -> None:
        pass


def train_fold(
    job: RunningJob,
    name: str,
    recipe: Recipe,
    settings: Settings,
    classes: Sequence[ClassSpec],
    samples: Sequence[Sample],
) -> Predictor:
    step = max(min(10, len(samples)), math.ceil(len(samples) / _MOST_VAL_IMAGES))
    train, val = [sample for place, sample in enumerate(samples, 1) if place % step], samples[step - 1 :: step]
    check_data(recipe, classes, list(map(labels_of, train)), list(map(labels_of, val)))
    job.log(f"{name.capitalize()}: {recipe.title} learns from {len(train):,} images")
    (work := job.scratch / name).mkdir()
    recipe.load_fit()(Task(classes, train, val, settings, work / "model", work, _Monitor(job, f"Training {name}")))
    return Predictor(work / "model")
