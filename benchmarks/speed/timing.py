"""Running a command on given cores, for its time and its peak memory."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FSTMORPH = (Path(sys.executable).with_name("fstmorph"),)
PROGRAMS = Path(__file__).with_name("programs")
# A child's peak memory starts from its parent's, so a small process stands between.
MEASURER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
os.write(int(sys.argv[1]), f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1000}".encode())
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    processor_seconds: float
    megabytes: float


def run(command, cores=1, source=os.devnull, target=os.devnull, **options):
    """The seconds on the clock. With no `cores`, it runs on any."""
    allowed = sorted(os.sched_getaffinity(0))[-cores:]
    with Path(source).open("rb") as reading, Path(target).open("wb") as writing:
        start = time.perf_counter()
        done = subprocess.run(
            list(map(str, command)),
            stdin=reading,
            stdout=writing,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed),
            **options,
        )
    if done.returncode:
        raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
    return time.perf_counter() - start


def cost(*command):
    reading, writing = os.pipe()
    run((sys.executable, "-S", "-c", MEASURER, writing, *command), cores=0, pass_fds=[writing])
    os.close(writing)
    with os.fdopen(reading) as report:
        return Cost(*map(float, report.read().split()))


def printed(work, *command):
    run(command, target=work / "printed")
    return (work / "printed").read_text("utf-8")


def medians(ways, repeats=3):
    """The ways take turns, so that a slow spell of the machine falls on all of them."""
    rounds = [{name: way() for name, way in ways.items()} for _ in range(repeats)]
    return {name: round(statistics.median(own[name] for own in rounds), 4) for name in ways}
