"""The kinds of job. Each app lists its own in `job_kinds.py`."""

from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Literal

from django.conf import settings

from flawline.platform.roles import Action

Queue = Literal["io", "cpu", "gpu"]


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
