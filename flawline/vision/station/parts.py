"""Joining images into parts, and the verdict on a whole part."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from flawline.errors import UserError
from flawline.vision.station.definition import StationDefinition
from flawline.vision.station.pattern import compile_pattern
from flawline.vision.station.verdict import PartVerdict, Reason, ViewResult, outcome_of

MAX_ID = 255  # characters of a part's id, and of its lot
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


class ImageKey(NamedTuple):
    id: str
    view: str
    lot: str = ""


def identify(station: StationDefinition, file: str = "", *, id: str = "", view: str = "", lot: str = "") -> ImageKey:
    """Whose image this is. What a request gives wins over the file's name, whose folders are separated by /."""
    pattern, names = station.file_pattern, station.view_names
    path = PurePosixPath(file)
    tail = "/".join((*path.parts[:-1], path.stem)[-pattern.count("/") - 1 :])
    match = compile_pattern(pattern, names).fullmatch(tail)
    named = match.groupdict() if match else {}
    id, lot = id or named.get("id", ""), lot or named.get("lot", "")
    view = view or named.get("view", names[0] if len(names) == 1 else "")
    if not (id and view):
        what = f"The name {file:.300} does not fit the pattern {pattern}" if file else "An image needs an id and a view"
        raise UserError(f"{what}; the views are {', '.join(names)}.")
    if max(len(id), len(lot)) > MAX_ID or _UNPRINTABLE.search(id + lot):
        raise UserError(f"A part's id and lot take at most {MAX_ID} printable characters each.")
    for name in names:
        if name.casefold() == view.casefold():
            return ImageKey(id, name, lot)
    raise UserError(f"The station has no view {view:.60}; its views are {', '.join(names)}.")


def judge_part(
    station: StationDefinition, id: str, results: Sequence[ViewResult], lot: str = "", faults: Iterable[Reason] = ()
) -> PartVerdict:
    """A part passes only if each view came exactly once and passed. `faults` are the caller's own, as a timeout."""
    order = {name: place for place, name in enumerate(station.view_names)}
    views = sorted(results, key=lambda result: order.get(result.view, len(order)))
    reasons, seen = list(faults), Counter(result.view for result in views)
    for name in order:
        if not seen[name]:
            reasons.append(Reason.error("missing-view", f"No image of the view {name} came.", name))
        elif seen[name] > 1:
            reasons.append(Reason.error("repeated-view", f"{seen[name]} images of the view {name} came.", name))
    reasons += [reason for result in views for reason in result.reasons]
    return PartVerdict(id=id, lot=lot, verdict=outcome_of(reasons), reasons=reasons, views=views)


def misnamed_part(file: str, error: UserError) -> PartVerdict:
    """An image that belongs to no part is an error of its own, so that it cannot go unnoticed."""
    return PartVerdict(
        id=PurePosixPath(file).stem[:MAX_ID], verdict="error", reasons=[Reason.error("name", str(error))]
    )


@dataclass(slots=True)
class PartFiles:
    id: str
    lot: str = ""
    files: list[tuple[str, str]] = field(default_factory=list)  # view and file
    misnamed: UserError | None = None


def join_files(station: StationDefinition, files: Iterable[str]) -> list[PartFiles]:
    """The parts in a finished set of files, in the order of their first images."""
    groups: dict[object, PartFiles] = {}
    for file in files:
        try:
            key = identify(station, file)
        except UserError as error:
            groups[file] = PartFiles(file, files=[("", file)], misnamed=error)
        else:
            group = file if len(station.views) == 1 else (key.id, key.lot)
            groups.setdefault(group, PartFiles(key.id, key.lot)).files.append((key.view, file))
    return [part for group in groups.values() for part in _told_apart(group, station.file_pattern.count("/") + 1)]


def _told_apart(group: PartFiles, depth: int) -> list[PartFiles]:
    """If a view repeats, the id was used again in another folder, as in good/7_top.png and bad/7_top.png."""
    if len(dict(group.files)) == len(group.files):
        return [group]
    by_folder = defaultdict(list)
    for view, file in group.files:
        by_folder[PurePosixPath(file).parts[:-depth]].append((view, file))
    return [PartFiles(group.id, group.lot, files) for files in by_folder.values()]
