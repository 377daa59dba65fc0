"""A comparison in plain words. The page, the command and the report all say the same."""

from collections.abc import Iterable, Sequence

from flawline.training.evaluation.exam import Exam
from flawline.training.evaluation.wire import TITLES, ComparedModel, Comparison
from flawline.training.models import RegisteredModel
from flawline.vision.metrics.intervals import Difference, Estimate

FEW_EXAMPLES = 10
_MOST_LISTED = 6
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def points(share: float | None, sign: str = "") -> str:
    return "no data" if share is None else f"{100 * share:{sign}z.1f}".replace("-", "−")


def span(figure: Estimate | Difference) -> str:
    return "" if figure.low is None else f"{points(figure.low)} to {points(figure.high)}"


def _stated(figure: Estimate | Difference, unit: str) -> str:
    return f"{points(figure.value, '+' if isinstance(figure, Difference) else '')}{unit} ({span(figure)})"


def _listed(names: Iterable[str]) -> str:
    *others, last = names
    if len(others) >= _MOST_LISTED:
        others, last = others[: _MOST_LISTED - 1], f"{len(others) - _MOST_LISTED + 2} more"
    return f"{', '.join(others)} and {last}" if others else last


def _images(count: int) -> str:
    return "1 image is" if count == 1 else f"{count:,} images are"


def headline(comparison: Comparison, leader: int, leads: Sequence[Difference]) -> str:
    """`leads` are by how much the model at `leader` is ahead of each model overall."""
    unit, best = f" {TITLES[comparison.metric]}", comparison.models[leader]
    mean = best.figures[comparison.metric][-1]
    if mean.value is None:
        return f"There is no {TITLES[comparison.metric]} to report on these {comparison.split} images."
    rivals = [(model, lead) for model, lead in zip(comparison.models, leads, strict=True) if model is not best]
    if not rivals:
        return f"{best.name} scores {_stated(mean, unit)} on {comparison.images:,} {comparison.split} images."
    level = [model for model, lead in rivals if lead.verdict != "better"]
    if not level:
        second, lead = min(rivals, key=lambda rival: rival[1].value or 0)
        return f"{best.name} is the best overall: {_stated(lead, unit)} ahead of {second.name}."
    text = f"No clear winner: {best.name} scores highest, {points(mean.value)}{unit}, but its lead over "
    text += f"{_listed(model.name for model in level)} could be chance."
    if behind := [model.name for model, lead in rivals if lead.verdict == "better"]:
        text += f" It is clearly ahead of {_listed(behind)}."
    return text + _fastest([best, *level])


def _fastest(models: Sequence[ComparedModel]) -> str:
    if len({model.hardware for model in models}) > 1 or not models[0].hardware:
        return ""
    first, second, *_ = sorted(models, key=lambda model: model.latency_ms or 0)
    clear = 1.3 * (first.latency_ms or 0) < (second.latency_ms or 0)  # timings vary from run to run
    return f" Of those that are level, {first.name} is the fastest, at {first.latency_ms:.1f} ms." if clear else ""


def details(comparison: Comparison) -> list[str]:
    base = next(model for model in comparison.models if model.id == comparison.baseline)
    if len(comparison.models) == 1:
        return [text for text in (_extremes(comparison, base), _on_parts(base)) if text]
    return [_against(comparison, model, base) for model in comparison.models if model is not base]


def _extremes(comparison: Comparison, model: ComparedModel) -> str:
    rows = zip(comparison.classes, model.figures[comparison.metric], strict=False)
    ranked = sorted((figure.value, row.name) for row, figure in rows if figure.value is not None)
    if not ranked or ranked[0][0] == ranked[-1][0]:
        return ""
    low, high = ranked[0][0], ranked[-1][0]
    worst, best = (_listed(name for value, name in ranked if value == end) for end in (low, high))
    return f"It scores highest on {best} ({points(high)}), and lowest on {worst} ({points(low)})."


def _on_parts(model: ComparedModel) -> str:
    wordings = (("passes", model.parts["escapes"], "defective"), ("rejects", model.parts["false_rejects"], "good"))
    clauses = [
        f"{verb} {_stated(rate, '%')} of {kind} parts" for verb, rate, kind in wordings if rate.value is not None
    ]
    return f"At its thresholds it {' and '.join(clauses)}."


def _against(comparison: Comparison, model: ComparedModel, base: ComparedModel) -> str:
    unit = f" {TITLES[comparison.metric]}"
    gaps = [(row.name, gap) for row, gap in zip(comparison.classes, model.differences, strict=False)]
    clauses: list[str] = []
    for verdict in ("better", "worse"):
        if clear := [f"{name}, {_stated(gap, unit)}" for name, gap in gaps if gap.verdict == verdict]:
            clauses.append(f"{verdict}{'' if clauses else f' than {base.name}'} on {_listed(clear)}")
    unclear = sum(gap.verdict == "unclear" and gap.value is not None for _, gap in gaps)
    if clauses:
        rest = f"; no clear difference on the other {_NUMBERS[unclear] if unclear < 10 else unclear}"
        text = f"{model.name} is {', but '.join(clauses)}{rest if unclear else ''}."
    elif (overall := model.differences[-1]).verdict != "unclear":
        text = f"{model.name} is {overall.verdict} than {base.name} overall, {_stated(overall, unit)}, "
        text += "though no single class shows a clear difference."
    else:
        text = f"{model.name} shows no clear difference from {base.name} on any class."
    for name in ("escapes", "false_rejects"):
        if (gap := model.part_differences[name]).verdict != "unclear":
            text += (
                f" It has {'fewer' if gap.verdict == 'better' else 'more'} {TITLES[name]}, {_stated(gap, ' points')}."
            )
    return text


def notes(models: Sequence[RegisteredModel], exam: Exam) -> list[str]:
    said = []
    if exam.split == "val":
        cause = "" if exam.version.counts["test"]["images"] else f"Version {exam.version.number} has no test split. "
        said.append(f"{cause}These figures are from val, on which the models were tuned, so they are optimistic.")
    if exam.trained_on:
        said.append(f"{_images(exam.trained_on)} left out because a model has learnt from the same pictures.")
    if exam.unpredicted:
        said.append(f"{_images(exam.unpredicted)} left out because imported predictions do not cover them.")
    if exam.untraceable:
        names = _listed(model.label for model in exam.untraceable)
        said.append(f"It is not known which images {names} learnt from. Figures on those would be too good.")
    if exam.task == "boxes" and any(model.task == "segmentation" for model in models):
        said.append("Not all of the models draw masks, so all are judged by their boxes.")
    if exam.task == "classification" and any(model.task != "classification" for model in models):
        said.append(
            "Some of the models are classifiers, so a detector is judged by the class of its best shape. "
            "Compare the detectors alone for AP."
        )
    if exam.task == "masks":
        said.append("The figures are of masks, except for box AP.")
    for model in models:
        said += _stand_ins(model)
        known = set(exam.classes_of(model).values())
        if unknown := [row.name for row in exam.classes if row not in known]:
            said.append(f"{model.label} does not know {_listed(unknown)}, so it misses every example.")
    return said


def _stand_ins(model: RegisteredModel) -> list[str]:
    """A preset names its runs by what it asks for, which a run may not have got."""
    said = []
    match model.origin:
        case {"settings": {"backbone": str(wanted), "stand_in": str(other)}, "chosen": {"backbone": str(got)}}:
            if got.startswith(other) and not got.startswith(wanted):
                said.append(f"{model.label} is built on {got}, since the weights of {wanted} could not be had.")
    match model.origin:
        case {"chosen": {"pretraining": "imagenet"}}:
            said.append(f"{model.label} started from ImageNet weights, since COCO's could not be had.")
    return said


def notes_on_figures(comparison: Comparison) -> list[str]:
    said = []
    if none := [row.name for row in comparison.classes if not row.examples]:
        said.append(f"These images have no examples of {_listed(none)}, so there is no data.")
    if few := [row.name for row in comparison.classes if 0 < row.examples < FEW_EXAMPLES]:
        said.append(f"There are fewer than {FEW_EXAMPLES} examples of {_listed(few)}. Label more to be surer.")
    if len({model.hardware for model in comparison.models if model.hardware}) > 1:
        said.append("The models were timed on different hardware, so their speeds cannot be compared.")
    return said
