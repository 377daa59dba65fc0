"""What the PLC reads and writes. docs/line.md holds the map and the PLC's side of the handshake."""

import math
import re
import struct
import time
from collections.abc import Callable
from enum import IntEnum, IntFlag

from flawline.inference.line.engine import Engine
from flawline.inference.line.spool import Entry, Spool
from flawline.inference.watch.wire import Inspected

MODBUS = "modbus"
TOP = 32_767  # counters stay within a PLC's signed 16-bit integer
ID_BYTES = 32
VERDICTS, LATE = {"pass": 1, "fail": 2, "error": 3}, 4


class Register(IntEnum):
    SEQUENCE = 0
    VERDICT = 1
    AGE = 2
    VERDICT_PRODUCT = 3
    WAITING = 4
    HEARTBEAT = 5
    STATUS = 6
    PRODUCT = 7
    PART_NUMBER = 8  # two registers
    PART_ID = 10  # sixteen
    ACKNOWLEDGE = 30
    CHOOSE_PRODUCT = 31
    DISCARD = 32


class Status(IntFlag):
    READY = 1
    NO_PRODUCT = 2
    VERDICTS_LOST = 4
    WARNING = 8


def sequence_after(sequence: int, steps: int) -> int:
    """From 1 to TOP and round again. However many verdicts were skipped, it never stays the same."""
    return (sequence + (steps % TOP or 1) - 1) % TOP + 1


def _age(record: Inspected) -> float:
    """Seconds since the part's last image came. If the clock has been set back, they could be any number."""
    waited = time.time() - record.time.timestamp()
    return math.inf if waited < -1 else max(0, waited) + record.milliseconds / 1000


class Registers:
    """Shows the oldest verdict that is not acknowledged. Only the Modbus server's thread calls this."""

    def __init__(self, spool: Spool, engine: Engine, max_age: float, status: Callable[[], Status]) -> None:
        self._spool, self._engine, self._max_age, self._status = spool, engine, max_age, status
        self._acknowledged: int = spool.note("acknowledged") or 0
        self._shown: Entry | None = None

    def read(self) -> list[int]:
        """The registers before ACKNOWLEDGE."""
        values, products = [0] * Register.ACKNOWLEDGE, self._engine.products
        if entry := self._oldest():
            record, part = entry.record, entry.record.result["id"]
            age = _age(record)
            digits = re.findall("[0-9]+", part)
            values[Register.SEQUENCE] = self._sequence(entry)
            values[Register.VERDICT] = LATE if age > self._max_age else VERDICTS[record.result["verdict"]]
            values[Register.AGE] = int(min(age * 10, TOP))
            values[Register.VERDICT_PRODUCT] = entry.product
            values[Register.WAITING] = min(max(1, self._spool.waiting(MODBUS)), TOP)
            values[Register.PART_NUMBER : Register.PART_ID] = divmod(int(digits[-1][-9:]) if digits else 0, 2**16)
            text = part.encode()[-ID_BYTES:].ljust(ID_BYTES, b"\0")
            values[Register.PART_ID : Register.PART_ID + ID_BYTES // 2] = struct.unpack(f">{ID_BYTES // 2}H", text)
        values[Register.HEARTBEAT] = self._engine.heartbeat % (TOP + 1)
        values[Register.STATUS] = int(self._status())
        values[Register.PRODUCT] = products.chosen if products.current else 0
        return values

    def write(self, register: int, value: int) -> None:
        """A PLC may write all of these in every cycle: 0 does nothing, and nor does an old acknowledgement."""
        if value and register == Register.ACKNOWLEDGE:
            self._acknowledge(value)
        elif value and register == Register.CHOOSE_PRODUCT:
            self._engine.products.choose(value)
        elif value and register == Register.DISCARD and (entry := self._oldest()):
            last = self._spool.last
            self._move_on(last, self._sequence(entry), last - entry.record.sequence + 1)

    def _acknowledge(self, sequence: int) -> None:
        if entry := self._oldest():
            if sequence == self._sequence(entry):
                self._move_on(entry.record.sequence, sequence, 1)
        elif not self._acknowledged:  # a new spool must not begin with the number that the PLC still holds
            self._move_on(self._spool.positions[MODBUS], sequence, 0)

    def _move_on(self, to: int, sequence: int, taken: int) -> None:
        # On the disk before the next verdict shows, or a restart would show an older one again.
        self._spool.advance(MODBUS, to, taken=taken, durable=True, acknowledged=sequence)
        self._acknowledged, self._shown = sequence, None

    def _oldest(self) -> Entry | None:
        if not self._shown and self._spool.waiting(MODBUS):
            self._shown = next(iter(self._spool.after(MODBUS, 1)), None)
        return self._shown

    def _sequence(self, entry: Entry) -> int:
        """It follows from what is on the disk, so a verdict has the same number after a restart."""
        return sequence_after(self._acknowledged, entry.record.sequence - self._spool.positions[MODBUS])
