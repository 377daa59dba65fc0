"""Time import, export, lists, saves and start-up through the real command and API, beside Label Studio.

    python -m benchmarks.data VOC_FOLDER 1800 [--label-studio VENV]

The folder's images are repeated under new names, each with bytes of its own, to reach the size. Times are wall-clock,
and those of commands include their start-up. The two programs run one after the other.
"""

import argparse
import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

import psutil
from rich.console import Console
from rich.table import Table

from benchmarks.peers import label_studio
from benchmarks.serving import CLIENTS, Figure, Server, Usage, list_time, save_figures, watching
from flawline.vision.formats import names
from flawline.vision.formats.reading import read_dataset
from flawline.vision.formats.writing import write_dataset
from flawline.vision.samples import Sample
from tests.support.processes import free_port

COMMAND = [sys.executable, "-m", "flawline"]


def repeat(source: Path, size: int, folder: Path) -> list[str]:
    """Write a VOC folder of `size` images, and return its classes, the rarest first."""
    with read_dataset(source) as dataset:
        images = list(islice((image for image in dataset if image.labels), size))
    if not images:
        sys.exit(f"{source} has no labelled images.")
    # Decoders ignore what follows the end of an image.
    samples = (
        Sample(
            f"{number:06}_{names.base_of(image.name)}",
            image.info.size,
            lambda data=image.data + b"%d" % number: data,
            image.labels,
        )
        for number, image in zip(range(size), cycle(images), strict=False)
    )
    write_dataset("voc", samples, [], folder)
    counts = Counter(name for image in images for name in image.labels.classes)
    return sorted(counts, key=lambda name: (counts[name], name))


def fresh_environment(home: Path) -> dict[str, str]:
    """Keeps the command away from the user's own data folder, database and storage."""
    own = ("FLAWLINE_", "DATABASE_")
    kept = {name: value for name, value in os.environ.items() if name == "FLAWLINE_WEIGHTS" or not name.startswith(own)}
    return kept | {"FLAWLINE_HOME": str(home), "PYTHONPATH": str(Path(__file__).resolve().parents[1])}


def run(environment: dict[str, str], *arguments: object, stdin: str = "") -> tuple[str, Usage]:
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    process = psutil.Popen([*COMMAND, *map(str, arguments)], env=environment, text=True, **streams)
    with watching(process) as usage:
        output, errors = process.communicate(stdin)
    if process.returncode:
        sys.exit(f"flawline {arguments[0]} failed:\n{errors}")
    return output, usage


def export_through_api(server: Server, project: int, format: str) -> None:
    job = server.call("POST", f"/api/projects/{project}/exports/", {"format": format})
    while not job["finished"]:
        time.sleep(0.1)
        job = server.call("GET", f"/api/jobs/{job['id']}/")
    server.download(f"/api/exports/{job['id']}/file/")


def saver(server: Server, image: dict[str, Any]) -> Callable[[], None]:
    path = f"/api/images/{image['id']}/labels/"
    with server.request("GET", path) as response:
        shapes, headers = json.load(response)["shapes"], {"If-Match": response.headers["ETag"]}

    def save() -> None:
        shapes[0]["bbox"][2] -= 0.001
        with server.request("PUT", path, {"shapes": shapes}, headers) as response:
            response.read()
            headers["If-Match"] = response.headers["ETag"]

    return save


def measure_commands(environment: dict[str, str], scratch: Path, folder: Path, size: int) -> Iterator[Figure]:
    _, usage = run(environment, "import", "benchmark", folder)
    yield "Import of images and labels, s", usage.seconds
    yield "Import, peak MB", usage.peak_mb
    for format in ("voc", "coco"):
        out = scratch / f"{format}.zip"
        report, usage = run(environment, "export", "benchmark", out, "--format", format, "--json")
        if (exported := json.loads(report)["images"]) != size:
            sys.exit(f"Flawline exported {exported} of {size} images.")
        out.unlink()
        yield f"Export as {format.upper()} by command, s", usage.seconds
        yield f"Export as {format.upper()} by command, peak MB", usage.peak_mb
    one = ("export", "benchmark", scratch / "one.zip", "--format", "voc", "--filter", "name=000000_")
    yield "Export of one image by command (start-up), s", run(environment, *one)[1].seconds


def measure(scratch: Path, folder: Path, size: int, label: str, port: int) -> Iterator[Figure]:
    environment = fresh_environment(scratch / "flawline")
    server = Server([*COMMAND, "serve", "--port", port], environment, port, scratch / "flawline.log", "/healthz")
    try:
        yield from server.start_figures()
        run(environment, "user", "add", "benchmark", "--admin", "--password-stdin", stdin=secrets.token_hex(12))
        server.authorization = f"Bearer {run(environment, 'user', 'token', 'benchmark')[0].strip()}"
        yield from measure_commands(environment, scratch, folder, size)
        project = server.call("GET", "/api/projects/")["results"][0]["id"]
        for format in ("voc", "coco"):
            with watching(server.process) as usage:
                export_through_api(server, project, format)
            yield f"Export as {format.upper()} through the API, s", usage.seconds
            yield f"Export as {format.upper()} through the API, peak MB of all processes", usage.peak_mb
        listing = f"/api/projects/{project}/images/?class={quote(label)}&limit=100"
        yield "List 100 by class, median ms", list_time(lambda: server.call("GET", listing)["results"][0])
        images = server.call("GET", f"/api/projects/{project}/images/?state=defective&limit={CLIENTS}")["results"]
        yield from save_figures([saver(server, image) for image in images])
    finally:
        server.stop()


def shown(value: float | str) -> str:
    return value if isinstance(value, str) else f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("size", type=int)
    parser.add_argument("--label-studio", type=Path, metavar="VENV", help="its virtual environment")
    parser.add_argument("--no-peer-exports", action="store_true", help="they take many minutes at 100,000 images")
    parser.add_argument("--port", type=int, default=free_port())
    arguments = parser.parse_args()
    rows: dict[str, dict[str, str]] = {}
    with tempfile.TemporaryDirectory() as temporary:
        scratch, size, port = Path(temporary), arguments.size, arguments.port
        classes = repeat(arguments.folder, size, folder := scratch / "voc")
        programs = {"Flawline": measure(scratch, folder, size, classes[0], port)}
        if venv := arguments.label_studio:
            exports = not arguments.no_peer_exports
            programs["Label Studio"] = label_studio.measure(venv.absolute(), scratch, folder, classes, port, exports)
        for program, figures in programs.items():
            for what, value in figures:
                rows.setdefault(what, {})[program] = shown(value)
                print(f"{program}: {what}: {shown(value)}", file=sys.stderr, flush=True)
    table = Table(f"{size:,} images", *programs)
    for what, values in rows.items():
        table.add_row(what, *(values.get(program, "") for program in programs))
    Console(width=120).print(table)


if __name__ == "__main__":
    main()
