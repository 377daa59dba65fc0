"""What a run would train on."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from flawline.platform.hardware import physical_cores, processor_name, usable_gpus
from flawline.platform.jobs.routing import Fleet


@dataclass(frozen=True)
class Trainer:
    device: str  # runs are timed under this name
    gpu: bool
    cores: int
    at_once: int = 1


def workers_trainer() -> Trainer:
    """For a run that a worker takes. While none is running, this computer's processor stands in."""
    fleet = Fleet()
    if not (slots := fleet.takers["gpu"]):
        return _processor(processor_name(), physical_cores())
    slot = (fleet.free("gpu") or slots)[0]
    worker = fleet.workers[slot]
    if slot.gpu:
        return Trainer(slot.gpu.name, True, worker.cores, len(slots))
    return _processor(worker.processor, worker.cores, len(slots))


def local_trainer() -> Trainer:
    """For a run in this process."""
    gpus = usable_gpus()
    return Trainer(gpus[0].name, True, physical_cores()) if gpus else _processor(processor_name(), physical_cores())


def device_used(facts: Mapping[str, Any]) -> str:
    """By a run that has just ended here, from what its recipe recorded."""
    if facts["gpu"]:
        return facts["hardware"].rpartition(" in ")[0]  # "NAME in mixed precision"
    return _processor(processor_name(), physical_cores()).device


def _processor(name: str, cores: int, at_once: int = 1) -> Trainer:
    return Trainer(f"{name} ×{cores}", False, cores, at_once)
