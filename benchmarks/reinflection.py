"""How many sentences `reinflect` gets wholly right: python benchmarks/reinflection.py [dev|test]

Each row of the files in benchmarks/reinflection has a sentence, a change and the expected result. Misses are printed.
"""

import sys
from pathlib import Path

import fstmorph

CASES_FOLDER = Path(__file__).with_name("reinflection")


def main():
    part = sys.argv[1] if len(sys.argv) > 1 else "dev"
    lines = (CASES_FOLDER / f"{part}.tsv").read_text("utf-8").splitlines()
    cases = [line.split("\t") for line in lines if not line.startswith("#")]
    model = fstmorph.load()
    right_count = 0
    for text, change, expected in cases:
        try:
            result = model.reinflect(text, change)
        except fstmorph.InputError as error:
            result = str(error)
        if result == expected:
            right_count += 1
        else:
            print(f"{text} ({change}) gives {result}")
    print(f"{right_count} of {len(cases)} are right.")


if __name__ == "__main__":
    main()
