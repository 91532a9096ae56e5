"""Lookup: a depth-first walk over the arcs. It gives what composing the query with the transducer would."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.kernels import Bools, Ints, kernel

MAX_PATHS = 100_000
MAX_LETTERS = 10_000_000
MAX_STEPS_PER_SYMBOL = 200_000
_wide: Callable[[Any], Any] = np.int64  # numba needs one integer type in a list, and its int() doesn't widen


@kernel
def first_arc(inputs: Ints, low: int, high: int, label: int) -> int:
    """The first arc from `low` to `high` whose input is at least `label`."""
    while low < high:
        middle = (low + high) // 2
        if inputs[middle] < label:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def fill_reach(arcs: Arcs, first_character: int, reach: Ints) -> None:
    """For each state, a range [start, stop) that holds every multi-character input label ahead of it.

    A guesser reads its tag last. With this the walk stays out of the branches of other tags.
    """
    starts, inputs, _, targets, _, _ = arcs
    reach[:, 0], reach[:, 1] = first_character, 0
    changed = True
    while changed:
        changed = False
        for state in range(len(reach) - 1, -1, -1):
            low, high = reach[state, 0], reach[state, 1]
            for arc in range(starts[state], starts[state + 1]):
                low, high = min(low, reach[targets[arc], 0]), max(high, reach[targets[arc], 1])
                if IDENTITY_LABEL < inputs[arc] < first_character:
                    low, high = min(low, inputs[arc]), max(high, inputs[arc] + 1)
            changed |= low != reach[state, 0] or high != reach[state, 1]
            reach[state, 0], reach[state, 1] = low, high


@kernel
def walk(
    arcs: Arcs, reach: Ints, query: Ints, free: Bools, letters: Ints, letter_starts: Ints
) -> tuple[list[Any], list[int], list[float], bool]:
    """Follow every path that reads `query`. Arcs whose input label is marked in `free` read nothing.

    `free` is empty or covers the labels below the characters; if it isn't empty, a path must take such an arc.
    Returns code points end to end; their bounds, two to a path (its free symbols, then its output);
    the paths' costs; and whether any were cut off. No path passes a state twice at one position.
    """
    starts, inputs, outputs, targets, weights, finals = arcs
    free_before = np.zeros(len(free) + 1, np.int64)
    for label in range(len(free)):
        free_before[label + 1] = free_before[label] + free[label]
    spelled, bounds, costs = [np.int32(0)][:0], [0], [0.0][:0]
    path = [(-1, 0, 0)]  # (arc, its target, position after it)
    pending = [(-1, 0, 0, 0, 0.0, len(free) > 0)]  # those, then the depth, the cost, and if a free arc is owed
    truncated = False
    for _ in range(MAX_STEPS_PER_SYMBOL * (len(query) + 1)):
        if not pending or len(costs) == MAX_PATHS or len(spelled) > MAX_LETTERS:
            break
        arc, state, position, depth, cost, owed = pending.pop()
        if owed and free_before[reach[state, 1]] <= free_before[reach[state, 0]]:
            continue
        while len(path) > depth:
            path.pop()
        earlier = depth - 1
        while earlier >= 0 and path[earlier][2] == position and path[earlier][1] != state:
            earlier -= 1
        path.append((arc, state, position))
        if earlier >= 0 and path[earlier][2] == position:
            for step in range(earlier + 1, len(path)):
                truncated |= inputs[path[step][0]] != EPSILON_LABEL or outputs[path[step][0]] != EPSILON_LABEL
            continue

        if position == len(query) and finals[state] < np.inf and not owed:
            for side in range(2):
                for step in range(1, len(path)):
                    taken, _, after = path[step]
                    label = outputs[taken] if side else inputs[taken]
                    if side and label == IDENTITY_LABEL:
                        spelled.append(np.int32(-1 - query[after - 1]))
                    elif side or after == path[step - 1][2]:
                        for letter in range(letter_starts[label], letter_starts[label + 1]):
                            spelled.append(letters[letter])
                bounds.append(len(spelled))
            costs.append(cost + finals[state])

        arc, stop = _wide(starts[state]), _wide(starts[state + 1])
        while arc < stop and inputs[arc] < max(len(free), EPSILON_LABEL + 1):
            is_epsilon = inputs[arc] == EPSILON_LABEL
            if is_epsilon or free[inputs[arc]]:
                pending.append(
                    (arc, _wide(targets[arc]), position, depth + 1, cost + weights[arc], owed and is_epsilon)
                )
            arc += 1
        if position < len(query):
            label = query[position]
            low, high = (label, label) if label > 0 else (UNKNOWN_LABEL, IDENTITY_LABEL)
            arc = first_arc(inputs, _wide(starts[state]), stop, low)
            while arc < stop and inputs[arc] <= high:
                pending.append((arc, _wide(targets[arc]), position + 1, depth + 1, cost + weights[arc], owed))
                arc += 1
    return spelled, bounds, costs, truncated or len(pending) > 0
