"""Files on a Dask cluster. Its workers must see the same paths, and have this version of fstmorph."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fstmorph.cli.jobs.folder import Task, run_task
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import DependencyError, WorkerError

CONNECTING_SECONDS, WORKER_SECONDS, CHECKING_SECONDS = 10, 600, 1
_loaded: dict[tuple[str, str], Job] = {}  # in a worker, the job that its threads share
_loading = threading.Lock()


def on_cluster(job: Job, tasks: Sequence[Task], drafts: Path, address: str) -> Iterator[tuple[Task, Tally]]:
    """In the order that they finish. Dask hands a dead worker's file to another."""
    try:
        import distributed
    except ImportError:
        raise DependencyError("--scheduler needs Dask. Install the extra: pip install '.[dask]'") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors become one message here
    try:
        client = distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        identity = (sent := _with_full_paths(job)).identity()
        futures = {client.submit(_run, sent, identity, task, drafts, pure=False): task for task in tasks}
        try:
            finished = distributed.as_completed(futures, loop=client.loop)
            for _ in tasks:
                _wait(client, finished)
                future = next(finished)
                yield futures[future], future.result()
        except distributed.KilledWorker:
            raise WorkerError(f"every worker that took {futures[future].source} died. Give them more memory.") from None
        except ImportError as error:
            raise WorkerError(f"the workers lack a library ({error}). Install fstmorph and its extras there.") from None
        except (OSError, distributed.CancelledError, distributed.client.ClosedClientError) as error:
            problem = f"the cluster was lost ({error or 'timed out'}). Run the command again; finished files are kept."
            raise WorkerError(problem) from None


def _wait(client: Any, finished: Any) -> None:
    """For a file to finish, while the cluster has workers or may soon get some."""
    waited = 0
    while not finished.has_ready():
        with finished.thread_condition:
            finished.thread_condition.wait_for(finished.has_ready, CHECKING_SECONDS)
        waited = 0 if finished.has_ready() or client.nthreads() else waited + CHECKING_SECONDS
        if waited > WORKER_SECONDS:
            raise WorkerError(f"the cluster has had no worker for {WORKER_SECONDS} seconds. Start some.")


def _with_full_paths(job: Job) -> Job:
    paths: dict[str, Any] = {name: own.resolve() for name, own in job.__getstate__().items() if isinstance(own, Path)}
    return replace(job, **paths, lm=str(Path(job.lm).resolve()) if job.lm and Path(job.lm).is_dir() else job.lm)


def _run(job: Job, identity: str, task: Task, drafts: Path) -> Tally:
    with _loading:
        if (key := (task.identity, job.device)) not in _loaded:
            if job.identity() != identity:
                raise WorkerError("a worker has another model or another version of fstmorph. Make them the same.")
            job.prepare()
            _loaded.clear()
            _loaded[key] = job
        job = _loaded[key]
    if not drafts.is_dir():
        raise WorkerError(f"a worker can't see {drafts.parent.parent}. Put the files where all machines share them.")
    return task.finished() or run_task(job, task, drafts)
