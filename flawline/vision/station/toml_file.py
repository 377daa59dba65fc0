"""A station as TOML."""

import tomllib
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError

from flawline.errors import UserError
from flawline.vision.station.definition import StationDefinition
from flawline.vision.steps import Step

MAX_FILE_BYTES = 1_000_000
LINE_TABLE = "line"  # folders and addresses, which only `flawline station run` reads


def read_station(path: Path) -> StationDefinition:
    return from_document(read_document(path), str(path))


def from_toml(data: bytes, file: str) -> StationDefinition:
    """`file` is what errors call it."""
    return from_document(parse_document(data, file), file)


def read_document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            return parse_document(file.read(MAX_FILE_BYTES + 1), str(path))
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None


def parse_document(data: bytes, file: str) -> dict[str, Any]:
    if len(data) > MAX_FILE_BYTES:
        raise UserError(f"{file} is above the limit of {MAX_FILE_BYTES:,} bytes for a station.")
    try:
        return tomllib.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{file} is not UTF-8 text, as TOML must be.") from None
    except RecursionError:
        raise UserError(f"{file} is nested too deeply for a station.") from None
    except ValueError as error:
        raise UserError(f"{file} is not valid TOML: {error}.") from None


def from_document(document: dict[str, Any], file: str) -> StationDefinition:
    try:
        return StationDefinition.model_validate({key: value for key, value in document.items() if key != LINE_TABLE})
    except ValidationError as error:
        raise UserError(f"{file} is not a valid station: {describe_faults(error)}") from None


def describe_faults(error: ValidationError) -> str:
    """A definition's first few faults, each with its place counted from 1: "view 2, step 1, roi, width: ..."."""
    sentences = []
    for fault in error.errors(include_input=False)[:5]:
        place: list[str] = []
        for key in fault["loc"]:
            place.append(f"{place.pop().removesuffix('s')} {key + 1}" if isinstance(key, int) else f"{key:.60}")
        cause = {
            "extra_forbidden": "there is no such setting",
            "missing": "this is required",
            "union_tag_not_found": "it needs a kind",
            "union_tag_invalid": "the kind {tag!r:.60} is not one of {expected_tags}",
        }.get(fault["type"], "").format_map(fault.get("ctx", {})) or fault["msg"].removeprefix("Value error, ")
        sentences.append(f"{', '.join(place)}: {cause}." if place else f"{cause}.")
    return " ".join(sentences)


def to_toml(station: StationDefinition) -> str:
    """Settings at their defaults are left out, and each step and rule takes one line."""
    views = [
        view.model_dump(exclude_defaults=True, exclude={"steps", "rules"})
        | {key: _lines(entries) for key, entries in (("steps", view.steps), ("rules", view.rules)) if entries}
        for view in station.views
    ]
    return tomlkit.dumps(station.model_dump(exclude_defaults=True, exclude={"views"}) | {"views": views})


def _lines(entries: list[Any]) -> Any:
    array = tomlkit.array().multiline(True)
    array.extend(map(_inline, entries))
    return array


def _inline(entry: Step) -> Any:
    table = tomlkit.inline_table()
    table.update({"kind": entry.kind} | entry.model_dump(exclude_defaults=True))
    return table
