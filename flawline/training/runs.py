"""Starting, repeating and deleting runs."""

import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import orjson
from django.db import transaction
from django.db.models import Count
from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.class_map import ClassMap
from flawline.annotations.models import Mark, Version
from flawline.annotations.samples import version_entries
from flawline.annotations.teamwork.findings import changed_after_check
from flawline.annotations.versions import find_version, freeze_version
from flawline.errors import UserError
from flawline.platform import audit
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User
from flawline.recipes import RECIPES, Recipe, check_data, default_recipe, get_recipe
from flawline.recipes.checks import FEWEST_TRAIN_IMAGES
from flawline.recipes.table import recipe_for
from flawline.training.evaluation.selection import Id
from flawline.training.model_files import local_folder, seen_by
from flawline.training.models import RegisteredModel, Run
from flawline.training.registry import checked_name
from flawline.vision.model_folder import read_card

_SHAPING = ("heads", "head_width", "fpn", "p5_convolution", "pooling", "anchors", "anchor_sizes", "anchor_ratios")


class NewRun(BaseModel):
    model_config = ConfigDict(extra="forbid")

    recipe: str | None = Field(default=None, description="By default, the one that suits the labels.")
    settings: dict[str, Any] = Field(default_factory=dict, description="See /api/recipes/.")
    name: str | None = Field(default=None, description="The model's. By default, the recipe's.")
    version: Id | None = Field(default=None, description="A version's number. By default, the labels as they are now.")
    approved_only: bool | None = Field(default=None, description="Freeze only the images that a reviewer has approved.")
    start_from: Id | None = Field(default=None, description="The id of a model whose weights the run starts from.")


class Plan(NamedTuple):
    name: str
    recipe: Recipe
    settings: dict[str, Any]


def create_run(project: Project, request: NewRun, user: User | None = None) -> Run:
    """A run whose job is not sent yet: hand it to `send` or `run_here`."""
    recipe = choose_recipe(project, request)
    plans = [Plan(request.name or recipe.name, recipe, request.settings)]
    return create_runs(project, request, plans, user)[0]


def create_runs(project: Project, request: NewRun, plans: Sequence[Plan], user: User | None) -> list[Run]:
    """All or none, on one version. What can be refused is refused before a version is frozen."""
    start = start_model(project, request)
    plans = [checked_plan(plan, start) for plan in plans]
    version = _version(project, request, user)
    classes = ClassMap.thawed(version.classes).specs
    train, val = (
        [entry.sample.labels for entry in version_entries(version, split) if entry.sample.labels]
        for split in ("train", "val")
    )
    recipes = dict.fromkeys(plan.recipe for plan in plans)
    shared = list(_version_warnings(version, start))
    warnings = {recipe: check_data(recipe, classes, train, val) + shared for recipe in recipes}
    with transaction.atomic():
        return [
            project.runs.create(
                job=create_job("train", project, {}, user=user, subject=name),
                name=name,
                recipe=recipe.name,
                settings=settings,
                warnings=warnings[recipe],
                version=version,
                start_from=start,
            )
            for name, recipe, settings in plans
        ]


def choose_recipe(project: Project, request: NewRun) -> Recipe:
    """The one asked for, or else that of the model to start from, or else the one that suits the labels."""
    if request.recipe:
        return get_recipe(request.recipe)
    if start := start_model(project, request):
        alike = next(recipe for recipe in RECIPES.values() if recipe.task == start.task)
        return RECIPES.get(str(start.origin.get("recipe")), alike)
    if request.version:
        return default_recipe(entry.sample.labels for entry in version_entries(find_version(project, request.version)))
    marks = Mark.objects.filter(label_class__project=project, image__binned=None)
    kinds = Counter(dict(marks.values_list("kind").annotate(Count("pk"))))
    tagged = bool(kinds.pop(Mark.TAG, 0))
    return recipe_for(kinds, tagged)


def too_few_images(labelled: int) -> str:
    """The refusal that needs no look at the splits, or nothing."""
    if labelled > FEWEST_TRAIN_IMAGES:
        return ""
    return (
        f"Too few images to train: a run needs {FEWEST_TRAIN_IMAGES} labelled images in train and 1 in val, about "
        f"{FEWEST_TRAIN_IMAGES + 2} in all, and has {labelled}. Label or import more."
    )


def _version(project: Project, request: NewRun, user: User | None) -> Version:
    if request.version:
        if request.approved_only:
            raise UserError("A version is trained on whole. Ask for a version or for approved images, not both.")
        return find_version(project, request.version)
    if refusal := too_few_images(project.images.live().filter(labelled=True).count()):
        raise UserError(refusal)
    return freeze_version(project, user=user, approved_only=bool(request.approved_only))


def start_model(project: Project, request: NewRun) -> RegisteredModel | None:
    start = project.models.filter(pk=request.start_from).first() if request.start_from else None
    if request.start_from and not start:
        raise UserError(f"“{project.name}” has no model with the id {request.start_from} to start from.")
    return start


def _inherited(start: RegisteredModel, recipe: Recipe) -> dict[str, Any]:
    """Its weights suit the images as it saw them, and its own layers, so the settings of those carry over."""
    card = read_card(local_folder(start))
    if not recipe.can_start_from_model:
        raise UserError(f"{recipe.name} cannot start from an earlier model.")
    if card.task == "anomaly":
        raise UserError(f"{start.label} is an anomaly model, which has learnt no weights to start from.")
    if not card.backbone:
        raise UserError(f"{start.label} is no network, so it has no weights to start from.")
    settings = card.model_dump(mode="json", include={"preprocessing"}) if card.preprocessing else {}
    match card.origin:
        case {"chosen": {"image_size": int(size)}} | {"settings": {"image_size": int(size)}} if (
            card.task == "classification"
        ) == (recipe.task == "classification"):
            settings["image_size"] = size
    if card.origin.get("recipe") == recipe.name:
        for part in (card.origin.get("settings"), card.origin.get("chosen")):
            settings |= {key: part[key] for key in _SHAPING if key in part} if isinstance(part, dict) else {}
    return settings


def checked_plan(plan: Plan, start: RegisteredModel | None) -> Plan:
    settings = plan.recipe.parse((_inherited(start, plan.recipe) if start else {}) | plan.settings)
    given = settings.model_dump(mode="json", include=settings.model_fields_set)
    return Plan(checked_name(plan.name), plan.recipe, _without_auto(given))


def _version_warnings(version: Version, start: RegisteredModel | None) -> Iterable[str]:
    if not version.counts["test"]["images"]:
        yield "There is no test split, so the figures are from val. Val also chose the model, so they flatter it."
    test = version.items.filter(split="test").values_list("image", "revision__number")
    if changed := changed_after_check(version.project, test)[0]:
        yield f"A label check led to changes in {changed:,} of the test images, so the figures flatter the model."
    if start:
        held_out = version.items.exclude(split="train").values_list("file", flat=True)
        if known := len(seen_by(start).train.intersection(held_out)):
            yield f"{start.label} learned from {known:,} of this version's val and test images."


def _without_auto(settings: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


def repetition(run: Run) -> NewRun:
    """The same run again, with all that was chosen for it spelled out."""
    settings = _without_auto({"seed": get_recipe(run.recipe).parse({}).seed} | run.settings | run.chosen)
    return NewRun(
        recipe=run.recipe, settings=settings, name=run.name, version=run.version.number, start_from=run.start_from_id
    )


def command_for(run: Run) -> str:
    """`repetition` for a POSIX shell."""
    words = ["--recipe", run.recipe, "--version", str(run.version.number), "--name", run.name]
    words += ["--from", run.start_from.label] if run.start_from else []
    for key, value in repetition(run).settings.items():
        words += ["--set", f"{key}={value if isinstance(value, str) else orjson.dumps(value).decode()}"]
    project = run.project.name
    return shlex.join(["flawline", "train", *([*words, "--", project] if project[0] == "-" else [project, *words])])


@transaction.atomic
def delete_run(run: Run) -> None:
    if run.model:
        raise UserError(f"This run is the record of {run.model.label}. It goes when that model is deleted.")
    if not Job.objects.filter(pk=run.job_id).exclude(state__in=Job.UNFINISHED).delete()[0]:
        raise UserError("This run has not ended. Cancel it first.")
    audit.record(audit.Event.RUN_DELETED, run.pk, run.project)
