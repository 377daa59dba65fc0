"""Curve points go to the monitor and to TensorBoard event files alike."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from tensorboardX import SummaryWriter

from flawline.recipes import EVENTS_FOLDER, Task

Plot = Callable[[int, float, float, Mapping[str, float]], None]  # as `Monitor.point`


@contextmanager
def plotting(task: Task, first_step: int = 0) -> Iterator[Plot]:
    """TensorBoard hides the points that an interrupted attempt wrote from `first_step` on."""
    folder = str(task.work / EVENTS_FOLDER)
    with SummaryWriter(folder, purge_step=first_step or None, flush_secs=5, filename_suffix=f".{first_step}") as events:

        def plot(step: int, epoch: float, seconds: float, values: Mapping[str, float]) -> None:
            for name, value in values.items():
                events.add_scalar(name, value, step)
            task.monitor.point(step, epoch, seconds, values)

        yield plot
