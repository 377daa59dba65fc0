"""A comparison in plain words. The page, the command and the report all say the same.

Each wording is marked for gettext, with named places so that a translation can order them as it needs.
"""

from collections.abc import Iterable, Sequence

from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from flawline.training.evaluation.wire import TITLES, ComparedModel, Comparison
from flawline.vision.metrics.decisions import PartMetric
from flawline.vision.metrics.intervals import Difference, Estimate

_MOST_MODELS = 3  # named in one list, as a sweep's names are long


def points(share: float | None, sign: str = "") -> str:
    return _("no data") if share is None else f"{100 * share:{sign}z.1f}".replace("-", "−")


def span(figure: Estimate | Difference) -> str:
    return "" if figure.low is None else _("{low} to {high}").format(low=points(figure.low), high=points(figure.high))


def listed(names: Iterable[str], most: int = 6) -> str:
    *others, last = names
    if len(others) >= most:
        others, last = others[: most - 1], _("{count} more").format(count=len(others) - most + 2)
    return _("{others} and {last}").format(others=", ".join(others), last=last) if others else last


def _stated(figure: Estimate | Difference, unit: str) -> str:
    return f"{points(figure.value, '+' if isinstance(figure, Difference) else '')}{unit} ({span(figure)})"


def headline(comparison: Comparison, leader: int, leads: Sequence[Difference]) -> str:
    """`leads` are by how much the model at `leader` is ahead of each model overall."""
    metric, best = _(TITLES[comparison.metric]), comparison.models[leader]
    mean = best.figures[comparison.metric][-1]
    facts = {"model": best.name, "metric": metric, "count": comparison.images, "split": comparison.split}
    if mean.value is None:
        return _("There is no {metric} to report on these {split} images.").format(**facts)
    rivals = [(model, lead) for model, lead in zip(comparison.models, leads, strict=True) if model is not best]
    if not rivals:
        wording = _("{model} scores {score} on {count:,} {split} images.")
        return wording.format(score=_stated(mean, f" {metric}"), **facts)
    level = [model for model, lead in rivals if lead.verdict != "better"]
    if not level:
        second, lead = min(rivals, key=lambda rival: rival[1].value or 0)
        wording = _("{model} is the best overall: {lead} ahead of {second}.")
        return wording.format(lead=_stated(lead, f" {metric}"), second=second.name, **facts)
    wording = _("No clear winner: {model} scores highest, {score} {metric}, but its lead over {level} could be chance.")
    said = [wording.format(score=points(mean.value), level=listed((m.name for m in level), _MOST_MODELS), **facts)]
    if behind := [model.name for model, lead in rivals if lead.verdict == "better"]:
        said.append(_("It is clearly ahead of {models}.").format(models=listed(behind, _MOST_MODELS)))
    return " ".join(said + _fastest([best, *level]))


def _fastest(models: Sequence[ComparedModel]) -> list[str]:
    if len({model.hardware for model in models}) > 1 or not models[0].hardware:
        return []
    first, second = sorted(models, key=lambda model: model.latency_ms or 0)[:2]
    clear = 1.3 * (first.latency_ms or 0) < (second.latency_ms or 0)  # timings vary from run to run
    wording = _("Of those that are level, {model} is the fastest, at {latency:.1f} ms.")
    return [wording.format(model=first.name, latency=first.latency_ms)] if clear else []


def details(comparison: Comparison) -> list[str]:
    base = next(model for model in comparison.models if model.id == comparison.baseline)
    if len(comparison.models) == 1:
        return [*_extremes(comparison, base), _on_parts(base)]
    said, level = [], []
    for model in (model for model in comparison.models if model is not base):
        on_parts = _against_on_parts(model)
        if on_parts or any(gap.verdict != "unclear" for gap in model.differences):
            said.append(" ".join([_against(comparison, model, base), *on_parts]))
        else:
            level.append(model)
    return [*said, _level_with(base, level)] if level else said


def _extremes(comparison: Comparison, model: ComparedModel) -> list[str]:
    rows = zip(comparison.classes, model.figures[comparison.metric], strict=False)
    ranked = sorted((figure.value, row.name) for row, figure in rows if figure.value is not None)
    if not ranked or ranked[0][0] == ranked[-1][0]:
        return []
    low, high = ranked[0][0], ranked[-1][0]
    worst, best = (listed(name for value, name in ranked if value == end) for end in (low, high))
    wording = _("It scores highest on {best} ({high}), and lowest on {worst} ({low}).")
    return [wording.format(best=best, high=points(high), worst=worst, low=points(low))]


def _on_parts(model: ComparedModel) -> str:
    rates = (
        (_("passes {share} of defective parts"), model.parts["escapes"]),
        (_("rejects {share} of good parts"), model.parts["false_rejects"]),
    )
    clauses = (wording.format(share=_stated(rate, "%")) for wording, rate in rates if rate.value is not None)
    return _("At its thresholds it {does}.").format(does=listed(clauses))


def _against(comparison: Comparison, model: ComparedModel, base: ComparedModel) -> str:
    unit, overall = f" {_(TITLES[comparison.metric])}", model.differences[-1]
    gaps = list(zip(comparison.classes, model.differences, strict=False))
    better, worse = (
        [f"{row.name}, {_stated(gap, unit)}" for row, gap in gaps if gap.verdict == verdict]
        for verdict in ("better", "worse")
    )
    if better and worse:
        wording = _("{model} is better than {base} on {better}, but worse on {worse}{rest}.")
    elif better:
        wording = _("{model} is better than {base} on {better}{rest}.")
    elif worse:
        wording = _("{model} is worse than {base} on {worse}{rest}.")
    elif overall.verdict == "better":
        wording = _("{model} is better than {base} overall, {gap}, though no single class shows a clear difference.")
    elif overall.verdict == "worse":
        wording = _("{model} is worse than {base} overall, {gap}, though no single class shows a clear difference.")
    else:
        return _level_with(base, [model])
    count = sum(gap.verdict == "unclear" and gap.value is not None for row, gap in gaps)
    rest = ngettext(
        "; no clear difference on the other class", "; no clear difference on the other {count} classes", count
    )
    return wording.format(
        model=model.name,
        base=base.name,
        better=listed(better or [""]),
        worse=listed(worse or [""]),
        gap=_stated(overall, unit),
        rest=rest.format(count=count) if count else "",
    )


def _level_with(base: ComparedModel, models: Sequence[ComparedModel]) -> str:
    return ngettext(
        "{models} shows no clear difference from {base} on any class.",
        "{models} show no clear difference from {base} on any class.",
        len(models),
    ).format(models=listed((model.name for model in models), _MOST_MODELS), base=base.name)


def _against_on_parts(model: ComparedModel) -> list[str]:
    wordings: dict[tuple[PartMetric, str], str] = {
        ("escapes", "better"): _("It has fewer escapes, {gap}."),
        ("escapes", "worse"): _("It has more escapes, {gap}."),
        ("false_rejects", "better"): _("It has fewer false rejects, {gap}."),
        ("false_rejects", "worse"): _("It has more false rejects, {gap}."),
    }
    return [
        wording.format(gap=_stated(model.part_differences[rate], _(" points")))
        for (rate, verdict), wording in wordings.items()
        if model.part_differences[rate].verdict == verdict
    ]
