"""Where a job runs, given its inputs and options."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import as_completed
from contextlib import ExitStack
from pathlib import Path

from fstmorph.cli.jobs import folder
from fstmorph.cli.jobs.cluster import on_cluster
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.stream import run_stream
from fstmorph.cli.jobs.tally import Tally
from fstmorph.cli.jobs.workers import Workers, started
from fstmorph.runtime.files import Source
from fstmorph.runtime.progress import late_bar

FILES_FOR_EACH = 4  # with fewer files than this for a worker, they share each file's pieces instead


def run_one(job: Job, source: Source, target: Path | None, workers: int) -> Tally:
    feed = Feed(source, job.encoding)
    formats = job.formats(feed.name, str(target))
    job.prepare()
    # A bar would be in the way of text that is typed or shown.
    is_quiet = (target is None and sys.stdout.isatty()) or (source is sys.stdin.buffer and sys.stdin.isatty())
    with ExitStack() as stack:
        pool = stack.enter_context(started(job, workers)) if workers > 1 else None
        return run_stream(job, feed, target, formats, pool, stack.enter_context(late_bar(not is_quiet)))


def run_many(job: Job, inputs: Sequence[Path], target: Path | None, workers: int, scheduler: str | None) -> Tally:
    tasks = folder.tasks_of(job, inputs, target)
    tallies = {task: tally for task in tasks if (tally := task.finished())}
    total = Tally(Counter(files=len(tasks), kept=len(tallies)))
    sizes = {task: task.source.stat().st_size + 1 for task in tasks if task not in tallies}
    if sizes and target:
        left, whole, done = sorted(sizes, key=lambda task: -sizes[task]), sum(sizes.values()), 0
        with ExitStack() as stack:
            if not scheduler:
                job.prepare()
            drafts = stack.enter_context(folder.drafts_in(target))
            pool = stack.enter_context(started(job, workers)) if workers > 1 else None
            show = stack.enter_context(late_bar(True))
            if scheduler:
                results = on_cluster(job, left, drafts, scheduler)
            elif pool and len(left) >= FILES_FOR_EACH * workers:
                results = _file_by_file(left, drafts, pool)
            else:
                results = _in_turn(
                    job, list(sizes), drafts, pool, lambda task, own: show((done + own * sizes[task]) / whole)
                )
            for task, tallies[task] in results:
                done += sizes[task]
                show(done / whole)
    for task in tasks:
        total.add(tallies[task])
    return total


def _file_by_file(tasks: Sequence[folder.Task], drafts: Path, pool: Workers) -> Iterator[tuple[folder.Task, Tally]]:
    futures = {pool.submit(folder.run_task, task, drafts): task for task in tasks}
    return ((futures[future], future.result()) for future in as_completed(futures))


def _in_turn(
    job: Job,
    tasks: Sequence[folder.Task],
    drafts: Path,
    pool: Workers | None,
    report: Callable[[folder.Task, float], None],
) -> Iterator[tuple[folder.Task, Tally]]:
    for task in tasks:
        yield task, folder.run_task(job, task, drafts, pool, report=lambda own, task=task: report(task, own or 0))
