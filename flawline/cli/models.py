from pathlib import Path
from typing import Annotated

import typer

from flawline.cli.comparing import compare
from flawline.cli.figures import print_figures
from flawline.cli.output import JsonFlag, err, out, print_json, progress_bar
from flawline.cli.tables import print_table
from flawline.errors import UserError
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project
from flawline.training import serializers, stages
from flawline.training.downloads import write_model
from flawline.training.evaluation.figures import ModelFigures
from flawline.training.evaluation.sentences import points
from flawline.training.evaluation.wire import TITLES
from flawline.training.models import RegisteredModel, Run
from flawline.training.promotion import evidence_for, promotion_exam
from flawline.training.registry import find_model, write_notes
from flawline.training.runs import command_for
from flawline.vision.formats.output import open_output

app = typer.Typer(
    name="model", help="The model registry.", add_completion=False, no_args_is_help=True, rich_markup_mode=None
)
Model = Annotated[str, typer.Argument(help="[PROJECT/]NAME[:NUMBER], or [PROJECT/]production.")]
Yes = Annotated[bool, typer.Option("--yes", help="Do not ask.")]


@app.command("list")
def list_(project: str, json: JsonFlag = False) -> None:
    """List a project's models, newest first."""
    models = list(serializers.MODELS.filter(project=find_project(project)).order_by("-id"))
    rows = serializers.ModelSummarySerializer(models, many=True, context=serializers.with_figures(models)).data
    if json:
        return print_json({"models": rows})
    cells = [
        (row["label"], row["stage"], row["version"] or "", _score(row["figures"]), row["created"][:10]) for row in rows
    ]
    return print_table(["Model", "Stage", "Version", "Score", "Date"], cells)


def _score(figures: ModelFigures | None) -> str:
    return f"{TITLES[figures.metric]} {points(figures.mean.value)} on {figures.split}" if figures else ""


@app.command()
def show(model: Model, json: JsonFlag = False) -> None:
    """Show a model's figures, origin and notes."""
    found = find_model(model)
    if json:
        return print_json(serializers.ModelDetailSerializer(found).data)
    print_figures(found)
    run = Run.objects.filter(model=found).first()
    facts = {"stage": found.stage, **found.origin, "repeat with": run and command_for(run), "notes": found.notes}
    return out.print("", *(f"{key}: {value}" for key, value in facts.items() if value), sep="\n")


@app.command()
def notes(model: Model, text: str) -> None:
    """Replace a model's notes."""
    write_notes(find_model(model), text)


@app.command()
def promote(
    model: Model, note: Annotated[str, typer.Option(help="Why, for the record.")] = "", yes: Yes = False
) -> None:
    """Show the change against the production model, class by class, and then take its place."""
    found = find_model(model)
    stages.check_promotable(found)
    production = stages.production_model(found.project)
    exam, obstacle = promotion_exam(found, production)
    if exam and production:
        compare([f"{found.project.name}/{production.label}", found.label], version=exam.version.number)
    else:
        print_figures(found)
        out.print(obstacle)
    if not yes:
        typer.confirm(f"Put {found.label} in production?", abort=True, err=True)
    stages.promote(found, production.pk if production else None, evidence=evidence_for(found, production), note=note)
    out.print(f"{found.label} is in production.")


@app.command()
def rollback(project: str) -> None:
    """Undo the last promotion."""
    if not (production := stages.production_model(find_project(project))):
        raise UserError(f"“{project}” has no model in production.")
    out.print(f"{stages.roll_back(production).model_label or 'No model'} is in production.")


@app.command()
def history(project: str, json: JsonFlag = False) -> None:
    """List the promotions, rollbacks and other changes of stage."""
    changes = find_project(project).stage_changes.select_related("author").order_by("id")
    rows = serializers.StageChangeSerializer(changes, many=True).data
    if json:
        return print_json({"changes": rows})
    columns = {"Change": "kind", "Model": "model_label", "Replaced": "replaced_label", "By": "author", "Note": "note"}
    cells = [[row["created"][:16].replace("T", " "), *(row[key] or "" for key in columns.values())] for row in rows]
    return print_table(["Time (UTC)", *columns], cells)


@app.command()
def archive(
    model: Model, undo: Annotated[bool, typer.Option("--undo", help="Make it a candidate again.")] = False
) -> None:
    """Put a model aside."""
    stages.set_archived(find_model(model), not undo)


@app.command()
def download(model: Model, path: Annotated[Path, typer.Argument(metavar="OUT", help="A folder or a .zip.")]) -> None:
    """Write a model's folder."""
    with open_output(path) as output:
        write_model(find_model(model), output)


@app.command()
def upload(
    project: str,
    path: Annotated[Path, typer.Argument(exists=True, help="A model's folder or zip.")],
    name: Annotated[str | None, typer.Option(help="By default, the name that it was trained under.")] = None,
    json: JsonFlag = False,
) -> None:
    """Check and register a model from another installation."""
    params = {"path": str(path.absolute()), "name": name}
    with progress_bar() as bar:
        result = run_here(create_job("model-upload", find_project(project), params, subject=path.name), bar)
    model = RegisteredModel.objects.get(pk=result["model"])
    if json:
        return print_json(serializers.ModelDetailSerializer(model).data)
    return out.print(f"Registered as {model.label}. {model.notes}".strip())


@app.command()
def delete(model: Model, yes: Yes = False) -> None:
    """Delete a model that is not in use, with its run and evaluations."""
    found = find_model(model)
    if not yes:
        typer.confirm(f"Delete {found.label} for good?", abort=True, err=True)
    stages.delete_model(found)
    err.print(f"Deleted {found.label}.")
