import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from flawline.errors import UserError
from flawline.nets import hardware, loop
from flawline.nets.schedule import Budget, rate_factor
from flawline.recipes import CHECKPOINT_FILE, Task
from flawline.recipes.settings import GradientSettings
from tests.nets.parts import CLASSES, Cancelled, Run, plates

SMALL = {"batch": 4, "image_size": 96}


class Line:
    """A lesson that takes no time: fit y = 2x. Its scores on val are given."""

    pool, batch_size, optimiser, rate, val_draws = np.arange(8), 4, "adamw", 0.1, 0.5

    def __init__(self, scores):
        self.network, self.scores, self.slopes = nn.Linear(1, 1), scores, []

    def batch(self, indices, rng):
        return (torch.tensor(indices)[:, None] / 8,)

    def loss(self, inputs):
        return ((self.network(inputs) - 2 * inputs) ** 2).mean()

    def validate(self):
        self.slopes.append(self.network.weight.item())
        return loop.Validation(self.scores(self), {}, {"spot": len(self.slopes)})


def fit_line(folder, scores=lambda lesson: len(lesson.slopes), **settings):
    torch.manual_seed(0)
    lesson, run = Line(scores), Run(folder)
    task = Task(CLASSES, [None] * 8, [None], GradientSettings(**settings), run.model, folder, run)
    return lesson, run, loop.train(lesson, task, hardware.Hardware(torch.device("cpu"), None))


@pytest.mark.parametrize("optimiser", ["adamw", "adam", "sgd"])
def test_each_optimiser_learns(tmp_path, optimiser):
    lesson, _, outcome = fit_line(tmp_path, optimiser=optimiser, epochs=100, rate=0.2)
    assert lesson.network.weight.item() == pytest.approx(2, abs=0.1)
    assert outcome.facts["steps"] == 200


def test_early_stopping_keeps_the_best_weights_and_their_thresholds(tmp_path):
    lesson, _, outcome = fit_line(tmp_path, lambda lesson: -abs(len(lesson.slopes) - 3), epochs=50, patience=2)
    assert (outcome.facts["steps"], outcome.facts["best_step"], outcome.thresholds) == (10, 6, {"spot": 3})
    assert lesson.network.weight.item() == lesson.slopes[2] != lesson.slopes[-1]


def test_a_timed_run_ends_on_the_clock_and_reports_its_steps(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    _, run, outcome = fit_line(tmp_path, minutes=2, epochs=1000)
    assert 90 < outcome.facts["steps"] <= 120
    assert (run.chosen["steps"], run.chosen["minutes"]) == (outcome.facts["steps"], None)
    assert min(run.curves["rate"].values()) < 0.003


def test_budgets_and_schedules():
    assert str(Budget.of(GradientSettings(), 10)) == "2.5 minutes"
    assert str(Budget.of(GradientSettings(epochs=3, steps=99, minutes=1), 10.5)) == "32 steps or 1 minutes"
    late = {"linear": 0.25, "cosine": 0.1464, "step": 0.1, "constant": 1}
    for schedule, factor in late.items():
        assert rate_factor(GradientSettings(schedule=schedule), 750, 11, 0.75) == pytest.approx(factor, abs=1e-4)
    assert rate_factor(GradientSettings(schedule="step", decay_epochs=5), 750, 11, 0.2) == pytest.approx(0.01)
    assert rate_factor(GradientSettings(), 0, 0, 0) == 0.01


@pytest.mark.parametrize(("recipe", "optimiser"), [("fast-detector", "muon"), ("classifier", "sgd")])
def test_a_resumed_run_equals_an_unbroken_one(tmp_path, monkeypatch, recipe, optimiser):
    settings = SMALL | {"steps": 8, "optimiser": optimiser, "frozen_layers": 2, "seed": 5}
    unbroken = Run(tmp_path / "unbroken").fit(recipe, **settings)
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    with pytest.raises(Cancelled):
        Run(tmp_path / "broken", cancel_at_checkpoint=6).fit(recipe, **settings)
    resumed = Run(tmp_path / "broken").fit(recipe, **settings | unbroken.chosen)
    assert "Resuming from step 6" in resumed.lines
    assert resumed.curves["loss"] == {step: unbroken.curves["loss"][step] for step in (7, 8)}
    assert resumed.weights == unbroken.weights


def test_a_damaged_checkpoint_means_a_fresh_start(tmp_path):
    (tmp_path / CHECKPOINT_FILE).write_bytes(b"half a file")
    _, run, _ = fit_line(tmp_path, steps=2)
    assert "training starts again" in run.warnings[0]
    assert list(run.curves["loss"]) == [1, 2]


def test_divergence_names_the_rate(tmp_path):
    with pytest.raises(UserError, match=r"diverged.*\(rate\) from 10 to 1 or less"):
        Run(tmp_path).fit("fast-detector", steps=40, rate=10, **SMALL)


@pytest.mark.parametrize("free", [0, 2**28 + 450_000], ids=["for the batch", "in the forward pass"])
def test_scarce_memory_names_the_batch(tmp_path, monkeypatch, free):
    monkeypatch.setattr(hardware.psutil, "virtual_memory", lambda: SimpleNamespace(available=free))
    with pytest.raises(UserError, match=r"out of memory. Lower the batch size"):
        Run(tmp_path).fit("fast-detector", steps=1, **SMALL)


def test_an_automatic_batch_shrinks_until_it_fits(tmp_path, monkeypatch):
    loss = Line.loss

    def cramped(lesson, inputs):
        if len(inputs) > 2:
            raise torch.OutOfMemoryError
        return loss(lesson, inputs)

    monkeypatch.setattr(Line, "loss", cramped)
    _, run, outcome = fit_line(tmp_path, epochs=5)
    assert (run.chosen["batch"], outcome.facts["steps"]) == (2, 20)


def test_a_lead_that_val_cannot_tell_from_luck_does_not_keep_early_weights(tmp_path):
    _, _, outcome = fit_line(tmp_path, lambda lesson: 0.9 - len(lesson.slopes) / 1000, epochs=20)
    assert outcome.facts["best_step"] == outcome.facts["steps"]


def test_a_validation_that_would_eat_the_budget_waits_for_its_end(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "time", SimpleNamespace(monotonic=itertools.count().__next__))
    monkeypatch.setattr(Line, "val_draws", 200)
    lesson, _, _ = fit_line(tmp_path, minutes=2)
    assert len(lesson.slopes) == 1


def test_a_refused_allocation_is_explained_too():
    with pytest.raises(UserError, match="out of memory"), hardware.fitting():
        torch.empty(2**60, dtype=torch.uint8)


def test_a_damaged_image_is_named(tmp_path):
    train = [*plates(8), replace(plates(1)[0], name="line/9.png", read=lambda: b"text")]
    with pytest.raises(UserError, match=r"line/9\.png: not a readable JPEG"):
        Run(tmp_path).fit("classifier", train, steps=1)
