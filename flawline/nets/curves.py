"""Curve points go to the monitor and to TensorBoard event files alike."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager

from tensorboardX.event_file_writer import EventsWriter
from tensorboardX.proto.event_pb2 import Event, SessionLog
from tensorboardX.summary import scalar

from flawline.recipes import EVENTS_FOLDER, Task

Plot = Callable[[int, float, float, Mapping[str, float]], None]  # as `Monitor.point`


@contextmanager
def plotting(task: Task, first_step: int = 0) -> Iterator[Plot]:
    """TensorBoard hides the points that an interrupted attempt wrote from `first_step` on."""
    (folder := task.work / EVENTS_FOLDER).mkdir(parents=True, exist_ok=True)
    # SummaryWriter's thread would die on a full disk, and training would then wait for it for ever.
    with closing(EventsWriter(str(folder / "events"), f".{first_step}")) as events:
        if first_step:
            start = SessionLog(status=SessionLog.START)
            events.write_event(Event(wall_time=time.time(), step=first_step, session_log=start))

        def plot(step: int, epoch: float, seconds: float, values: Mapping[str, float]) -> None:
            for name, value in values.items():
                events.write_event(Event(wall_time=time.time(), step=step, summary=scalar(name, value)))
            events.flush()
            task.monitor.point(step, epoch, seconds, values)

        yield plot
