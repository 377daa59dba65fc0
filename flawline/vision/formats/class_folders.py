"""One folder for each class: which folders name one, and which hold good parts."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import dropwhile

from flawline.vision.formats import names
from flawline.vision.formats.report import ClassFolder
from flawline.vision.formats.survey import Survey

_GOOD = re.compile(
    r"good|ok(ay)?|normal|pass(ed)?|accept(ed)?|flawless|intact|sound|(defect|flaw)?free|undamaged"
    r"|(no|non|not|without)(defects?|defective|flaws?|faults?|damaged?)|gut|io|良品?|好品?|ok品|合格品?|正常|无缺陷|無缺陷"
)
# These may also name a lighting, a severity or a weld's pass, so they do not speak for the folders in them.
_VAGUE = re.compile(r"normal|pass|free|sound|io")
_FILLER = {"image", "images", "img", "imgs", "part", "parts", "sample", "samples", "train", "test", "val"}
# Folders that tell where or when a picture was taken.
_OCCASION = re.compile(
    r"(cam(era)?|line|batch|lot|part|day|week|shift|run|station|session|set|view|serial|sn)([ _-]?\d+|[ _-][a-z]\d*)"
    r"|[\d _.-]{4,}|(mon|tues|wednes|thurs|fri|satur|sun)day|new folder.*|top|bottom|left|right|front|back|side"
)
_NUMBERED_CLASS = re.compile(r"(class|type|defect|category|grade|cls|c)?[ _-]?\d{1,3}")


def _words(name: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]+", name.lower()) if word not in _FILLER]


def good_names(classes: Collection[str]) -> set[str]:
    """Those that mean a good part. Words that all share do not count, as in ok_front and def_front."""
    words = {name: _words(name) for name in classes}
    shared = set.intersection(*map(set, words.values())) if len(words) > 1 else set()
    shared -= {"not", "no", "non"}
    good = set()
    for name, own in words.items():
        rest = "".join(word for word in own if word not in shared)
        # normal_crack and free_edge are defects.
        if _GOOD.fullmatch("".join(own)) or rest in ("ok", "good") or (own[-1:] == [rest] and _GOOD.fullmatch(rest)):
            good.add(name)
    return good


def survey_all(survey: Survey) -> None:
    """Settle `listed_classes`: a table's word on an image goes before its folder's."""
    options, listed = survey.options, survey.listed_classes
    chosen = {names.fold(name) for name in options.good_folders or ()}
    by_folder = _classes_of_folders(survey, {names.folder_of(image) for image in survey.images}, chosen)
    for image in survey.images:
        if image not in listed and (name := by_folder.get(names.folder_of(image))):
            listed[image] = name
    counts = Counter(name for classes in listed.values() for name in classes)
    good = good_names(counts) if options.good_folders is None else {n for n in counts if names.fold(n) in chosen}
    for image, classes in listed.items():
        if not good.isdisjoint(classes):
            listed[image] = tuple(name for name in classes if name not in good)
    masks = any(claim.format == "masks" for claims in survey.claims.values() for claim in claims)
    in_use = not survey.has_label_files or masks or options.folders_are_classes
    survey.report.class_folders = [
        ClassFolder(name=name, images=counts[name], good=name in good)
        for name in sorted(counts, key=names.natural)[:1000]
        if in_use or good
    ]


def _classes_of_folders(survey: Survey, folders: set[str], chosen: set[str]) -> dict[str, tuple[str]]:
    """The deepest part of each folder's path that can be a class."""
    forced = survey.options.folders_are_classes
    if forced is False:
        return {}
    paths = {folder: list(filter(_says_something, folder.split("/"))) for folder in folders}
    parts = {part for path in paths.values() for part in path}
    # A folder that holds everything is the name of the data set.
    wrappers = parts.intersection(*paths.values())
    skipped = _occasions(parts) | (wrappers - good_names(wrappers))
    skipped = set() if forced else {part for part in skipped if names.fold(part) not in chosen}
    skipped |= _below_good(paths.values(), parts - wrappers, chosen)
    found = {}
    for folder, path in paths.items():
        if survey.options.group_by_folder and len(path) > 1:
            path = path[:-1]
        if path := [part for part in path if part not in skipped]:
            found[folder] = (path[-1],)
    classes = {name for (name,) in found.values()}
    # A lone folder is usually just the name of the data set.
    if len(classes) == 1 and not (forced or chosen or good_names(classes)):
        return {}
    return found


def _below_good(paths: Collection[list[str]], parts: set[str], chosen: set[str]) -> set[str]:
    """What divides the good parts is no defect: OK/flange and NG/flange show one product."""
    good = {part for part in parts if (names.fold(part) in chosen if chosen else good_names([part]))}
    outer = good if chosen else {part for part in good if not _VAGUE.fullmatch("".join(_words(part)))}
    below = {part for path in paths for part in dropwhile(lambda part: part not in outer, path)}
    return below - good


def _says_something(part: str) -> bool:
    word = part.lower()
    return not (names.IMAGE_FOLDER.fullmatch(word) or names.PLAIN_FOLDER.fullmatch(word) or names.split_named(word))


def _occasions(parts: set[str]) -> set[str]:
    """Folders such as cam2 or 2024-03-04, and any that differ only by a number."""
    patterns = {part: re.sub(r"\d+", "0", part.lower()) for part in parts}
    repeats = Counter(patterns.values())
    return {
        part
        for part, pattern in patterns.items()
        if _OCCASION.fullmatch(part.lower())
        or (
            repeats[pattern] > 1
            and not _NUMBERED_CLASS.fullmatch(part.lower())
            and not good_names([part])
            and "0" in pattern
        )
    }
