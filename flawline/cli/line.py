"""`flawline station`. It starts Django but leaves the database to the runner, which also works without it."""

import signal
import time
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Annotated, Any

import psutil
import typer

from flawline.cli import open_data_folder
from flawline.cli.output import JsonFlag, err
from flawline.cli.station_argument import StationArgument, is_station_file
from flawline.cli.tokens import TokenId, TokenName, find_token, print_tokens
from flawline.inference.line.settings import LineSettings
from flawline.inference.watch.wire import Inspected
from flawline.vision.station.toml_file import read_document

if TYPE_CHECKING:
    from flawline.inference.line.runner import Runner

_MOST_WORKERS = 4  # beyond that, more cores go to each image
_TOKENS = "flawline.inference.station_tokens"

app = typer.Typer(
    name="station", help="Stations on the line.", add_completion=False, no_args_is_help=True, rich_markup_mode=None
)


@app.command()
def run(
    station: StationArgument,
    folder: Annotated[Path | None, typer.Option(help="Watch this folder.")] = None,
    existing: Annotated[
        bool, typer.Option("--existing", help="Also inspect the images that were there before the first start.")
    ] = False,
    http_port: Annotated[int | None, typer.Option(min=1, max=65535, help="Take images on this port.")] = None,
    modbus_port: Annotated[int | None, typer.Option(min=1, max=65535, help="Serve the PLC on this port.")] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, max=64, help="Images inspected at once. 1 gives each image all cores.")
    ] = None,
    quiet: Annotated[bool, typer.Option("--quiet", help="Print no verdicts.")] = False,
) -> None:
    """Inspect parts as their images come, and send out the verdicts. The options add to the station's line settings."""
    started = time.time()
    from flawline.platform.bootstrap import start_django

    start_django()
    from flawline.inference.line.following import Follower
    from flawline.inference.line.plans import SavedStation, StationFile
    from flawline.inference.line.runner import Runner

    sections: dict[str, dict[str, Any]] = {
        "folder": {"path": folder and str(folder.resolve()), "existing": existing},
        "http": {"port": http_port},
        "modbus": {"port": modbus_port},
    }
    given = {name: {key: value for key, value in section.items() if value} for name, section in sections.items()}
    changes = {name: section for name, section in given.items() if section}
    source = StationFile(Path(station), changes) if is_station_file(station) else SavedStation(station, changes)
    follower, cores = Follower(source), _cores()
    workers = workers or min(cores, _MOST_WORKERS)
    threads, show = max(1, cores // workers), None if quiet else _print_verdicts
    with Runner(follower, started=started, workers=workers, threads=threads, tell=err.print, show=show) as runner:
        _stop_on_signals(runner)
        for line in _describe(runner.line):
            err.print(line)
        if not follower.plan.station:
            err.print("The verdicts of a station file are not stored. Load the file into a project to keep them.")
        err.print(f"“{follower.plan.name}” is running. Ctrl+C stops it.")
        runner.wait()
    err.print("Stopped.")


@app.command()
def token(station: StationArgument, purpose: TokenName = "Camera") -> None:
    """Print a new token that only sends images to this station."""
    holder = _token_holder(station)
    if isinstance(holder, Path):
        read_document(holder)  # a mistyped path gets no token
    print(resolve_name(_TOKENS).issue_station_token(holder, purpose)[1])


@app.command()
def tokens(station: StationArgument, json: JsonFlag = False) -> None:
    """List a station's tokens."""
    holder = _token_holder(station)
    print_tokens(resolve_name(_TOKENS).tokens_of(holder), json)


@app.command()
def revoke(station: StationArgument, id: TokenId) -> None:
    """Revoke one of a station's tokens."""
    holder, use_cases = _token_holder(station), resolve_name(_TOKENS)
    use_cases.revoke_station_token(find_token(use_cases.tokens_of(holder), id, station))
    err.print(f"Revoked token {id}.")


def _token_holder(typed: str) -> Any:
    open_data_folder()
    return Path(typed) if is_station_file(typed) else resolve_name("flawline.inference.lookup:find_station")(typed)


def _cores() -> int:
    process = psutil.Process()
    allowed = process.cpu_affinity() if hasattr(process, "cpu_affinity") else ()  # macOS has none
    return len(allowed) or psutil.cpu_count() or 1


def _stop_on_signals(runner: "Runner") -> None:
    def stop(number: int, _: object) -> None:
        runner.stopping = True
        signal.signal(number, signal.SIG_DFL)  # a second one ends the process at once, which loses nothing either

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)


def _describe(line: LineSettings) -> list[str]:
    lines = [
        line.folder and f"Watching {Path(line.folder.path).resolve()}",
        line.http and f"Taking images at http://{line.http.host}:{line.http.port}/images",
        line.modbus and f"Modbus TCP on {line.modbus.host}:{line.modbus.port}",
        line.mqtt and f"MQTT to {line.mqtt.host}:{line.mqtt.port}",
        line.webhook and f"Webhook to {line.webhook.url.host}",
    ]
    return [each for each in lines if each]


def _print_verdicts(records: list[Inspected]) -> None:
    rows = (
        (
            str(each.sequence),
            each.result["verdict"],
            each.result["id"],
            *(r["text"] for r in each.result["reasons"][:1]),
        )
        for each in records
    )
    # A misnamed file's name may hold anything, a terminal's control codes too.
    lines = ("\t".join(cell if cell.isprintable() else ascii(cell) for cell in row) for row in rows)
    with open(1, "w", encoding="utf-8", closefd=False) as stdout:
        # Not sys.stdout: stuck on a full pipe, this thread would hold its lock and keep the process from ending.
        stdout.write("\n".join(lines) + "\n")
