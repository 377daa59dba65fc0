"""Which slots take which jobs. A slot runs one job at a time."""

import uuid
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from flawline.platform.hardware import Gpu, usable_gpus
from flawline.platform.jobs.kinds import QUEUES, Queue
from flawline.platform.models import Job, Worker

# Each queue has slots of its own, so an import never waits behind training.
_SLOTS = {"io": 2, "cpu": 1, "gpu": 1, "assist": 1}


@dataclass(frozen=True)
class Slot:
    key: str  # a GPU's is the same in every worker that sees it
    queue: Queue
    gpu: Gpu | None = None


def slots_here(queues: Collection[str]) -> list[Slot]:
    slots = []
    for queue in QUEUES:
        if queue in queues or (queue == "assist" and "cpu" in queues):
            on_gpus = [Slot(gpu.uuid, queue, gpu) for gpu in usable_gpus()] if queue == "gpu" else []
            slots += on_gpus or [Slot(uuid.uuid4().hex, queue) for _ in range(_SLOTS[queue])]
    return slots


def slots_of(worker: Worker) -> list[Slot]:
    return [Slot(slot["key"], slot["queue"], slot["gpu"] and Gpu(**slot["gpu"])) for slot in worker.slots]


class Fleet:
    """The live workers' slots, at one moment."""

    @cached_property
    def workers(self) -> dict[Slot, Worker]:
        live = Worker.objects.filter(lost=False).order_by("host", "id")
        return dict({slot.key: (slot, worker) for worker in live for slot in slots_of(worker)}.values())

    @cached_property
    def busy(self) -> set[str]:
        return set(Job.objects.filter(state=Job.State.RUNNING).values_list("slot", flat=True))

    @cached_property
    def takers(self) -> dict[Queue, list[Slot]]:
        """A `gpu` job waits for a GPU while there is one. Otherwise it runs on a CPU."""
        own = {queue: [slot for slot in self.workers if slot.queue == queue] for queue in QUEUES}
        return own | {"gpu": [slot for slot in own["gpu"] if slot.gpu] or own["gpu"] or own["cpu"]}

    def free(self, queue: Queue) -> list[Slot]:
        return [slot for slot in self.takers[queue] if slot.key not in self.busy]

    def queues_of(self, slot: Slot) -> list[Queue]:
        return [queue for queue in QUEUES if any(taker.key == slot.key for taker in self.takers[queue])]
