"""The Celery app. Its one message says that a queue has work, so it does no harm to lose or repeat one."""

from collections.abc import Callable
from functools import cache
from typing import Any

from celery import Celery
from django.conf import settings
from filelock import FileLock
from kombu.transport import resolve_transport

WAKE = "flawline.wake"
EMBEDDED = settings.BROKER_URL.startswith("sqla+")

app = Celery("flawline", broker=settings.BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    worker_enable_remote_control=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    # A request that starts a job must not wait for a broker that is down.
    broker_transport_options={"max_retries": 0}
    | ({} if EMBEDDED else {"socket_connect_timeout": 1, "socket_timeout": 2}),
)


@cache
def _embedded_queue() -> str:
    """The embedded broker polls each queue, so one serves for all."""
    transport: Any = resolve_transport("sqla")
    transport.polling_interval = 0.2  # as a transport option, it would go to SQLAlchemy
    # It makes its tables on first use, which fails if two processes get there at once.
    with FileLock(settings.HOME / "broker.lock"), app.connection_for_write() as connection:
        connection.default_channel.queue_declare("all")
        connection.default_channel.queue_purge("all")  # or it would keep delivered messages for ever
    return "all"


def publish(queue: str) -> None:
    app.send_task(WAKE, queue=_embedded_queue() if EMBEDDED else queue)


def listen(queues: list[str], wake: Callable[[], None]) -> None:
    """Runs a Celery worker in this thread, for good."""

    @app.task(name=WAKE)
    def woken() -> None:
        wake()

    queues = [_embedded_queue()] if EMBEDDED else queues
    alone = dict.fromkeys(("without_gossip", "without_mingle", "without_heartbeat"), True)
    app.WorkController(queues=queues, pool_cls="solo", concurrency=1, **alone).start()
