"""A job on many files, with one output for each. Those that are finished are kept when it runs again.

The output folder has a hidden one, with a stamp for each finished file: of the job, the input and the output.
"""

import hashlib
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.sources import find_sources
from fstmorph.cli.jobs.stream import ProgressReport, run_stream
from fstmorph.cli.jobs.tally import Tally
from fstmorph.cli.jobs.workers import Workers
from fstmorph.runtime.errors import OutputError, Place
from fstmorph.runtime.files import cannot_write, format_suffix, is_gzipped, replacing, writing
from fstmorph.text.corpus import Format

STAMPS = ".fstmorph"  # the hidden folder's name
STAMP_NAME_DIGITS = 32  # of a hash of the output's path; enough that no two collide


class Task(NamedTuple):
    """One file of a job. Its paths are absolute, for a worker that runs in another folder.

    Attributes:
        source: The input.
        target: The output.
        formats: What is read and written.
        stamp: The file that records how the output was made.
        identity: A checksum of the job's identity.
    """

    source: Path
    target: Path
    formats: Formats
    stamp: Path
    identity: str

    def earlier_tally(self) -> Tally | None:
        """Return the tally of the run that finished this task, or None if it is still to be done."""
        with suppress(OSError, ValueError, KeyError, TypeError):
            stamp = json.loads(self.stamp.read_bytes())
            if stamp["made_of"] == [self.identity, _size_and_time(self.source), _size_and_time(self.target)]:
                return Tally(Counter(stamp["counts"]), stamp["unknown_features"], stamp["problems"])
        return None


def tasks_of(job: Job, inputs: Sequence[Path], folder: Path) -> list[Task]:
    """Return a task for each input file. Outputs lie in `folder` as their inputs do below their common folder."""
    folder = folder.resolve()
    identity = hashlib.sha256(job.identity().encode(errors="replace")).hexdigest()
    sources = find_sources(inputs, folder)
    resolved_sources = {source.resolve() for source in sources}
    tasks: dict[Path, Task] = {}
    for source, relative_source in sources.items():
        formats = job.formats(source.name, "")
        name = relative_source.with_name(_output_name(source.name, formats))
        if (folder / name).resolve() in resolved_sources:
            raise OutputError("an output would replace this input. Choose another folder.", Place(str(folder / name)))
        if name in tasks:
            raise OutputError(f"both {tasks[name].source} and {source} would be written to {name}. Rename one.")
        stamp_name = hashlib.sha256(os.fsencode(name)).hexdigest()[:STAMP_NAME_DIGITS]
        tasks[name] = Task(source, folder / name, formats, folder / STAMPS / f"{stamp_name}.json", identity)
    return list(tasks.values())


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
    """Write one file's output and its stamp, and return its tally."""
    try:
        source_state = _size_and_time(task.source)
        task.target.parent.mkdir(parents=True, exist_ok=True)
        feed = Feed(task.source, job.encoding)
        tally = run_stream(job, feed, task.formats, writing(task.target, drafts), workers, report)
        stamp = {
            "made_of": [task.identity, source_state, _size_and_time(task.target)],
            "counts": tally.counts,
            "unknown_features": tally.unknown_features,
            "problems": tally.problems,
        }
        with replacing(task.stamp, drafts) as stream:
            stream.write(json.dumps(stamp).encode())
    except OSError as error:
        raise cannot_write(task.target, error) from None
    return tally


def _size_and_time(path: Path) -> list[int]:
    if not path.exists():
        return []
    status = path.stat()
    return [status.st_size, status.st_mtime_ns]
