"""Splits and groups, from tables, lists of names, folders and name patterns."""

import re
from functools import lru_cache

from flawline.vision.formats import names
from flawline.vision.formats.draft import Draft
from flawline.vision.formats.pairing import NoImage
from flawline.vision.formats.survey import Survey
from flawline.vision.formats.text import tidy
from flawline.vision.samples import Split

MAX_GROUP_NAME = 200


def read_image_sets(survey: Survey) -> None:
    """Read `ImageSets/Main/train.txt`, Darknet's `train.txt` and their like."""
    lists = [file for file in survey.named(".txt") if names.split_named(names.stem_of(file))]
    if lists:  # test.txt may just be the labels of test.jpg
        taken = {claim.file for claims in survey.claims.values() for claim in claims if claim.format == "yolo"}
        lists = [file for file in lists if file not in taken]
    # trainval repeats train and val; Main goes before the lists of other tasks.
    for file in sorted(lists, key=lambda file: ("trainval" in file.lower(), "/main/" not in file.lower())):
        with survey.reporting(file):
            _read_list(survey, file)


def _read_list(survey: Survey, file: str) -> None:
    split = names.split_named(names.stem_of(file))
    home = re.sub(r"(?i)(^|/)ImageSets(/.*)?$", "", names.folder_of(file))
    source, missing = names.join(home, names.base_of(file)), []
    for line in filter(None, map(str.strip, survey.files.text(file).splitlines())):
        with survey.reporting(file, line):
            try:
                image = survey.pairing.by_path(source, line)
            except NoImage:
                missing.append(line)
                continue
            if split and survey.splits.setdefault(image, split) != split and "trainval" not in file.lower():
                survey.report.problem(file, f"{image} is also listed for {survey.splits[image]}, where it stays")
    survey.report_missing(file, missing)


def place(survey: Survey, image: str, draft: Draft) -> tuple[Split | None, str]:
    """An image's split and group. The user's choice goes first, then tables and lists, label files and folders."""
    folder, options = names.folder_of(image), survey.options
    group = _group_in(options.group_pattern, image) if options.group_pattern else ""
    if not group and options.group_by_folder:
        group = folder
    group = group or survey.groups.get(image) or draft.group
    split = survey.splits.get(image) or draft.split
    if split is None and not draft.placed:
        split = names.split_of_folder(folder)
    return split, "".join(filter(str.isprintable, tidy(group)))[-MAX_GROUP_NAME:]


@lru_cache(maxsize=8)
def _expression(pattern: str) -> re.Pattern[str]:
    """Each wildcard takes the least that it can and is never tried again, so no pattern can be slow."""
    start, *rest = re.split(r"(\*+|\{group\})", pattern)
    steps = [re.escape(start)]
    for wildcard, literal in zip(rest[::2], rest[1::2], strict=True):
        steps.append(("(.+?)" if wildcard == "{group}" else ".*?") + re.escape(literal))
    steps[-1] += r"\Z"
    return re.compile("".join(f"(?>{step})" for step in steps), re.IGNORECASE)


def _group_in(pattern: str, image: str) -> str:
    name = image if "/" in pattern else names.base_of(image)
    match = _expression(pattern).match(name if names.is_image(pattern) else name.rpartition(".")[0])
    return match[1] if match else ""
