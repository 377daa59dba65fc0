"""A run's budget, and the optimiser and rate that go with it."""

import math
from dataclasses import dataclass
from typing import Self

import torch
from torch import nn

from flawline.nets.muon import Muon
from flawline.recipes.settings import DEFAULT_MINUTES, GradientSettings

_WARM_UP_STEPS, _WARM_UP_SHARE = 100, 0.05  # whichever ends first
_WEIGHT_DECAY = {"muon": 0.05, "adamw": 0.05, "adam": 0.0, "sgd": 5e-4}
SGD_RATE_FACTOR = 10  # its auto rate, as a multiple of Adam's


@dataclass(frozen=True)
class Budget:
    steps: float
    seconds: float

    @classmethod
    def of(cls, settings: GradientSettings, steps_per_epoch: float) -> Self:
        by_epochs = math.ceil(settings.epochs * steps_per_epoch) if settings.epochs else math.inf
        steps = min(settings.steps or math.inf, by_epochs)
        return cls(steps, 60 * (settings.minutes or (DEFAULT_MINUTES if math.isinf(steps) else math.inf)))

    def __str__(self) -> str:
        limits = {f"{self.steps:,} steps": self.steps, f"{self.seconds / 60:g} minutes": self.seconds}
        return " or ".join(text for text, limit in limits.items() if math.isfinite(limit))

    @property
    def timed(self) -> bool:
        return math.isfinite(self.seconds)

    def spent(self, step: int, seconds: float) -> float:
        return min(1, max(step / self.steps, seconds / self.seconds))


def rate_factor(settings: GradientSettings, step: int, epoch: float, spent: float) -> float:
    """The share of the peak rate at this point of the run."""
    warm_up = min(1, max((step + 1) / _WARM_UP_STEPS, spent / _WARM_UP_SHARE))
    drops = epoch // settings.decay_epochs if settings.decay_epochs else (spent >= 0.7) + (spent >= 0.9)
    decays = {"linear": 1 - spent, "cosine": (1 + math.cos(math.pi * spent)) / 2, "step": 0.1**drops, "constant": 1}
    return warm_up * decays[settings.schedule]


def make_optimiser(network: nn.Module, name: str, bfloat16: bool) -> torch.optim.Optimizer:
    learning = [parameter for parameter in network.parameters() if parameter.requires_grad]
    groups = [
        {"params": [parameter for parameter in learning if parameter.ndim > 1], "weight_decay": _WEIGHT_DECAY[name]},
        {"params": [parameter for parameter in learning if parameter.ndim <= 1], "weight_decay": 0.0},
    ]
    if name == "sgd":
        return torch.optim.SGD(groups, momentum=0.9, nesterov=True)
    if name == "muon":
        return Muon(groups, network, bfloat16)
    return (torch.optim.AdamW if name == "adamw" else torch.optim.Adam)(groups, fused=True)
