"""Finding a saved station and its models. What a saved station names is never taken for a path."""

from copy import deepcopy
from typing import Any

from flawline.annotations.class_map import ClassMap
from flawline.errors import UserError
from flawline.inference.models import Station, StationRevision
from flawline.platform.models import Project
from flawline.training.model_files import check_runnable, current_names
from flawline.training.models import RegisteredModel
from flawline.training.registry import PRODUCTION, find_registered
from flawline.training.stages import production_model
from flawline.training.warm import warm_predictor
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.models import LoadedModel, LoadModel, Predicts
from flawline.vision.station.toml_file import from_document


class NoProductionModel(UserError):
    pass


def find_station(typed: str, project: Project | None = None) -> Station:
    """From `[PROJECT/]NAME`."""
    stations = (project.stations if project else Station.objects).select_related("project").order_by("pk")
    within, _, name = typed.strip().rpartition("/")
    named = {"name": name} | ({"project__name": within} if within else {})
    matches = list(stations.filter(**named)) if typed.isprintable() else []
    if len(matches) == 1:
        return matches[0]
    choices = ", ".join(f"{one.project.name}/{one.name}" for one in matches or stations[:20]) or "none yet"
    if matches:
        raise UserError(f"Several projects have a station “{name}”. Say which: {choices}.")
    raise UserError(f"“{typed}” is neither a station file nor a saved station. Saved stations: {choices}.")


def station_model(project: Project | None, typed: str) -> RegisteredModel:
    """The registered model that a step names, within the project if one is given."""
    model = production_model(project) if project and typed == PRODUCTION else find_registered(typed, project)
    if not model:
        raise NoProductionModel("No model is in production. Promote one, or choose a model in the station's step.")
    check_runnable(model)
    return model


def class_names(model: RegisteredModel) -> tuple[dict[str, str], set[str]]:
    """What the project calls the model's classes today, and which of its classes are no defect."""
    return current_names(model), {row.name for row in ClassMap.of(model.project).current if not row.defect}


def loaded_model(model: RegisteredModel, predictor: Predicts) -> LoadedModel:
    return LoadedModel(predictor, model.label, *class_names(model))


def station_models(project: Project | None) -> LoadModel:
    def load(typed: str) -> LoadedModel:
        model = station_model(project, typed)
        return loaded_model(model, warm_predictor(model))

    return load


def definition_of(revision: StationRevision) -> StationDefinition:
    return from_document(current_document(revision), f"Revision {revision.number} of “{revision.station.name}”")


def current_document(revision: StationRevision) -> dict[str, Any]:
    """Its rules follow a renamed class. They do not follow a merge, which could widen what a rule lets pass."""
    current = {row.pk: row.name for row in ClassMap.of(revision.project).current}
    names = {name: current[key] for name, key in revision.class_ids.items() if key in current}
    document = deepcopy(revision.definition)
    for listed in class_lists(document):
        listed[:] = [names.get(name, name) for name in listed]
    return document


def class_lists(document: dict[str, Any]) -> list[list[str]]:
    """The lists of class names within a definition's JSON."""
    entries = [entry for view in document["views"] for entry in (*view["steps"], *view.get("rules", ()))]
    return [entry[key] for entry in entries for key in ("classes", "only_if") if key in entry]
