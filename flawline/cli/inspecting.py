import os
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Annotated

import psutil
import typer

from flawline.cli.image_files import Paths, PictureFolder, image_files, read_image
from flawline.cli.output import JsonFlag, err, out, print_json, progress_bar
from flawline.cli.station_argument import StationArgument, open_station
from flawline.vision.station.inspector import Inspector
from flawline.vision.station.overlay import draw_overlay
from flawline.vision.station.parts import join_files
from flawline.vision.station.verdict import PartVerdict

_MOST_AT_ONCE = 4  # parts, since a large image takes hundreds of megabytes


def inspect(
    station: StationArgument,
    paths: Paths,
    overlays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Also draw what was found into this new folder.")
    ] = None,
    json: JsonFlag = False,
) -> None:
    """Give each part a station's verdict: pass, fail or error. The exit status is 0 if each part got one."""
    definition, load_model = open_station(station)
    inspector = Inspector(definition, load_model)
    folder = PictureFolder(overlays) if overlays else None
    files = image_files(paths)
    if "/" in definition.pattern:
        files = _with_folders(files.values(), definition.pattern.count("/"))
    parts, verdicts = join_files(definition, files), []
    with progress_bar() as bar, ThreadPoolExecutor(min(psutil.cpu_count(logical=False) or 1, _MOST_AT_ONCE)) as pool:
        for verdict in pool.map(
            lambda part: inspector.inspect_part(part, lambda name: files[name].read_bytes()), parts
        ):
            verdicts.append(verdict)
            bar.progress(len(verdicts), len(parts), "Inspecting")
            for view in verdict.views:
                if folder and view.size:
                    folder.write(view.file, draw_overlay(read_image(files[view.file]), view))
    if json:
        print_json({"parts": verdicts})
    else:
        _report(verdicts)


def _with_folders(paths: Iterable[Path], depth: int) -> dict[str, Path]:
    """Named so that each has the folders that the pattern reads, even those above the PATH that was given."""
    whole = [Path(os.path.normpath(path.absolute())) for path in paths]
    root = os.path.commonpath([path.parents[min(depth, len(path.parents) - 1)] for path in whole])
    return {path.relative_to(root).as_posix(): path for path in whole}


def _report(verdicts: list[PartVerdict]) -> None:
    for part in verdicts:
        name = f"{part.lot}/{part.id}" if part.lot else part.id
        out.print(" ".join([f"{name}: {part.verdict}.", *(reason.text for reason in part.reasons)]))
    counts = Counter(part.verdict for part in verdicts)
    err.print(f"{counts['pass']:,} pass, {counts['fail']:,} fail, {counts['error']:,} error")
