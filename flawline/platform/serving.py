"""The web server. Waitress streams large bodies both ways, and runs on Windows too."""

from typing import Any

import waitress
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

from flawline.errors import UserError

MAX_BODY = 64 * 2**20  # waitress takes in a whole body before anyone is asked to log in; large files come in parts


def listen(host: str, port: int) -> Any:
    """A server that is bound but answers only once it is `run`."""
    application = get_wsgi_application()
    get_resolver().check()  # loads every view now, not during the first request
    try:
        return waitress.create_server(
            application,
            host=host,
            port=port,
            threads=8,
            connection_limit=500,
            recv_bytes=2**20,
            max_request_body_size=MAX_BODY,
            ident="Flawline",
        )
    except (OSError, ValueError) as error:
        raise UserError(f"Cannot listen on {host}:{port} ({error}). Choose another --port or --host.") from None
