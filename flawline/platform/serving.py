"""The web server. Waitress streams large bodies both ways, and runs on Windows too."""

import gc
import re
import sys
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver
from waitress.task import ThreadedTaskDispatcher

from flawline.errors import UserError

MAX_BODY = 64 * 2**20  # waitress takes in a whole body before anyone is asked to log in; large files come in parts
IN_MEMORY = 9 * 2**20  # an upload's part; were it put on a full disk, its sender would get no answer
THREADS, SAVING_THREADS = 10, 6  # each has a connection to the database
_SAVING = re.compile(r"/api/images/\d+/labels/|/healthz")


class Lanes:
    """Saves have threads of their own, so that no slow download, picture or S3 holds them up."""

    def __init__(self) -> None:
        self._saves, self._others = ThreadedTaskDispatcher(), ThreadedTaskDispatcher()
        self._saves.set_thread_count(SAVING_THREADS)
        self._others.set_thread_count(THREADS)

    def add_task(self, channel: Any) -> None:
        path = getattr(channel.requests[0], "path", "")  # a malformed request has none
        (self._saves if _SAVING.fullmatch(path) else self._others).add_task(channel)

    def shutdown(self) -> None:
        self._saves.shutdown()
        self._others.shutdown()


def listen(host: str, port: int) -> Any:
    """A server that is bound but answers only once it is `run`."""
    application = get_wsgi_application()
    get_resolver().check()  # loads every view now, not during the first request
    gc.freeze()  # or each full collection would go through all modules, while every request waits
    sys.setswitchinterval(0.001)  # after each query, a save waits this long for a thread that computes
    try:
        return waitress.create_server(
            application,
            host=host,
            port=port,
            _dispatcher=Lanes(),
            connection_limit=500,
            recv_bytes=2**20,
            inbuf_overflow=IN_MEMORY,
            outbuf_overflow=MAX_BODY,
            max_request_body_size=MAX_BODY,
            ident="Flawline",
            # From anyone else, waitress drops these headers.
            trusted_proxy=settings.PROXY,
            trusted_proxy_headers="x-forwarded-for x-forwarded-proto" if settings.PROXY else "",
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
