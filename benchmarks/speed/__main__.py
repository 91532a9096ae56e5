"""Time fstmorph beside its peers, and write docs/speed.md: python benchmarks/speed DATA WORK [PATTERN...]

WORK keeps inputs and trained models between runs. Patterns such as 'lookup/*' pick runs, and the others keep their
figures. It needs Linux, foma, hfst and the `benchmarks` extra.
"""

import argparse
import compileall
import fnmatch
import platform
import re
import shutil
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))

import runs
import speed_page
from inputs import Inputs
from timing import FSTMORPH, run_timed

import fstmorph
from benchmarks.reports import updated_results

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs" / "speed.md"


def record(new_results):
    """Add to results.json, and write the page if every run has a result."""
    with updated_results(RESULTS, new_results) as results:
        if all(name in results for name in runs.RUNS):
            PAGE.write_text(speed_page.written(results), "utf-8")


def describe_hardware():
    core_names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    return f"{len(core_names)} {core_names[0]} cores, with Python {platform.python_version()}"


def check_tools():
    missing = [tool for tool in ("flookup", "hfst-optimized-lookup") if not shutil.which(tool)]
    if missing:
        raise SystemExit(f"Install {' and '.join(missing)}, which come with foma and hfst.")


def warm_up():
    """Do what happens only once after installing, so that no run is timed with it."""
    compileall.compile_dir(Path(fstmorph.__file__).parent, quiet=1)  # as pip does, unless the install is editable
    for command in ("inflect", "analyze", "lookup"):  # each compiles its kernels
        run_timed((FSTMORPH, command, "Two {blick} sat."), cores=None)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--python", default=sys.executable, help="the Python that has spaCy, BlingFire and UDPipe")
    arguments = parser.parse_args()
    check_tools()
    arguments.work.mkdir(parents=True, exist_ok=True)
    warm_up()
    for pattern in arguments.patterns:
        for name in fnmatch.filter(runs.RUNS, pattern):
            result = runs.RUNS[name](Inputs(arguments.data, arguments.work, arguments.python))
            record({name: result, "hardware": describe_hardware()})
            print(name, result, flush=True)


if __name__ == "__main__":
    main()
