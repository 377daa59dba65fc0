"""What augmentation and preprocessing steps share: strict settings, told apart by `kind`, and their form as text."""

from collections import Counter
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ConfigDict
from pydantic_core import from_json


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    kind: Any


S = TypeVar("S", bound=Step)


def table_of(union: Any) -> tuple[type[Step], ...]:
    """The members of an annotated union of steps."""
    return get_args(get_args(union)[0])


def steps_from_text(value: Any) -> Any:
    """A command gives steps as JSON, as `none`, or in the form `rotate:degrees=30:chance=0.5,flip`."""
    if not isinstance(value, str):
        return value
    if value.lstrip().startswith("["):
        return from_json(value)
    steps = (step.split(":") for step in value.replace(" ", "").split(",") if step not in ("", "none"))
    return [{"kind": kind, **dict(setting.partition("=")[::2] for setting in settings)} for kind, *settings in steps]


def each_kind_once(steps: list[S]) -> list[S]:
    """Repeats would compound past the bounds that each step states."""
    for kind, count in Counter(step.kind for step in steps).items():
        if count > 1:
            raise ValueError(f"the step {kind} may be used only once")
    return steps
