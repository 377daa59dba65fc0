"""Reading VIA 1 and 2: the JSON export, the project and the CSV export."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import msgspec

from flawline.vision.formats import text
from flawline.vision.formats.class_folders import good_names
from flawline.vision.formats.draft import Draft, box_at, polygon
from flawline.vision.formats.pairing import shared_end, split_in_name
from flawline.vision.formats.survey import Claim, Survey
from flawline.vision.formats.tables import tags_from
from flawline.vision.formats.text import MALFORMED, FormatError
from flawline.vision.formats.via_attributes import Attributes, offer
from flawline.vision.shapes import Shape

# File attributes by which our own exports say what VIA cannot.
GOOD_PART, TAGS = "good_part", "image_tags"
_BARE_NAME = re.compile(r'^([^"\n]*,[^"\n]*)(?=,-?\d+,"\{[^\n]*\}",\d+,\d+,"\{)', re.MULTILINE)


class _Entry(NamedTuple):
    raw: msgspec.Raw
    regions: Attributes
    file: Attributes


class _Rival(NamedTuple):
    shared_path: int
    has_regions: bool
    has_size: bool
    raw: msgspec.Raw


def recognises(document: text.Document) -> bool:
    entries = (text.members(raw) for raw in list(document.values())[:10] if text.is_object(raw))
    return "_via_img_metadata" in document or any("filename" in entry and "regions" in entry for entry in entries)


def survey_file(survey: Survey, file: str, document: text.Document) -> None:
    entries = text.members(document["_via_img_metadata"]) if "_via_img_metadata" in document else document
    survey_entries(survey, "via", file, entries.values(), text.parse(document.get("_via_attributes", "{}")))


def survey_csv(survey: Survey, file: str, content: str) -> bool:
    if "region_shape_attributes" not in re.sub(r"[ -]", "_", content[:10_000].lower()):
        return False
    # VIA does not quote a file name with a comma in it.
    rows = text.table(
        _BARE_NAME.sub(r'"\1"', content), lambda header: {"filename", "region_shape_attributes"} <= {*header}
    )
    if rows is None:
        return False
    by_name: dict[str, list[bytes]] = {}
    for row in rows:
        by_name.setdefault(row["filename"], []).append(msgspec.json.encode(row))
    entries = (_entry_of_rows(rows) for name in list(by_name) if name for rows in _by_file(by_name.pop(name)))
    survey_entries(survey, "via-csv", file, entries, {})
    return True


def _by_file(encoded: list[bytes]) -> list[list[dict[str, str]]]:
    """Rows under one name are of two files if their sizes differ and their region numbers repeat."""
    rows = [msgspec.json.decode(row) for row in encoded]
    if len({row.get("region_id") for row in rows}) == len(rows):
        return [rows]
    by_size: dict[str, list[dict[str, str]]] = {}
    for row in rows:
        by_size.setdefault(row.get("file_size", ""), []).append(row)
    return list(by_size.values())


def _entry_of_rows(rows: list[dict[str, str]]) -> msgspec.Raw:
    regions: list[Any] = []
    count = rows[0].get("region_count", "")
    for row in rows:
        try:
            shape, attributes = text.parse(row["region_shape_attributes"]), text.parse(row["region_attributes"] or "{}")
            if shape or count.strip("0.,"):
                regions.append({"shape_attributes": shape, "region_attributes": attributes})
        except MALFORMED:
            regions.append({"fault": "its row is cut short, or a cell is not valid JSON"})
    if count.isdecimal() and int(count) > len(regions):
        regions.append({"fault": f"the table has only {len(regions)} of this image's {count} rows"})
    entry = {"filename": rows[0]["filename"], "size": rows[0].get("file_size"), "regions": regions}
    with suppress(*MALFORMED):
        entry["file_attributes"] = text.parse(rows[0]["file_attributes"])
    return msgspec.Raw(msgspec.json.encode(entry))


def survey_entries(
    survey: Survey, format: str, file: str, entries: Iterable[msgspec.Raw], definitions: Mapping[str, Any]
) -> None:
    survey.has_label_files = True
    regions, of_file = Attributes(definitions.get("region") or {}), Attributes(definitions.get("file") or {})
    chosen: dict[str, _Rival] = {}
    for raw in entries:
        with survey.reporting(file):
            entry = text.parse(raw)
            with suppress(*MALFORMED):
                of_file.count(entry.get("file_attributes") or {})
            for region in _regions(entry) if isinstance(entry.get("regions"), dict | list) else ():
                with suppress(*MALFORMED):  # reported when the region is read
                    regions.count(region["region_attributes"])
            fits = partial(_has_size, survey, entry.get("size"))
            image = survey.pairing.by_path(file, path := entry["filename"], fits)
            # An image that was saved again, or a namesake from another folder, has a second entry.
            this = _Rival(shared_end(image, path), bool(entry.get("regions")), fits(image), raw)
            other = chosen.setdefault(image, this)
            if other is not this:
                worse, chosen[image] = sorted((this, other), key=lambda rival: rival[:3])
                if worse.has_regions:
                    raise FormatError(f"two entries fit {image}; the one nearest in path and byte size was used")
    _choose_class_attribute(survey, file, regions, of_file)
    for image, best in chosen.items():
        survey.claim(image, Claim(format, file, _read, _Entry(best.raw, regions, of_file)))


def _choose_class_attribute(survey: Survey, file: str, regions: Attributes, of_file: Attributes) -> None:
    wanted = survey.options.class_attribute
    file_attributes = [name for name in of_file.ranked() if name not in (GOOD_PART, TAGS)]
    regions.choose(wanted)
    if wanted and wanted not in regions.holders:
        if wanted in file_attributes:
            of_file.choose(wanted)
        elif regions.holders:
            survey.report.problem(file, f"it has no attribute {wanted}, so {regions.holders[0]} gave the classes")
    regions.declare(survey, file)
    offer(survey, regions.ranked() + file_attributes, of_file.holders + regions.holders)


def _has_size(survey: Survey, size: Any, image: str) -> bool:
    return image in survey.images and str(survey.files.size(image)) == str(size)


def _regions(entry: Any) -> list[Any]:
    regions = entry["regions"]
    return list(regions.values()) if isinstance(regions, dict) else text.listed(regions)


def _read(survey: Survey, claim: Claim, draft: Draft) -> None:
    source: _Entry = claim.entry
    entry = text.parse(source.raw)
    regions = _regions(entry)
    draft.split = split_in_name(claim.file)
    draft.add_each(regions, partial(_shapes, source.regions), "region")
    classes, draft.attributes = source.file.split(entry.get("file_attributes") or {})
    good = good_names(classes)
    for label in tags_from(str(draft.attributes.pop(TAGS, ""))) + [name for name in classes if name not in good]:
        draft.tag(label)
    draft.seen = draft.attributes.pop(GOOD_PART, "") == "yes" or bool(good)
    if not (regions or draft.seen or draft.tags):
        survey.report.empty_entries += 1
        draft.seen = survey.options.empty_is_good


def _shapes(attributes: Attributes, region: Any) -> list[Shape]:
    if "fault" in region:
        raise FormatError(region["fault"])
    classes, rest = attributes.split(region.get("region_attributes") or {})
    return [_shape(label, region["shape_attributes"], attributes=rest) for label in classes or [""]]


def _shape(label: str, fields: Any, **extra: Any) -> Shape:
    match fields["name"]:
        case "rect":
            return box_at(label, fields["x"], fields["y"], fields["width"], fields["height"], **extra)
        case "circle":
            return Shape.circle(label, (fields["cx"], fields["cy"]), fields["r"], **extra)
        case "ellipse":
            radii = fields["rx"], fields["ry"]
            return Shape.ellipse(label, (fields["cx"], fields["cy"]), radii, fields.get("theta") or 0, **extra)
        case "point":
            return Shape.through(label, "point", [(fields["cx"], fields["cy"])], **extra)
        case "polygon" | "polyline" as kind:
            xs, ys = text.listed(fields["all_points_x"]), text.listed(fields["all_points_y"])
            if len(xs) != len(ys):
                raise FormatError(f"it has {len(xs)} x values but {len(ys)} y values")
            points = zip(xs, ys, strict=True)
            return polygon(label, points, **extra) if kind == "polygon" else Shape.through(label, kind, points, **extra)
    raise FormatError(f"{fields['name']} is not one of VIA's shapes")
