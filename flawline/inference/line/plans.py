"""All that a runner takes from a station file or the database, as plain data. A copy lets it start without either."""

import hashlib
import os
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace
from pydantic import ValidationError

from flawline.errors import UserError, describe_invalid
from flawline.inference.line.settings import OWN_PRODUCT, LineSettings
from flawline.inference.lookup import class_names, definition_of, find_station, station_model
from flawline.inference.models import Station
from flawline.inference.models.verdicts import StationGone
from flawline.inference.station_tokens import tokens_of
from flawline.platform.models import ApiToken, Project
from flawline.platform.roles import Action, roles_that_may
from flawline.training.model_files import local_folder
from flawline.training.typed_names import is_model_folder
from flawline.vision.model_folder import CARD_FILE, ONNX_FILE, existing_file
from flawline.vision.station.toml_file import LINE_TABLE, from_document, read_document


class ModelPlan(Struct, frozen=True):
    folder: str
    stamp: str  # changes when the folder has to be loaded again
    title: str
    key: str = ""  # of a registered model
    names: dict[str, str] | None = None
    harmless: frozenset[str] | None = None


class ProductPlan(Struct, frozen=True):
    name: str
    revision: int = 0
    definition: str = ""
    models: dict[str, ModelPlan] = {}
    problem: str = ""  # why it has no definition


class Plan(Struct, frozen=True):
    key: str  # names the runner's folder
    station: int | None  # None for a file, whose verdicts are stored nowhere
    line: str
    products: dict[int, ProductPlan]
    tokens: frozenset[str]  # the digests of those that may send images

    @property
    def name(self) -> str:
        return self.products[OWN_PRODUCT].name

    @property
    def settings(self) -> LineSettings:
        return LineSettings.model_validate_json(self.line)

    def changed(self, changes: dict[str, Any]) -> "Plan":
        return replace(self, line=_settings(self.settings, changes, f"“{self.name}”").model_dump_json())


def digest(text: str) -> str:
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]


class StationFile:
    """Paths in the file start at its folder."""

    def __init__(self, path: Path, changes: dict[str, Any]) -> None:
        self._path, self.changes = path.resolve(), changes
        self.address = str(self._path)

    def read(self) -> Plan:
        line = _settings(read_document(self._path).get(LINE_TABLE, {}), self.changes, self.address)
        if folder := line.folder:
            paths = {key: str(self._beside(path)) for key in ("path", "move_to") if (path := getattr(folder, key))}
            line = line.model_copy(update={"folder": folder.model_copy(update=paths)})
        files = {OWN_PRODUCT: self._path} | {each.number: self._beside(each.station) for each in line.products}
        products = {number: self._product(path) for number, path in files.items()}
        tokens = _tokens(self._path) if line.http else frozenset()
        return Plan(f"file-{digest(self.address)}", None, line.model_dump_json(), products, tokens)

    def tokens(self) -> frozenset[str]:
        return _tokens(self._path)

    def _beside(self, path: str) -> Path:
        return self._path.parent / os.path.expanduser(path)  # noqa: PTH111 (Path's raises on a name such as ~a.toml)

    def _product(self, path: Path) -> ProductPlan:
        try:
            definition = from_document(read_document(path), str(path))
            models = {typed: _file_model(path.parent, typed) for typed in definition.model_names}
        except UserError as error:
            return ProductPlan(path.stem, problem=str(error))
        return ProductPlan(definition.name or path.stem, 0, definition.model_dump_json(), models)


class SavedStation:
    def __init__(self, typed: str, changes: dict[str, Any]) -> None:
        self.address, self.changes = typed, changes
        self.known: Plan | None = None  # once set, the station is followed through a change of name

    def read(self) -> Plan:
        stations = Station.objects.select_related("project")
        station = stations.filter(pk=self.known.station or 0).first() if self.known else find_station(self.address)
        if not station or (self.known and self.known.key != _key(station)):
            raise StationGone
        line = _settings(station.line, self.changes, f"“{station.name}”")
        others = {each.number: each.station for each in line.products}
        named = {each.name: each for each in stations.filter(project=station.project, name__in=others.values())}
        products = {OWN_PRODUCT: _saved_product(station)}
        for number, name in others.items():
            missing = ProductPlan(name, problem=f"The project has no station “{name}”.")
            products[number] = _saved_product(named[name]) if name in named else missing
        tokens = _tokens(station) if line.http else frozenset()
        return Plan(_key(station), station.pk, line.model_dump_json(), products, tokens)


def _key(station: Station) -> str:
    """Another database may give the same id to another station."""
    return f"{station.pk}-{digest(station.created.isoformat())}"


def _settings(line: Any, changes: dict[str, Any], owner: str) -> LineSettings:
    try:
        line = LineSettings.model_validate(line).model_dump()
        return LineSettings.model_validate(line | {key: (line[key] or {}) | new for key, new in changes.items()})
    except ValidationError as error:
        raise UserError(f"The line settings of {owner} are not valid. {describe_invalid(error)}") from None


def _tokens(station: Station | Path) -> frozenset[str]:
    """The station's own, administrators', and those of people who operate the project's stations."""
    tokens = ApiToken.objects.filter(user__is_active=True)
    allowed = tokens.filter(user__is_superuser=True)
    if isinstance(station, Station):
        operators = station.project.memberships.filter(role__in=roles_that_may(Action.OPERATE))
        allowed |= tokens.filter(user__in=operators.values("user"))
    return frozenset(key for rows in (allowed, tokens_of(station)) for key in rows.values_list("digest", flat=True))


def _saved_product(station: Station) -> ProductPlan:
    revision = station.latest()
    try:
        definition = definition_of(revision)
        models = {typed: _registered_model(station.project, typed) for typed in definition.model_names}
    except UserError as error:
        return ProductPlan(station.name, problem=str(error))
    return ProductPlan(station.name, revision.number, definition.model_dump_json(), models)


def _registered_model(project: Project | None, typed: str) -> ModelPlan:
    model = station_model(project, typed)
    names, harmless = class_names(model)
    try:
        folder = str(local_folder(model))
    except OSError as error:
        raise UserError(f"The files of {model.label} cannot be fetched: {error.strerror}.") from None
    return ModelPlan(folder, repr(model.thresholds), model.label, str(model.key), names, frozenset(harmless))


def _file_model(base: Path, typed: str) -> ModelPlan:
    if not is_model_folder(str(folder := base / typed)):
        return _registered_model(None, typed)
    stamp = [existing_file(folder, name).stat().st_mtime_ns for name in (CARD_FILE, ONNX_FILE)]
    return ModelPlan(str(folder.resolve()), repr(stamp), typed)
