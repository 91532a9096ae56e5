"""A progress bar on standard error. Where that isn't a terminal, each new status is a line instead."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

SHORT_JOB = 0.5  # seconds


class Bar:
    def __init__(self, progress: "Progress", title: str, logs: bool, total: float | None) -> None:
        self._progress = progress
        self._task = progress.add_task(title, total=total, status="")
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
def progress_bar(title: str, shown: bool, has_end: bool = True) -> Iterator[Bar]:
    from rich.console import Console
    from rich.progress import (
        BarColumn,
        Progress,
        TaskProgressColumn,
        TextColumn,
        TimeElapsedColumn,
        TimeRemainingColumn,
    )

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
        yield Bar(progress, title, shown and not live, 1.0 if has_end else None)
    finally:
        if live:
            progress.stop()


@contextmanager
def late_bar(shown: bool) -> Iterator[Callable[[float | None], None]]:
    """Only on a terminal, and only once the job has taken a while. Call it with the share done, if that is known."""
    start, bars = time.monotonic(), list[Bar]()

    def report(done: float | None) -> None:
        if not bars and shown and time.monotonic() > start + SHORT_JOB and sys.stderr.isatty():
            bars.append(stack.enter_context(progress_bar("Working", True, has_end=done is not None)))
        for bar in bars:
            bar.update(done or 0, "")

    with ExitStack() as stack:
        yield report
