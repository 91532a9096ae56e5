"""Running a job's files on a Dask cluster. Its workers must see the same paths, and have this version of fstmorph."""

import logging
import threading
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from fstmorph.cli.jobs.folder import Task, run_task
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline.shipped import model_folder
from fstmorph.runtime.errors import WorkerError
from fstmorph.runtime.extras import imported

# All three are judgements.
CONNECTING_SECONDS = 10  # that the scheduler is given to answer
NO_WORKER_SECONDS = 600  # that the cluster may be without a worker; a batch queue can take minutes to start one
CHECKING_SECONDS = 1  # between looks at whether it has any

# In a worker: the job that its threads share, with its model loaded, by its identity and its device. The lock makes
# them load it once, which `functools.lru_cache` wouldn't.
_prepared_jobs: dict[tuple[str, str], Job] = {}
_preparing = threading.Lock()


def run_on_cluster(job: Job, tasks: Sequence[Task], drafts: Path, address: str) -> Iterator[tuple[Task, Tally]]:
    """Run the tasks on the cluster, and yield them as they finish. Dask hands a dead worker's file to another."""
    distributed = _import_distributed()
    try:
        client = distributed.Client(address, timeout=CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise WorkerError(f"no Dask scheduler answers at {address} ({error}). Check the address.") from None
    with client:
        job = _with_full_paths(job)
        identity = job.identity()
        task_of_future = {
            client.submit(_run_in_worker, job, identity, task, drafts, pure=False): task for task in tasks
        }
        try:
            completed = distributed.as_completed(task_of_future, loop=client.loop)
            for _ in tasks:
                _wait_for_one(client, completed)
                future = next(completed)
                yield task_of_future[future], future.result()
        except distributed.KilledWorker:
            source = task_of_future[future].source
            raise WorkerError(f"every worker that took {source} died. Give them more memory.") from None
        except ImportError as error:
            raise WorkerError(f"the workers lack a library ({error}). Install fstmorph and its extras there.") from None
        except (OSError, distributed.CancelledError, distributed.client.ClosedClientError) as error:
            problem = f"the cluster was lost ({error or 'timed out'}). Run the command again; finished files are kept."
            raise WorkerError(problem) from None


def _import_distributed() -> Any:
    distributed = imported("distributed")
    logging.getLogger("distributed").setLevel(logging.CRITICAL)  # its errors become one message here
    return distributed


def _wait_for_one(client: Any, completed: Any) -> None:
    """Wait until Dask's `as_completed` has a future ready, for as long as the cluster has workers or may get some."""
    seconds_without_workers = 0
    while not completed.has_ready():
        with completed.thread_condition:
            completed.thread_condition.wait_for(completed.has_ready, CHECKING_SECONDS)
        if completed.has_ready() or client.nthreads():
            seconds_without_workers = 0
        else:
            seconds_without_workers += CHECKING_SECONDS
        if seconds_without_workers > NO_WORKER_SECONDS:
            raise WorkerError(f"the cluster has had no worker for {NO_WORKER_SECONDS} seconds. Start some.")


def _with_full_paths(job: Job) -> Job:
    """Return the job with absolute paths, for workers that run in another folder."""
    paths: dict[str, Any] = {name: value.resolve() for name, value in job.options().items() if isinstance(value, Path)}
    if job.folder and model_folder(job.folder) != job.folder:  # a language, which each worker finds for itself
        del paths["folder"]
    if job.lm and Path(job.lm).is_dir():
        paths["lm"] = str(Path(job.lm).resolve())
    return replace(job, **paths)


def _run_in_worker(job: Job, identity: str, task: Task, drafts: Path) -> Tally:
    """Run a task, unless a worker that died has finished it. `identity` is the job's on the user's machine."""
    key = task.identity, job.device
    with _preparing:
        if key not in _prepared_jobs:
            if job.identity() != identity:
                raise WorkerError("a worker has another model or another version of fstmorph. Make them the same.")
            job.prepare()
            _prepared_jobs.clear()
            _prepared_jobs[key] = job
        prepared_job = _prepared_jobs[key]
    if not drafts.is_dir():
        raise WorkerError(f"a worker can't see {drafts.parent.parent}. Put the files where all machines share them.")
    return task.earlier_tally() or run_task(prepared_job, task, drafts)
