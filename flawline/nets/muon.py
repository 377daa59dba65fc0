"""Muon (Jordan et al., 2024) for the wide layers, and AdamW for the rest.

PyTorch's own takes no convolutions, and treats one matrix at a time, which on a CPU costs as much as a backward pass.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

_NARROWEST = 32  # inputs and outputs of a layer that gains by it
_MOMENTUM = 0.9
_ROUNDS, _COEFFICIENTS = 4, (3.4445, -4.775, 2.0315)  # of the Newton-Schulz iteration
_ADAM_STEP = 0.2  # the root mean square of one, so that both take the same rate (Liu et al., 2025)


class Muon(torch.optim.AdamW):
    def __init__(self, groups: Sequence[dict[str, Any]], network: nn.Module, bfloat16: bool) -> None:
        super().__init__(groups, fused=True)
        self._type = torch.bfloat16 if bfloat16 else torch.float32
        # A convolution without a bias is followed by a normalisation, which makes such even steps safe.
        hidden = (layer.weight for layer in network.modules() if isinstance(layer, nn.Conv2d) and layer.bias is None)
        self._wide = {weight for weight in hidden if min(weight.shape[:2]) >= _NARROWEST}
        self._step_supports_amp_scaling = False  # so that the gradient scaler itself skips a step that overflowed

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            alike = defaultdict(list)
            for weight in group["params"]:
                if weight.grad is not None and weight in self._wide:
                    alike[_matrix(weight).shape].append(weight)
            for weights in alike.values():
                self._update(weights, group["lr"], group["weight_decay"])
        super().step()

    def _update(self, weights: list[Tensor], rate: float, decay: float) -> None:
        directions = []
        for weight in weights:
            assert weight.grad is not None
            state = self.state[weight]
            if not state:  # AdamW expects a step count in every state that it loads
                state.update(step=torch.zeros((), device=weight.device), momentum=torch.zeros_like(weight))
            momentum = state["momentum"].lerp_(weight.grad, 1 - _MOMENTUM)
            directions.append(_matrix(weight.grad.lerp_(momentum, _MOMENTUM)))
            weight.grad = None  # AdamW leaves it alone
        for weight, update in zip(weights, _orthogonal(torch.stack(directions).to(self._type)), strict=True):
            _matrix(weight).mul_(1 - rate * decay).add_(update, alpha=-rate * _ADAM_STEP * update.shape[1] ** 0.5)


def _matrix(weight: Tensor) -> Tensor:
    """A view that is no taller than wide. Training keeps convolutions channels-last."""
    rows = weight.movedim(1, -1).view(len(weight), -1)
    return rows.T if rows.shape[0] > rows.shape[1] else rows


def _orthogonal(matrices: Tensor) -> Tensor:
    """Each with its singular values brought near to 1."""
    linear, cubic, quintic = _COEFFICIENTS
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-12)
    for _ in range(_ROUNDS):
        gram = matrices @ matrices.mT
        matrices = matrices.baddbmm(gram.baddbmm(gram, gram, beta=cubic, alpha=quintic), matrices, beta=linear)
    return matrices
