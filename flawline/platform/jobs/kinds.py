"""The kinds of job. Each app lists its own in `job_kinds.py`."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal, get_args

from django.conf import settings

from flawline.platform.roles import Action

# `assist` is for work that a person at the editor waits for. It is in no project's list of jobs.
Queue = Literal["io", "cpu", "gpu", "assist"]
QUEUES: tuple[Queue, ...] = get_args(Queue)


@dataclass(frozen=True)
class JobKind:
    name: str
    queue: Queue
    needs: Action  # to cancel or retry it
    handler: str  # dotted path of a function that takes a RunningJob and returns JSON data or a pydantic model


@cache
def job_kinds() -> dict[str, JobKind]:
    modules = [import_module(f"{app}.job_kinds") for app in settings.FLAWLINE_APPS if app != "flawline.platform"]
    return {kind.name: kind for module in modules for kind in module.JOB_KINDS}


def kinds_in(*queues: Queue) -> list[str]:
    return [kind.name for kind in job_kinds().values() if kind.queue in queues]
