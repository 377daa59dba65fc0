"""What a browser may do with our answers. Only a view marked `as_page` may load or run anything."""

import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse, JsonResponse

View = Callable[..., HttpResponse]

HEADER = "Content-Security-Policy"
_NOTHING = "default-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_INERT = f"{_NOTHING}; sandbox"
_PAGE = (
    f"{_NOTHING}; script-src 'self' 'nonce-{{nonce}}'; style-src 'self' 'nonce-{{nonce}}'; "
    "img-src 'self' data: blob:; connect-src 'self'"
)


def as_page(view: View) -> View:
    """The view finds the nonce for its inline elements in `request.nonce`."""

    @wraps(view)
    def with_policy(request: Any, *args: Any, **kwargs: Any) -> HttpResponse:
        request.nonce = secrets.token_urlsafe(18)
        response = view(request, *args, **kwargs)
        response[HEADER] = _PAGE.format(nonce=request.nonce)
        return response

    return with_policy


def middleware(respond: View) -> View:
    def inert_by_default(request: HttpRequest) -> HttpResponse:
        response = _wrong_host(request) or respond(request)
        response.setdefault(HEADER, _INERT)
        return response

    return inert_by_default


def _wrong_host(request: HttpRequest) -> HttpResponse | None:
    """Django checks ALLOWED_HOSTS only when something asks for the host. Health checks come by any address."""
    try:
        if request.path != "/healthz":
            request.get_host()
    except DisallowedHost:
        detail = "The server does not answer to this name. See FLAWLINE_URL and FLAWLINE_ALLOWED_HOSTS."
        return JsonResponse({"detail": detail}, status=400)
    return None
