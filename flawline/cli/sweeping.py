from datetime import timedelta
from typing import Annotated, Any

import orjson
import typer

from flawline.cli import training
from flawline.cli.comparing import compare
from flawline.cli.options import pairs
from flawline.cli.output import JsonFlag, err
from flawline.errors import UserError
from flawline.platform.projects import find_project
from flawline.recipes import PRESETS
from flawline.training.forecast import forecast
from flawline.training.hardware import local_trainer
from flawline.training.sweeps import MAX_RUNS, NewSweep, cancel_sweep, create_sweep

_VARY_HELP = f"Values to try, between commas or as a JSON list. Each mix is one run, up to {MAX_RUNS}."


def sweep(
    project: str,
    preset: Annotated[str | None, typer.Option(help=f"One of {', '.join(PRESETS)}.")] = None,
    vary: Annotated[list[str] | None, typer.Option(metavar="KEY=A,B", help=_VARY_HELP)] = None,
    seeds: Annotated[str | None, typer.Option(metavar="A,B", help="Short for --vary seed=A,B.")] = None,
    recipe: training.RecipeOption = None,
    minutes: training.Minutes = None,
    epochs: training.Epochs = None,
    settings: training.SetOption = None,
    version: training.VersionOption = None,
    approved_only: training.ApprovedOnly = False,
    start_from: training.StartFrom = None,
    name: training.Name = None,
    json: JsonFlag = False,
) -> None:
    """Train several models on one version, and compare them. A run that fails does not stop the rest."""
    target = find_project(project)
    shared = training.request_from(target, locals())
    grid = {key: _values(text) for key, text in (pairs(vary, "--vary") | ({"seed": seeds} if seeds else {})).items()}
    request = NewSweep(**shared, preset=preset, vary=grid)
    started = create_sweep(target, request)
    runs, models = list(started.runs.order_by("id")), []
    try:
        expected = timedelta(seconds=round(forecast(target, request, local_trainer()).seconds))
        err.print(f"{len(runs)} runs, which should take roughly {expected}")
        for number, run in enumerate(runs, 1):
            err.print(f"Run {number} of {len(runs)}: {run.name}")
            try:
                models.append(training.run_in_terminal(run).model)
            except UserError as error:
                err.print(f"Error: {run.name}: {error}")
    finally:
        cancel_sweep(started)  # what an interruption has left waiting
    if trained := [model for model in models if model]:
        compare([f"{target.name}/{model.label}" for model in trained], json=json)
        ids = ",".join(str(model.pk) for model in trained)
        err.print(f"In the browser: /projects/{target.pk}/compare?models=[{ids}]")
    raise typer.Exit(len(trained) < len(runs))


def _values(text: str) -> list[Any]:
    if not text.startswith("["):
        return [value.strip() for value in text.split(",") if value.strip()]
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError as error:
        raise UserError(f"--vary has a list that is not valid JSON: {error}.") from None
