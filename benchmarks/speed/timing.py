"""Running a command on given cores, for its time and its peak memory."""

import os
import statistics
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

FSTMORPH = Path(sys.executable).with_name("fstmorph")
PROGRAMS = Path(__file__).with_name("programs")
# Each time is the median of so many runs, unless a benchmark asks for more.
REPEATS = 3
# How much of the end of a failed command's error output is shown.
SHOWN_ERROR_CHARACTERS = 2000
# A child's peak memory starts from its parent's, so this small program stands between. Its arguments are a file
# descriptor and a command. It runs the command, and writes its `Cost` to the descriptor.
MEASURER = """
import os, subprocess, sys
_, status, usage = os.wait4(subprocess.Popen(sys.argv[2:]).pid, 0)
os.write(int(sys.argv[1]), f"{usage.ru_utime + usage.ru_stime} {usage.ru_maxrss / 1000}".encode())
sys.exit(bool(status))
"""


class Cost(NamedTuple):
    processor_seconds: float
    megabytes: float  # at the peak


def run_timed(command, cores=1, stdin=os.devnull, stdout=os.devnull, pass_fds=(), may_find_faults=False):
    """Run a command, and return the seconds on the clock. If it fails, so does the benchmark.

    It is held to so many `cores`, or with None runs on any. `stdin` and `stdout` are paths. With
    `may_find_faults`, a status of 1 with no error message is no failure, as when `check` has findings.
    """
    allowed_cores = sorted(os.sched_getaffinity(0))
    if cores is not None:
        allowed_cores = allowed_cores[-cores:]
    arguments = [str(argument) for argument in command]
    with Path(stdin).open("rb") as input_file, Path(stdout).open("wb") as output_file:
        start = time.perf_counter()
        process = subprocess.run(
            arguments,
            stdin=input_file,
            stdout=output_file,
            stderr=subprocess.PIPE,
            preexec_fn=lambda: os.sched_setaffinity(0, allowed_cores),
            pass_fds=pass_fds,
        )
    has_findings = may_find_faults and process.returncode == 1 and b"error" not in process.stderr.lower()
    if process.returncode and not has_findings:
        errors = process.stderr.decode(errors="replace")[-SHOWN_ERROR_CHARACTERS:]
        raise SystemExit(f"{' '.join(arguments)} failed:\n{errors}")
    return time.perf_counter() - start


def measure_cost(command):
    """Run a command on any cores, and return its processor time and peak memory."""
    read_end, write_end = os.pipe()
    run_timed((sys.executable, "-S", "-c", MEASURER, write_end, *command), cores=None, pass_fds=[write_end])
    os.close(write_end)
    with os.fdopen(read_end) as report:
        processor_seconds, megabytes = report.read().split()
    return Cost(float(processor_seconds), float(megabytes))


def output_of(command, work_folder, stdin=os.devnull):
    """Run a command on one core, and return what it prints."""
    output_path = work_folder / "printed"
    run_timed(command, stdin=stdin, stdout=output_path)
    return output_path.read_text("utf-8")


def median_times(timers, repeats=REPEATS):
    """Call each of the named functions, which return seconds, several times, and return the medians by name.

    They take turns, so that a slow spell of the machine falls on all of them.
    """
    return medians([{name: timer() for name, timer in timers.items()} for _ in range(repeats)])


def medians(rounds):
    """Return the median of each figure, from a dict of the figures for each round."""
    return {name: round(statistics.median(figures[name] for figures in rounds), 4) for name in rounds[0]}
