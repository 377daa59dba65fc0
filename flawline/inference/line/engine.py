"""Joins images into parts, inspects each view as it comes, and spools the verdicts in the order of their parts."""

import logging
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable
from concurrent.futures import Future

from flawline.errors import UserError
from flawline.inference.line.parts import Arrival, Look, Part
from flawline.inference.line.products import Product, Products
from flawline.inference.line.settings import OWN_PRODUCT
from flawline.inference.line.spool import Entry, FileMark, Spool
from flawline.inference.watch.wire import Inspected
from flawline.vision.station.parts import ImageKey, identify, misnamed_part
from flawline.vision.station.verdict import Reason, ViewResult

MAX_OPEN_PARTS, MAX_OPEN_BYTES = 10_000, 2**30  # of parts that wait for a view
_MAX_CLOSED_PARTS, _MAX_CLOSED_BYTES = 256, 2**28  # of those that wait for a verdict, or for the disk
_BEAT, _GATHERING = 0.1, 0.01
_LATE_TIMEOUTS = 3  # for so many part timeouts, a view that comes too late begins no second part

log = logging.getLogger(__name__)


class Engine:
    def __init__(self, products: Products, spool: Spool, workers: int) -> None:
        self.products, self._spool, self._workers = products, spool, workers
        self._lock = threading.Lock()
        self._work, self._room, self._news = (threading.Condition(self._lock) for _ in range(3))
        self._open: OrderedDict[tuple[str, str], Part] = OrderedDict()
        self._closed: deque[Part] = deque()
        self._missed: OrderedDict[tuple[str, str], tuple[float, set[str]]] = OrderedDict()
        self._jobs: deque[tuple[Part, Look]] = deque()
        self._passed_over: list[FileMark] = []
        self._busy_until: list[float | None] = [None] * workers
        self._open_bytes = self._closed_bytes = 0
        self._started = self._beat_at = time.monotonic()
        self._stopping = False
        self._recorder = threading.Thread(target=self._keep_recording, name="recording", daemon=True)

        self.heartbeat = 0  # counts only while verdicts can be given
        self.newest: Inspected | None = None
        self.behind_since: float | None = None  # when the oldest file came that is whole and not yet taken
        self.files_recorded: Callable[[list[FileMark]], None] = lambda marks: None
        self._fault = ""

    @property
    def problem(self) -> str:
        now, died = time.monotonic(), self._recorder.ident and not (self._recorder.is_alive() or self._stopping)
        hangs = died or any(limit and now > limit for limit in self._busy_until)
        return self._fault or ("An inspection does not end. Restart the station." if hangs else "")

    def start(self) -> None:
        self._recorder.start()
        for number in range(self._workers):
            threading.Thread(target=self._keep_inspecting, args=(number,), name="inspecting", daemon=True).start()

    def stop(self, seconds: float) -> None:
        """Judge the parts that are whole. The files of the others are unmarked, so the next start takes them up."""
        with self._lock:
            self._stopping = True
            for part in list(self._open.values()):
                if not all(look.arrival.mark for look in part.looks):
                    self._close(part, Reason.error("timeout", "The station was stopped before the part was whole."))
            self._news.notify()
        if self._recorder.is_alive():
            self._recorder.join(seconds)

    def wait_for_room(self, seconds: float) -> bool:
        with self._lock:
            return self._room.wait_for(self._has_room, seconds)

    def identify(self, arrival: Arrival, **given: str) -> ImageKey:
        return identify(self._product(arrival.product).inspector.station, arrival.file, **given)

    def take_file(self, arrival: Arrival) -> None:
        try:
            self.take(self.identify(arrival), arrival)
        except UserError as error:
            verdict = misnamed_part(arrival.file, error)
            part = Part(verdict.id, "", arrival.product, self._product(arrival.product), 0, verdict=verdict)
            part.looks.append(Look("", arrival))
            with self._lock:
                self._queue(part)

    def take(self, key: ImageKey, arrival: Arrival, answer: Future[Inspected] | None = None) -> bool:
        """True if the image makes its part whole. `answer` then gets the part's record."""
        with self._lock:
            if self._stopping and answer:
                raise UserError("The station is stopping.")
            if self._is_late(key):
                if not arrival.mark:
                    raise UserError(f"The view {key.view} came too late: the part {key.id} is already an error.")
                log.warning("%r came after its part had timed out, and is not inspected.", arrival.file)
                self._passed_over.append(arrival.mark._replace(leaving=False))
                return False
            part = self._open.get((key.id, key.lot)) or self._begin(key, arrival)
            part.looks.append(look := Look(key.view, arrival))
            self._open_bytes += len(arrival.data)
            if arrival.fault:
                text = f"The image cannot be read: {arrival.fault}."
                look.result = ViewResult.error(key.view, "unreadable", text, arrival.file)
            else:
                self._jobs.append((part, look))
                self._work.notify()
            if whole := not part.missing:
                part.answer = answer
                self._close(part)
            while len(self._open) > MAX_OPEN_PARTS or self._open_bytes > MAX_OPEN_BYTES:
                oldest = next(iter(self._open.values()))
                self._close(oldest, Reason.error("timeout", "Too many parts were waiting for a view."))
            return whole

    def pass_over(self, mark: FileMark) -> None:
        """Mark a file that needs no verdict."""
        with self._lock:
            self._passed_over.append(mark)

    def _product(self, number: int) -> Product:
        loaded = self.products.loaded
        return loaded.get(number) or loaded[OWN_PRODUCT]

    def _has_room(self) -> bool:
        waiting = len(self._closed) < _MAX_CLOSED_PARTS and self._closed_bytes < _MAX_CLOSED_BYTES
        return waiting and len(self._jobs) < 2 * self._workers

    def _is_late(self, key: ImageKey) -> bool:
        until, views = self._missed.get((key.id, key.lot), (0, set()))
        late = key.view in views and time.monotonic() < until and (key.id, key.lot) not in self._open
        if late:
            views.remove(key.view)
        return late

    def _begin(self, key: ImageKey, arrival: Arrival) -> Part:
        loaded = self.products.loaded
        part = Part(key.id, key.lot, arrival.product, loaded.get(arrival.product) or loaded[OWN_PRODUCT], 0)
        part.deadline = max(arrival.time, self._started) + part.patience
        if arrival.product not in loaded:
            part.faults.append(Reason.error("product", f"Product {arrival.product} is chosen, but not loaded."))
        self._open[key.id, key.lot] = part
        return part

    def _close(self, part: Part, fault: Reason | None = None) -> None:
        del self._open[part.id, part.lot]
        self._open_bytes -= part.byte_count
        part.deadline = time.monotonic() + part.patience
        self._missed.pop((part.id, part.lot), None)
        if fault:
            part.faults.append(fault)
            self._missed[part.id, part.lot] = time.monotonic() + _LATE_TIMEOUTS * part.patience, part.missing
            if len(self._missed) > MAX_OPEN_PARTS:
                self._missed.popitem(last=False)
        self._queue(part)

    def _queue(self, part: Part) -> None:
        self._closed.append(part)
        self._closed_bytes += part.byte_count
        if part.verdict or part.inspected:
            self._news.notify()

    def _keep_inspecting(self, number: int) -> None:
        while True:
            with self._lock:
                self._work.wait_for(lambda: self._jobs)
                part, look = self._jobs.popleft()
                self._room.notify()
            self._busy_until[number] = time.monotonic() + part.patience
            look.result = part.product.inspector.inspect_view(look.view, look.arrival.data, look.arrival.file)
            self._busy_until[number] = None
            with self._lock:
                if self._closed and self._closed[0].inspected:
                    self._news.notify()
            del part, look  # or a waiting thread would keep a replaced model alive

    def _keep_recording(self) -> None:
        while not (self._stopping and not self._closed and not self._passed_over):
            with self._lock:
                self._news.wait_for(self._has_verdict, _BEAT / 2)
                self._time_out()
                parts, marks, self._passed_over = [], self._passed_over, []
                while self._has_verdict():
                    parts.append(self._closed.popleft())
                self._closed_bytes -= sum(part.byte_count for part in parts)
                self._room.notify()
            if parts or marks:
                self._record(parts, marks)
                if self._jobs:  # behind, so let the next verdicts share one write to the disk
                    time.sleep(_GATHERING)
            del parts
            if (now := time.monotonic()) >= self._beat_at and not self.problem:
                self.heartbeat, self._beat_at = self.heartbeat + 1, max(self._beat_at + _BEAT, now)

    def _has_verdict(self) -> bool:
        return bool(self._closed) and (self._closed[0].inspected or self._closed[0].deadline < time.monotonic())

    def _time_out(self) -> None:
        # A view that is in the folder in time is not missing, however far behind the station is.
        now = self.behind_since or time.monotonic()
        while self._open and not self._stopping and (part := next(iter(self._open.values()))).deadline < now:
            self._close(part, Reason.error("timeout", f"The part was not whole after {part.patience:g} s."))

    def _record(self, parts: list[Part], marks: list[FileMark]) -> None:
        entries: list[Entry] = []
        for part in parts:
            entry, files = part.finish()
            entries.append(entry)
            marks += files
        while True:
            try:
                self._spool.append(entries, marks)
                break
            except Exception as error:
                self._fault = f"Verdicts cannot be written to the spool ({error}), so none is given."
                time.sleep(0.5)
        self._fault = ""
        for part, entry in zip(parts, entries, strict=True):
            self.newest = entry.record
            if part.answer:
                part.answer.set_result(entry.record)
        if marks:
            self.files_recorded(marks)
