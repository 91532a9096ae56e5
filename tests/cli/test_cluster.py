"""On a real Dask cluster, on loopback."""

import subprocess
import sys
import time

import psutil
import pytest
from distributed import LocalCluster

from fstmorph.cli.jobs import cluster as on_dask


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=100, **options) as started:
        yield started


def writer_of_a_draft(cluster):
    for nanny in cluster.workers.values():
        if nanny.pid and any(own.path.endswith(".tmp") for own in psutil.Process(nanny.pid).open_files()):
            return psutil.Process(nanny.pid)
    return None


def test_a_killed_worker_s_file_is_done_by_another(cluster, run, written, tmp_path):
    sources = [written(f"in/{name}.txt", f"two {{{name}}} sit\n" * 400) for name in ("cat", "dog", "ox", "fly")]
    arguments = ["inflect", "-i", "in", "-o", "out", "--scheduler", cluster.scheduler_address]
    with subprocess.Popen(
        [sys.executable, "-m", "fstmorph", *arguments], cwd=tmp_path, stderr=subprocess.PIPE
    ) as process:
        while not (worker := writer_of_a_draft(cluster)):
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.005)
        worker.kill()
        assert (process.communicate(timeout=240)[1], process.returncode) == (b"", 0)
    out = tmp_path / "out"
    assert [(out / own.name).read_text() for own in sources] == [run("inflect", "-i", own).out for own in sources]
    assert sorted(own.suffix for own in out.rglob("*") if own.is_file()) == [".json"] * 4 + [".txt"] * 4

    times = [(out / own.name).stat().st_mtime_ns for own in sources[1:]]
    (out / "cat.txt").unlink()
    again = run("inflect", "-i", tmp_path / "in", "-o", out, *arguments[-2:])
    assert again == (0, "", "fstmorph: 3 of 4 files were finished already, and are kept\n")
    assert (out / "cat.txt").read_text() == "two cats sit\n" * 400
    assert [(out / own.name).stat().st_mtime_ns for own in sources[1:]] == times


def test_a_bad_sentence_on_a_worker_is_named(cluster, run, fails, written, tmp_path):
    source, address = written("in/a.txt", "fine\n{open\n"), cluster.scheduler_address
    arguments = "inflect", "-i", source.parent, "-o", tmp_path / "out", "--scheduler", address
    assert f"{source}, line 2" in fails(*arguments)
    assert not (tmp_path / "out" / "a.txt").exists()
    assert "1 bad sentence was passed through" in run(*arguments, "--keep-going").err


def test_a_cluster_with_no_worker_or_no_dask_gives_one_message(fails, written, tmp_path, monkeypatch):
    arguments = "lookup", "-i", written("a.txt", "cats"), "-o", tmp_path / "out", "--scheduler"
    monkeypatch.setattr(on_dask, "WORKER_SECONDS", 0)
    monkeypatch.setattr(on_dask, "CONNECTING_SECONDS", 1)
    options = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with LocalCluster(n_workers=0, host="127.0.0.1", silence_logs=100, **options) as empty:
        assert "has had no worker" in fails(*arguments, address := empty.scheduler_address)
    assert "no Dask scheduler answers" in fails(*arguments, address)
    monkeypatch.setitem(sys.modules, "distributed", None)
    assert "pip install '.[dask]'" in fails(*arguments, address)
