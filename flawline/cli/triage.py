from typing import Annotated

import typer

from flawline.annotations.api.findings import FINDINGS, ListedFindingSerializer
from flawline.cli.options import pairs
from flawline.cli.output import JsonFlag, out, print_json, progress_bar
from flawline.cli.tables import print_table
from flawline.cli.training import Epochs, RecipeOption, SetOption
from flawline.errors import UserError
from flawline.inference.triage.label_check import DEFAULT_FOLDS, NewLabelCheck, create_check
from flawline.inference.triage.queue_order import NewQueueOrder, create_ordering, switch_off
from flawline.platform.jobs.running import run_here
from flawline.platform.projects import find_project
from flawline.training.registry import find_model

_SHOWN = 20
_LEFT_OUT = {"test": "in the test split", "seen": "that the model has seen", "unfinished": "still with a labeller"}


def order_queue(
    project: str,
    model: Annotated[str | None, typer.Option(help="Whose uncertainty counts. Without one, variety alone.")] = None,
    off: Annotated[bool, typer.Option("--off", help="Go back to the order of import.")] = False,
    json: JsonFlag = False,
) -> None:
    """Order the labelling queue by uncertainty and variety."""
    target = find_project(project)
    if off and model:
        raise UserError("Give either --model or --off.")
    if off:
        switch_off(target)
        result, words = {"images": 0, "unreadable": 0}, "The queue follows the order of import."
    else:
        request = NewQueueOrder(model=find_model(model, target).pk if model else None)
        with progress_bar() as bar:
            result = run_here(create_ordering(target, request), bar)
        words = f"Ordered {result['images']:,} images.{_unreadable(result['unreadable'])}"
    if json:
        print_json(result)
    else:
        out.print(words)


def check_labels(
    project: str,
    model: Annotated[str | None, typer.Option(help="In place of folds: it checks what it has never seen.")] = None,
    folds: Annotated[int | None, typer.Option(help=f"Models to train. By default {DEFAULT_FOLDS}.")] = None,
    recipe: RecipeOption = None,
    minutes: Annotated[float | None, typer.Option(help="Time to train each fold for.")] = None,
    epochs: Epochs = None,
    settings: SetOption = None,
    top: Annotated[int | None, typer.Option(help="The most images to review. By default, a tenth.")] = None,
    include_test: Annotated[bool, typer.Option("--include-test", help="Check the test split too.")] = False,
    json: JsonFlag = False,
) -> None:
    """Rank likely mistakes in the labels, and put the worst in the review queue."""
    target = find_project(project)
    budget = {key: value for key, value in (("minutes", minutes), ("epochs", epochs)) if value is not None}
    request = NewLabelCheck(
        model=find_model(model, target).pk if model else None,
        folds=folds,
        recipe=recipe,
        settings=pairs(settings, "--set") | budget,
        top=top,
        include_test=include_test,
    )
    with progress_bar() as bar:
        result = run_here(create_check(target, request), bar)
    findings = ListedFindingSerializer(
        FINDINGS.standing().filter(project=target).order_by("rank", "pk"), many=True
    ).data
    if json:
        print_json(result | {"findings": findings})
        return
    if findings:
        rows = (
            (one["rank"], one["image"]["name"], one["kind"].replace("_", " "), one["labelled_as"], one["seen_as"])
            for one in findings[:_SHOWN]
        )
        print_table(("Rank", "Image", "Doubt", "Labelled", "Seen"), ([cell or "" for cell in row] for row in rows))
    out.print(
        f"Checked {result['checked']:,} images, and put {result['doubted']:,} in the review queue."
        + _unreadable(result["unreadable"])
    )
    if reasons := [f"{count:,} {_LEFT_OUT[reason]}" for reason, count in result["left_out"].items() if count]:
        out.print(f"Left out: {', '.join(reasons)}.")


def _unreadable(count: int) -> str:
    return f" {count:,} could not be read." if count else ""
