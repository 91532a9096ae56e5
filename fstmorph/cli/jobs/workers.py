"""A job in several processes on this machine.

Each has a pipe of its own. `ProcessPoolExecutor`'s share one, and it hangs if a worker dies while writing to it.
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
from typing import Any, TypeVar

from fstmorph.cli.jobs.job import Job
from fstmorph.runtime.errors import FstmorphError, WorkerError

_Result = TypeVar("_Result")


class Workers:
    def __init__(self, threads: ThreadPoolExecutor, idle: SimpleQueue[Any]) -> None:
        self._threads, self._idle, self.count = threads, idle, idle.qsize()

    def submit(self, task: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        """The task is called with the worker's job, and then these arguments."""
        return self._threads.submit(self._ask, task, arguments)

    def _ask(self, task: Callable[..., _Result], arguments: tuple[Any, ...]) -> _Result:
        pipe = self._idle.get()
        try:
            pipe.send((task, arguments))
            result, caught = pipe.recv()
        except (EOFError, OSError):
            raise WorkerError("a worker died, perhaps for lack of memory. Run the command again, with fewer.") from None
        finally:
            self._idle.put(pipe)
        for warning in caught:
            warnings.warn(warning, stacklevel=1)
        if isinstance(result, FstmorphError):
            raise result
        return result  # type: ignore[no-any-return]


@contextmanager
def started(job: Job, count: int) -> Iterator[Workers]:
    # A fork starts at once and shares the model, but neither CUDA nor macOS's libraries survive one.
    context: Any = multiprocessing.get_context("spawn" if sys.platform != "linux" or "torch" in sys.modules else "fork")
    idle, threads = SimpleQueue[Any](), ThreadPoolExecutor(count)
    with ExitStack() as stack:
        stack.callback(threads.shutdown, cancel_futures=True)
        for _ in range(count):
            ours, theirs = context.Pipe()
            with theirs:
                (process := context.Process(target=_serve, args=(job, theirs), daemon=True)).start()
            stack.callback(process.join)
            stack.callback(process.kill)
            idle.put(ours)
        yield Workers(threads, idle)


def _serve(job: Job, pipe: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends its workers
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            task, arguments = pipe.recv()
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always")
                try:
                    result = task(job, *arguments)
                except FstmorphError as error:
                    result = error
            pipe.send((result, [own.message for own in caught]))


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        wait([parent.sentinel])
        os._exit(1)
