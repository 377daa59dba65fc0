"""What a station says of a view and of a part. All coordinates are those of the whole image."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

Outcome = Literal["pass", "fail", "error"]
FailCode = Literal["any", "count", "largest-area", "total-area", "length", "deviation", "std", "diameter"]
ErrorCode = Literal[
    "unreadable", "blank", "roi", "no-part", "name", "missing-view", "repeated-view", "timeout", "product", "exception"
]
OUT_OF_ROUND, WRONG_SIZE = "out of round", "wrong diameter"  # what roundness calls its defects
MAX_FINDINGS = 200  # listed for one view; rules and `counts` see them all
# A file's name need not be valid Unicode.
_Text = Annotated[str, BeforeValidator(lambda text: text.encode(errors="replace"))]


class _Result(BaseModel):
    model_config = ConfigDict(frozen=True, json_schema_serialization_defaults_required=True)


class Reason(_Result):
    """Why a part did not pass."""

    verdict: Literal["fail", "error"]
    code: FailCode | ErrorCode
    text: _Text = Field(description="A whole sentence.")
    view: str = ""
    defects: list[str] = Field(default=[], description="The classes to blame, for a Pareto chart.")
    value: float | None = None
    limit: float | None = None
    unit: Literal["", "px", "px²", "mm", "mm²"] = ""

    @classmethod
    def error(cls, code: ErrorCode, text: str, view: str = "") -> Self:
        return cls(verdict="error", code=code, text=text, view=view)


class Finding(_Result):
    """One thing that a model or the spots step found."""

    label: str
    score: float | None = None
    shape: dict[str, Any] | None = Field(default=None, description="As in labels. A classifier's answer has none.")
    region: dict[str, Any] | None = Field(default=None, description="The mask that a threshold measured.")
    area_px: float | None = None
    area_mm2: float | None = None
    length_px: float | None = None
    length_mm: float | None = None
    defect: bool = Field(default=True, description="False for a class that is no defect, or is ignored.")
    rejects: bool = False


class Roundness(_Result):
    """The circle that fits the outline best, and how far the outline strays from it. All in pixels."""

    center: tuple[float, float]
    radius: float
    std: float
    deviation: float
    max_std: float
    max_deviation: float
    worst: tuple[float, float] = Field(description="The point of the largest deviation.")
    strays: list[list[tuple[float, float]]] = Field(description="The stretches of outline beyond `max_deviation`.")


class ViewResult(_Result):
    view: str
    verdict: Outcome
    reasons: list[Reason] = []
    file: _Text = ""
    size: tuple[int, int] | None = Field(default=None, description="None if the image could not be read.")
    roi: tuple[int, int, int, int] | None = Field(default=None, description="x0, y0, x1, y1.")
    roundness: Roundness | None = None
    findings: list[Finding] = Field(default=[], description=f"At most {MAX_FINDINGS}, those that reject first.")
    counts: dict[str, int] = Field(default={}, description="Of all findings, by class.")
    models: list[str] = []
    milliseconds: float = 0

    @classmethod
    def error(cls, view: str, code: ErrorCode, text: str, file: str = "") -> Self:
        return cls(view=view, verdict="error", reasons=[Reason.error(code, text, view)], file=file)


class PartVerdict(_Result):
    id: _Text
    lot: str = ""
    verdict: Outcome
    reasons: list[Reason] = []
    views: list[ViewResult] = []

    @property
    def defects(self) -> list[str]:
        """The classes that rejected the part, each once."""
        return list(dict.fromkeys(name for reason in self.reasons for name in reason.defects))


def outcome_of(reasons: Iterable[Reason]) -> Outcome:
    """An error outranks a fail: it means that the station, not only the part, needs a look."""
    verdicts = {reason.verdict for reason in reasons}
    return "error" if "error" in verdicts else "fail" if verdicts else "pass"
