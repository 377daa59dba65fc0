from contextlib import nullcontext
from typing import Annotated

import typer
from django.conf import settings

from flawline.cli.output import err
from flawline.errors import UserError
from flawline.platform.accounts import setup_key
from flawline.platform.jobs.kinds import QUEUES
from flawline.platform.jobs.presence import reporting_here
from flawline.platform.jobs.sweeping import sweeping
from flawline.platform.jobs.worker import Dispatcher, exit_on_terminate, servers_worker
from flawline.platform.serving import listen

Host = Annotated[str, typer.Option(help="0.0.0.0 lets other computers in.")]
Port = Annotated[int, typer.Option(min=1, max=65535)]


def serve(
    host: Host = "127.0.0.1",
    port: Port = 8000,
    workers: Annotated[bool, typer.Option(help="Run jobs here too.")] = True,
) -> None:
    """Start the web app and its worker."""
    server = listen(host, port)
    name = "127.0.0.1" if host in ("0.0.0.0", "::", "*") else f"[{host}]" if ":" in host else host
    url = settings.URL or f"http://{name}:{port}"
    err.print(f"Flawline is at {url}/ and keeps its data in {settings.HOME}. Ctrl+C stops it.")
    if key := setup_key():
        # After the #, the key stays out of proxies' logs.
        err.print(f"Create the administrator with this one-time link:\n\n  {url}/setup#{key}\n")
    exit_on_terminate()
    with sweeping(), servers_worker() if workers else nullcontext():
        server.run()


def worker(
    queues: Annotated[str, typer.Option(help="Separated by commas. cpu includes assist.")] = ",".join(QUEUES),
    check: Annotated[bool, typer.Option("--check", help="Only tell whether a worker is running here.")] = False,
) -> None:
    """Run jobs, without the web app."""
    if check:
        if not reporting_here():
            raise UserError(f"No worker on {settings.HOME} has reported to the database lately.")
        err.print("A worker is running here.")
        return
    names = [name.strip() for name in queues.split(",")]
    if unknown := set(names) - set(QUEUES):
        raise UserError(f"There is no queue named “{unknown.pop()}”. The queues are {', '.join(QUEUES)}.")
    dispatcher = Dispatcher(names)
    for gpu in filter(None, (slot.gpu for slot in dispatcher.slots)):
        err.print(f"GPU {gpu.number}: {gpu.name}")
    err.print(f"Taking jobs from {', '.join(names)}. Ctrl+C stops it.")
    exit_on_terminate()
    with sweeping():
        dispatcher.run()
