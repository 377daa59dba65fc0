"""A worker: one process that fills its slots with the oldest jobs that they may take."""

import logging
import signal
import sys
import threading
import time
from collections.abc import Collection
from contextlib import AbstractContextManager, suppress
from importlib import import_module
from pathlib import Path

from django.db import IntegrityError, connection

from flawline.platform.faults import fault_of
from flawline.platform.hardware import VISIBLE_GPUS
from flawline.platform.jobs import lifecycle, presence
from flawline.platform.jobs.isolation import JobProcess
from flawline.platform.jobs.kinds import QUEUES, job_kinds, kinds_in
from flawline.platform.jobs.processes import exit_with_parent, spawn
from flawline.platform.jobs.routing import Slot, slots_here
from flawline.platform.jobs.threads import alongside
from flawline.platform.jobs.waiting import Outlook
from flawline.platform.logs import about
from flawline.platform.models import Job

logger = logging.getLogger(__name__)

LOOK_SECONDS = 1  # between looks at the database when no message comes
_PARTING_SECONDS = 10


class Dispatcher:
    def __init__(self, queues: Collection[str]) -> None:
        self.slots = slots_here(queues)
        self.row = presence.this_worker(self.slots)
        self._running: dict[Slot, JobProcess] = {}
        self._wake = threading.Event()
        self._report_at = 0.0
        self._parting = ""  # once set, why it stops

    def run(self) -> None:
        """Until `stop`, Ctrl+C or SystemExit."""
        lock = presence.take_life_lock(self.row)
        threading.Thread(target=self._listen, daemon=True).start()
        try:
            self._work()
        finally:
            for process in self._running.values():
                process.kill()
            with suppress(Exception):  # without the database, the lock that is left behind tells of this later
                connection.close()
                presence.leave(self.row, self._parting or f"The worker on {self.row.host} was stopped.")
                lock.release()
                Path(lock.lock_file).unlink(missing_ok=True)

    def stop(self, cause: str) -> None:
        self._parting = cause
        self._wake.set()

    def _listen(self) -> None:
        queues = sorted({slot.queue for slot in self.slots})
        import_module("flawline.platform.jobs.broker").listen(queues, self._wake.set)

    def _work(self) -> None:
        trouble = ""
        while not self._parting:
            self._wake.clear()
            try:
                self._report()
                self._tend()
                self._fill()
                trouble = ""
            except Exception as error:
                connection.close()  # the next look reconnects
                fault = fault_of(error)
                if trouble != (trouble := fault.message if fault else repr(error)):
                    logger.warning("No jobs can be taken for now: %s", trouble, exc_info=not fault)
            self._wake.wait(LOOK_SECONDS)

    def _report(self) -> None:
        if time.monotonic() >= self._report_at:
            presence.report(self.row)
            self._report_at = time.monotonic() + lifecycle.HEARTBEAT_SECONDS

    def _tend(self) -> None:
        for slot, process in list(self._running.items()):
            if process.ended.is_set():
                process.settle()
                del self._running[slot]
            elif self._a_gpu_is_idle_for(process.job, slot):
                process.kill()
                lifecycle.release(process.job, "A GPU has become free, so the job leaves the CPU.", counts=False)
            else:
                process.watch()

    def _a_gpu_is_idle_for(self, job: Job, slot: Slot) -> bool:
        """Otherwise a short restart of the GPU's host would leave a long run on the CPU."""
        if slot.gpu or job_kinds()[job.kind].queue != "gpu":
            return False
        outlook = Outlook()
        return sum(bool(free.gpu) for free in outlook.free("gpu")) > len(outlook.offered["gpu"])

    def _fill(self) -> None:
        if not lifecycle.offered().exists():
            return
        outlook = Outlook()
        for slot in self.slots:
            if slot not in self._running and slot.key not in outlook.busy:
                jobs = lifecycle.offered().filter(kind__in=kinds_in(*outlook.queues_of(slot)))
                with suppress(IntegrityError):  # another worker has just taken this GPU
                    while (pk := jobs.values_list("pk", flat=True).first()) and not self._start(pk, slot):
                        pass

    def _start(self, job_id: int, slot: Slot) -> bool:
        if not (job := lifecycle.claim(job_id, worker=self.row.pk, slot=slot.key)):
            return False
        place = self.row.host + (f", GPU {slot.gpu.number} ({slot.gpu.name})" if slot.gpu else "")
        try:
            self._running[slot] = JobProcess(job, self._devices_for(slot), self._wake.set)
        except OSError as error:
            lifecycle.release(job, f"The job's process could not be started on {self.row.host}: {error.strerror}.")
        else:
            job.lines.create(text=f"Started on {place}")
            logger.info("Started %s on %s", job.kind, place, extra=about(job))
        return True

    def _devices_for(self, slot: Slot) -> dict[str, str]:
        if not any(other.gpu for other in self.slots):
            return {}
        return {VISIBLE_GPUS: slot.gpu.number if slot.gpu else "-1"}


def exit_on_terminate() -> None:
    def leave(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # both a service manager and the server may send one
        sys.exit(0)

    signal.signal(signal.SIGTERM, leave)


def servers_worker() -> AbstractContextManager[None]:
    """Keeps one worker alive beside a web server, in a process of its own."""
    return alongside(_keep_alive)


def _keep_alive(stop: threading.Event) -> None:
    while not stop.is_set():
        worker = spawn(f"{__name__}.servers_worker_main")
        while not stop.wait(LOOK_SECONDS) and worker.poll() is None:
            pass
        worker.terminate()
        if (code := worker.wait()) and not stop.is_set():
            logger.warning("The worker has ended (exit status %s), and is started again.", code)


def servers_worker_main() -> None:
    def part() -> None:
        dispatcher.stop(f"The server on {dispatcher.row.host} was killed, or it crashed.")
        time.sleep(_PARTING_SECONDS)

    exit_on_terminate()
    dispatcher = Dispatcher(QUEUES)
    exit_with_parent(part)
    dispatcher.run()
