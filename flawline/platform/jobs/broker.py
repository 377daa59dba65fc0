"""The Celery app."""

from celery import Celery
from django.conf import settings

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


def publish(job_id: int, queue: str) -> None:
    app.send_task(RUN_JOB, args=[job_id], queue=queue)
