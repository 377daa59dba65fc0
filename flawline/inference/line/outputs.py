"""Outputs that are handed each verdict in turn. Each has its own thread and its own place in the spool."""

import logging
import os
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import msgspec
import urllib3
from django.db import DatabaseError, InterfaceError, connection

from flawline.errors import UserError
from flawline.inference.line.settings import WebhookOutput
from flawline.inference.line.spool import DATABASE, Spool
from flawline.inference.watch.records import store_parts
from flawline.inference.watch.wire import Inspected

DATABASE_DOWN = (DatabaseError, InterfaceError)
_FIRST_RETRY, _LAST_RETRY = 0.25, 5

log = logging.getLogger(__name__)


def message(station: str, record: Inspected) -> bytes:
    """A verdict as JSON, the same for HTTP, MQTT and the webhook."""
    fields: dict[str, Any] = msgspec.structs.asdict(record)
    del fields["images"]
    return msgspec.json.encode(fields.pop("result") | {"station": station} | fields)


class Output:
    name: str
    batch = 1  # verdicts to a `send`
    pause = 0.0  # seconds after each, unless the batch was full

    def __init__(self, spool: Spool) -> None:
        self._spool = spool
        self.problem = ""  # operators read it, so it names no address
        self._hurry = threading.Event()

    def send(self, records: list[Inspected]) -> int:
        """Gives how many were taken; the rest are given up. After an exception, they are all sent again."""
        raise NotImplementedError

    def start(self) -> None:
        threading.Thread(target=self._run, name=self.name, daemon=True).start()

    def hurry(self) -> None:
        """The runner is stopping."""
        self._hurry.set()

    def close(self) -> None:
        pass

    def _run(self) -> None:
        spool, retry = self._spool, _FIRST_RETRY
        while True:
            with spool.grown:
                spool.grown.wait_for(lambda: spool.waiting(self.name))
            try:
                self._deliver()
            except Exception as error:  # whatever it is, the verdicts stay in the spool
                self._note(error)
                time.sleep(retry)
                retry = min(2 * retry, _LAST_RETRY)
            else:
                self.problem, retry = "", _FIRST_RETRY
                if spool.waiting(self.name) < self.batch:
                    self._hurry.wait(self.pause)

    def _note(self, error: Exception) -> None:
        """The text of an unexpected error may hold an address or a path, so only the log gets it, once."""
        unexpected = f"Verdicts cannot be sent to {self.name} ({type(error).__name__})."
        if not isinstance(error, UserError) and self.problem != unexpected:
            log.error("%s", unexpected, exc_info=error)
        self.problem = str(error) if isinstance(error, UserError) else unexpected

    def _deliver(self) -> None:
        if records := [entry.record for entry in self._spool.after(self.name, self.batch)]:
            self._spool.advance(self.name, records[-1].sequence, taken=self.send(records))


class Database(Output):
    name, batch, pause = DATABASE, 500, 0.5

    def __init__(self, spool: Spool, station: int) -> None:
        super().__init__(spool)
        self._station = station

    def send(self, records: list[Inspected]) -> int:
        try:
            store_parts(self._station, records)  # it stores no key twice
        except DATABASE_DOWN as error:
            connection.close()
            raise UserError(f"The database cannot be written ({type(error).__name__}).") from None
        return len(records)


class Webhook(Output):
    name = "webhook"
    _REFUSALS = (400, 409, 413, 422)  # of this one verdict, which would otherwise hold up all later ones

    def __init__(self, spool: Spool, settings: WebhookOutput, station: str) -> None:
        super().__init__(spool)
        self._url, self._station = str(settings.url), station
        self._pool = urllib3.PoolManager(retries=False, timeout=10)  # nor does it follow a redirect
        self._headers = {"Content-Type": "application/json"}
        if token := os.environ.get("FLAWLINE_WEBHOOK_TOKEN", "").strip():
            self._headers["Authorization"] = f"Bearer {token}"

    def send(self, records: list[Inspected]) -> int:
        (record,) = records
        body, headers = message(self._station, record), self._headers | {"Idempotency-Key": str(record.key)}
        try:
            answer = self._pool.request("POST", self._url, body=body, headers=headers, preload_content=False)
            answer.read(2**16, decode_content=False)
        except (urllib3.exceptions.HTTPError, ValueError) as error:
            raise UserError(f"The webhook cannot be reached ({type(error).__name__}).") from None
        if not answer.closed:  # a long answer is not worth reading
            answer.close()
        answer.release_conn()
        if answer.status in self._REFUSALS:
            return 0
        if not 200 <= answer.status < 300:
            raise UserError(f"The webhook answers with status {answer.status}.")
        return 1


class Console(Output):
    name, batch, pause = "console", 500, 0.1

    def __init__(self, spool: Spool, show: Callable[[list[Inspected]], None]) -> None:
        super().__init__(spool)
        self._show = show

    def send(self, records: list[Inspected]) -> int:
        with suppress(OSError):  # a closed pipe is no fault of the line
            self._show(records)
        return len(records)
