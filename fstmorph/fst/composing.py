"""Composing two machines that are flat arrays.

It gives the paths that OpenFst's composition does. A lexicon meets dozens of rules in turn, and for that OpenFst
spends most of its time in making and freeing an object for each state.

A state of the result is a state of each machine. Where the first may write nothing and the second may read nothing,
the first moves first, so that no path is made twice (Allauzen, Riley and Schalkwyk 2010, the sequence filter).
"""

from functools import partial

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.room import NO_ROOM, written
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.fst.trimming import trimmed
from fstmorph.runtime.hashing import first_slot, mixed_in_kernel, next_slot
from fstmorph.runtime.kernels import as_int64, kernel


def composed(first: Arcs, second: Arcs) -> Arcs:
    """Return the trimmed machine that feeds the first one's outputs to the second. Labels match as they are."""
    return trimmed(written(partial(_compose, first, second), like=first))


@kernel
def _compose(first: Arcs, second: Arcs, result: Arcs) -> int:
    """Write the states that the start leads to, breadth first. The steps are inner functions for speed."""
    # For each state of the result: the first's state, the second's, and whether the second has just moved alone.
    keys = np.empty(len(result.finals), np.int64)
    table = np.zeros(2 * len(keys), np.int32)  # it holds the number of each state, plus 1

    def state_of(above: int, below: int, has_moved_alone: bool, count: int) -> int:
        """Return the number of a state. A new one gets `count`."""
        key = as_int64(above) << 32 | as_int64(below) << 1 | has_moved_alone
        slot = first_slot(mixed_in_kernel(key, 0), len(table))
        while table[slot] and keys[table[slot] - 1] != key:
            slot = next_slot(slot, len(table))
        if not table[slot]:
            keys[count] = key
            table[slot] = count + 1
        return as_int64(table[slot] - 1)  # type: ignore[no-any-return]

    def first_arc_from(below: int, label: int) -> int:
        """Return the state's first arc in the second machine whose input isn't less than the label."""
        low, high = as_int64(second.starts[below]), as_int64(second.starts[below + 1])
        while low < high:
            middle = (low + high) >> 1
            if second.inputs[np.uint64(middle)] < label:
                low = middle + 1
            else:
                high = middle
        return low  # type: ignore[no-any-return]

    def add_arc(arc: int, read: int, output: int, target: int, weight: float) -> None:
        result.inputs[arc] = read
        result.outputs[arc] = output
        result.targets[arc] = target
        result.weights[arc] = weight

    count = state_of(0, 0, False, 0) + 1
    arc_count = 0
    state = 0
    while state < count:
        above, below, has_moved_alone = keys[state] >> 32, (keys[state] & 0xFFFFFFFF) >> 1, keys[state] & 1
        result.finals[state] = first.finals[above] + second.finals[below]
        start, stop = first.starts[above], first.starts[above + 1]
        below_stop = second.starts[below + 1]

        # The second machine moves alone. These arcs read nothing, so they come first in the order of inputs.
        match = as_int64(second.starts[below])
        if match < below_stop and second.inputs[match] == EPSILON_LABEL:
            silent_count = 0
            for arc in range(start, stop):
                silent_count += first.outputs[arc] == EPSILON_LABEL
            can_go_on = silent_count < stop - start or first.finals[above] < np.inf
            while can_go_on and match < below_stop and second.inputs[match] == EPSILON_LABEL:
                if count == len(keys) or arc_count == len(result.inputs):
                    return NO_ROOM
                target = state_of(above, second.targets[match], silent_count > 0, count)
                add_arc(arc_count, EPSILON_LABEL, second.outputs[match], target, second.weights[match])
                count = max(count, target + 1)
                arc_count += 1
                match += 1

        for arc in range(start, stop):
            label = first.outputs[arc]
            if label != EPSILON_LABEL:  # both move
                match = first_arc_from(below, label)
                while match < below_stop and second.inputs[match] == label:
                    if count == len(keys) or arc_count == len(result.inputs):
                        return NO_ROOM
                    target = state_of(first.targets[arc], second.targets[match], False, count)
                    weight = first.weights[arc] + second.weights[match]
                    add_arc(arc_count, first.inputs[arc], second.outputs[match], target, weight)
                    count = max(count, target + 1)
                    arc_count += 1
                    match += 1
            elif not has_moved_alone:  # the first moves alone
                if count == len(keys) or arc_count == len(result.inputs):
                    return NO_ROOM
                target = state_of(first.targets[arc], below, False, count)
                add_arc(arc_count, first.inputs[arc], EPSILON_LABEL, target, first.weights[arc])
                count = max(count, target + 1)
                arc_count += 1
        state += 1
        result.starts[state] = arc_count
    return count
