"""run_warm.py FILE prints the median seconds that a warm process takes to inflect a line that is new to it."""

import statistics
import sys
import time
from pathlib import Path

import fstmorph

# The file's first lines warm the process up. Then so many of the later lines that have a slot are timed one by one.
WARM_UP_LINES = 1000
TIMED_LINES = 300


def main(path):
    model = fstmorph.load()
    lines = Path(path).read_text("utf-8").splitlines()
    model.inflect(lines[:WARM_UP_LINES])
    lines_with_slots = [line for line in lines[WARM_UP_LINES:] if "{" in line]
    delays = []
    for line in lines_with_slots[:TIMED_LINES]:
        start = time.perf_counter()
        model.inflect(line)
        delays.append(time.perf_counter() - start)
    print(statistics.median(delays))


if __name__ == "__main__":
    main(*sys.argv[1:])
