"""Files that give names to class numbers, such as `classes.txt` and `data.yaml`."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from flawline.vision.formats import names
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import FormatError

# In one folder, the earliest is used.
_NAMES = (
    "classes.txt",
    "class_names.txt",
    "labelmap.txt",
    ".names",
    ".labels",
    "data.yaml",
    ".yaml",
    ".yml",
    "labels.txt",
)
_LIST = re.compile(r"(classes|class_names|labelmap|labels)\.txt|.*\.(names|labels|ya?ml)", re.IGNORECASE)
_COLOURED = re.compile(r"(.*):(\d+),(\d+),(\d+):.*")  # CVAT's labelmap.txt
_MAX_BYTES = 2**20
BACKGROUND = re.compile(r"_*(background|bg|unlabell?ed|void|背景)_*", re.IGNORECASE)

Colour = tuple[int, ...]


@dataclass(frozen=True)
class ClassList:
    file: str
    names: Mapping[int, str]  # empty if the file is broken
    colours: Mapping[Colour, int]
    conflict: str = ""  # why its numbers cannot be trusted


def is_class_list(file: str) -> bool:
    return _LIST.fullmatch(names.base_of(file)) is not None


class ClassLists:
    def __init__(self, survey: Survey, renumber: Callable[[ClassList], ClassList] = lambda listed: listed) -> None:
        in_folder: dict[str, list[ClassList]] = {}
        files = filter(is_class_list, survey.named(*_NAMES))
        for file in sorted(files, key=lambda file: [not file.lower().endswith(name) for name in _NAMES]):
            if (folder := names.folder_of(file)) in in_folder and _may_be_a_table(file):
                continue
            found: ClassList | None = ClassList(file, {}, {})
            with survey.reporting(file):
                found = read_list(file, survey.files.decode(survey.files.read(file, _MAX_BYTES), file))
            if found:
                in_folder.setdefault(folder, []).append(renumber(found))
        self._by_folder = {
            folder: replace(first, conflict=next(_conflicts(first, in_folder), ""))
            for folder, (first, *_) in in_folder.items()
        }
        lists = sorted(self._by_folder.values(), key=lambda listed: not listed.conflict)
        self._common = lists[0] if lists and all(other.names == lists[0].names for other in lists) else None

    def __bool__(self) -> bool:
        return bool(self._by_folder)

    def of(self, file: str) -> ClassList | None:
        """The list beside or above a label file, or else the one on which all folders agree."""
        while file:
            if (file := names.folder_of(file)) in self._by_folder:
                return self._by_folder[file]
        return self._common


def _may_be_a_table(file: str) -> bool:
    return names.base_of(file).lower() == "labels.txt"


def _conflicts(own: ClassList, in_folder: Mapping[str, list[ClassList]]) -> Iterator[str]:
    """With the lists beside and above it. A namesake above belongs to an outer data set, and colours need no order."""
    folder = own.file
    while folder and not own.colours:
        for other in in_folder.get(folder := names.folder_of(folder), ()):
            if other.colours or _may_be_a_table(other.file) or names.base_of(other.file) == names.base_of(own.file):
                continue
            for index, name in own.names.items():
                if _letters(name) != _letters(other.names.get(index, name)):
                    yield (
                        f"class {index} is “{name}” in {own.file} but “{other.names[index]}” in {other.file}. "
                        "Remove the wrong list, and import again"
                    )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def read_list(file: str, content: str) -> ClassList | None:
    if names.suffix_of(file) in (".yaml", ".yml"):
        return _read_yaml(file, content)
    # LabelImg, too, counts from the first name.
    lines = [_unquoted(line.strip()) for line in re.split(r"\r*\n|\r", content.strip())]
    if file.lower().endswith("labelmap.txt"):
        lines = [line for line in lines if not line.startswith("#")]
    lines = lines[1:] if lines[:1] == ["__ignore__"] else lines  # LabelMe numbers it -1
    coloured = {index: match for index, line in enumerate(lines) if (match := _COLOURED.fullmatch(line))}
    return ClassList(
        file,
        {index: coloured[index][1] if index in coloured else line for index, line in enumerate(lines) if line},
        {tuple(map(int, match.groups()[1:])): index for index, match in coloured.items()},
    )


def _unquoted(line: str) -> str:
    """A spreadsheet quotes a name with a comma in it."""
    return line[1:-1].replace('""', '"') if line[:1] == line[-1:] == '"' else line


def _read_yaml(file: str, content: str) -> ClassList | None:
    if "names" not in content:
        return None
    import yaml  # slow to load, and few data sets need it

    try:
        # All text, so that a class called No stays one.
        document = yaml.load(content.replace("\xa0", " ").expandtabs(2), yaml.BaseLoader)
    except yaml.YAMLError as error:
        raise FormatError(f"not valid YAML ({' '.join(str(error).split())})") from None
    if not isinstance(document, dict) or "names" not in document:
        return None
    if "kpt_shape" in document:
        raise FormatError("data sets of key points are not read")
    if not isinstance(listed := document["names"], list | dict):
        raise FormatError("its names are not a list")
    pairs = enumerate(listed) if isinstance(listed, list) else listed.items()
    return ClassList(file, {int(index): name.strip() for index, name in pairs}, {})
