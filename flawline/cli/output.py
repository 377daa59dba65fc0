"""Results go to standard output, and progress to standard error. Users' text is never read as markup."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import orjson
import typer
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

JsonFlag = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]

out = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
err = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


def print_json(data: Any) -> None:
    options = orjson.OPT_APPEND_NEWLINE | orjson.OPT_NON_STR_KEYS | orjson.OPT_SERIALIZE_NUMPY
    sys.stdout.buffer.write(orjson.dumps(data, to_jsonable_python, options))


class ProgressBar:
    def __init__(self, display: Progress) -> None:
        self._display, self._stage = display, ""
        self._task = display.add_task("Starting", total=None)

    def progress(self, done: float, total: float | None, stage: str) -> None:
        if stage != self._stage:
            self._display.remove_task(self._task)
            self._task, self._stage = self._display.add_task(stage, total=total), stage
        self._display.update(self._task, completed=done, total=total)

    def log(self, text: str) -> None:
        err.print(text)


@contextmanager
def progress_bar() -> Iterator[ProgressBar]:
    """A watcher for `run_here`."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), TaskProgressColumn(), TimeRemainingColumn()
    with Progress(*columns, console=err, transient=True, redirect_stdout=False, disable=not err.is_terminal) as display:
        yield ProgressBar(display)
