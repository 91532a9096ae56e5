"""Compare random expressions with foma and hfst: python benchmarks/agreement.py [COUNT [FIRST_SEED]]

It prints each expression on which no judge agrees with us, or which neither tool compiles, and then a tally of the
judges. It fails if there was one on which no judge agrees.
"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support import expressions

DEFAULT_COUNT = 5000
NOBODY = "nobody"


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else DEFAULT_COUNT
    first_seed = int(sys.argv[2]) if len(sys.argv) > 2 else 0
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first_seed, first_seed + count):
            judge = expressions.verdict(seed, folder) or NOBODY
            tally[judge] += 1
            if judge in (NOBODY, expressions.UNJUDGED):
                print(judge, seed, expressions.Maker(seed).expression(), flush=True)
    print("Agrees with us:", ", ".join(f"{judge} {number}" for judge, number in tally.most_common()))
    return 1 if tally[NOBODY] else 0


if __name__ == "__main__":
    sys.exit(main())
