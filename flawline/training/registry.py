"""Naming, registering and finding models."""

import re
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Max, QuerySet

from flawline.errors import UserError
from flawline.platform.models import Project
from flawline.platform.projects import lock_project
from flawline.training.models import RegisteredModel, StageChange
from flawline.training.models.registry import MAX_NAME, MAX_NOTES
from flawline.training.typed_names import is_model_folder
from flawline.vision.model_folder import ModelCard, read_card

PRODUCTION = "production"
_TYPED = re.compile(r"(?:(?P<project>.+)/)?(?P<name>[^/:]+)(?::(?P<number>[0-9]{1,9}))?")


def checked_name(name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable() or {"/", ":"} & set(name):
        raise UserError(f"A model's name takes 1 to {MAX_NAME} printable characters, without / or :.")
    if name == PRODUCTION:
        raise UserError(f"“{PRODUCTION}” always means the model in production. Choose another name.")
    return name


@transaction.atomic
def register_model(project: Project, name: str, **fields: Any) -> RegisteredModel:
    """The next model of this name. A deleted model's number is not given again, since scripts and records name it."""
    name = checked_name(name)
    lock_project(project)
    last = project.models.filter(name=name).aggregate(last=Max("number"))["last"] or 0
    deleted = project.stage_changes.filter(kind=StageChange.Kind.DELETE, model_label__startswith=f"{name}:")
    used = [int(label.rpartition(":")[2]) for label in deleted.values_list("model_label", flat=True)]
    return project.models.create(name=name, number=max([last, *used]) + 1, **fields)


def write_notes(model: RegisteredModel, notes: str) -> None:
    if len(notes) > MAX_NOTES:
        raise UserError(f"A model's notes take at most {MAX_NOTES:,} characters.")
    model.notes = notes
    model.save(update_fields=["notes"])


def key_of(card: ModelCard) -> str | None:
    key = str(card.origin.get("key"))
    return key if re.fullmatch(r"[0-9a-f]{32}", key) else None


def find_model(typed: str, project: Project | None = None) -> RegisteredModel:
    """From `[PROJECT/]NAME[:NUMBER]`, `[PROJECT/]production`, or a registered model's folder."""
    if not is_model_folder(typed):
        return find_registered(typed, project, "neither a model folder nor a registered model")
    key = key_of(read_card(Path(typed)))
    if key and (model := _models(project).filter(key=key).order_by("id").first()):
        return model
    raise UserError(f"The model in {typed} is not registered here. Add it with `flawline model upload`.")


def find_registered(typed: str, project: Project | None, missing: str = "no registered model") -> RegisteredModel:
    """As `find_model`, but never a folder: for names that come over the network."""
    models = _models(project)
    matches = models.none()
    if typed.isprintable() and (parts := _TYPED.fullmatch(typed.strip())):
        named = {"stage": PRODUCTION} if parts["name"] == PRODUCTION else {"name": parts["name"]}
        wanted = {"project__name": parts["project"], "number": parts["number"]}
        matches = models.filter(**named, **{field: value for field, value in wanted.items() if value})
    newest = {model.project.name: model for model in matches.order_by("number")}
    if len(newest) > 1:
        choices = ", ".join(f"{name}/{model.label}" for name, model in newest.items())
        raise UserError(f"Several projects have a model “{typed}”. Say which: {choices}.")
    if not newest:
        known = ", ".join(model.label for model in models.order_by("-id")[:10]) or "none yet"
        raise UserError(f"“{typed}” is {missing}. The latest models: {known}.")
    return newest.popitem()[1]


def _models(project: Project | None) -> QuerySet[RegisteredModel]:
    return (project.models if project else RegisteredModel.objects).select_related("project")
