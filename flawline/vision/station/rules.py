"""The table of a view's rules. A defect that no rule covers rejects the part."""

from typing import Annotated, Literal

from pydantic import Field

from flawline.vision.station.steps import ClassNames, Unit
from flawline.vision.steps import Step


class _Rule(Step):
    classes: ClassNames = Field(default=[], title="Classes", description="Left out, every defect class.")


class AnyRule(_Rule, title="Any defect"):
    """One defect rejects the part."""

    kind: Literal["any"] = "any"


class CountRule(_Rule, title="Count"):
    """More defects than the limit reject the part."""

    kind: Literal["count"] = "count"
    limit: int = Field(ge=0, le=10_000, title="Limit", description="This many still pass.")


class SizeRule(_Rule):
    limit: float = Field(ge=0, title="Limit", description="This much still passes.")
    unit: Unit = Field(
        default="px", title="Unit", description="mm, which is mm² for an area, needs the view's mm per pixel."
    )


class LargestAreaRule(SizeRule, title="Largest area"):
    """One defect with an area above the limit rejects the part."""

    kind: Literal["largest-area"] = "largest-area"


class TotalAreaRule(SizeRule, title="Total area"):
    """Defects that together cover more than the limit reject the part."""

    kind: Literal["total-area"] = "total-area"


class LengthRule(SizeRule, title="Length"):
    """One defect longer than the limit, from end to end, rejects the part."""

    kind: Literal["length"] = "length"


class IgnoreRule(Step, title="Ignore"):
    """These classes are shown, and never reject the part."""

    kind: Literal["ignore"] = "ignore"
    classes: ClassNames = Field(min_length=1, title="Classes", description="At least one.")


StationRule = Annotated[
    AnyRule | CountRule | LargestAreaRule | TotalAreaRule | LengthRule | IgnoreRule, Field(discriminator="kind")
]
