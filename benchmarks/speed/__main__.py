"""Time fstmorph beside its peers, and write docs/speed.md: python benchmarks/speed DATA WORK [PATTERN...]

WORK keeps inputs and trained models between runs. Patterns such as 'lookup/*' pick runs, and the others keep their
figures. It needs Linux, foma, hfst and the `benchmarks` extra.
"""

import argparse
import compileall
import fcntl
import json
import platform
import re
import sys
from fnmatch import fnmatch
from pathlib import Path

import runs
import speed_page
from inputs import Inputs
from timing import FSTMORPH, run

import fstmorph

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs" / "speed.md"


def record(new):
    with RESULTS.open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        results = json.loads(file.read() or "{}") | new
        file.truncate(0)
        file.write(
            "{\n" + ",\n".join(f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results)) + "\n}\n"
        )
        if results.keys() >= runs.RUNS.keys():
            PAGE.write_text(speed_page.written(results), "utf-8")


def hardware():
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [platform.machine()]
    return f"{len(names)} {names[0]} cores, with Python {platform.python_version()}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    parser.add_argument("--python", default=sys.executable, help="the Python that has spaCy, BlingFire and UDPipe")
    arguments = parser.parse_args()
    runs.check_tools()
    arguments.work.mkdir(parents=True, exist_ok=True)
    compileall.compile_dir(Path(fstmorph.__file__).parent, quiet=1)  # as pip does, unless the install is editable
    for command in ("inflect", "analyze", "lookup"):  # the kernels are compiled once, after installing
        run((*FSTMORPH, command, "Two {blick} sat."), cores=0)
    for name in (name for pattern in arguments.patterns for name in runs.RUNS if fnmatch(name, pattern)):
        function, settings = runs.RUNS[name]
        result = function(Inputs(arguments.data, arguments.work), arguments.python, *settings)
        record({name: result, "hardware": hardware()})
        print(name, result, flush=True)


if __name__ == "__main__":
    main()
