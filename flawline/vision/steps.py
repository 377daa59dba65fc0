"""What augmentation and preprocessing steps share: strict settings, told apart by `kind`."""

from collections import Counter
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict


class Step(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    kind: Any


S = TypeVar("S", bound=Step)


def each_kind_once(steps: list[S]) -> list[S]:
    """Repeats would compound past the bounds that each step states."""
    for kind, count in Counter(step.kind for step in steps).items():
        if count > 1:
            raise ValueError(f"the step {kind} may be used only once")
    return steps
