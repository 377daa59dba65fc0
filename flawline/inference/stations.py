"""Creating, saving and deleting stations."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pkgutil import resolve_name
from typing import Any

import orjson
from django.db import transaction
from django.db.models import QuerySet

from flawline.annotations.class_map import ClassMap
from flawline.errors import SavedMeanwhile, UserError
from flawline.inference.line.settings import LineSettings
from flawline.inference.lookup import NoProductionModel, class_lists, station_model, station_models
from flawline.inference.models import Station, StationRevision
from flawline.inference.models.stations import MAX_NAME
from flawline.inference.watch.live import check_stopped
from flawline.inference.watch.retention import thin_out
from flawline.platform import audit
from flawline.platform.models import Job, Project, User
from flawline.platform.projects import lock_project
from flawline.training.models import RegisteredModel
from flawline.training.registry import PRODUCTION
from flawline.vision.spots.settings import BRIGHT, DARK
from flawline.vision.station.definition import StationDefinition

MAX_STATIONS = 500  # in one project


def inspector_for(project: Project, definition: StationDefinition) -> Any:
    """On warm models. It is imported on first use, as OpenCV would otherwise weigh on every web process."""
    return resolve_name("flawline.vision.station.inspector:Inspector")(definition, station_models(project))


def create_station(project: Project, definition: StationDefinition, *, user: User | None = None) -> Station:
    _check_runs(project, definition)
    with transaction.atomic():
        lock_project(project)
        if project.stations.count() >= MAX_STATIONS:
            raise UserError(f"A project takes at most {MAX_STATIONS} stations.")
        station = project.stations.create(name=_free_name(project, definition.name))
        _add_revision(station, definition, None, "", user)
    return station


def save_station(
    station: Station, definition: StationDefinition, base: int, *, note: str = "", user: User | None = None
) -> StationRevision:
    """`base` is the number of the revision that the caller started from."""
    _check_runs(station.project, definition)
    with transaction.atomic():
        _lock(station)
        latest = station.latest()
        if latest.number != base:
            who = latest.author.username if latest.author else "Someone"
            raise SavedMeanwhile(f"{who} has saved revision {latest.number} meanwhile.")
        if definition.name.strip() != station.name:
            _rename(station, _free_name(station.project, definition.name))
        return _add_revision(station, definition, latest, note, user)


def delete_station(station: Station, *, confirmation: str) -> None:
    """With its revisions, its scores and its verdicts."""
    _check_deletable(station, confirmation)
    thin_out([station])
    with transaction.atomic():
        _lock(station)
        _check_deletable(station, confirmation)
        _scorings(station).delete()
        station.delete()
        audit.record(audit.Event.STATION_DELETED, station.name, station.project)


def end_stations(project: Project) -> None:
    """Before their project is deleted."""
    for station in project.stations.all():
        check_stopped(station)
    thin_out(project.stations.all())


def _check_deletable(station: Station, confirmation: str) -> None:
    if confirmation != station.name:
        raise UserError("To delete a station and its verdicts for good, give its exact name.")
    check_stopped(station)
    if hosts := _hosts_of(station):
        raise UserError(f"This station is a product of “{hosts[0].name}”. An administrator must remove it there first.")
    if _scorings(station).filter(state__in=Job.UNFINISHED).exists():
        raise UserError("This station is being scored. Cancel that first.")


def _scorings(station: Station) -> QuerySet[Job]:
    return station.project.jobs.filter(kind="score", params__station=station.pk)


def line_stamp(station: Station) -> str:
    """Changes whenever the line settings do."""
    return hashlib.sha256(orjson.dumps(station.line)).hexdigest()[:16]


@transaction.atomic
def save_line(station: Station, settings: LineSettings, stamp: str) -> None:
    """Only for administrators. `stamp` is that of the settings that the caller started from."""
    _lock(station)
    if stamp != line_stamp(station):
        raise SavedMeanwhile("Someone has changed these settings meanwhile. Load the page again to see them.")
    others = set(station.project.stations.exclude(pk=station.pk).values_list("name", flat=True))
    for product in settings.products:
        if product.station not in others:
            raise UserError(f"Product {product.number}: this project has no other station “{product.station}”.")
    before = LineSettings().model_dump(mode="json", exclude_none=True) | station.line
    station.line = settings.model_dump(mode="json", exclude_none=True)
    station.save(update_fields=["line"])
    # By name only: owners read the log, and folders and addresses are for administrators.
    if changed := [name for name in LineSettings.model_fields if station.line.get(name) != before.get(name)]:
        audit.record(audit.Event.LINE_CHANGED, station.name, station.project, settings=changed)


def with_models(definition: StationDefinition, rename: Callable[[str], str]) -> StationDefinition:
    """A copy in which each step's model is named by `rename`."""
    names, document = {typed: rename(typed) for typed in definition.model_names}, definition.model_dump()
    for step in (step for view in document["views"] for step in view["steps"] if "model" in step):
        step["model"] = names[step["model"]]
    return StationDefinition.model_validate(document)


def _named_models(project: Project, definition: StationDefinition) -> dict[str, RegisteredModel]:
    """All but the production model, which is not one for good."""
    typed = (name for name in definition.model_names if name.rpartition("/")[2].strip() != PRODUCTION)
    return {name: station_model(project, name) for name in typed}


def _check_runs(project: Project, definition: StationDefinition) -> None:
    """A station may be set up before its first model is promoted."""
    with suppress(NoProductionModel):
        inspector_for(project, definition)


def _add_revision(
    station: Station, definition: StationDefinition, latest: StationRevision | None, note: str, user: User | None
) -> StationRevision:
    # A model gets its number, so that the next one trained under that name does not reach the line unasked.
    models = _named_models(station.project, definition)
    pinned = with_models(definition, lambda typed: models[typed].label if typed in models else PRODUCTION)
    document = pinned.model_dump(mode="json", exclude_none=True) | {"name": station.name}
    class_ids = _class_ids(station.project, document)
    if latest and (latest.definition, latest.class_ids) == (document, class_ids):
        return latest
    station.named_models.set(models.values())
    number = latest.number + 1 if latest else 1
    return station.revisions.create(number=number, definition=document, class_ids=class_ids, note=note, author=user)


def _class_ids(project: Project, document: dict[str, Any]) -> dict[str, int]:
    known = {row.name: row.pk for row in ClassMap.of(project).current if row.name not in (DARK, BRIGHT)}
    named = {name for listed in class_lists(document) for name in listed}
    return {name: key for name, key in known.items() if name in named}


def _lock(station: Station) -> None:
    lock_project(station.project)
    try:
        station.refresh_from_db(fields=["name", "line"])
    except Station.DoesNotExist:
        raise UserError(f"The station “{station.name}” has been deleted.") from None


def _free_name(project: Project, name: str) -> str:
    name = name.strip()
    if not 0 < len(name) <= MAX_NAME or not name.isprintable() or "/" in name:
        raise UserError(f"A station's name takes 1 to {MAX_NAME} printable characters, without /.")
    if project.stations.filter(name=name).exists():
        raise UserError(f"This project already has a station named “{name}”.")
    return name


def _hosts_of(station: Station) -> list[Station]:
    """The stations that can switch to this one as a product."""
    others = station.project.stations.exclude(pk=station.pk)
    return [other for other in others if any(one["station"] == station.name for one in other.line.get("products", ()))]


def _rename(station: Station, name: str) -> None:
    for host in _hosts_of(station):
        for product in host.line["products"]:
            if product["station"] == station.name:
                product["station"] = name
        host.save(update_fields=["line"])
    station.name = name
    station.save(update_fields=["name"])
