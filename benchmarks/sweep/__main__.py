"""Train and score every published setting, and write docs/results.md: python benchmarks/sweep DATA MODELS [PATTERN...]

A run that results.json has is skipped, and so is a training whose model is in MODELS; delete them to run again.
Patterns such as 'paper/*' pick runs, and several commands with different ones may run side by side.
"""

import argparse
import fnmatch
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))

import page
import runs
from scoring import Score

from benchmarks.reports import updated_results

RESULTS = Path(__file__).with_name("results.json")
PAGE = Path(__file__).parents[2] / "docs" / "results.md"


def record(new_results):
    """Add to results.json, write the page anew, and return all the results."""
    with updated_results(RESULTS, new_results) as results:
        PAGE.write_text(page.written(results), "utf-8")
    return results


def print_result(name, result):
    """Print a run's figures on one line, all but the long table of errors by feature."""
    figures = []
    for key, value in result.items():
        if key != "features":
            figures.append(f"{key} {page.with_interval([value]) if isinstance(value, Score) else value}")
    print(name, *figures, flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("models", type=Path)
    parser.add_argument("patterns", nargs="*", default=["*"])
    arguments = parser.parse_args()
    for pattern in arguments.patterns:
        for name in fnmatch.filter(runs.names(), pattern):
            # The file is read anew each time, since a command beside this one may have done the run.
            if name not in record({}):
                result = runs.run(name, arguments.data, arguments.models)
                record({name: result})
                print_result(name, result)


if __name__ == "__main__":
    main()
