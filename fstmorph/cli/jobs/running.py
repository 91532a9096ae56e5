"""Running a job on one input or on many files: in this process, in local workers or on a cluster."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.stream import ProgressReport, run_stream
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import Source, writing
from fstmorph.runtime.progress import late_bar

if TYPE_CHECKING:
    from fstmorph.cli.jobs.folder import Task
    from fstmorph.cli.jobs.workers import Workers

# With fewer files than this for each worker, the workers share each file's pieces instead. It is a judgement.
FILES_PER_WORKER = 4


def run_one(job: Job, source: Source, target: Path | None, worker_count: int) -> Tally:
    """Run a job from one input to a file, or to standard output if `target` is None."""
    feed = Feed(source, job.encoding)
    formats = job.formats(feed.name, str(target))
    job.prepare()
    # A bar would be in the way of text that is typed or shown.
    is_typed = source is sys.stdin.buffer and sys.stdin.isatty()
    is_shown = target is None and sys.stdout.isatty()
    tally = Tally()
    with _workers(job, worker_count) as workers, late_bar(not (is_typed or is_shown)) as report:
        run_stream(job, feed, formats, writing(target), workers, report, tally)
    return tally


def run_many(
    job: Job, inputs: Sequence[Path], folder: Path | None, worker_count: int, scheduler: str | None, overwrites: bool
) -> Tally:
    """Run a job on files, folders and patterns, with an output in `folder` for each file that isn't finished yet.

    Unless it `overwrites`, it doesn't start if an output would replace a file that the user made or changed.
    """
    from fstmorph.cli.jobs.folder import refuse_to_lose, tasks_of

    if folder is None or (folder.exists() and not folder.is_dir()):
        raise InputError("each of many files gets its own output. Name a folder for them, with --output.")
    tasks = tasks_of(job, inputs, folder, overwrites)
    tallies = {}
    for task in tasks:
        if tally := task.earlier_tally():
            tallies[task] = tally
    total = Tally(Counter(files=len(tasks), kept=len(tallies)))
    if unfinished := [task for task in tasks if task not in tallies]:
        refuse_to_lose([task.target for task in unfinished if not task.may_write()])
        tallies.update(_run_tasks(job, unfinished, folder, worker_count, scheduler))
    for task in tasks:
        total.add(tallies[task])
    return total


def _workers(job: Job, count: int) -> AbstractContextManager[Workers | None]:
    """Return what starts so many workers. For a count of 1 it gives None, and this process works."""
    if count == 1:
        return nullcontext()
    from fstmorph.cli.jobs.workers import started_workers

    return started_workers(job, count)


class _Progress:
    """Reports the share of all the tasks' input that is done."""

    def __init__(self, tasks: Sequence[Task], report: ProgressReport) -> None:
        self._report = report
        self.sizes = {task: task.source.stat().st_size + 1 for task in tasks}  # an empty file counts too
        self._total_size = sum(self.sizes.values())
        self._finished_size = 0

    def within(self, task: Task) -> ProgressReport:
        """Return a function that reports how much of this one task is done."""
        return lambda share: self._report((self._finished_size + (share or 0) * self.sizes[task]) / self._total_size)

    def finish(self, task: Task) -> None:
        self._finished_size += self.sizes[task]
        self._report(self._finished_size / self._total_size)


def _run_tasks(
    job: Job, tasks: Sequence[Task], folder: Path, worker_count: int, scheduler: str | None
) -> dict[Task, Tally]:
    from fstmorph.cli.jobs.cluster import run_on_cluster
    from fstmorph.cli.jobs.folder import drafts_in, run_task

    if not scheduler:
        job.prepare()
    tallies = {}
    with drafts_in(folder) as drafts, _workers(job, worker_count) as workers, late_bar(True) as report:
        progress = _Progress(tasks, report)
        # A large file that came last would leave the other workers idle.
        largest_first = sorted(tasks, key=lambda task: -progress.sizes[task])
        if scheduler:
            results = run_on_cluster(job, largest_first, drafts, scheduler)
        elif workers and len(tasks) >= FILES_PER_WORKER * workers.count:
            results = _run_side_by_side(largest_first, drafts, workers)
        else:
            results = ((task, run_task(job, task, drafts, workers, progress.within(task))) for task in tasks)
        for task, tally in results:
            tallies[task] = tally
            progress.finish(task)
    return tallies


def _run_side_by_side(tasks: Sequence[Task], drafts: Path, workers: Workers) -> Iterator[tuple[Task, Tally]]:
    """Give each file to one worker, and yield the tasks as they finish."""
    from concurrent.futures import as_completed

    from fstmorph.cli.jobs.folder import run_task

    task_of_future = {workers.submit(run_task, task, drafts): task for task in tasks}
    for future in as_completed(task_of_future):
        yield task_of_future[future], future.result()
