"""Local workers that die, or whose parent does."""

from contextlib import suppress

import psutil
import pytest

from tests.support.processes import MANY_QUERIES, PATIENCE_SECONDS, ask, started


@pytest.mark.slow
def test_a_dead_worker_gives_one_message_and_no_finished_file(tmp_path):
    with started("lookup", "--workers", 2, "-o", tmp_path / "out.txt") as process:
        process.stdin.write(MANY_QUERIES)
        psutil.Process(process.pid).children()[0].kill()
        with suppress(BrokenPipeError):
            for _ in range(1000):
                process.stdin.write(MANY_QUERIES)
        errors = process.communicate(timeout=PATIENCE_SECONDS)[1].decode()
    assert errors.startswith("fstmorph: error: a worker died")
    assert errors.count("\n") == 1
    assert {path.name for path in tmp_path.iterdir()} <= {"out.txt.partial"}


@pytest.mark.slow
def test_workers_end_with_their_parent():
    with started("lookup", "--workers", 2) as process:
        ask(process, "cats\n", "\n\n")
        children = psutil.Process(process.pid).children()
        process.kill()
        assert (len(children), process.stdout.read()) == (2, b"")  # the pipe ends once nobody holds it
