"""run_warm.py FILE prints the median seconds that a warm process takes to inflect a line that is new to it."""

import statistics
import sys
import time
from pathlib import Path

import fstmorph

WARMING = 1000

if __name__ == "__main__":
    model, lines, delays = fstmorph.load(), Path(sys.argv[1]).read_text("utf-8").splitlines(), []
    model.inflect(lines[:WARMING])
    for line in [own for own in lines[WARMING:] if "{" in own][:300]:
        start = time.perf_counter()
        model.inflect(line)
        delays.append(time.perf_counter() - start)
    print(statistics.median(delays))
