"""The Celery app."""

from functools import cache

from celery import Celery
from django.conf import settings
from filelock import FileLock

RUN_JOB = "flawline.run_job"

app = Celery("flawline", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    # Late acknowledgement would start a long job twice after Redis's visibility timeout.
    task_acks_late=False,
    task_publish_retry=False,
    worker_prefetch_multiplier=1,
    worker_disable_prefetch=settings.BROKER_URL.startswith("redis"),
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    broker_transport_options={"max_retries": 1},
)


@cache
def prepare(queue: str) -> None:
    """The embedded broker makes its tables on first use, which fails if two processes get there at once."""
    if settings.BROKER_URL.startswith("sqla+"):
        with FileLock(settings.HOME / "broker.lock"), app.connection_for_write() as connection:
            connection.default_channel.queue_declare(queue)


def publish(job_id: int, queue: str) -> None:
    prepare(queue)
    app.send_task(RUN_JOB, args=[job_id], queue=queue)
