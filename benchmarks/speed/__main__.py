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
from functools import partial
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))

import runs
import speed_page
from inputs import Inputs
from lookups import public_lookup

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
    """Compile the Python source, as pip does unless the install is editable, so that no run is timed with that."""
    compileall.compile_dir(Path(fstmorph.__file__).parent, quiet=1)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--python", default=sys.executable, help="the Python that has the peers")
    parser.add_argument(
        "--grammar",
        nargs=2,
        type=Path,
        action="append",
        default=[],
        metavar=("MODEL", "CORPUS"),
        help="also time lookup in this compiled grammar, on the words of this corpus",
    )
    arguments = parser.parse_args()
    check_tools()
    arguments.work.mkdir(parents=True, exist_ok=True)
    warm_up()
    all_runs = dict(runs.RUNS)
    for model, corpus in arguments.grammar:
        for kind in ("text", "distinct"):
            all_runs[f"public/{model.name}/{kind}"] = partial(public_lookup, model=model, corpus=corpus, kind=kind)
    for pattern in arguments.patterns:
        for name in fnmatch.filter(all_runs, pattern):
            result = all_runs[name](Inputs(arguments.data, arguments.work, arguments.python))
            record({name: result, "hardware": describe_hardware()})
            print(name, result, flush=True)


if __name__ == "__main__":
    main()
