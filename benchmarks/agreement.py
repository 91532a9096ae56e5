"""Compare random expressions with foma and hfst: python benchmarks/agreement.py [COUNT [FIRST_SEED]]"""

import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent))

from tests.support import expressions


def main():
    count = int(sys.argv[1]) if sys.argv[1:] else 5000
    first = int(sys.argv[2]) if sys.argv[2:] else 0
    tally = Counter()
    with tempfile.TemporaryDirectory() as folder:
        for seed in range(first, first + count):
            tally[verdict := expressions.verdict(seed, folder) or "nobody"] += 1
            if verdict in ("nobody", expressions.UNJUDGED):
                print(verdict, seed, expressions.Maker(seed).expression(), flush=True)
    print("Agrees with us:", ", ".join(f"{judge} {number}" for judge, number in tally.most_common()))
    return int(tally["nobody"] > 0)


if __name__ == "__main__":
    sys.exit(main())
