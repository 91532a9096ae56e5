"""Train and score every published setting, and write docs/results.md: python benchmarks/sweep DATA MODELS [PATTERN...]

A run that results.json has is skipped, and so is a training whose model is in MODELS; delete them to run again.
Patterns such as 'paper/*' pick runs, and several commands with different ones may run side by side.
"""

import argparse
import fcntl
import json
from fnmatch import fnmatch
from pathlib import Path

import page
import runs

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs" / "results.md"


def recorded(new):
    with RESULTS.open("a+", encoding="utf-8") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        results = json.loads(file.read() or "{}") | new
        lines = (f"{json.dumps(name)}: {json.dumps(results[name])}" for name in sorted(results))
        file.truncate(0)
        file.write("{\n" + ",\n".join(lines) + "\n}\n")
        PAGE.write_text(page.written(results), "utf-8")
    return results


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    arguments = parser.parse_args()
    for name in (name for pattern in arguments.patterns for name in runs.names() if fnmatch(name, pattern)):
        if name not in recorded({}):
            result = runs.run(name, arguments.data, arguments.models)
            recorded({name: result})
            shown = {key: page.cell(own) if isinstance(own, list) else own for key, own in result.items()}
            print(name, *(f"{key} {own}" for key, own in shown.items() if key != "features"), flush=True)


if __name__ == "__main__":
    main()
