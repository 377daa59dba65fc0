"""Starting a label check, and choosing the images that it can fairly judge."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from pydantic import BaseModel, ConfigDict, Field

from flawline.annotations.duplicate_sets import near_duplicates
from flawline.annotations.models import Mark
from flawline.annotations.splitting import Candidate, assign_folds, find_clusters
from flawline.annotations.teamwork.queues import finished_images
from flawline.errors import UserError
from flawline.inference.triage.starting import refuse_while_running, runnable_model
from flawline.platform.jobs.lifecycle import create_job
from flawline.platform.models import Job, Project, User
from flawline.recipes.checks import FEWEST_TRAIN_IMAGES
from flawline.training.evaluation.selection import Id
from flawline.training.model_files import seen_by
from flawline.training.models import RegisteredModel
from flawline.training.runs import NewRun, choose_recipe

KIND = "label-check"
MOST_DOUBTED = 5000
DEFAULT_FOLDS = 3


class NewLabelCheck(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: Id | None = Field(default=None, description="A model's id. Without one, a model is trained for each fold.")
    folds: int | None = Field(default=None, ge=2, le=10, description=f"By default {DEFAULT_FOLDS}.")
    recipe: str | None = Field(default=None, description="Of the folds. By default, the one that suits the labels.")
    settings: dict[str, Any] | None = Field(default=None, description="Of each fold's training: see /api/recipes/.")
    top: int | None = Field(
        default=None, ge=1, le=MOST_DOUBTED, description="The most images to review. By default, a tenth."
    )
    include_test: bool | None = Field(default=None, description="Check the test split too. No fold learns from it.")


@dataclass(frozen=True)
class Scope:
    parts: list[set[int]]  # the images to check: for each fold, or else all in one
    learnable: set[int]  # those that other folds may train on
    left_out: dict[str, int]


@transaction.atomic
def _queued(project: Project, request: NewLabelCheck, subject: str, user: User | None) -> Job:
    refuse_while_running(project, KIND, "The labels are being checked.")
    params = {"request": request.model_dump(), "models": [request.model] if request.model else []}
    return create_job(KIND, project, params, user=user, subject=subject)


def create_check(project: Project, request: NewLabelCheck, user: User | None = None) -> Job:
    """A job that is not sent yet: hand it to `send` or `run_here`."""
    if request.model:
        if request.folds or request.recipe or request.settings:
            raise UserError("A check uses either a model, or folds with their recipe and settings.")
        model = runnable_model(project, request.model)
        task, subject = model.task, model.label
    else:
        recipe = choose_recipe(project, NewRun(recipe=request.recipe))
        recipe.parse(request.settings or {})
        request = request.model_copy(update={"recipe": recipe.name, "folds": request.folds or DEFAULT_FOLDS})
        task, subject = recipe.task, f"{recipe.name} in {request.folds} folds"
    scope_of(project, request)
    if task == "anomaly":
        raise UserError("An anomaly model knows no classes, so it cannot check labels. Choose another.")
    return _queued(project, request, subject, user)


def scope_of(project: Project, request: NewLabelCheck) -> Scope:
    """Copies of a picture and images of one group go together: a model that saw one knows the others."""
    alike = near_duplicates(project)
    rows = project.images.values_list("pk", "file_id", "group", "split")  # binned ones may have been seen too
    images = [
        Candidate(key, alike.get(file, file), group, split, False, frozenset()) for key, file, group, split in rows
    ]
    clusters = find_clusters(images)
    finished = set(finished_images().filter(project=project).values_list("pk", flat=True))
    if not finished:
        raise UserError(f"“{project.name}” has no finished labels to check.")
    # The next version will put a test image's unsplit copies and group in the test split too.
    near_test = (image for cluster in clusters if any(one.split == "test" for one in cluster) for image in cluster)
    test = finished & {image.id for image in near_test if image.split in ("test", "")}
    wanted = finished if request.include_test else finished - test
    left_out = {
        "unfinished": max(project.images.live().filter(labelled=True).count() - len(finished), 0),
        "test": len(finished - wanted),
        "seen": 0,
    }
    if not request.model:
        parts = _folds(project, clusters, wanted, request.folds or DEFAULT_FOLDS)
        _require_enough(parts, wanted - test)
        return Scope(parts, wanted - test, left_out)
    model = runnable_model(project, request.model)
    seen = {alike.get(digest, digest) for digest in _seen(model)}
    new = (cluster for cluster in clusters if seen.isdisjoint(image.digest for image in cluster))
    if not (unseen := wanted & {image.id for cluster in new for image in cluster}):
        raise UserError(
            f"{model.label} has seen every labelled image{' outside the test split' if left_out['test'] else ''}, "
            "and would only repeat their labels. Check with folds instead."
        )
    return Scope([unseen], set(), left_out | {"seen": len(wanted - unseen)})


def _seen(model: RegisteredModel) -> frozenset[str]:
    seen = seen_by(model)
    if not seen.train:
        raise UserError(f"It is not known which images {model.label} learnt from. Check with folds instead.")
    return seen.train | seen.val


def _folds(project: Project, clusters: list[list[Candidate]], wanted: set[int], count: int) -> list[set[int]]:
    classes = defaultdict(set)
    for image_id, class_id in Mark.objects.filter(label_class__project=project).values_list("image", "label_class"):
        classes[image_id].add(class_id)
    clusters = [kept for cluster in clusters if (kept := [image for image in cluster if image.id in wanted])]
    images = [image for cluster in clusters for image in cluster]
    for image in images:
        image.classes = frozenset(classes[image.id])
    assign_folds(clusters, count)
    return [part for fold in range(count) if (part := {image.id for image in images if image.split == str(fold)})]


def _require_enough(folds: list[set[int]], learnable: set[int]) -> None:
    fewest = min((len(learnable - fold) for fold in folds), default=0)
    if fewest <= FEWEST_TRAIN_IMAGES:
        raise UserError(
            f"Too few images to check: each fold needs {FEWEST_TRAIN_IMAGES + 1} others to learn from, outside the "
            f"test split and its own groups, and one would have {fewest}. Label more."
        )
