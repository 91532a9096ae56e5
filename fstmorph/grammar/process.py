"""Compiling in a process of its own, which can be ended.

OpenFst can't be interrupted, an expression may need more memory than there is, and a damaged file can crash it.
"""

import os
import pickle
import subprocess
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import IO

import psutil

from fstmorph.fst.openfst import import_pynini
from fstmorph.grammar.compiled import Compiled
from fstmorph.grammar.project import Project
from fstmorph.runtime.errors import FstmorphError, GrammarError, GrammarWarning, Place

POLL_SECONDS = 0.02
START_SECONDS = 60  # Python's own start isn't held against a short limit


def compile_project(project: Project, meanwhile: Callable[[], object]) -> Compiled:
    """Each likely mistake is issued as a `GrammarWarning`."""
    if sys.modules.get("pynini", True) is None or find_spec("pywrapfst") is None:
        import_pynini()
    seen: set[str] = set()
    with (
        tempfile.TemporaryDirectory(prefix="fstmorph-") as folder,
        closing(_events(project, Path(folder), meanwhile)) as events,
    ):
        for event in events:
            if isinstance(event, Compiled):
                return event
            if isinstance(event, FstmorphError):
                raise event
            if isinstance(event, GrammarWarning) and str(event) not in seen:
                seen.add(str(event))
                warnings.warn(event, stacklevel=4)
    raise AssertionError("the events end with a result or an error")


def _events(project: Project, folder: Path, meanwhile: Callable[[], object]) -> Generator[object, None, None]:
    (folder / "project").write_bytes(pickle.dumps(project))
    # It imports what this process would, and nothing from the folder that it runs in.
    paths = [*filter(None, sys.path), str(Path(__file__).parents[2])]
    settings = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
    command = [sys.executable, "-P", "-m", "fstmorph.grammar.worker", str(folder)]
    with (folder / "events").open("w+b") as events, (folder / "log").open("w+b") as log:
        worker = psutil.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=settings)
        try:
            meanwhile()
            step, place, deadline = "the grammar", Place(str(project.sources[0])), time.monotonic() + START_SECONDS
            while True:
                has_ended = worker.poll() is not None
                for event in _new_events(events):
                    if isinstance(event, tuple):
                        (step, place), deadline = event, time.monotonic() + project.time_limit
                    yield event
                if has_ended:
                    raise GrammarError(
                        f"compiling {step} failed{_last_words(log)}. If this is a compiled file, it may be damaged.",
                        place,
                    )
                advice = "Simplify it, or raise the limit with"
                if time.monotonic() > deadline:
                    raise GrammarError(
                        f"{step} takes over {project.time_limit:g} seconds. {advice} --time-limit.", place
                    )
                with suppress(psutil.Error):
                    if worker.memory_info().rss > project.memory_limit * 1e9:
                        raise GrammarError(
                            f"{step} needs over {project.memory_limit:g} GB of memory. {advice} --memory-limit.", place
                        )
                time.sleep(POLL_SECONDS)
        finally:
            with suppress(psutil.Error):
                worker.kill()
            worker.wait()


def _new_events(events: IO[bytes]) -> Iterator[object]:
    while True:
        start = events.tell()
        try:
            event = pickle.load(events)
        except (EOFError, pickle.UnpicklingError):  # the rest is still being written
            events.seek(start)
            return
        yield event


def _last_words(log: IO[bytes]) -> str:
    log.seek(max(0, log.seek(0, os.SEEK_END) - 300))
    lines = log.read().decode(errors="replace").strip().splitlines()
    return f" ({' '.join(lines[-1].split())})" if lines else ""
