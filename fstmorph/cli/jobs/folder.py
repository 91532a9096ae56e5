"""A job on many files, with one output for each in a folder.

When it runs again, it keeps the outputs that are finished. Of the rest, it replaces only those that a job wrote and
that nobody has changed since. It tells both by a stamp for each output, in a hidden folder among them.
"""

import hashlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.sources import find_sources
from fstmorph.cli.jobs.stamps import Stamp, checksum_if_ours
from fstmorph.cli.jobs.stream import ProgressReport, run_stream
from fstmorph.cli.jobs.tally import Tally
from fstmorph.cli.jobs.workers import Workers
from fstmorph.runtime.errors import OutputError, Place
from fstmorph.runtime.files import cannot_read, cannot_write, checksum_of_file, format_suffix, is_gzipped, writing
from fstmorph.runtime.guard import note_input, note_output
from fstmorph.text.corpus import Format

STAMPS = ".fstmorph"  # the hidden folder's name
STAMP_NAME_DIGITS = 32  # of a hash of the output's path; enough that no two collide
MOST_NAMED_FILES = 5  # in a message, after the first; a judgement


class Task(NamedTuple):
    """One file of a job. Its paths are absolute, for a worker that runs in another folder.

    Attributes:
        source: The input.
        target: The output.
        formats: What is read and written.
        stamp: The file that records how the output was made.
        identity: A checksum of the job's identity.
        overwrites: Whether the output may replace a file of the user's.
    """

    source: Path
    target: Path
    formats: Formats
    stamp: Path
    identity: str
    overwrites: bool

    def earlier_tally(self) -> Tally | None:
        """Return the tally of the run that finished this task, or None if it is still to be done."""
        stamp = Stamp.read(self.stamp)
        if stamp and stamp.job == self.identity:
            with suppress(OSError):  # running the task will say what is wrong
                if stamp.output == checksum_of_file(self.target) and stamp.source == checksum_of_file(self.source):
                    return stamp.tally
        return None

    def may_write(self) -> bool:
        """Return whether the output may take the place of whatever has its name."""
        return self.overwrites or not os.path.lexists(self.target) or bool(checksum_if_ours(self.target, self.stamp))


def tasks_of(job: Job, inputs: Sequence[Path], folder: Path, overwrites: bool) -> list[Task]:
    """Return a task for each input file. Outputs lie in `folder` as their inputs do below their common folder."""
    folder = folder.resolve()
    identity = hashlib.sha256(job.identity().encode(errors="replace")).hexdigest()
    tasks: dict[Path, Task] = {}
    for source, relative_source in find_sources(inputs, folder).items():
        formats = replace(job.formats(source.name, ""), document=relative_source.as_posix())
        name = relative_source.with_name(_output_name(source.name, formats))
        # Now, since the files may be opened in other processes, and only after some outputs are written.
        note_input(source)
        note_output(folder / name)
        if name in tasks:
            raise OutputError(f"both {tasks[name].source} and {source} would be written to {name}. Rename one.")
        stamp_name = hashlib.sha256(os.fsencode(name)).hexdigest()[:STAMP_NAME_DIGITS]
        tasks[name] = Task(source, folder / name, formats, folder / STAMPS / f"{stamp_name}.json", identity, overwrites)
    return list(tasks.values())


def refuse_to_lose(users_files: Sequence[Path]) -> None:
    """Raise an `OutputError` that names these files of the user's, if there are any."""
    if not users_files:
        return
    first, *others = users_files
    problem = "an output would replace this file, which fstmorph didn't write or which has been changed since."
    if others:
        problem += f" The same goes for {', '.join(map(str, others[:MOST_NAMED_FILES]))}"
        problem += f" and {len(others) - MOST_NAMED_FILES:,} more." if len(others) > MOST_NAMED_FILES else "."
    raise OutputError(f"{problem} Move it, choose another folder, or let --overwrite replace it.", Place(str(first)))


def _output_name(input_name: str, formats: Formats) -> str:
    """Return the input's name with the ending of the output's format: `a.conllu.gz` for `a.txt.gz`."""
    if formats.reads == formats.writes:
        return input_name
    gzip_ending = input_name[-len(".gz") :] if is_gzipped(input_name) else ""
    stem = input_name.removesuffix(gzip_ending)
    if Format.of_input(stem):
        stem = stem[: -len(f".{format_suffix(stem)}")]
    return f"{stem}.{formats.writes}{gzip_ending}"


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """Make a place for this run's unfinished files. It goes with the run, so that a dead worker leaves nothing."""
    try:
        (folder / STAMPS).mkdir(parents=True, exist_ok=True)
        drafts = Path(tempfile.mkdtemp(dir=folder.resolve() / STAMPS))
        shutil.copymode(folder / STAMPS, drafts)  # workers may run as another user
    except OSError as error:
        raise cannot_write(folder, error) from None
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)


def run_task(
    job: Job, task: Task, drafts: Path, workers: Workers | None = None, report: ProgressReport | None = None
) -> Tally:
    """Write one file's stamp and output, and return its tally."""
    try:
        source_checksum = checksum_of_file(task.source)
    except OSError as error:
        raise cannot_read(task.source, error) from None
    tally = Tally()

    def write_stamp(draft: Path) -> None:
        if not task.may_write():  # the user may have been at work since the job started
            refuse_to_lose([task.target])
        replaced = checksum_if_ours(task.target, task.stamp)
        Stamp(task.identity, source_checksum, checksum_of_file(draft), replaced, tally).write(task.stamp, drafts)

    try:
        task.target.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(task.target, error) from None
    output = writing(task.target, drafts, before_replacing=write_stamp)
    run_stream(job, Feed(task.source, job.encoding), task.formats, output, workers, report, tally)
    return tally
