"""Many files on a real Dask cluster, on loopback."""

import sys
import time

import psutil
import pytest
from distributed import LocalCluster

from tests.support.processes import PATIENCE_SECONDS, started


def local_cluster(worker_count):
    return LocalCluster(
        n_workers=worker_count,
        threads_per_worker=1,
        host="127.0.0.1",
        silence_logs=100,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
    )


@pytest.fixture(scope="module")
def cluster():
    with local_cluster(2) as running_cluster:
        yield running_cluster


def writer_of_a_draft(cluster):
    """Return the process of a worker that is writing an output, if one is."""
    for nanny in cluster.workers.values():
        if nanny.pid and any(file.path.endswith(".tmp") for file in psutil.Process(nanny.pid).open_files()):
            return psutil.Process(nanny.pid)
    return None


@pytest.mark.slow
def test_a_killed_worker_s_file_is_done_by_another(cluster, run, written, tmp_path):
    sources = [written(f"in/{name}.txt", f"two {{{name}}} sit\n" * 400) for name in ("cat", "dog", "ox", "fly")]
    scheduler = "--scheduler", cluster.scheduler_address
    with started("inflect", "-i", "in", "-o", "out", *scheduler, cwd=tmp_path) as process:
        while not (worker := writer_of_a_draft(cluster)):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        worker.kill()
        _, errors = process.communicate(timeout=2 * PATIENCE_SECONDS)
        assert (errors, process.returncode) == (b"", 0)
    out = tmp_path / "out"
    outputs = [out / source.name for source in sources]
    assert [output.read_text() for output in outputs] == [run("inflect", "-i", source).out for source in sources]
    assert sorted(path.suffix for path in out.rglob("*") if path.is_file()) == [".json"] * 4 + [".txt"] * 4

    deleted, *kept = outputs
    times = [output.stat().st_mtime_ns for output in kept]
    deleted.unlink()
    again = run("inflect", "-i", tmp_path / "in", "-o", out, *scheduler)
    assert again == (0, "", "fstmorph: 3 of 4 files were finished already, and are kept\n")
    assert deleted.read_text() == "two cats sit\n" * 400
    assert [output.stat().st_mtime_ns for output in kept] == times


def test_a_bad_sentence_on_a_worker_is_named(cluster, run, fails, written, tmp_path):
    source = written("in/a.txt", "fine\n{open\n")
    arguments = "inflect", "-i", source.parent, "-o", tmp_path / "out", "--scheduler", cluster.scheduler_address
    assert f"{source}, line 2" in fails(*arguments)
    assert not (tmp_path / "out" / "a.txt").exists()
    assert "1 bad sentence was passed through" in run(*arguments, "--keep-going").err


@pytest.mark.slow
def test_a_cluster_with_no_worker_or_no_dask_gives_one_message(fails, written, tmp_path, monkeypatch):
    arguments = "lookup", "-i", written("a.txt", "cats"), "-o", tmp_path / "out", "--scheduler"
    monkeypatch.setattr("fstmorph.cli.jobs.cluster.NO_WORKER_SECONDS", 0)
    monkeypatch.setattr("fstmorph.cli.jobs.cluster.CONNECTING_SECONDS", 1)
    with local_cluster(0) as empty_cluster:
        address = empty_cluster.scheduler_address
        assert "has had no worker" in fails(*arguments, address)
    assert "no Dask scheduler answers" in fails(*arguments, address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install '.[dask]'" in fails(*arguments, address)
