"""What a station is. Settings that could never take effect are refused here, or when the models are loaded."""

from typing import Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, model_validator

from flawline.vision.station.pattern import compile_pattern
from flawline.vision.station.rules import IgnoreRule, SizeRule, StationRule
from flawline.vision.station.steps import AreaStep, ModelStep, RoiStep, RoundnessStep, SpotsStep, StationStep
from flawline.vision.steps import Step, each_kind_once

MAX_VIEWS, MAX_STEPS, MAX_RULES = 16, 12, 100
MAX_VIEW_NAME = 60

S = TypeVar("S", bound=Step)


class _Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class StationView(_Checked):
    """One camera's look at the part."""

    name: str = Field(min_length=1, max_length=MAX_VIEW_NAME, title="Name", description="As file names spell it.")
    mm_per_pixel: float | None = Field(
        default=None, ge=1e-6, le=1000, title="mm per pixel", description="Needed for limits in mm."
    )
    steps: list[StationStep] = Field(max_length=MAX_STEPS)
    rules: list[StationRule] = Field(default=[], max_length=MAX_RULES)

    @property
    def ignored(self) -> set[str]:
        return {name for rule in self.rules if isinstance(rule, IgnoreRule) for name in rule.classes}

    def steps_of(self, kind: type[S]) -> list[S]:
        return [step for step in self.steps if isinstance(step, kind)]

    @model_validator(mode="after")
    def _has_a_usable_name(self) -> Self:
        if not self.name.isprintable() or self.name != self.name.strip() or {"/", "\\"} & set(self.name):
            raise ValueError("a view's name must fit in a file name, with no slash and no space at its ends")
        return self

    @model_validator(mode="after")
    def _steps_take_effect(self) -> Self:
        each_kind_once([step for step in self.steps if not isinstance(step, ModelStep)])
        if not any(isinstance(step, RoundnessStep | ModelStep | SpotsStep) for step in self.steps):
            raise ValueError("a view needs a roundness, model or spots step, or it would pass every part")
        for place, step in enumerate(self.steps):
            after_model = any(isinstance(earlier, ModelStep) for earlier in self.steps[:place])
            if isinstance(step, RoiStep) and place:
                raise ValueError("the region of interest must be the first step")
            if isinstance(step, AreaStep) and not after_model:
                raise ValueError("the area step needs a model step before it")
            if isinstance(step, SpotsStep) and step.only_if and not after_model:
                raise ValueError("only_if needs a model step before the spots step")
        return self

    @model_validator(mode="after")
    def _rules_take_effect(self) -> Self:
        if self.rules and not any(isinstance(step, ModelStep | SpotsStep) for step in self.steps):
            raise ValueError("rules need a model or spots step to find defects; roundness has limits of its own")
        limited = [each for each in (*self.steps, *self.rules) if isinstance(each, RoundnessStep | SizeRule)]
        if self.mm_per_pixel is None and any(each.unit == "mm" for each in limited):
            raise ValueError("a limit in mm needs the view's mm_per_pixel")
        ignored = self.ignored
        for rule in self.rules:
            if not isinstance(rule, IgnoreRule) and (both := ignored & set(rule.classes)):
                raise ValueError(f"{min(both)} is ignored, so its {rule.kind} rule would never apply")
        return self


class StationDefinition(_Checked):
    """A station's views, and how images find their part."""

    name: str = Field(default="", max_length=100, title="Name")
    pattern: str = Field(
        default="",
        max_length=200,
        title="File names",
        description="Such as {lot}/{id}_{view}, without the suffix; * is any text. "
        "Left out, {id} for one view and {id}_{view} for several.",
    )
    part_timeout: float = Field(
        default=10,
        ge=0.05,
        le=3600,
        title="Part timeout",
        description="Seconds from a part's first image to its verdict. After that it is an error.",
    )
    views: list[StationView] = Field(min_length=1, max_length=MAX_VIEWS)

    @property
    def view_names(self) -> tuple[str, ...]:
        return tuple(view.name for view in self.views)

    @property
    def file_pattern(self) -> str:
        return self.pattern or ("{id}" if len(self.views) == 1 else "{id}_{view}")

    @property
    def model_names(self) -> list[str]:
        """The models as the steps name them, each once."""
        return list(dict.fromkeys(step.model for view in self.views for step in view.steps_of(ModelStep)))

    @model_validator(mode="after")
    def _images_find_their_view(self) -> Self:
        if len({name.casefold() for name in self.view_names}) < len(self.views):
            raise ValueError("each view needs a name of its own")
        compile_pattern(self.file_pattern, self.view_names)
        return self
