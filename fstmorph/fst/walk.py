"""Lookup: a depth-first walk over the arcs. It gives what composing the query with the transducer would."""

from collections.abc import Callable
from typing import Any

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FAILED, NO_FLAG, after_flag
from fstmorph.fst.request import Request
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.kernels import Ints, kernel

MAX_LETTERS = 10_000_000
MAX_STEPS, MAX_STEPS_PER_SYMBOL = 5_000_000, 200_000
NO_CYCLE, SILENT_CYCLE = -1, -2
_after_flag = kernel(after_flag)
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
    arcs: Arcs, reach: Ints, flags: Ints, letters: Ints, letter_starts: Ints, request: Request
) -> tuple[list[Any], list[int], list[float], bool, bool]:
    """Follow every path that meets the request and obeys its flags.

    Returns code points end to end; their bounds, three to a path (its free symbols, its output, its
    input); the paths' costs; whether a cycle with answers was cut; and whether a limit was reached.
    """
    starts, inputs, outputs, targets, weights, finals = arcs
    query, free, needs_free, most_free, visits, echo, most_paths = request
    free_before = np.zeros(len(free) + 1, np.int64)
    for label in range(len(free)):
        free_before[label + 1] = free_before[label] + free[label]
    first_flag = 0
    while first_flag < len(flags) and flags[first_flag, 0] == NO_FLAG:
        first_flag += 1
    settings = np.zeros(len(flags), np.int64)
    spelled, bounds, costs = [np.int32(0)][:0], [0], [0.0][:0]
    # arc, its target, position after it, the feature that it set or -1, its old setting, answers so far
    path = [(-1, 0, 0, -1, 0, 0)][:0]
    loops = [0][:0]  # the depths of the path's steps that a cut cycle leads back to
    pending = [(-1, 0, 0, 0, 0.0, 0)]  # arc, target, position, depth, cost, free arcs taken
    truncated = False
    for _ in range(MAX_STEPS + MAX_STEPS_PER_SYMBOL * min(len(query), 1000)):
        if not pending or len(costs) == most_paths or len(spelled) > MAX_LETTERS:
            break
        arc, state, position, depth, cost, freed = pending.pop()
        if needs_free and not freed and free_before[reach[state, 1]] <= free_before[reach[state, 0]]:
            continue
        while len(path) > depth:
            _, _, _, feature, old, answers = path.pop()
            if feature >= 0:
                settings[feature] = old
            if loops and loops[-1] == len(path):
                loops.pop()
                truncated |= len(costs) > answers  # a cycle on a dead end loses nothing
        feature, old = -1, 0
        if arc >= 0 and inputs[arc] < len(flags) and flags[inputs[arc], 0] != NO_FLAG:
            feature = flags[inputs[arc], 1]
            old = settings[feature]
            new = _after_flag(flags[inputs[arc], 0], flags[inputs[arc], 2], old)
            if new == FAILED:
                continue
            settings[feature] = new
        path.append((arc, state, position, feature, old, len(costs)))

        earlier = _cycle_start(arcs, path, settings, letter_starts, visits)
        if earlier != NO_CYCLE:
            if earlier != SILENT_CYCLE and earlier not in loops:
                loops.append(earlier)
                loops.sort()
            continue

        if position == len(query) and finals[state] < np.inf and (freed or not needs_free):
            for side in range(3):
                for step in range(1, len(path) if echo or side < 2 else 0):
                    taken, after = path[step][0], path[step][2]
                    label, reads = outputs[taken] if side == 1 else inputs[taken], after > path[step - 1][2]
                    if reads and side and query[after - 1] < 0 and (side == 2 or label == IDENTITY_LABEL):
                        spelled.append(np.int32(-1 - query[after - 1]))
                    elif side or not reads:
                        for letter in range(letter_starts[label], letter_starts[label + 1]):
                            spelled.append(letters[letter])
                bounds.append(len(spelled))
            costs.append(cost + finals[state])

        arc, stop = _wide(starts[state]), _wide(starts[state + 1])
        while arc < stop and inputs[arc] < max(len(free), len(flags), EPSILON_LABEL + 1):
            label = inputs[arc]
            if label == EPSILON_LABEL or (label < len(flags) and flags[label, 0] != NO_FLAG):
                pending.append((arc, _wide(targets[arc]), position, depth + 1, cost + weights[arc], freed))
            elif label < len(free) and free[label]:
                if freed < most_free:
                    pending.append((arc, _wide(targets[arc]), position, depth + 1, cost + weights[arc], freed + 1))
            elif len(free) <= label < first_flag:
                arc = first_arc(inputs, arc, stop, first_flag) - 1
            arc += 1
        if position < len(query):
            label = query[position]
            low, high = (label, label) if label > 0 else (UNKNOWN_LABEL, IDENTITY_LABEL)
            arc = first_arc(inputs, _wide(starts[state]), stop, low)
            while arc < stop and inputs[arc] <= high:
                pending.append((arc, _wide(targets[arc]), position + 1, depth + 1, cost + weights[arc], freed))
                arc += 1
    for depth in loops:
        truncated |= len(costs) > path[depth][5]
    return spelled, bounds, costs, truncated, len(pending) > 0


@kernel
def _cycle_start(arcs: Arcs, path: list[Any], settings: Ints, letter_starts: Ints, visits: int) -> int:
    """The depth at which the path last stood as it does now, if it has stood so too often."""
    state, position = path[-1][1], path[-1][2]
    latest, seen, spells = NO_CYCLE, 0, False
    for depth in range(len(path) - 2, -1, -1):
        if path[depth][2] != position:
            break
        for label in (arcs.inputs[path[depth + 1][0]], arcs.outputs[path[depth + 1][0]]):
            spells |= letter_starts[label + 1] > letter_starts[label]
        if path[depth][1] == state and _settings_unchanged(path, depth, settings):
            if not spells:
                return SILENT_CYCLE
            latest, seen = max(latest, depth), seen + 1
    return latest if seen >= visits else NO_CYCLE


@kernel
def _settings_unchanged(path: list[Any], since: int, settings: Ints) -> bool:
    before = settings.copy()
    for depth in range(len(path) - 1, since, -1):
        if path[depth][3] >= 0:
            before[path[depth][3]] = path[depth][4]
    return bool((before == settings).all())
