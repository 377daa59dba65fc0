"""One Celery worker, for one queue."""

import os
import warnings

from celery.exceptions import SecurityWarning
from kombu.transport.sqlalchemy import Transport

from flawline.platform.jobs.broker import RUN_JOB, app, prepare
from flawline.platform.jobs.isolation import run_in_child
from flawline.platform.jobs.processes import exit_with_parent


def worker_main(queue: str, slots: str) -> None:
    exit_with_parent()
    warnings.simplefilter("ignore", SecurityWarning)  # about running as root, which `serve` would show three times
    Transport.polling_interval = 0.2  # as a transport option, it would be passed on to SQLAlchemy
    prepare(queue)
    app.task(name=RUN_JOB)(run_in_child)
    # Threads, since a prefork worker may not have children and does not run on Windows.
    options = ["--pool=threads", f"--concurrency={slots}", f"--queues={queue}", f"--hostname={queue}-{os.getpid()}@%h"]
    app.start(["--quiet", "worker", *options, "--without-gossip", "--without-mingle", "--without-heartbeat"])
