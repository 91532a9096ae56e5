"""How many sentences `reinflect` gets wholly right: python benchmarks/reinflection.py [dev|test]"""

import sys
from pathlib import Path

import fstmorph


def main():
    path, model = Path(__file__).with_suffix("") / f"{sys.argv[1] if sys.argv[1:] else 'dev'}.tsv", fstmorph.load()
    rows = [line.split("\t") for line in path.read_text("utf-8").splitlines() if not line.startswith("#")]
    right = 0
    for text, change, wanted in rows:
        try:
            found = model.reinflect(text, change)
        except fstmorph.InputError as error:
            found = str(error)
        right += found == wanted
        if found != wanted:
            print(f"{text} ({change}) gives {found}")
    print(f"{right} of {len(rows)} are right.")


if __name__ == "__main__":
    main()
