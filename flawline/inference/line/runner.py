"""One running station: its intake, engine and outputs, and the threads that keep it in step with the database."""

import logging
import socket
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack, suppress
from datetime import UTC, datetime
from typing import Self

import cv2
from django.conf import settings as django_settings
from django.db import connection
from filelock import FileLock, Timeout

from flawline.errors import UserError
from flawline.inference.line.engine import Engine
from flawline.inference.line.folder import WatchedFolder
from flawline.inference.line.folder_files import check_folder
from flawline.inference.line.following import Follower, station_folder
from flawline.inference.line.listener import Listener
from flawline.inference.line.modbus import ModbusServer
from flawline.inference.line.mqtt import Mqtt
from flawline.inference.line.outputs import DATABASE_DOWN, Console, Database, Output, Webhook
from flawline.inference.line.plans import digest
from flawline.inference.line.products import Products
from flawline.inference.line.registers import MODBUS, Registers, Status
from flawline.inference.line.settings import OWN_PRODUCT
from flawline.inference.line.spool import DATABASE, Spool
from flawline.inference.models.verdicts import StationGone
from flawline.inference.watch.live import StationBusy, report_status, report_stopped
from flawline.inference.watch.wire import Inspected, LineStatus, OutputState

_FINISHING, _DELIVERING = 10, 5  # seconds that a stop allows for the parts under way, and then for the outputs

log = logging.getLogger(__name__)


class Runner:
    """`with Runner(...) as runner: runner.wait()`. Its threads end with the process."""

    def __init__(
        self,
        follower: Follower,
        *,
        started: float,
        workers: int,
        threads: int,
        tell: Callable[[str], None],
        show: Callable[[list[Inspected]], None] | None,
    ) -> None:
        """`workers` images are inspected at once, each on `threads` cores. `tell` gets news, and `show` verdicts."""
        self._follower, self._started, self._workers, self._threads = follower, started, workers, threads
        self._tell, self._show = tell, show
        self._plan, self.line = follower.plan, follower.plan.settings
        self._id = digest(f"{socket.gethostname()} {django_settings.HOME} {self._plan.key}")
        self._outputs: list[Output] = []
        self._modbus: ModbusServer | None = None
        self._folder: WatchedFolder | None = None
        self._counts: deque[tuple[float, int]] = deque(maxlen=11)
        self._troubles: list[str] = []
        self._stack, self._ended, self._reporting = ExitStack(), threading.Event(), threading.Lock()
        self._failure: UserError | None = None
        self.stopping = False  # a signal handler may set it

    def __enter__(self) -> Self:
        with self._stack as stack:
            self._prepare(stack)
            self._start(stack)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self.stopping = True
        self._stack.close()

    def wait(self) -> None:
        """Until `stopping` is set, telling of each trouble as it comes and goes."""
        while not self.stopping:
            troubles = self._problems() + [state.detail for state in self._states() if not state.ok]
            for trouble in troubles:
                if trouble not in self._troubles:
                    self._tell(f"Warning: {trouble}")
            if self._troubles and not troubles:
                self._tell("All is well again.")
            self._troubles = troubles
            if failure := self._failure or self._follower.failure:
                raise failure
            time.sleep(0.1)

    def _prepare(self, stack: ExitStack) -> None:
        plan, line = self._plan, self.line
        if not (line.folder or line.http):
            raise UserError(f"“{plan.name}” has no source of images. Give it a watched folder or an HTTP listener.")
        if line.folder:
            check_folder(line.folder)
        try:
            stack.enter_context(FileLock(station_folder(plan.key) / "runner.lock", blocking=False))
        except Timeout:
            raise UserError(f"“{plan.name}” is already running on this computer.") from None
        wanted = {DATABASE: plan.station, MODBUS: line.modbus, Mqtt.name: line.mqtt, Webhook.name: line.webhook}
        names = [name for name, setting in (wanted | {Console.name: self._show}).items() if setting]
        self._spool = Spool(station_folder(plan.key) / "spool.sqlite3", names, line.spool_mb * 2**20)
        self._products = Products(self._spool, self._threads)
        self._products.load(plan.products)
        if OWN_PRODUCT in self._products.problems:
            raise UserError(self._products.problems[OWN_PRODUCT])
        if not line.modbus and self._products.chosen not in plan.products:
            self._tell(f"Warning: Product {self._products.chosen} is gone, so the station runs its own views again.")
            self._products.choose(OWN_PRODUCT)  # with no PLC, nothing else could undo the choice
        self._engine = Engine(self._products, self._spool, self._workers)
        cv2.setNumThreads(self._threads)
        sys.setswitchinterval(0.001)  # an inspection that is done should not wait 5 ms for a thread that stores

    def _start(self, stack: ExitStack) -> None:
        """The stack unwinds in the order of a clean stop: intake, engine, outputs."""
        plan, line, spool, engine = self._plan, self.line, self._spool, self._engine
        if plan.station:
            if not self._follower.offline:
                self._report()
            stack.callback(self._report_stop)
            self._outputs.append(Database(spool, plan.station))
        if line.http:
            listener = Listener(line.http, engine, plan.name, self._follower.admits)
            stack.callback(listener.close)
        if line.modbus:
            self._modbus = ModbusServer(line.modbus, Registers(spool, engine, line.modbus.max_age, self._status_bits))
            self._modbus.start()
            stack.callback(self._modbus.close)
        self._outputs += [Mqtt(spool, line.mqtt, plan.name, self._id)] if line.mqtt else []
        self._outputs += [Webhook(spool, line.webhook, plan.name)] if line.webhook else []
        self._outputs += [Console(spool, self._show)] if self._show else []
        for output in self._outputs:
            output.start()
            stack.callback(output.close)
        stack.callback(self._deliver_the_rest)
        if plan.station:
            threading.Thread(target=self._keep_reporting, name="reporting", daemon=True).start()
        if line.folder:
            by_pattern = any("/" in each.inspector.station.file_pattern for each in self._products.loaded.values())
            intake = line.folder.model_copy(update={"subfolders": line.folder.subfolders or by_pattern})
            self._folder = WatchedFolder(intake, spool, engine)
            stack.callback(self._folder.close)
        engine.start()
        stack.callback(engine.stop, _FINISHING)
        if self._folder:
            stack.callback(self._folder.stop)
            if old := self._folder.start(self._started):
                self._tell(f"Images already in the folder are left alone: {old:,}. --existing would inspect them.")
        if line.http:
            listener.start()
            stack.callback(listener.stop)
        self._follower.start(self._products, self._tell)

    def _deliver_the_rest(self) -> None:
        deadline = time.monotonic() + _DELIVERING
        takers: list[Output | ModbusServer] = [*self._outputs]
        if self._modbus and self._modbus.polled:
            takers.append(self._modbus)
        for output in self._outputs:
            output.hurry()
        while time.monotonic() < deadline and any(self._spool.waiting(t.name) and not t.problem for t in takers):
            time.sleep(0.02)
        for name in self._spool.positions:
            if waiting := self._spool.waiting(name):
                self._tell(f"Verdicts kept for {name} until the next start: {waiting:,}.")

    def _problems(self) -> list[str]:
        products = self._products
        problems = [
            self._engine.problem,
            self._folder.problem if self._folder else "",
            "" if products.current else f"Product {products.chosen} is chosen but not loaded: every part is an error.",
            *products.problems.values(),
            self._follower.problem,
            "The spool has been full, so some records have no images." if self._spool.images_lost else "",
        ]
        return list(filter(None, problems))

    def _states(self) -> list[OutputState]:
        states = []
        for output in filter(None, (self._modbus, *self._outputs)):
            lost = f"Some verdicts never reached {output.name}." if self._spool.lost(output.name) else ""
            detail = " ".join(filter(None, (output.problem, lost)))
            states.append(OutputState(output.name, not detail, detail))
        return [state for state in states if state.name != Console.name]

    def _status_bits(self) -> Status:
        faulty = self.stopping or self._engine.problem or (self._folder and not self._folder.readable)
        bits = {
            Status.READY: self._engine.heartbeat and self._products.current and not faulty,
            Status.NO_PRODUCT: not self._products.current,
            Status.VERDICTS_LOST: self._spool.lost(MODBUS),
            Status.WARNING: self._troubles,
        }
        return Status(sum(bit for bit, applies in bits.items() if applies))

    def _keep_reporting(self) -> None:
        while not self._ended.wait(1):
            try:
                self._report()
            except (StationBusy, StationGone) as error:
                self._failure = error
            except Exception:
                log.exception("The station's status could not be reported.")

    def _report(self) -> None:
        with self._reporting:
            try:
                asked = None if self._ended.is_set() else report_status(self._plan.station or 0, self._status())
            except DATABASE_DOWN:
                return connection.close()
        return self._products.choose_named(asked) if asked else None

    def _report_stop(self) -> None:
        def report() -> None:
            with self._reporting, suppress(*DATABASE_DOWN, StationGone, StationBusy):
                report_status(self._plan.station or 0, self._status())
                report_stopped(self._plan.station or 0, self._id)

        self._ended.set()
        (thread := threading.Thread(target=report, daemon=True)).start()
        thread.join(2)  # a database that hangs must not hold up the stop

    def _status(self) -> LineStatus:
        products, newest = self._products, self._engine.newest
        self._counts.append((time.monotonic(), self._spool.last))
        (then, before), (now, count) = self._counts[0], self._counts[-1]
        current = products.current
        return LineStatus(
            runner=self._id,
            host=socket.gethostname(),
            started=datetime.fromtimestamp(self._started, UTC),
            product=current.plan.name if current else str(products.chosen),
            revision=current.plan.revision if current else 0,
            products=[product.plan.name for product in products.loaded.values()],
            models=[model.label for model in current.models] if current else [],
            last_part=newest.time if newest else None,
            rate=(count - before) / (now - then) if now > then else 0,
            backlog=self._spool.waiting(DATABASE),
            problem=" ".join(self._problems()),
            outputs=self._states(),
        )
