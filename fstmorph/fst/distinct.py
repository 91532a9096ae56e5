"""Turning the paths that a lookup found for one query into its answers: each spelling once, and the cheapest first.

Both steps move the rows of `Answers.paths` and `Answers.costs` in place. The letters stay where they are.
"""

import numpy as np

from fstmorph.fst.request import OUTPUT_STOP, PATH_COLUMNS, START, STOP
from fstmorph.runtime.hashing import common_length, first_slot, hash_run, next_slot
from fstmorph.runtime.kernels import Floats, Ints, kernel

# In the hash table of the spellings so far. With most slots free, few paths are compared in vain.
SLOTS_PER_PATH = 4
# So few paths are sorted best by plain insertion.
FEW_PATHS = 16


@kernel
def keep_distinct(letters: Ints, paths: Ints, costs: Floats, first: int, stop: int) -> int:
    """Of the paths from `first` to `stop`, keep the cheapest of each spelling. Sort them by cost, then by spelling.

    Returns where the kept paths stop. The steps are inner functions for speed, as in `walk._walk`.
    """

    def compare_spellings(left: int, right: int) -> int:
        """Return a negative number if the left path's spelling comes first, 0 if they are equal, or a positive one."""
        left_start = paths[left, START]
        right_start = paths[right, START]
        left_size = paths[left, STOP] - left_start
        right_size = paths[right, STOP] - right_start
        same = common_length(letters, left_start, right_start, min(left_size, right_size))
        if letters[left_start + same] != letters[right_start + same]:
            return int(letters[left_start + same] - letters[right_start + same])
        if left_size != right_size:
            return int(left_size - right_size)
        # Text may hold the very letter that parts the output from the rest, so equal letters aren't enough.
        return int((paths[left, OUTPUT_STOP] - left_start) - (paths[right, OUTPUT_STOP] - right_start))

    def belongs_after(left: int, right: int) -> bool:
        difference = costs[left] - costs[right]
        if difference:
            return bool(difference > 0)
        return compare_spellings(left, right) > 0

    def swap(left: int, right: int) -> None:
        costs[left], costs[right] = costs[right], costs[left]
        for column in range(PATH_COLUMNS):
            paths[left, column], paths[right, column] = paths[right, column], paths[left, column]

    def drop_repeats() -> int:
        """Move the cheapest path of each spelling to the front, and return where those stop."""
        size = 1
        while size < SLOTS_PER_PATH * (stop - first):
            size *= 2
        table = np.zeros(size, np.int64)  # it holds the number of each kept path, plus 1
        kept_stop = first
        for path in range(first, stop):
            slot = first_slot(hash_run(letters, paths[path, START], paths[path, STOP]), size)
            while table[slot] and compare_spellings(table[slot] - 1, path) != 0:
                slot = next_slot(slot, size)
            if not table[slot]:
                swap(kept_stop, path)
                kept_stop += 1
                table[slot] = kept_stop
            elif costs[path] < costs[table[slot] - 1]:
                swap(table[slot] - 1, path)
        return kept_stop

    def sort(sorted_stop: int) -> None:
        """Sort by Shell's method: insertion over a gap that shrinks, by a factor of 2.2, to 1."""
        gap = sorted_stop - first
        while gap > 1:
            gap = (gap * 5 // 11) | 1 if gap > FEW_PATHS else 1
            for newest in range(first + gap, sorted_stop):
                path = newest
                while path >= first + gap and belongs_after(path - gap, path):
                    swap(path - gap, path)
                    path -= gap

    distinct_stop = drop_repeats()
    sort(distinct_stop)
    return distinct_stop
