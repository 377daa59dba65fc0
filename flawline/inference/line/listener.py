"""Taking images by HTTP. It never asks the database, so it works while that is down."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from http import HTTPStatus
from typing import Any
from urllib.parse import parse_qsl

import msgspec
import waitress

from flawline.errors import UserError
from flawline.inference.line.engine import Engine
from flawline.inference.line.listening import listening_socket
from flawline.inference.line.outputs import message
from flawline.inference.line.parts import Arrival
from flawline.inference.line.settings import HttpIntake
from flawline.inference.watch.wire import Inspected
from flawline.platform.serving import MAX_BODY

_FIELDS = ("id", "view", "lot", "file")
_MAX_FILE_NAME = 1000
_WAIT_FOR_ROOM = 5


class _Refusal(Exception):
    def __init__(self, status: HTTPStatus, detail: str) -> None:
        self.status, self.detail = status, detail


class Listener:
    def __init__(self, settings: HttpIntake, engine: Engine, station: str, admits: Callable[[str], bool]) -> None:
        """`admits` says whether a token may send images."""
        self._engine, self._station, self._admits = engine, station, admits
        self._stopping = False
        self._server = waitress.create_server(
            self._application,
            sockets=[listening_socket("HTTP", settings.host, settings.port)],
            threads=8,
            recv_bytes=2**20,
            inbuf_overflow=2**22,
            max_request_body_size=MAX_BODY,
            max_request_header_size=2**14,
            ident="Flawline",
        )

    def start(self) -> None:
        threading.Thread(target=self._server.run, name="http", daemon=True).start()

    def stop(self) -> None:
        self._stopping = True

    def close(self) -> None:
        """Let the last answers go out. The port is freed with the process."""
        self._server.task_dispatcher.shutdown(timeout=1)

    def _application(self, request: dict[str, Any], start_response: Any) -> list[bytes]:
        try:
            status, body = self._answer(request)
        except _Refusal as refusal:
            status, body = refusal.status, msgspec.json.encode({"detail": refusal.detail})
        headers = [("Content-Type", "application/json"), ("Content-Length", str(len(body)))]
        if status == HTTPStatus.UNAUTHORIZED:
            headers.append(("WWW-Authenticate", "Bearer"))
        start_response(f"{status.value} {status.phrase}", headers)
        return [body]

    def _answer(self, request: dict[str, Any]) -> tuple[HTTPStatus, bytes]:
        route, engine = (request["REQUEST_METHOD"], request["PATH_INFO"].rstrip("/")), self._engine
        if route == ("GET", "/healthz"):
            if self._stopping or engine.problem:
                raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The station gives no verdicts.")
            return HTTPStatus.OK, b"{}"
        if route != ("POST", "/images"):
            raise _Refusal(HTTPStatus.NOT_FOUND, "POST an image to /images.")
        scheme, _, token = request.get("HTTP_AUTHORIZATION", "").partition(" ")
        if scheme.lower() != "bearer" or not self._admits(token.strip()):
            raise _Refusal(HTTPStatus.UNAUTHORIZED, "Send one of this station's tokens.")
        if request.get("CONTENT_TYPE", "").startswith("multipart/"):
            raise _Refusal(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, "Send the image itself as the body, not in a form.")
        return self._inspect(request)

    def _inspect(self, request: dict[str, Any]) -> tuple[HTTPStatus, bytes]:
        engine, given = self._engine, dict(parse_qsl(request.get("QUERY_STRING", "")))
        if set(given) - set(_FIELDS) or len(file := given.pop("file", "")) > _MAX_FILE_NAME:
            detail = f"The query takes {', '.join(_FIELDS)}; a file's name has at most {_MAX_FILE_NAME} characters."
            raise _Refusal(HTTPStatus.BAD_REQUEST, detail)
        arrival = Arrival(request["wsgi.input"].read(), file, engine.products.chosen, time.monotonic())
        try:
            key = engine.identify(arrival, **given)
        except UserError as error:
            raise _Refusal(HTTPStatus.BAD_REQUEST, str(error)) from None
        if self._stopping or engine.problem or not engine.wait_for_room(_WAIT_FOR_ROOM):
            raise _Refusal(HTTPStatus.SERVICE_UNAVAILABLE, "The station takes no image now. Send it again.")
        answer: Future[Inspected] = Future()
        try:
            whole = engine.take(key, arrival, answer)
        except UserError as error:
            raise _Refusal(
                HTTPStatus.SERVICE_UNAVAILABLE if self._stopping else HTTPStatus.CONFLICT, str(error)
            ) from None
        if whole:
            return HTTPStatus.OK, message(self._station, answer.result())
        return HTTPStatus.ACCEPTED, msgspec.json.encode(key._asdict())
