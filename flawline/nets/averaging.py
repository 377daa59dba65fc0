"""A running mean of a network's weights, which is steadier than those of any one step."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import nn

from flawline.nets.checkpoint import Weights, changing_weights

_EVERY = 4  # steps
_SPAN = 0.15  # of the steps so far


class Average:
    def __init__(self, network: nn.Module, enabled: bool) -> None:
        weights = changing_weights(network) if enabled else {}
        self._live = {name: value for name, value in weights.items() if value.is_floating_point()}
        self.weights: Weights = {name: value.clone() for name, value in self._live.items()}

    def update(self, step: int) -> None:
        share = min(1, _EVERY / (_SPAN * step))
        if self._live and (share == 1 or not step % _EVERY):
            torch._foreach_lerp_(list(self.weights.values()), list(self._live.values()), share)

    def load(self, weights: Weights) -> None:
        for name in self.weights.keys() & weights.keys():
            self.weights[name].copy_(weights[name])

    @contextmanager
    def in_place(self) -> Iterator[None]:
        """The network has the mean for its weights."""
        own = {name: value.clone() for name, value in self._live.items()}
        for name, value in self._live.items():
            value.copy_(self.weights[name])
        yield
        for name, value in self._live.items():
            value.copy_(own[name])
