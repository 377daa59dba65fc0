from pathlib import Path
from typing import Annotated, Any

import typer
from rich import box
from rich.table import Table
from rich.text import Text

from flawline.cli.options import pairs
from flawline.cli.output import JsonFlag, out, print_json, progress_bar
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project
from flawline.training.evaluation import comparing, reports
from flawline.training.evaluation.results import unevaluated
from flawline.training.evaluation.selection import ModelSelection, evaluation_job
from flawline.training.evaluation.wire import Comparison, ImportedPredictions, PredictionOptions
from flawline.training.registry import find_model
from flawline.vision.metrics.scorecard import Metric
from flawline.vision.samples import Split


def _help(name: str, *flags: str, **details: Any) -> Any:
    return typer.Option(*flags, help=PredictionOptions.model_fields[name].description, show_default=False, **details)


def compare(
    models: Annotated[
        list[str], typer.Argument(help="Registered models, or their folders. The first is the baseline.")
    ],
    version: Annotated[int | None, typer.Option(help="Its number. By default the first model's.")] = None,
    split: Annotated[Split | None, typer.Option(help="By default test, or val if there is no test split.")] = None,
    metric: Annotated[Metric | None, typer.Option(help="By default ap50, f1 for classifiers, or auroc.")] = None,
    csv: Annotated[Path | None, typer.Option(help="Also write every figure to this file.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write a report to this file.")] = None,
    json: JsonFlag = False,
) -> None:
    """Compare models class by class, on images that are new to all of them. Evaluates them if need be."""
    first = find_model(models[0])
    ids = [first.pk, *(find_model(typed, first.project).pk for typed in models[1:])]
    chosen, exam = ModelSelection(models=ids, version=version, split=split).resolve(first.project)
    if unevaluated(chosen, exam):
        with progress_bar() as bar:
            run_here(evaluation_job(chosen, exam), bar)
    comparison = comparing.compare(chosen, exam, metric)
    for path, write in ((csv, reports.csv_report), (html, reports.html_report)):
        if path:
            try:
                path.write_bytes(write(comparison))
            except OSError as error:
                raise UserError(f"{path} cannot be written: {error.strerror}.") from None
    if json:
        print_json(_by_class_name(comparison))
        return
    out.print("\n".join([comparison.headline, *comparison.details]))
    for make in (reports.class_table, reports.overall_table):
        out.print(_drawn(make(comparison, comparison.models)), soft_wrap=False)
    out.print(
        f"On {comparison.images:,} {comparison.split} images of version {comparison.version}, with 95% intervals."
    )
    for note in comparison.notes:
        out.print(note)


def _by_class_name(comparison: Comparison) -> dict[str, Any]:
    """The API's form, and beside it each metric as {class: value}."""
    document, names = comparison.model_dump(), [row.name for row in comparison.classes]
    for model in document["models"]:
        for metric, figures in model["figures"].items():
            model[metric] = {name: figure["value"] for name, figure in zip(names, figures, strict=False)}
        del model["curves"]
    return document


def _drawn(table: reports.Table) -> Table:
    drawn = Table(box=box.SIMPLE_HEAD)
    for number, title in enumerate([table.title, *table.columns]):
        drawn.add_column(Text(title), justify="right" if number else "left", overflow="fold")
    marks = {"better": ("better ", "green"), "worse": ("worse ", "red"), "": ""}
    for name, cells in table.rows:
        texts = (Text.assemble(marks[c.verdict], c.text, (c.interval and f" ({c.interval})", "dim")) for c in cells)  # type: ignore[arg-type]
        drawn.add_row(Text(name), *texts)
    return drawn


def import_predictions(
    project: str,
    paths: Annotated[list[Path], typer.Argument(help="Predictions, and the files that name their classes and images.")],
    name: Annotated[str, _help("name")],
    version: Annotated[int | None, _help("version")] = None,
    split: Annotated[list[str] | None, _help("splits", metavar="SPLIT")] = None,
    classes: Annotated[list[str] | None, _help("classes", "--class", metavar="NUMBER=NAME")] = None,
    boxes_only: Annotated[bool, _help("boxes_only", "--boxes-only")] = False,
    json: JsonFlag = False,
) -> None:
    """Register COCO results, YOLO text with scores or the output of `predict --json`, to compare like a model."""
    given = {"name": name, "version": version, "splits": split or None, "boxes_only": boxes_only}
    options = PredictionOptions.model_validate(given | {"classes": pairs(classes, "--class")})
    params = options.model_dump() | {"paths": [str(path.absolute()) for path in paths]}
    with progress_bar() as bar:
        report = ImportedPredictions(
            **run_here(create_job("predictions", find_project(project), params, subject=name), bar)
        )
    if json:
        print_json(report)
        return
    images = " and ".join(f"{count:,} {split}" for split, count in report.images.items())
    out.print("\n".join([f"{report.name}: {report.predictions:,} predictions on {images} images.", *report.notes]))
