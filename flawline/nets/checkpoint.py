"""All that a run needs to go on after a break, in one safetensors file."""

import json
import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

Weights = dict[str, Tensor]


@dataclass
class Position:
    """How far a run has come."""

    step: int = 0
    seconds: float = 0.0
    validating_seconds: float = 0.0
    validated_step: int = 0
    validated_spent: float = 0.0
    best_score: float = -math.inf
    best_step: int = 0
    best_thresholds: dict[str, float] = field(default_factory=dict)
    validations_since_best: int = 0
    first_loss: float = 0.0


def copy_of(weights: Weights) -> Weights:
    return {name: value.to("cpu", copy=True, memory_format=torch.contiguous_format) for name, value in weights.items()}


def changing_weights(network: nn.Module) -> Weights:
    """All but the frozen parameters, which a resumed run loads as it did at first."""
    frozen = {name for name, parameter in network.named_parameters() if not parameter.requires_grad}
    return {name: value for name, value in network.state_dict().items() if name not in frozen}


def save_checkpoint(
    path: Path, position: Position, network: nn.Module, optimiser: torch.optim.Optimizer, kept: Mapping[str, Weights]
) -> None:
    """`kept` names further sets of weights."""
    groups = {"network": changing_weights(network), **kept, "random": {"cpu": torch.get_rng_state()}}
    groups |= {str(index): state for index, state in optimiser.state_dict()["state"].items()}
    tensors = {f"{group}/{name}": value for group, values in groups.items() for name, value in values.items()}
    partial = path.with_suffix(".partial")
    save_file(copy_of(tensors), partial, {"position": json.dumps(asdict(position))})
    partial.replace(path)


def load_checkpoint(
    path: Path, network: nn.Module, optimiser: torch.optim.Optimizer
) -> tuple[Position, Mapping[str, Weights]]:
    """Restore the network and the optimiser; give the position and the sets of weights."""
    groups: dict[str, Weights] = defaultdict(dict)
    with safe_open(path, "pt") as file:
        position = Position(**json.loads(file.metadata()["position"]))
        for key in file.keys():  # noqa: SIM118 (not a dict)
            group, name = key.split("/", 1)
            groups[group][name] = file.get_tensor(key)
    if _shapes(groups["network"]) != _shapes(changing_weights(network)):
        raise ValueError("it is of another network")
    network.load_state_dict(groups["network"], strict=False)
    torch.set_rng_state(groups["random"]["cpu"])
    state = {int(group): values for group, values in groups.items() if group.isdigit()}
    optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
    # Fused optimisers walk a parameter and its moments as flat memory, so their layouts must agree.
    for parameter, values in optimiser.state.items():
        values.update({name: torch.empty_like(parameter).copy_(value) for name, value in values.items() if value.ndim})
    return position, groups


def _shapes(weights: Weights) -> dict[str, torch.Size]:
    return {name: value.shape for name, value in weights.items()}
