"""`split.csv` and its like: a row for each image, with its split, group or class."""

import csv
import io
import re

from flawline.vision.formats import names, text
from flawline.vision.formats.output import Output
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import FormatError
from flawline.vision.samples import Labels, Sample

_COLUMNS = {
    "file": re.compile(r"(file|image|img)_?(name|path|id|file)?|path|name"),
    "split": re.compile(r"split|set|subset|partition"),
    "group": re.compile(r"(group|part)(_?id)?"),
    "class": re.compile(r"(class|label|category)(_?name)?"),
    "tags": re.compile(r"tags"),
}
_BOX_COLUMNS = {"xmin", "x_min", "x1", "x", "bbox", "encodedpixels"}
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def _columns(header: list[str]) -> dict[str, str]:
    found = {role: [name for name in header if pattern.fullmatch(name)] for role, pattern in _COLUMNS.items()}
    found["file"].sort(key=lambda name: name == "name" or name.endswith("id"))
    return {role: columns[0] for role, columns in found.items() if columns}


def survey_file(survey: Survey, file: str, content: str) -> bool:
    rows = text.table(content, lambda header: "file" in (columns := _columns(header)) and len(columns) > 1)
    if rows is None:
        return False
    columns: dict[str, str] = {}
    missing = []
    for row in rows:
        if not columns and _BOX_COLUMNS & row.keys():
            survey.has_label_files = True
            survey.report.problem(file, "its shapes were not read: of tables, only VIA's CSV export can give shapes")
        columns = columns or _columns(list(row))
        cells = {role: _unguarded(row[column]) for role, column in columns.items()}
        with survey.reporting(file, cells["file"]):
            try:
                _take_row(survey, survey.pairing.by_path(file, cells["file"]), cells)
            except NoImage:
                missing.append(cells["file"])
    survey.report_missing(file, missing)
    return True


def _take_row(survey: Survey, image: str, cells: dict[str, str]) -> None:
    if cells.get("group"):
        survey.groups[image] = cells["group"]
    if cells.get("class") and cells["class"] not in (listed := survey.listed_classes.get(image, ())):
        survey.listed_classes[image] = (*listed, cells["class"])
    if cells.get("tags"):
        survey.listed_tags[image] = tags_from(cells["tags"])
    if cells.get("split"):
        split = names.split_named(cells["split"])
        if split is None:
            raise FormatError(f"the split {cells['split']} is not train, val or test")
        if survey.splits.setdefault(image, split) != split:
            raise FormatError(f"it is also listed for {survey.splits[image]}, where it stays")


def guarded(cell: str) -> str:
    """Text that a spreadsheet will not run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_line(cells: list[str]) -> str:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue()


def tags_text(labels: Labels) -> str:
    return csv_line([tag.label for tag in labels.tags]).strip() if labels.tags else ""


def tags_from(cell: str) -> list[str]:
    return [tag for tag in next(csv.reader([cell], skipinitialspace=True), []) if tag]


class SplitTable:
    """Carries what most formats have no place for."""

    def __init__(self, output: Output) -> None:
        self._file = output.stream("split.csv")
        self._file.write(csv_line(["file", "split", "group", "tags", "original"]).encode("utf-8-sig"))

    def add(self, path: str, sample: Sample, with_tags: bool) -> None:
        tags = tags_text(sample.labels) if with_tags and sample.labels else ""
        cells = path, sample.split or "", sample.group, tags, sample.name
        self._file.write(csv_line(list(map(guarded, cells))).encode())
