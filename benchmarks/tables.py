"""Time and peak memory of compiling tables of growing size: python benchmarks/tables.py [FORMS_PER_LEMMA]"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

LETTERS = "abdeghiklmnoprstuväö"


def write_table(path, rows, forms):
    """Random lemmas in twenty classes, each with its own endings and with a change in the stem."""
    rng = random.Random(0)

    def word(least, most):
        return "".join(rng.choices(LETTERS, k=rng.randint(least, most)))

    classes = [[(rng.randint(0, 2), word(1, 5)) for _ in range(forms)] for _ in range(20)]
    with path.open("w", encoding="utf-8") as table:
        for _ in range(rows // forms):
            lemma = word(5, 12)
            for cell, (cut, ending) in enumerate(rng.choice(classes)):
                table.write(f"{lemma}\t{lemma[: len(lemma) - cut]}{ending}\tN;CASE{cell}\n")


def main():
    forms = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    print("rows\tseconds\tpeak MB")
    with tempfile.TemporaryDirectory() as folder:
        for rows in (125_000, 250_000, 500_000, 1_000_000):
            write_table(table := Path(folder, "table.tsv"), rows, forms)
            start = time.perf_counter()
            command = [sys.executable, "-m", "fstmorph", "compile", table, "-o", Path(folder, "model")]
            subprocess.run(command, check=True, capture_output=True)
            peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
            print(f"{rows:,}\t{time.perf_counter() - start:.1f}\t{peak:.0f}", flush=True)


if __name__ == "__main__":
    main()
