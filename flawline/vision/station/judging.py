"""From measurements to the reasons for rejecting a view."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from flawline.vision.shapes import Size
from flawline.vision.station.defects import Found, total_area
from flawline.vision.station.definition import StationView
from flawline.vision.station.rules import AnyRule, CountRule, IgnoreRule, LengthRule, SizeRule, TotalAreaRule
from flawline.vision.station.steps import RoundnessStep, Unit
from flawline.vision.station.verdict import OUT_OF_ROUND, WRONG_SIZE, FailCode, Reason, Roundness

_MOST_NAMED = 5  # classes in a sentence
_SIZES = {"largest-area": "an area", "total-area": "a total area", "length": "a length"}


def pixel_size(view: StationView, unit: Unit) -> float:
    return view.mm_per_pixel if unit == "mm" and view.mm_per_pixel else 1.0


def judge_roundness(view: StationView, step: RoundnessStep, measured: Roundness) -> Iterator[Reason]:
    scale = pixel_size(view, step.unit)

    def reason(code: FailCode, defect: str, what: str, value: float, limit: float) -> Reason:
        side = "above" if value > limit else "below"
        text = f"{what} {value:.4g} {step.unit}, {side} the limit of {limit:.4g} {step.unit}"
        return _reason(view, code, text, [defect], value=value, limit=limit, unit=step.unit)

    if measured.deviation > measured.max_deviation:
        what = "the outline strays from a circle by"
        yield reason("deviation", OUT_OF_ROUND, what, measured.deviation * scale, measured.max_deviation * scale)
    if measured.std > measured.max_std:
        what = "the outline has a standard deviation of"
        yield reason("std", OUT_OF_ROUND, what, measured.std * scale, measured.max_std * scale)
    diameter = 2 * measured.radius * scale
    nearest = min(max(diameter, step.min_diameter or 0), step.max_diameter or float("inf"))
    if nearest != diameter:
        yield reason("diameter", WRONG_SIZE, "the diameter is", diameter, nearest)


def judge_findings(view: StationView, found: Sequence[Found], size: Size) -> list[Reason]:
    """Every rule applies, and marks the findings that break it. A defect that none covers rejects the view."""
    reasons, covered = [], set()
    for rule in view.rules:
        if isinstance(rule, IgnoreRule):
            continue
        named = set(rule.classes)
        subjects = [each for each in found if (each.label in named if named else each.defect)]
        if not isinstance(rule, AnyRule):
            subjects = [each for each in subjects if each.shape]  # a classifier's answer has no count or size
        covered.update(subjects)
        if subjects and (reason := _apply(view, rule, subjects, size)):
            reasons.append(reason)
    if others := [each for each in found if each.defect and each not in covered]:
        reasons.append(_reject(view, "any", others, "{} found"))
    return reasons


def _apply(view: StationView, rule: AnyRule | CountRule | SizeRule, found: list[Found], size: Size) -> Reason | None:
    if isinstance(rule, AnyRule):
        return _reject(view, "any", found, "{} found")
    if isinstance(rule, CountRule):
        if len(found) <= rule.limit:
            return None
        text = f"{{}} found, above the limit of {rule.limit}"
        return _reject(view, "count", found, text, value=len(found), limit=rule.limit)
    scale, unit = pixel_size(view, rule.unit), str(rule.unit)
    if isinstance(rule, LengthRule):
        values = [each.length * scale for each in found]
    elif isinstance(rule, TotalAreaRule):
        values, unit = [total_area(found, size) * scale**2] * len(found), f"{unit}²"
    else:
        values, unit = [each.area * scale**2 for each in found], f"{unit}²"
    # Without rounding, 100 pixels of 0.1 mm would be above a limit of 1 mm².
    over = [each for each, value in zip(found, values, strict=True) if value > rule.limit * (1 + 1e-9)]
    if not over:
        return None
    text = f"{{}} with {_SIZES[rule.kind]} of {max(values):.5g} {unit}, above the limit of {rule.limit:g} {unit}"
    return _reject(view, rule.kind, over, text, value=max(values), limit=rule.limit, unit=unit)


def _reject(view: StationView, code: FailCode, found: list[Found], text: str, **figures: Any) -> Reason:
    """`text` has {} where the classes go."""
    for each in found:
        each.rejects = True
    counts = Counter(each.label for each in found).most_common()
    names = [label if count == 1 else f"{label} ({count})" for label, count in counts[:_MOST_NAMED]]
    listed = ", ".join(names) + (" and others" if len(counts) > _MOST_NAMED else "")
    return _reason(view, code, text.format(listed), [label for label, _ in counts], **figures)


def _reason(view: StationView, code: FailCode, text: str, defects: list[str], **figures: Any) -> Reason:
    return Reason(verdict="fail", code=code, text=f"{view.name}: {text}.", view=view.name, defects=defects, **figures)
