"""Train on each treebank folder with the default settings, score its test file, and print a Markdown table.

python benchmarks/accuracy.py UD_Basque UD_Irish --models FOLDER
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path

COMMAND = [sys.executable, "-m", "fstmorph"]
MEASURES = ("form", "tag", "copy", "most_frequent", "gold_tag", "top_10", "recall")


def train(treebank: Path, model: Path) -> tuple[float, float]:
    """Minutes, and peak memory in GB."""
    start = time.monotonic()
    process = subprocess.Popen([*COMMAND, "train", treebank, "-o", model, "--quiet"])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"training on {treebank} failed")
    return (time.monotonic() - start) / 60, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9


def evaluate(treebank: Path, model: Path, hide: str) -> dict[str, float]:
    command = [*COMMAND, "evaluate", treebank, "-m", model, "--hide", hide, "--format", "json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("treebanks", type=Path, nargs="+")
    parser.add_argument("--models", type=Path, required=True, help="where the models go")
    arguments = parser.parse_args()
    columns = ["treebank", "slots", *MEASURES, "form, all hidden", "minutes", "GB"]
    print(f"| {' | '.join(columns)} |\n|{'---|' * len(columns)}")
    for treebank in arguments.treebanks:
        model = arguments.models / treebank.name
        costs = train(treebank, model)
        each, together = (evaluate(treebank, model, hide) for hide in ("each", "all"))
        figures = [*(each[measure] for measure in MEASURES), together["form"], *costs]
        cells = [treebank.name, f"{each['slots']:,}", *(f"{figure:.1f}" for figure in figures)]
        print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
