"""Time and peak memory of compiling tables of growing size: python benchmarks/tables.py [FORMS_PER_LEMMA]"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

# The made-up language of the tables.
LETTERS = "abdeghiklmnoprstuväö"
INFLECTION_CLASSES = 20
DEFAULT_FORMS_PER_LEMMA = 20
# They must grow, since the system reports only the highest peak of all child processes so far.
ROW_COUNTS = (125_000, 250_000, 500_000, 1_000_000)


class Cell(NamedTuple):
    """How one form is made from a lemma: some letters are cut from its end, and an ending is added."""

    cut_length: int
    ending: str


def write_table(path, row_count, forms_per_lemma):
    """Write a table of random lemmas, each inflected by one of some random classes."""
    rng = random.Random(0)

    def random_word(shortest, longest):
        return "".join(rng.choices(LETTERS, k=rng.randint(shortest, longest)))

    def random_class():
        return [Cell(rng.randint(0, 2), random_word(1, 5)) for _ in range(forms_per_lemma)]

    classes = [random_class() for _ in range(INFLECTION_CLASSES)]
    with path.open("w", encoding="utf-8") as table:
        for _ in range(row_count // forms_per_lemma):
            lemma = random_word(5, 12)
            for case_number, cell in enumerate(rng.choice(classes)):
                stem = lemma[: len(lemma) - cell.cut_length]
                table.write(f"{lemma}\t{stem}{cell.ending}\tN;CASE{case_number}\n")


def main():
    forms_per_lemma = int(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_FORMS_PER_LEMMA
    print("rows\tseconds\tpeak MB")
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "table.tsv")
        command = [sys.executable, "-m", "fstmorph", "compile", table, "-o", Path(folder, "model")]
        for row_count in ROW_COUNTS:
            write_table(table, row_count, forms_per_lemma)
            start = time.perf_counter()
            subprocess.run(command, check=True, capture_output=True)
            peak_megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1000
            print(f"{row_count:,}\t{time.perf_counter() - start:.1f}\t{peak_megabytes:.0f}", flush=True)


if __name__ == "__main__":
    main()
