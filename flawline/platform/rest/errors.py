"""Every refusal is `{"detail": "a sentence"}`."""

import logging
import re
from collections.abc import Iterator
from typing import Any

import pydantic
from django.db import DataError
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.views import exception_handler

from flawline.errors import SavedMeanwhile, ServerBusy, UserError, describe_invalid
from flawline.platform.faults import fault_of, is_disk_full

logger = logging.getLogger(__name__)

_NUL_REFUSED = re.compile(r"cannot contain NUL|u0000 cannot be converted")  # by PostgreSQL, in text and in JSON


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if fault := fault_of(error):
        logger.warning("%s (%s)", fault.message, error)
        if fault.passing:
            return Response({"detail": fault.message}, 503, headers={"Retry-After": "2"})
        return Response({"detail": fault.message}, 507 if is_disk_full(error) else 500)
    if isinstance(error, ServerBusy):
        return Response({"detail": str(error)}, 503, headers={"Retry-After": "1"})
    if isinstance(error, UserError):
        return Response({"detail": str(error)}, 409 if isinstance(error, SavedMeanwhile) else 400)
    if isinstance(error, pydantic.ValidationError):
        return Response({"detail": describe_invalid(error)}, 400)
    if isinstance(error, ValidationError):
        return Response({"detail": " ".join(_sentences(error.detail))[:2000]}, 400)
    if isinstance(error, ValueError | DataError) and _NUL_REFUSED.search(str(error)):
        return Response({"detail": "A text in this request holds the NUL character, which cannot be stored."}, 400)
    return exception_handler(error, context)


def _sentences(detail: Any, field: str = "") -> Iterator[str]:
    if isinstance(detail, dict):
        for key, value in detail.items():
            yield from _sentences(value, field if key == "non_field_errors" else f"{field}{key}: ")
    elif isinstance(detail, list):
        for item in detail:
            yield from _sentences(item, field)
    else:
        yield f"{field}{detail}"
