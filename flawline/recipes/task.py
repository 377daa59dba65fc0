"""What a recipe's `fit(task)` is given, and how it reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from flawline.recipes.settings import Settings
from flawline.vision.samples import ClassSpec, Sample

CHECKPOINT_FILE = "checkpoint.safetensors"  # in the work folder
EVENTS_FOLDER = "tensorboard"  # in the work folder

S = TypeVar("S", bound=Settings)


class Monitor(Protocol):
    """Hears from a run, on the thread that called `fit`. Any method may raise to cancel it."""

    def progress(self, done: float, message: str) -> None:
        """`done` runs from 0 to 1. Called at every step, so it must be cheap."""

    def log(self, line: str) -> None: ...

    def warn(self, text: str) -> None: ...

    def point(self, step: int, epoch: float, seconds: float, values: Mapping[str, float]) -> None:
        """Curve values: `loss` and `rate` often; `map50` and `map`, or `accuracy` and `val_loss`, at each validation.

        A resumed run reports again from its checkpoint's step.
        """

    def chose(self, settings: Mapping[str, Any]) -> None:
        """Values given to settings that were left on auto. Later calls add to earlier ones."""

    def checkpoint(self, path: Path) -> None:
        """The checkpoint file is complete. A run that finds it in its work folder resumes from it."""


@dataclass(frozen=True)
class Task(Generic[S]):
    classes: Sequence[ClassSpec]
    train: Sequence[Sample]  # all labelled
    val: Sequence[Sample]
    settings: S
    out: Path  # becomes the model folder
    work: Path
    monitor: Monitor
    start_from: Path | None = None  # a model folder
    origin: Mapping[str, Any] = field(default_factory=dict)  # copied into model.json
