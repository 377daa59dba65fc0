"""A part on its way through the runner, from its first image to its record."""

import time
import uuid
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import NamedTuple

from flawline.inference.line.products import Product
from flawline.inference.line.spool import Entry, FileMark
from flawline.inference.watch.wire import Inspected
from flawline.vision.station.parts import judge_part
from flawline.vision.station.verdict import PartVerdict, Reason, ViewResult


class Arrival(NamedTuple):
    data: bytes
    file: str
    product: int  # the one that was chosen when it came
    time: float  # by the monotonic clock
    mark: FileMark | None = None  # if it came from the watched folder
    fault: str = ""  # why it is not to be inspected
    unseen: float = 0  # seconds that it had lain in the folder by then

    @property
    def age(self) -> float:
        return time.monotonic() - self.time + self.unseen


@dataclass(slots=True, eq=False)
class Look:
    """One image of a part."""

    view: str
    arrival: Arrival
    result: ViewResult | None = None


@dataclass(slots=True, eq=False)
class Part:
    id: str
    lot: str
    number: int  # of its product
    product: Product
    deadline: float  # first for its views to come, then for their inspection
    looks: list[Look] = field(default_factory=list)
    faults: list[Reason] = field(default_factory=list)
    verdict: PartVerdict | None = None  # if it is known without an inspection
    answer: Future[Inspected] | None = None  # if a request waits for it

    @property
    def patience(self) -> float:
        return self.product.inspector.station.part_timeout

    @property
    def missing(self) -> set[str]:
        return set(self.product.inspector.station.view_names) - {look.view for look in self.looks}

    @property
    def inspected(self) -> bool:
        return all(look.result for look in self.looks)

    @property
    def byte_count(self) -> int:
        return sum(len(look.arrival.data) for look in self.looks)

    def finish(self) -> tuple[Entry, list[FileMark]]:
        """Its record, and the marks of its files."""
        late = f"The inspection took more than {self.patience:g} s."
        results = [
            look.result or ViewResult.error(look.view, "timeout", late, look.arrival.file) for look in self.looks
        ]
        verdict = self.verdict or judge_part(self.product.inspector.station, self.id, results, self.lot, self.faults)
        record = Inspected(
            key=uuid.uuid4(),
            time=datetime.now(UTC),
            result=verdict.model_dump(mode="json"),
            product=self.product.plan.name,
            revision=self.product.plan.revision,
            models=self.product.models,
            images={look.view: look.arrival.data for look in reversed(self.looks) if look.view},
            milliseconds=round(1000 * min(look.arrival.age for look in self.looks), 2),
        )
        marks = [look.arrival.mark for look in self.looks if look.arrival.mark]
        if self.verdict or any(look.arrival.fault for look in self.looks):  # perhaps not the camera's, or not yet whole
            marks = [mark._replace(leaving=False) for mark in marks]
        return Entry(record, self.number), marks
