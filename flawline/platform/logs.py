"""Each log line names the job, user and project that it is about."""

import logging
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from django.core.signals import request_started

if TYPE_CHECKING:
    from flawline.platform.models import Job

_of_process: dict[str, object] = {}  # a job has a process to itself, and all its threads share this
_of_request: ContextVar[dict[str, object]] = ContextVar("subject")


def note(**subject: object) -> None:
    """For the rest of this request, or else of this process."""
    _of_request.get(_of_process).update(subject)


def about(job: "Job") -> dict[str, object]:
    """For `note`, or for the `extra` of one line."""
    return {"job": job.pk, "user": job.creator and job.creator.username, "project": job.project_id}


class Formatter(logging.Formatter):
    """Offers `%(subject)s`, such as ` [job=12 user=ann project=3]`."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        # One line each, so that a file's name in a message can neither pass for a line nor steer the terminal.
        record.message = "".join(letter if letter.isprintable() else " " for letter in record.message).strip()
        known = _of_request.get(_of_process) | vars(record)
        words = " ".join(f"{key}={known[key]}" for key in ("job", "user", "project") if known.get(key))
        record.subject = words and f" [{words}]"
        return super().formatMessage(record)


def _begin_request(**kwargs: Any) -> None:
    _of_request.set({})


request_started.connect(_begin_request)
