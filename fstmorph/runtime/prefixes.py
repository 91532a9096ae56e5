"""The distinct prefixes of some sequences, so that work on sequences that start alike is done once.

`the cat sat` and `the dog` have five: the empty one, `the`, `the cat`, `the dog` and `the cat sat`.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Ints, kernel, offsets


class Prefixes(NamedTuple):
    """Prefixes, numbered from the shortest up. Number 0 is the empty one, whose parent and last item are given as 0."""

    parents: Ints  # of each prefix, the one that lacks its last item
    last_items: Ints  # of each prefix
    bounds: Ints  # the prefixes of length n are those from `bounds[n]` to `bounds[n + 1]`
    numbers: Ints  # for each item of the sequences, the prefix that it ends, or 0 if that isn't needed

    @staticmethod
    def of(items: Ints, lengths: Ints, needed: Ints) -> "Prefixes":
        """Find the prefixes of sequences of these lengths, given end to end, up to the `needed` length of each."""
        items = np.ascontiguousarray(items, np.int64)
        needed = np.minimum(needed, lengths, dtype=np.int64)
        longest_first = np.argsort(-needed, kind="stable")
        parents, last_items = np.zeros((2, len(items) + 1), np.int64)
        bounds = np.zeros(needed.max(initial=0) + 2, np.int64)
        numbers = np.zeros(len(items), np.int64)
        starts = offsets(lengths)[longest_first]
        _fill_prefixes(items, starts, needed[longest_first], parents, last_items, bounds, numbers)
        return Prefixes(parents[: bounds[-1]], last_items[: bounds[-1]], bounds, numbers)


@kernel
def _fill_prefixes(
    items: Ints, starts: Ints, needed: Ints, parents: Ints, last_items: Ints, bounds: Ints, numbers: Ints
) -> None:
    """Fill in the fields of `Prefixes`. The sequences come with the longest `needed` first."""
    bounds[1] = count = 1
    running = len(starts)  # sequences that need a prefix of this length
    for length in range(1, len(bounds) - 1):
        while needed[running - 1] < length:
            running -= 1
        ends = starts[:running] + length - 1
        shorter = numbers[ends - 1] if length > 1 else np.zeros(running, np.int64)
        # In this order, equal prefixes are next to each other.
        for sequence in np.argsort(items[ends] * count + shorter):
            parent, item = shorter[sequence], items[ends[sequence]]
            if count == bounds[length] or parents[count - 1] != parent or last_items[count - 1] != item:
                parents[count], last_items[count] = parent, item
                count += 1
            numbers[ends[sequence]] = count - 1
        bounds[length + 1] = count
