"""A saved station to and from TOML. Reading a file stores nothing, and opens no path that it names."""

from pathlib import PurePosixPath

import tomlkit
from pydantic import BaseModel, Field, ValidationError

from flawline.errors import UserError, describe_invalid
from flawline.inference.line.settings import LineSettings
from flawline.inference.lookup import definition_of, station_model
from flawline.inference.models import StationRevision
from flawline.inference.stations import with_models
from flawline.platform.models import Project
from flawline.training.registry import PRODUCTION
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.toml_file import LINE_TABLE, from_document, parse_document, to_toml

SUFFIX = ".toml"


class LoadedStation(BaseModel):
    definition: StationDefinition
    line: LineSettings | None = Field(description="The file's folders and addresses, for administrators.")
    notes: list[str] = Field(description="What was not taken as the file has it.")


def write_station_file(revision: StationRevision, *, with_line: bool) -> str:
    """Models are named with their project, so that commands find them. Each product is a file beside this one."""
    station = revision.station
    text = to_toml(with_models(definition_of(revision), lambda typed: f"{station.project.name}/{typed}"))
    line = LineSettings.model_validate(station.line).model_dump(mode="json", exclude_defaults=True)
    if not (with_line and line):
        return text
    for product in line.get("products", ()):
        product["station"] += SUFFIX
    return f"{text}\n{tomlkit.dumps({LINE_TABLE: line})}"


def load_station_file(project: Project, name: str, text: str, *, with_line: bool) -> LoadedStation:
    document, notes = parse_document(text.encode(), name), []

    def own_model(typed: str) -> str:
        if typed.removeprefix(f"{project.name}/") == PRODUCTION:
            return PRODUCTION
        try:
            return station_model(project, typed).label
        except UserError:
            notes.append(f"“{typed}” is no model of this project, so the production model takes its place.")
            return PRODUCTION

    definition = with_models(from_document(document, name), own_model)
    if LINE_TABLE in document:
        notes.append("The file's folders and addresses were left out. An administrator can load them under Line.")
    line = _line(document[LINE_TABLE], name) if with_line and LINE_TABLE in document else None
    return LoadedStation(definition=definition, line=line, notes=notes)


def _line(table: object, name: str) -> LineSettings:
    try:
        line = LineSettings.model_validate(table)
    except ValidationError as error:
        raise UserError(f"The [{LINE_TABLE}] table of {name} is not valid: {describe_invalid(error)}") from None
    products = [
        product.model_copy(update={"station": PurePosixPath(product.station).name.removesuffix(SUFFIX)})
        for product in line.products
    ]
    return line.model_copy(update={"products": products})
