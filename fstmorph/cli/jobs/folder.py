"""A job on many files, with one output for each. Those that are finished are kept when it runs again.

The output folder has a hidden one, with a stamp for each finished file: of the job, the input and the output.
"""

import glob
import hashlib
import json
import os
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.stream import run_stream
from fstmorph.cli.jobs.tally import Tally
from fstmorph.cli.jobs.workers import Workers
from fstmorph.runtime.errors import InputError, OutputError, Place
from fstmorph.runtime.files import cannot_write, format_suffix, is_gzipped, replacing
from fstmorph.text.corpus import Format

STAMPS = ".fstmorph"


class Task(NamedTuple):
    """Its paths are absolute, for a worker that stands elsewhere."""

    source: Path
    target: Path
    formats: Formats
    stamp: Path
    identity: str

    def finished(self) -> Tally | None:
        with suppress(OSError, ValueError, KeyError, TypeError):
            stamp = json.loads(self.stamp.read_bytes())
            if stamp["made_of"] == [self.identity, _state(self.source), _state(self.target)]:
                return Tally(Counter(stamp["counts"]), stamp["unknown_features"], stamp["problems"])
        return None


def is_many(inputs: Sequence[Path], target: Path | None) -> bool:
    if len(inputs) != 1:
        return len(inputs) > 1
    return inputs[0].is_dir() or _is_pattern(inputs[0]) or bool(target and target.is_dir())


def tasks_of(job: Job, inputs: Sequence[Path], folder: Path | None) -> list[Task]:
    """Outputs lie in the folder as their inputs do below the folder that these have in common."""
    if folder is None or (folder.exists() and not folder.is_dir()):
        raise InputError("each of many files gets its own output. Name a folder for them, with --output.")
    folder, identity = folder.resolve(), hashlib.sha256(job.identity().encode(errors="replace")).hexdigest()
    sources = list(dict.fromkeys(source for own in inputs for source in _files(own, folder)))
    roots = [*(source.parent for source in sources), *(Path(os.path.abspath(own)) for own in inputs if own.is_dir())]  # noqa: PTH100
    root, real, tasks = os.path.commonpath(roots), {source.resolve() for source in sources}, dict[Path, Task]()
    for source in sources:
        formats = job.formats(source.name, "")
        name = source.relative_to(root).with_name(_output_name(source.name, formats))
        if (folder / name).resolve() in real:
            raise OutputError("an output would replace this input. Choose another folder.", Place(str(folder / name)))
        if name in tasks:
            raise OutputError(f"both {tasks[name].source} and {source} would be written to {name}. Rename one.")
        stamp = folder / STAMPS / f"{hashlib.sha256(os.fsencode(name)).hexdigest()[:32]}.json"
        tasks[name] = Task(source, folder / name, formats, stamp, identity)
    return list(tasks.values())


@contextmanager
def drafts_in(folder: Path) -> Iterator[Path]:
    """A place for this run's unfinished files. It goes with the run, so that a dead worker leaves nothing."""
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


def run_task(job: Job, task: Task, drafts: Path, workers: Workers | None = None, **options: Any) -> Tally:
    try:
        before, feed = _state(task.source), Feed(task.source, job.encoding)
        task.target.parent.mkdir(parents=True, exist_ok=True)
        tally = run_stream(job, feed, task.target, task.formats, workers, drafts=drafts, **options)
        facts = {"counts": tally.counts, "unknown_features": tally.unknown_features, "problems": tally.problems}
        with replacing(task.stamp, drafts) as stream:
            stream.write(json.dumps({"made_of": [task.identity, before, _state(task.target)], **facts}).encode())
    except OSError as error:
        raise cannot_write(task.target, error) from None
    return tally


def _state(path: Path) -> list[int]:
    return [(status := path.stat()).st_size, status.st_mtime_ns] if path.exists() else []


def _is_pattern(path: Path) -> bool:
    return any(mark in str(path) for mark in "*?[") and not path.exists()


def _files(given: Path, outputs: Path) -> list[Path]:
    """Hidden files are left out, and so is an output folder that lies among the inputs."""
    path = Path(os.path.abspath(given))  # noqa: PTH100 (a link keeps its own name)
    if path.is_dir():
        names = glob.glob("**", root_dir=path, recursive=True)  # noqa: PTH207
        found = [
            path / name for name in names if not (outputs != path.resolve() and _is_in(path / name, outputs, path))
        ]
    elif _is_pattern(given):
        names = glob.glob(str(given), recursive=True)  # noqa: PTH207
        found = [Path(os.path.abspath(name)) for name in names if not _is_in(Path(name), outputs, Path())]  # noqa: PTH100
    else:
        found = [path]
    if not (files := sorted(own for own in found if own.is_file())):
        raise InputError("there is no file to read here. Check the path.", Place(str(given)))
    return files


def _is_in(path: Path, outputs: Path, searched: Path) -> bool:
    return path.resolve().is_relative_to(outputs) and not searched.resolve().is_relative_to(outputs)


def _output_name(name: str, formats: Formats) -> str:
    if formats.reads == formats.writes:
        return name
    plain, zipped = (name[:-3], name[-3:]) if is_gzipped(name) else (name, "")
    stem = plain[: -len(format_suffix(plain)) - 1] if Format.of_input(plain) else plain
    return f"{stem}.{formats.writes}{zipped}"
