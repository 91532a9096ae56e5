"""Turning the paths that a lookup found for one query into its answers: each spelling once, and the cheapest first.

The paths are sorted by spelling, which brings repeats together, and those that are kept are then sorted by cost. Only
the rows of `Answers.paths` and `Answers.costs` move. The letters stay where they are.
"""

import numpy as np

from fstmorph.fst.request import OUTPUT_STOP, PATH_COLUMNS, START, STOP
from fstmorph.runtime.kernels import Floats, Ints, kernel

BLOCK = 8  # letters that are compared at once, as a word's analyses may start alike for dozens of them


@kernel
def keep_distinct(letters: Ints, paths: Ints, costs: Floats, first: int, stop: int) -> int:
    """Of the paths from `first` to `stop`, keep the cheapest of each spelling. Sort them by cost, then by spelling.

    Returns where the kept paths stop. The steps are inner functions for speed, as in `walk._walk`.
    """
    found = paths[first:stop].copy()
    found_costs = costs[first:stop].copy()
    # The walk takes a state's arcs from the last, so backward its paths are nearly in order already.
    order = np.arange(len(found) - 1, -1, -1).view(np.uint64)
    left_run = np.empty_like(order)

    def differ(left_start: int, right_start: int, size: int) -> bool:
        differing_bits = 0
        for offset in range(size):
            differing_bits |= letters[np.uint64(left_start + offset)] ^ letters[np.uint64(right_start + offset)]
        return differing_bits != 0

    def compare_spellings(left: int, right: int) -> int:
        """Return a negative number if the left path's spelling comes first, 0 if they are equal, or a positive one."""
        left_start = found[left, START]
        right_start = found[right, START]
        left_size = found[left, STOP] - left_start
        right_size = found[right, STOP] - right_start
        most = min(left_size, right_size)
        same = 0
        while same + BLOCK <= most and not differ(left_start + same, right_start + same, BLOCK):
            same += BLOCK
        while same < most and not differ(left_start + same, right_start + same, 1):
            same += 1
        if letters[left_start + same] != letters[right_start + same]:
            return int(letters[left_start + same] - letters[right_start + same])
        if left_size != right_size:
            return int(left_size - right_size)
        # Text may hold the very letter that parts the output from the rest, so equal letters aren't enough.
        return int((found[left, OUTPUT_STOP] - left_start) - (found[right, OUTPUT_STOP] - right_start))

    def belongs_after(left: int, right: int, by_cost: bool) -> bool:
        return bool(found_costs[left] > found_costs[right] if by_cost else compare_spellings(left, right) > 0)

    def merge(start: int, middle: int, end: int, by_cost: bool) -> None:
        """Merge two sorted runs of `order` that meet in the middle. Ties keep their order."""
        for place in range(start, middle):
            left_run[place] = order[place]
        left = start
        right = middle
        while left < middle:
            place = left + right - middle
            if right < end and belongs_after(left_run[left], order[right], by_cost):
                order[place] = order[right]
                right += 1
            else:
                order[place] = left_run[left]
                left += 1

    def sort(count: int, by_cost: bool) -> None:
        width = 1
        while width < count:
            for middle in range(width, count, 2 * width):
                if width == 1 or belongs_after(order[middle - 1], order[middle], by_cost):
                    merge(middle - width, middle, min(middle + width, count), by_cost)
            width *= 2

    def drop_repeats() -> int:
        """Keep the cheapest path of each spelling at the front of `order`, and return how many those are."""
        count = 1
        for place in range(1, len(order)):
            if compare_spellings(order[count - 1], order[place]) != 0:
                count += 1
            elif found_costs[order[place]] > found_costs[order[count - 1]]:
                continue
            order[count - 1] = order[place]
        return count

    sort(len(order), False)
    kept_count = drop_repeats()
    sort(kept_count, True)
    for place in range(kept_count):
        costs[first + place] = found_costs[order[place]]
        for column in range(PATH_COLUMNS):
            paths[first + place, column] = found[order[place], column]
    return first + kept_count
