"""Compiling in a separate process, which can be ended.

OpenFst can't be interrupted, an expression may need more memory than there is, and a damaged file can crash it.
So `worker` compiles, and this module follows the events that it writes and holds it to the project's limits.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import IO

import psutil

from fstmorph.grammar.compiled import Compiled, Step
from fstmorph.grammar.project import Project
from fstmorph.grammar.tracing.report import Trace, TraceRequest
from fstmorph.runtime.errors import FstmorphError, GrammarError, GrammarWarning, InputError, Place
from fstmorph.runtime.extras import require
from fstmorph.runtime.guard import note_input
from fstmorph.runtime.limits import MAX_WORD_CHARACTERS

POLL_SECONDS = 0.02  # between looks at the worker; a judgement
START_SECONDS = 60  # a safety bound on Python's start, which isn't held against a short time limit
LOG_TAIL_BYTES = 300  # how much of a crashed worker's output is searched for its last line; a judgement
GIGABYTE = 1e9  # in bytes


def compile_project(project: Project, meanwhile: Callable[[], object]) -> Compiled:
    """Compile a project in a worker process, and issue each likely mistake once as a `GrammarWarning`.

    Args:
        project: What to compile, with the limits on time and memory.
        meanwhile: Called once the worker has started, for work that can be done while it runs.

    Raises:
        GrammarError: The grammar is malformed, outgrows a limit, or crashes the worker.
        DependencyError: The extra `compile` isn't installed.
    """
    compiled = _result_of(project, None, meanwhile)
    assert isinstance(compiled, Compiled)
    for path in compiled.files:
        note_input(path)  # the worker read them, and what it noted is lost with it
    return compiled


def trace_project(project: Project, request: TraceRequest) -> Trace:
    """Trace a query through a project in a worker process. It raises what `compile_project` does."""
    if max(len(request.query), len(request.expected or "")) > MAX_WORD_CHARACTERS:
        raise InputError(f"the query has over {MAX_WORD_CHARACTERS:,} characters. Trace one word at a time.")
    trace = _result_of(project, request, meanwhile=lambda: None)
    assert isinstance(trace, Trace)
    return trace


def _result_of(project: Project, request: TraceRequest | None, meanwhile: Callable[[], object]) -> Compiled | Trace:
    """Run a worker to its end. Its warnings are issued then, with those of one kind together."""
    require("compile")
    by_kind: defaultdict[str, dict[str, GrammarWarning]] = defaultdict(dict)
    try:
        with tempfile.TemporaryDirectory(prefix="fstmorph-") as folder:
            Path(folder, "task").write_bytes(pickle.dumps((project, request)))
            with closing(_run_worker(project, Path(folder), meanwhile)) as events:
                for event in events:
                    if isinstance(event, Compiled | Trace):
                        return event
                    if isinstance(event, FstmorphError):
                        raise event
                    if isinstance(event, GrammarWarning):
                        by_kind[event.kind].setdefault(str(event), event)
    finally:
        for of_kind in by_kind.values():
            for warning in of_kind.values():
                warnings.warn(warning, stacklevel=5)  # at the line that called `fstmorph.compile`
    raise AssertionError("the events end with a result or an error")


def _run_worker(project: Project, folder: Path, meanwhile: Callable[[], object]) -> Generator[object, None, None]:
    """Start a worker and yield its events. Closing the generator ends the worker."""
    with (folder / "events").open("w+b") as events, (folder / "log").open("w+b") as log:
        worker = _start_worker(folder, log)
        try:
            meanwhile()
            yield from _follow(worker, project, events, log)
        finally:
            with suppress(psutil.Error):
                worker.kill()
            worker.wait()


def _start_worker(folder: Path, log: IO[bytes]) -> psutil.Popen:
    """Start `worker.py` on the project in this folder, with all its output going to the log."""
    # It imports what this process would, and nothing from the folder that it runs in.
    import_paths = [path for path in sys.path if path]
    import_paths.append(str(Path(__file__).parents[2]))
    variables = {**os.environ, "PYTHONPATH": os.pathsep.join(import_paths), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", "fstmorph.grammar.worker", str(folder)]
    return psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=variables)


def _follow(worker: psutil.Popen, project: Project, events: IO[bytes], log: IO[bytes]) -> Iterator[object]:
    """Yield the worker's events as they come, and raise an error once it has ended or outgrown a limit.

    The caller stops reading at the result, so only a worker that ends without one causes the error.
    """
    step = Step("the grammar", Place(str(project.sources[0])))
    deadline = time.monotonic() + START_SECONDS
    while True:
        has_ended = worker.poll() is not None  # asked before reading, so that its last events aren't missed
        for event in _new_events(events):
            if isinstance(event, Step):
                step = event
                deadline = time.monotonic() + project.time_limit
            yield event
        if has_ended:
            problem = f"compiling {step.description} failed{_last_output(log)}."
            raise GrammarError(f"{problem} If this is a compiled file, it may be damaged.", step.place)
        _check_limits(worker, project, step, deadline)
        time.sleep(POLL_SECONDS)


def _check_limits(worker: psutil.Popen, project: Project, step: Step, deadline: float) -> None:
    """Raise `GrammarError`, naming the current step, if the worker is past its time or its memory."""
    advice = "Simplify it, or raise the limit with"
    if time.monotonic() > deadline:
        problem = f"{step.description} takes over {project.time_limit:g} seconds."
        raise GrammarError(f"{problem} {advice} --time-limit.", step.place)
    with suppress(psutil.Error):  # the worker may have just ended
        if worker.memory_info().rss > project.memory_limit * GIGABYTE:
            problem = f"{step.description} needs over {project.memory_limit:g} GB of memory."
            raise GrammarError(f"{problem} {advice} --memory-limit.", step.place)


def _new_events(events: IO[bytes]) -> Iterator[object]:
    """Yield the whole events that were written since the last call."""
    while True:
        start = events.tell()
        try:
            event = pickle.load(events)
        except (EOFError, pickle.UnpicklingError):  # the rest is still being written
            events.seek(start)
            return
        yield event


def _last_output(log: IO[bytes]) -> str:
    """Return the last line that the worker printed, in parentheses for a message, or "" if it printed nothing."""
    size = log.seek(0, os.SEEK_END)
    log.seek(max(0, size - LOG_TAIL_BYTES))
    lines = log.read().decode(errors="replace").strip().splitlines()
    if not lines:
        return ""
    return f" ({' '.join(lines[-1].split())})"
