"""Scoring a station on parts whose truth is known. A defective part is the positive case."""

from collections import Counter
from collections.abc import Iterable

from pydantic import BaseModel, ConfigDict, Field

from flawline.vision.station.verdict import Outcome


class StationScore(BaseModel):
    """An error keeps the part off the good pile, so it counts as a rejection. A share of nothing is None."""

    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)

    parts: int
    good: int
    defective: int
    escapes: int = Field(description="Defective parts that passed.")
    false_rejects: int = Field(description="Good parts that did not pass.")
    errors: int = Field(description="Parts, good or defective, whose verdict was an error.")
    accuracy: float | None
    precision: float | None
    recall: float | None
    f1: float | None
    escape_rate: float | None = Field(description="Of the defective parts.")
    false_reject_rate: float | None = Field(description="Of the good parts.")


def score_parts(parts: Iterable[tuple[bool, Outcome]]) -> StationScore:
    """Each part is whether it is truly defective, and its verdict."""
    seen = Counter(parts)
    escapes, caught = seen[True, "pass"], seen[True, "fail"] + seen[True, "error"]
    passed, false_rejects = seen[False, "pass"], seen[False, "fail"] + seen[False, "error"]
    good, defective = passed + false_rejects, caught + escapes
    return StationScore(
        parts=good + defective,
        good=good,
        defective=defective,
        escapes=escapes,
        false_rejects=false_rejects,
        errors=seen[True, "error"] + seen[False, "error"],
        accuracy=_share(caught + passed, good + defective),
        precision=_share(caught, caught + false_rejects),
        recall=_share(caught, defective),
        f1=_share(2 * caught, 2 * caught + escapes + false_rejects),
        escape_rate=_share(escapes, defective),
        false_reject_rate=_share(false_rejects, good),
    )


def _share(some: int, whole: int) -> float | None:
    return some / whole if whole else None
