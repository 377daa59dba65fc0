"""A comparison as tables, as CSV, and as one HTML file that needs no server."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import astuple, dataclass
from typing import Any

import numpy as np
import orjson
from django.template.loader import render_to_string
from django.utils.timezone import now

from flawline.errors import UserError
from flawline.training.evaluation.sentences import points, span
from flawline.training.evaluation.wire import TITLES, ComparedModel, Comparison
from flawline.vision.formats.tables import csv_line, guarded
from flawline.vision.metrics.intervals import Difference, Estimate

_COLUMNS = 5  # models to a table, so that it fits the paper
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_LOOKS_LIKE_A_VALUE = re.compile(rf"true|false|(?=.*\d)[\d\s.,:/%$()+-]*(e|{_MONTH})?[\d\s.,:/+-]*", re.IGNORECASE)
_COLOURS = ("#4477aa", "#ee7733", "#228833", "#aa3377", "#33bbee")


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    difference: str = ""  # only a clear one
    verdict: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[tuple[str, list[Cell]]]


def _cell(figure: Estimate, difference: Difference | None = None) -> Cell:
    if difference is None or difference.verdict == "unclear":
        return Cell(points(figure.value), span(figure))
    return Cell(points(figure.value), span(figure), points(difference.value, "+"), difference.verdict)


def _gap(model: ComparedModel, index: int) -> Difference | None:
    return model.differences[index] if model.differences else None


def _title(name: str) -> str:
    return TITLES[name][0].upper() + TITLES[name][1:]


def class_table(comparison: Comparison, models: Sequence[ComparedModel]) -> Table:
    names, metric = [*(row.name for row in comparison.classes), "All classes"], comparison.metric
    rows = [(name, [_cell(m.figures[metric][i], _gap(m, i)) for m in models]) for i, name in enumerate(names)]
    return Table(f"{_title(metric)} by class", [model.name for model in models], rows)


def overall_table(comparison: Comparison, models: Sequence[ComparedModel]) -> Table:
    def measured(value: float | None, unit: str, scale: float = 1) -> Cell:
        return Cell("–" if value is None else f"{value / scale:,.1f}{unit}")

    first = models[0]
    rows = [
        (_title(name), [_cell(m.figures[name][-1], _gap(m, -1) if name == comparison.metric else None) for m in models])
        for name in first.figures
    ]
    rows += [(_title(name), [Cell(points(model.other_ap[name][-1])) for model in models]) for name in first.other_ap]
    rows += [
        (f"{_title(name)}, %", [_cell(model.parts[name], model.part_differences.get(name)) for model in models])
        for name in first.parts
    ]
    rows += [
        ("Latency", [measured(model.latency_ms, " ms") for model in models]),
        ("Images a second", [measured(model.images_per_second, "") for model in models]),
        ("Training time", [measured(model.training_seconds, " min", 60) for model in models]),
        ("Size", [measured(model.byte_count, " MB", 1e6) for model in models]),
    ]
    return Table("All classes together", [model.name for model in models], rows)


def _settings_table(comparison: Comparison, models: Sequence[ComparedModel]) -> Table:
    def shown(value: Any) -> Cell:
        return Cell("–" if value is None else value if isinstance(value, str) else orjson.dumps(value).decode())

    rows = [(name, [shown(model.settings[name]) for model in models]) for name in models[0].settings]
    return Table("Settings that differ", [model.name for model in models], rows)


def _confusion_table(comparison: Comparison, model: ComparedModel) -> Table:
    names, counts = [row.name for row in comparison.classes], {(a, p): count for a, p, count in model.confusion}
    sides = range(len(names) + 1)
    rows = [
        (name, [Cell(str(counts.get((a, p), "·"))) for p in sides]) for a, name in enumerate([*names, "False alarms"])
    ]
    return Table(f"{model.name}: labels (rows) and what it called them (columns)", [*names, "Missed"], rows)


def _curves(comparison: Comparison, models: Sequence[ComparedModel]) -> dict[str, Any]:
    def line(values: Sequence[float]) -> list[str]:
        return [f"{x:g},{100 - 100 * y:.1f}" for x, y in zip(np.linspace(0, 100, len(values)), values, strict=True)]

    def drawn(curve: list[list[float]], colour: str) -> dict[str, str]:
        return {
            "colour": colour,
            "line": " ".join(line(curve[0])),
            "band": " ".join(line(curve[1]) + line(curve[2])[::-1]),
        }

    coloured = list(zip(models, _COLOURS, strict=False))
    plots = {
        row.name: [drawn(curve, colour) for model, colour in coloured if (curve := model.curves[index])]
        for index, row in enumerate(comparison.classes)
        if row.examples
    }
    return {"legend": coloured, "plots": list(plots.items())}


def _require_figures(comparison: Comparison) -> None:
    if comparison.unevaluated:
        raise UserError("Evaluate all of the models on these images first.")


def html_report(comparison: Comparison) -> bytes:
    _require_figures(comparison)
    models = comparison.models
    batches = [models[start : start + _COLUMNS] for start in range(0, len(models), _COLUMNS)]
    matched = comparison.task != "parts"
    context = {
        "comparison": comparison,
        "made": now(),
        "baseline": next(model for model in models if model.id == comparison.baseline),
        "hardware": sorted({model.hardware for model in models} - {""}),
        "tables": [
            make(comparison, some) for make in (class_table, overall_table, _settings_table) for some in batches
        ],
        "curves": [_curves(comparison, some) for some in batches if matched],
        "confusions": [
            _confusion_table(comparison, model) for model in models if matched and len(comparison.classes) <= 30
        ],
    }
    return render_to_string("training/comparison.html", context).encode()


def _as_text(name: str) -> str:
    """Spreadsheets also turn 007 into 7, and 1-2 or MAR1 into dates."""
    return f"'{name}" if _LOOKS_LIKE_A_VALUE.fullmatch(name) else guarded(name)


def _csv_rows(comparison: Comparison, model: ComparedModel) -> Iterator[tuple[str, str, Estimate, Difference | None]]:
    for index, name in enumerate([*(row.name for row in comparison.classes), ""]):
        for metric, figures in model.figures.items():
            yield name, metric, figures[index], _gap(model, index) if metric == comparison.metric else None
        for kind, values in model.other_ap.items():
            yield name, kind, Estimate(values[index], None, None), None
        if name:
            yield name, "examples", Estimate(comparison.classes[index].examples, None, None), None
        if name and comparison.task != "parts":
            yield name, "threshold", Estimate(model.thresholds[index], None, None), None
    if model.task == "anomaly":
        yield "", "threshold", Estimate(model.thresholds[0], None, None), None
    for rate, figure in model.parts.items():
        yield "", rate, figure, model.part_differences.get(rate)
    for cost in ("latency_ms", "images_per_second", "training_seconds", "byte_count"):
        yield "", cost, Estimate(getattr(model, cost), None, None), None


def csv_report(comparison: Comparison) -> bytes:
    """One figure a row. An empty class is all classes together."""
    _require_figures(comparison)
    header = "model version split class metric value low high difference difference_low difference_high verdict"
    lines = [csv_line(header.split())]
    for model in comparison.models:
        for name, metric, figure, gap in _csv_rows(comparison, model):
            values = (*astuple(figure), *(astuple(gap) if gap else [None] * 4))
            cells = ["" if v is None else str(round(v, 4) if isinstance(v, float) else v) for v in values]
            cells[0] = cells[0] or points(None)  # a spreadsheet would take an empty cell for 0
            place = [_as_text(model.name), str(comparison.version), comparison.split, _as_text(name), metric]
            lines.append(csv_line([*place, *cells]))
    return "".join(lines).encode("utf-8-sig")  # the mark tells Excel that it is UTF-8


WRITERS: dict[str, Callable[[Comparison], bytes]] = {"csv": csv_report, "html": html_report}
