"""Reading VIA 3's project and CSV export, by restating them as entries of VIA 2."""

import csv
import re
from collections.abc import Iterator
from typing import Any

import msgspec

from flawline.vision.formats import text, via
from flawline.vision.formats.draft import pairs
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import MALFORMED, FormatError, cause

_TYPES = {"2": "checkbox", "3": "radio", "4": "dropdown", "5": "image"}
_IMAGE = "2"


def recognises(document: text.Document) -> bool:
    return {"file", "metadata", "attribute"} <= document.keys()


def survey_file(survey: Survey, file: str, document: text.Document) -> None:
    files, views = text.parse(document["file"]), text.parse(document.get("view", "{}"))
    by_file: dict[str, list[msgspec.Raw]] = {fid: [] for fid in files}
    for key, raw in text.members(document["metadata"]).items():
        with survey.reporting(file, f"region {key}"):
            vid = text.label(text.parse(raw)["vid"])
            by_file[text.label(views[vid]["fid_list"][0]) if views else vid].append(raw)
    marks = []
    for fid, entry in files.items():
        if text.label(entry.get("type", _IMAGE)) == _IMAGE:
            path = entry.get("src") if text.label(entry.get("loc")) in ("2", "3") else ""
            marks.append((path or entry["fname"], by_file[fid]))
        else:
            survey.report.problem(file, f"{entry.get('fname')} is not an image")
    _survey(survey, file, marks, text.parse(document["attribute"]))


def survey_csv(survey: Survey, file: str, content: str) -> bool:
    definitions = re.search(r"ATTRIBUTE = [^\r\n]*", content[: 2**20])
    if not definitions or "CSV_HEADER = " not in content:
        return False
    line = definitions[0]
    # A spreadsheet cuts the line into cells, and takes the quotes off the first word of each.
    if re.search(r'[,;\t]"?anchor_id:', line):
        cells = next(csv.reader([f'"{line}' if '""aname""' in line else line], delimiter=max(",;\t", key=line.count)))
        line = ",".join(re.sub(r"^([^\"{}:]+):", r'"\1":', cell) for cell in cells)
    attributes = text.parse(line[line.index("{") : line.rindex("}") + 1])
    rows = text.table(content.replace("CSV_HEADER = ", "", 1), lambda header: "spatial_coordinates" in header)
    by_file: dict[str, list[msgspec.Raw]] = {}
    for row in rows or ():
        with survey.reporting(file, f"region {row['metadata_id']}"):
            fields = (row[key].encode() for key in ("temporal_coordinates", "spatial_coordinates", "metadata"))
            item = msgspec.Raw(b'{"z": %b, "xy": %b, "av": %b}' % tuple(fields))
            by_file.setdefault(text.parse(row["file_list"])[0], []).append(item)
    _survey(survey, file, list(by_file.items()), attributes)
    return True


def _survey(survey: Survey, file: str, marks: list[tuple[str, list[msgspec.Raw]]], attributes: Any) -> None:
    definitions: dict[str, Any] = {"region": {}, "file": {}}
    for attribute in attributes.values():
        definition = {
            "type": _TYPES.get(text.label(attribute.get("type")), "text"),
            "options": attribute.get("options"),
        }
        definitions["file" if attribute.get("anchor_id") == "FILE1_Z0_XY0" else "region"][attribute["aname"]] = (
            definition
        )
    via.survey_entries(survey, "via3", file, _entries(marks, attributes), definitions)


def _entries(marks: list[tuple[str, list[msgspec.Raw]]], attributes: Any) -> Iterator[msgspec.Raw]:
    for name, items in marks:
        regions: list[Any] = []
        of_file: dict[str, Any] = {}
        for raw in items:
            try:
                item = text.parse(raw)
                values = {
                    attributes[aid]["aname"]: str(value).split(",")
                    if text.label(attributes[aid].get("type")) == "2"
                    else value
                    for aid, value in item["av"].items()
                    if aid in attributes
                }
                if item.get("z"):
                    raise FormatError("it marks a time in a video")
                if item["xy"]:
                    regions.append({"shape_attributes": _shape(*item["xy"]), "region_attributes": values})
                else:
                    of_file |= values
            except MALFORMED as error:
                regions.append({"fault": cause(error)})
        yield msgspec.Raw(msgspec.json.encode({"filename": name, "regions": regions, "file_attributes": of_file}))


def _shape(kind: Any, *numbers: float) -> dict[str, Any]:
    xs, ys = numbers[::2], numbers[1::2]
    match int(kind), numbers:
        case 1, (x, y):
            return {"name": "point", "cx": x, "cy": y}
        case 2, (x, y, width, height):
            return {"name": "rect", "x": x, "y": y, "width": width, "height": height}
        case 3, (x, y, radius):
            return {"name": "circle", "cx": x, "cy": y, "r": radius}
        case 4, (x, y, rx, ry):
            return {"name": "ellipse", "cx": x, "cy": y, "rx": rx, "ry": ry}
        case 5 | 6 | 7 as path, _:
            return {"name": "polygon" if path == 7 else "polyline", "all_points_x": xs, "all_points_y": ys}
        case 8, _:
            return _shape(2, min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))
        case 9, (_, _, _, _, _, _):
            a, b, c = (complex(*point) for point in pairs(list(numbers)))
            ratio = (c - a) / (b - a)
            centre = a + (b - a) * (ratio - abs(ratio) ** 2) / (2j * ratio.imag)
            return _shape(3, round(centre.real, 3), round(centre.imag, 3), round(abs(centre - a), 3))
    raise FormatError(f"shape {kind} with {len(numbers)} numbers is not one of VIA's")
