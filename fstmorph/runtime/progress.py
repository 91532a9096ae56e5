"""A progress bar on standard error. Where that isn't a terminal, each new status is a line instead."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

SHORT_JOB_SECONDS = 0.5  # seconds; a judgement, as a bar for a shorter job would only flicker
BAR_COLUMNS = 20


class Bar:
    """The progress of one job, as a share from 0 to 1 and a status."""

    def __init__(self, progress: "Progress", title: str, is_shown: bool, is_drawn: bool, total: float | None) -> None:
        self._progress = progress
        self._task = progress.add_task(title, total=total, status="")
        self._is_shown = is_shown
        self._prints_status = is_shown and not is_drawn
        self._status = ""

    def say(self, message: str) -> None:
        """Print a line that stays, unless no progress is shown."""
        if self._is_shown:
            self._progress.console.print(message, markup=False, highlight=False, soft_wrap=True)

    def advance(self, share: float) -> None:
        """Add to the share that is done."""
        self._progress.advance(self._task, share)

    def update(self, done: float, status: str) -> None:
        """Set the share that is done, and the status that stands beside the bar."""
        self._progress.update(self._task, completed=done, status=status)
        if self._prints_status and status != self._status:
            self._progress.console.print(status, markup=False, highlight=False)
        self._status = status


@contextmanager
def progress_bar(title: str, shown: bool, has_end: bool = True) -> Iterator[Bar]:
    """Show a bar while the block runs, if `shown`. Without `has_end`, it pulses and gives no share."""
    # rich is slow to import, and most commands never show a bar.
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
    is_drawn = shown and (console.is_terminal or console.is_jupyter)
    columns = (
        TextColumn("{task.description}"),
        BarColumn(BAR_COLUMNS),
        TaskProgressColumn(),
        TimeElapsedColumn(),
        TimeRemainingColumn(),
        TextColumn("{task.fields[status]}", markup=False),
    )
    progress = Progress(*columns, console=console, transient=True, redirect_stdout=False)
    if is_drawn:
        progress.start()
    try:
        yield Bar(progress, title, shown, is_drawn, total=1.0 if has_end else None)
    finally:
        if is_drawn:
            progress.stop()


@contextmanager
def late_bar(shown: bool) -> Iterator[Callable[[float | None], None]]:
    """Show a bar only on a terminal, and only once the job has taken a while.

    It gives a function to call with the share that is done, or with None if that is unknown.
    """
    due = time.monotonic() + SHORT_JOB_SECONDS
    stack = ExitStack()
    bar: Bar | None = None

    def report(done: float | None) -> None:
        nonlocal bar
        if bar is None and shown and time.monotonic() > due and sys.stderr.isatty():
            bar = stack.enter_context(progress_bar("Working", shown=True, has_end=done is not None))
        if bar is not None:
            bar.update(done or 0, "")

    with stack:
        yield report
