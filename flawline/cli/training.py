from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from flawline.cli.figures import print_figures
from flawline.cli.options import pairs
from flawline.cli.output import JsonFlag, err, out, print_json, progress_bar
from flawline.platform.jobs.running import run_here
from flawline.platform.models import Project
from flawline.platform.projects import find_project
from flawline.recipes import RECIPES
from flawline.training.downloads import write_model
from flawline.training.models import Run
from flawline.training.registry import find_model
from flawline.training.runs import NewRun, create_run
from flawline.training.serializers import RUNS, RunDetailSerializer
from flawline.vision.formats.output import open_output

RecipeOption = Annotated[
    str | None, typer.Option(help=f"One of {', '.join(RECIPES)}. By default, the one that suits the labels.")
]
Minutes = Annotated[float | None, typer.Option(help="Time to train for.")]
Epochs = Annotated[int | None, typer.Option(help="Passes over the train split.")]
SetOption = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Any setting: see `flawline recipes RECIPE`.")
]
VersionOption = Annotated[int | None, typer.Option(help="A version's number. By default, the labels as they are now.")]
ApprovedOnly = Annotated[bool, typer.Option("--approved-only", help="Only images that a reviewer has approved.")]
StartFrom = Annotated[str | None, typer.Option("--from", metavar="MODEL", help="Start from this model's weights.")]
Name = Annotated[str | None, typer.Option(help="The model's name. By default, the recipe's.")]


def train(
    project: str,
    recipe: RecipeOption = None,
    minutes: Minutes = None,
    epochs: Epochs = None,
    seed: Annotated[int | None, typer.Option(help="With the same steps, it gives the same model on a CPU.")] = None,
    settings: SetOption = None,
    version: VersionOption = None,
    approved_only: ApprovedOnly = False,
    start_from: StartFrom = None,
    name: Name = None,
    folder: Annotated[Path | None, typer.Option("--out", metavar="DIR", help="Also write the model folder.")] = None,
    json: JsonFlag = False,
) -> None:
    """Freeze a version, train a model, evaluate it and register it."""
    target = find_project(project)
    request = NewRun.model_validate(request_from(target, locals()))
    # Opened first, so that a folder which cannot be written costs no training.
    with open_output(folder) if folder else nullcontext() as output:
        run = run_in_terminal(create_run(target, request))
        assert run.model
        if output:
            write_model(run.model, output)
    if json:
        print_json(RunDetailSerializer(run).data)
    else:
        print_figures(run.model)
        out.print(f"\nRegistered as {run.model.label}" + (f" and written to {folder}." if folder else "."))


def request_from(project: Project, options: dict[str, Any]) -> dict[str, Any]:
    """The fields of a `NewRun`, from the options that `train` and `sweep` share."""
    flags = {key: options[key] for key in ("minutes", "epochs", "seed") if options.get(key) is not None}
    return {key: options[key] for key in NewRun.model_fields} | {
        "settings": pairs(options["settings"], "--set") | flags,
        "start_from": find_model(options["start_from"], project).pk if options["start_from"] else None,
    }


def run_in_terminal(run: Run) -> Run:
    for warning in run.warnings:
        err.print(f"Warning: {warning}")
    with progress_bar() as bar:
        run_here(run.job, bar)
    return RUNS.get(pk=run.pk)
