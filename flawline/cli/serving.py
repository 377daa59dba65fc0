import signal
import sys
import time
from typing import Annotated

import typer
from django.conf import settings

from flawline.cli.output import err
from flawline.errors import UserError
from flawline.platform.accounts import setup_key
from flawline.platform.jobs.fleet import SLOTS, running_workers
from flawline.platform.serving import listen

Host = Annotated[str, typer.Option(help="0.0.0.0 lets other computers in.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[bool, typer.Option(help="Run jobs here too.")] = True,
) -> None:
    """Start the web app and its workers."""
    server = listen(host, port)
    name = "127.0.0.1" if host in ("0.0.0.0", "::", "*") else f"[{host}]" if ":" in host else host
    err.print(f"Flawline is at http://{name}:{port}/ and keeps its data in {settings.HOME}. Ctrl+C stops it.")
    if key := setup_key():
        # After the #, the key stays out of proxies' logs.
        err.print(f"Create the administrator with this one-time link:\n\n  http://{name}:{port}/setup#{key}\n")
    _exit_on_terminate()
    with running_workers(SLOTS if workers else ()):
        server.run()


def worker(queues: Annotated[str, typer.Option(help="Separated by commas.")] = ",".join(SLOTS)) -> None:
    """Run jobs, without the web app."""
    names = [name.strip() for name in queues.split(",")]
    if unknown := set(names) - set(SLOTS):
        raise UserError(f"There is no queue named “{unknown.pop()}”. The queues are {', '.join(SLOTS)}.")
    err.print(f"Taking jobs from {', '.join(names)}. Ctrl+C stops it.")
    _exit_on_terminate()
    with running_workers(names):
        while True:
            time.sleep(3600)


def _exit_on_terminate() -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
