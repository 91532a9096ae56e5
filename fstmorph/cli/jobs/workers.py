"""Running a job in several processes on this machine.

Each worker has a pipe to itself, and a thread of this process waits at each pipe. `ProcessPoolExecutor` won't do: its
workers share one pipe, and it hangs if one of them dies while writing to it.
"""

import multiprocessing
import os
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, TypeVar, cast

from fstmorph.cli.jobs.job import Job
from fstmorph.runtime.errors import FstmorphError, WorkerError

_Result = TypeVar("_Result")


class Workers:
    """Running worker processes, each of which has the job. `started_workers` makes them."""

    def __init__(self, threads: ThreadPoolExecutor, idle_pipes: SimpleQueue[Connection]) -> None:
        self._threads = threads
        self._idle_pipes = idle_pipes
        self.count = idle_pipes.qsize()

    def submit(self, function: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        """Have the next idle worker call `function(job, *arguments)`."""
        return self._threads.submit(self._call_in_worker, function, arguments)

    def _call_in_worker(self, function: Callable[..., _Result], arguments: tuple[Any, ...]) -> _Result:
        """Wait for the result. The worker's warnings are issued here, and its error is raised here."""
        pipe = self._idle_pipes.get()
        try:
            pipe.send((function, arguments))
            result, issued_warnings = pipe.recv()
        except (EOFError, OSError):
            raise WorkerError("a worker died, perhaps for lack of memory. Run the command again, with fewer.") from None
        finally:
            self._idle_pipes.put(pipe)
        for warning in issued_warnings:
            warnings.warn(warning, stacklevel=1)
        if isinstance(result, FstmorphError):
            raise result
        return cast(_Result, result)


@contextmanager
def started_workers(job: Job, count: int) -> Iterator[Workers]:
    """Start so many workers, and kill them when the block ends."""
    # A fork starts at once and shares the model, but neither CUDA nor macOS's libraries survive one.
    can_fork = sys.platform == "linux" and "torch" not in sys.modules
    context: Any = multiprocessing.get_context("fork" if can_fork else "spawn")
    idle_pipes = SimpleQueue[Connection]()
    threads = ThreadPoolExecutor(count)
    with ExitStack() as stack:
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            parent_end, worker_end = context.Pipe()
            process = context.Process(target=_serve, args=(job, worker_end), daemon=True)
            with worker_end:  # closed here, so that the pipe ends when the worker does
                process.start()
            stack.callback(process.join)
            stack.callback(process.kill)
            idle_pipes.put(parent_end)
        yield Workers(threads, idle_pipes)


def _serve(job: Job, pipe: Connection) -> None:
    """Be a worker: make each call that comes through the pipe, and send back its result or error, and its warnings."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            function, arguments = pipe.recv()
            with warnings.catch_warnings(record=True) as records:
                warnings.simplefilter("always")
                try:
                    result = function(job, *arguments)
                except FstmorphError as error:
                    result = error
            pipe.send((result, [record.message for record in records]))


def _end_with_parent() -> None:
    """Wait until the parent process has ended, however that happens, and then end this one."""
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
