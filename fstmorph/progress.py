"""A progress bar on standard error. Where that isn't a terminal, each new status is a line instead."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeElapsedColumn, TimeRemainingColumn


class Bar:
    def __init__(self, progress: Progress, title: str, logs: bool) -> None:
        self._progress = progress
        self._task = progress.add_task(title, total=1.0, status="")
        self._logs = logs
        self._status = ""

    def advance(self, share: float) -> None:
        self._progress.advance(self._task, share)

    def update(self, done: float, status: str) -> None:
        self._progress.update(self._task, completed=done, status=status)
        if self._logs and status != self._status:
            self._progress.console.print(status, markup=False, highlight=False)
        self._status = status


@contextmanager
def progress_bar(title: str, shown: bool) -> Iterator[Bar]:
    console = Console(stderr=True)
    live = shown and (console.is_terminal or console.is_jupyter)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(20),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    if live:
        progress.start()
    try:
        yield Bar(progress, title, shown and not live)
    finally:
        if live:
            progress.stop()
