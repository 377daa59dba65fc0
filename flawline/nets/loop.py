"""The one training loop. A recipe gives it a `Lesson`; it leaves the network with the weights that did best on val."""

import itertools
import math
import time
from collections import deque
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from numpy.typing import NDArray
from safetensors import SafetensorError
from torch import Tensor, nn

from flawline.errors import UserError
from flawline.nets.averaging import Average
from flawline.nets.checkpoint import Position, Weights, changing_weights, copy_of, load_checkpoint, save_checkpoint
from flawline.nets.curves import Plot, plotting
from flawline.nets.hardware import Hardware, watching_memory
from flawline.nets.schedule import SGD_RATE_FACTOR, Budget, make_optimiser, rate_factor
from flawline.recipes import CHECKPOINT_FILE, Task

CHECKPOINT_SECONDS = 30  # times the seconds that the last one took, if above 1: a large network's is gigabytes
_FIRST_PAUSE = 0.1  # of that time, so that a run learns early if its checkpoints cannot be stored
_VALIDATIONS = 10
_VALIDATION_SHARE = 0.03  # of a timed run
_LEARNING_PER_VALIDATION = 4  # at least, unless an epoch is shorter
_LUCK = 0.1  # by which a score on one val image may lead by chance; it falls with the root of their number
_LOSS_POINTS = 200
_DIVERGED = 100  # times the first loss
_GRADIENT_NORM = 10
_GPU_LOADERS = 8
_SMALLEST_BATCH = 2


@dataclass(frozen=True)
class Validation:
    score: float  # higher is better
    values: Mapping[str, float]  # for the curves
    thresholds: dict[str, float]


@dataclass(frozen=True)
class Outcome:
    thresholds: dict[str, float]  # that go with the weights kept
    facts: Mapping[str, Any]  # for the model's origin


class Lesson(Protocol):
    """What a recipe gives the loop."""

    pool: NDArray[np.int64]  # indices of train images, each as often as it is to be drawn
    batch_size: int  # this and the next two apply when their settings are on auto
    optimiser: str
    rate: float
    val_draws: float  # a validation takes about as long as learning from so many images

    @property
    def network(self) -> nn.Module: ...

    def batch(self, indices: Sequence[int], rng: np.random.Generator) -> tuple[Tensor, ...]:
        """Runs ahead on another thread, and must take all its randomness from `rng`."""

    def loss(self, *batch: Tensor) -> Tensor: ...

    def validate(self) -> Validation: ...


def train(lesson: Lesson, task: Task, hardware: Hardware) -> Outcome:
    """A batch size that is on auto is halved until it fits the memory."""
    with hardware.holding(lesson.network):
        while True:
            try:
                return _Training(lesson, task, hardware).run()
            except (MemoryError, torch.OutOfMemoryError):
                if task.settings.batch or lesson.batch_size < 2 * _SMALLEST_BATCH:
                    raise
            lesson.batch_size //= 2
            task.monitor.log(f"The memory ran out, so batches shrink to {lesson.batch_size}")


class _Training:
    def __init__(self, lesson: Lesson, task: Task, hardware: Hardware) -> None:
        self.lesson, self.task, self.hardware = lesson, task, hardware
        self.network, self.settings, self.monitor = lesson.network, task.settings, task.monitor
        self.batch_size = self.settings.batch or min(lesson.batch_size, len(task.train))
        self.method = self.settings.optimiser or lesson.optimiser
        self.rate = self.settings.rate or lesson.rate * (SGD_RATE_FACTOR if self.method == "sgd" else 1)
        self.steps_per_epoch = len(task.train) / self.batch_size
        self.budget = Budget.of(self.settings, self.steps_per_epoch)
        self.optimiser = make_optimiser(self.network, self.method, hardware.half == torch.bfloat16)
        self.scaler = torch.GradScaler(hardware.device.type, enabled=hardware.half == torch.float16)
        self.checkpoint = task.work / CHECKPOINT_FILE
        self.at = Position()
        self.best: Weights = {}
        self.average = Average(self.network, enabled=self.method == "muon")  # whose steps never shrink by themselves

    @property
    def epoch(self) -> float:
        return self.at.step / self.steps_per_epoch

    @property
    def spent(self) -> float:
        return self.budget.spent(self.at.step, self.at.seconds)

    def run(self) -> Outcome:
        precision = "mixed" if self.hardware.half else "full"
        choose(self.task, batch=self.batch_size, optimiser=self.method, rate=self.rate, precision=precision)
        self.monitor.log(f"Training for {self.budget} on {self.hardware}")
        self._resume()
        with plotting(self.task, self.at.step and self.at.step + 1) as plot, closing(self._batches()) as batches:
            self._learn(batches, plot)
            if self.at.validated_step < self.at.step:
                self._validate(plot)
        self.network.load_state_dict(self.best, strict=False)
        self.monitor.log(f"Keeping step {self.at.best_step} of {self.at.step}, which no other beat clearly on val")
        if self.budget.timed:
            self.monitor.chose({"steps": self.at.step, "minutes": None})
        facts = {"steps": self.at.step, "best_step": self.at.best_step, "hardware": str(self.hardware)}
        return Outcome(self.at.best_thresholds, facts | {"gpu": self.hardware.gpu})

    def _learn(self, batches: Iterator[tuple[Tensor, ...]], plot: Plot) -> None:
        at, first_step = self.at, self.at.step
        started = time.monotonic() - at.seconds
        saved, pause, plotted, losses = at.seconds, _FIRST_PAUSE, self.spent, []
        self.network.train()
        while self.spent < 1 and at.validations_since_best < (self.settings.patience or math.inf):
            rate = self.rate * rate_factor(self.settings, at.step, self.epoch, self.spent)
            losses.append(self._step(next(batches), rate, first=at.step == first_step))
            at.step, at.seconds = at.step + 1, time.monotonic() - started
            self._check_loss(losses[-1])
            self.average.update(at.step)
            self.monitor.progress(self.spent, f"Epoch {math.ceil(self.epoch)}, loss {losses[-1]:.3f}")
            if self.spent >= min(1, plotted + 1 / _LOSS_POINTS):
                plot(at.step, self.epoch, at.seconds, {"loss": fmean(losses), "rate": rate})
                plotted, losses = self.spent, []
            if self._validation_is_due():
                self._validate(plot)
            if at.seconds - saved >= CHECKPOINT_SECONDS * pause:
                saving = time.monotonic()
                kept = {"best": self.best, "average": self.average.weights}
                save_checkpoint(self.checkpoint, at, self.network, self.optimiser, kept)
                self.monitor.checkpoint(self.checkpoint)
                saved, pause = at.seconds, max(1, time.monotonic() - saving)
        if self.spent < 1:
            self.monitor.log(f"Stopping early: no better score in {at.validations_since_best} validations")

    def _step(self, batch: tuple[Tensor, ...], rate: float, first: bool) -> float:
        for group in self.optimiser.param_groups:
            group["lr"] = rate
        with self.hardware.autocast(), watching_memory() if first else nullcontext():
            loss = self.lesson.loss(*(part.to(self.hardware.device, non_blocking=True) for part in batch))
        self.optimiser.zero_grad()
        self.scaler.scale(loss).backward()
        self.scaler.unscale_(self.optimiser)
        nn.utils.clip_grad_norm_(self.network.parameters(), _GRADIENT_NORM, foreach=True)
        self.scaler.step(self.optimiser)
        self.scaler.update()
        return loss.item()

    def _check_loss(self, loss: float) -> None:
        self.at.first_loss = self.at.first_loss or max(loss, 1)
        if not loss <= _DIVERGED * self.at.first_loss or math.isinf(loss):  # also true of NaN
            raise UserError(
                f"Training diverged: the loss reached {loss:.3g} at step {self.at.step}. Lower the learning rate "
                f"(rate) from {self.rate:g} to {self.rate / 10:g} or less."
            )

    def _batches(self) -> Generator[tuple[Tensor, ...], None, None]:
        """Batches made ahead of time. Each depends only on the seed and its step, so a resumed run repeats them."""
        pool, size, seed = self.lesson.pool, self.batch_size, self.settings.seed

        @lru_cache(2)
        def order(turn: int) -> list[int]:
            return np.random.default_rng((seed, 0, turn)).permutation(pool).tolist()

        def make(step: int) -> tuple[Tensor, ...]:
            draws = (divmod(draw, len(pool)) for draw in range(step * size, (step + 1) * size))
            indices = [order(turn)[place] for turn, place in draws]
            return self.lesson.batch(indices, np.random.default_rng((seed, 1, step)))

        loaders = _GPU_LOADERS if self.hardware.gpu else 1
        with ThreadPoolExecutor(loaders) as threads:
            futures = (threads.submit(make, step) for step in itertools.count(self.at.step))
            waiting = deque(itertools.islice(futures, loaders))
            for future in futures:
                waiting.append(future)
                yield waiting.popleft().result()

    def _validation_is_due(self) -> bool:
        at = self.at
        steps = at.step - at.validated_step
        if steps * self.batch_size < min(_LEARNING_PER_VALIDATION * self.lesson.val_draws, len(self.task.train)):
            return False
        if self.settings.patience:
            return steps >= self.steps_per_epoch
        expected = at.seconds / at.step * self.lesson.val_draws / self.batch_size
        if self.budget.timed and (
            at.validating_seconds > _VALIDATION_SHARE * at.seconds or expected > _VALIDATION_SHARE * self.budget.seconds
        ):
            return False
        return int(self.spent * _VALIDATIONS) > int(at.validated_spent * _VALIDATIONS)

    def _validate(self, plot: Plot) -> None:
        at, started = self.at, time.monotonic()
        self.network.eval()
        with torch.no_grad(), self.average.in_place():
            result, weights = self.lesson.validate(), copy_of(changing_weights(self.network))
        self.network.train()
        if not math.isfinite(result.score):
            self._check_loss(math.nan)
        at.validations_since_best = 0 if result.score > at.best_score else at.validations_since_best + 1
        at.best_score = max(at.best_score, result.score)
        # Of scores that val cannot tell apart, the one that has learnt longer is the safer.
        if result.score >= at.best_score - _LUCK / math.sqrt(len(self.task.val)):
            at.best_step, at.best_thresholds, self.best = at.step, result.thresholds, weights
        at.validated_step, at.validated_spent = at.step, self.spent
        at.validating_seconds += time.monotonic() - started
        plot(at.step, self.epoch, at.seconds, result.values)
        figures = ", ".join(f"{name} {value:.3f}" for name, value in result.values.items())
        self.monitor.log(f"Step {at.step} (epoch {self.epoch:.1f}) on val: {figures}")

    def _resume(self) -> None:
        if not self.checkpoint.exists():
            return
        try:
            self.at, kept = load_checkpoint(self.checkpoint, self.network, self.optimiser)
        except (SafetensorError, ValueError) as error:
            self.monitor.warn(f"The checkpoint cannot be used ({error}), so training starts again.")
        else:
            self.best = kept["best"]
            self.average.load(kept["average"])
            self.monitor.log(f"Resuming from step {self.at.step}")


def choose(task: Task, **values: Any) -> None:
    """Report the values of those settings that were not given just so."""
    given = task.settings.model_dump(mode="json")
    task.monitor.chose({name: value for name, value in values.items() if given[name] != value})
