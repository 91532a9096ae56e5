"""Lookup: a depth-first walk over the arcs. It gives what composing the query with the transducer would."""

from collections.abc import Iterator

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.flags import FAILED, NO_FLAG, after_flag
from fstmorph.fst.lookahead import FIRST_TAG, LONGEST, SIGNS, TAGS_STOP, sign_of
from fstmorph.fst.request import CUT, FREE_STOP, OUTPUT_STOP, OVERFLOWED, START, STOP, TAG, Answers, Request
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL, Symbols
from fstmorph.runtime.kernels import SCATTER, Floats, Ints, kernel, unnamed, wide

MAX_LETTERS = 10_000_000
MAX_STEPS, MAX_STEPS_PER_SYMBOL = 5_000_000, 200_000
NO_CYCLE, SILENT_CYCLE = -1, -2
FEW = 16  # paths, which plain insertion sorts best
ROOM, USUAL_ROOM, LETTERS_PER_PATH = 256, 1 << 13, 32  # with more room, malloc would map new pages for each block
# A step that is pending has the first five. One on the path also has the flag feature that it set or -1, that
# feature's old setting, the number of answers before it, and whether a cut cycle leads back to it.
ARC, STATE, POSITION, DEPTH, FREED, FEATURE, OLD, ANSWERS, LOOPS = range(9)
_after_flag = kernel(after_flag)


def walks(arcs: Arcs, symbols: Symbols, ahead: Ints, request: Request, bounds: Ints) -> Iterator[Answers]:
    """The answers to the queries between these bounds, for as many at a time as there is room for."""
    room, machine = min(ROOM * len(bounds), USUAL_ROOM), (*arcs, ahead, symbols.flags, *symbols.spellings)
    while len(bounds) > 1:
        found = Answers(
            np.empty(room * LETTERS_PER_PATH, np.int32),
            np.empty((room, 5), np.int64),
            np.empty(room),
            np.zeros(len(bounds), np.int64),
            np.zeros(len(bounds) - 1, np.int64),
        )
        done, letters = _walk(machine, symbols.first_character, unnamed(request), bounds, unnamed(found))
        if not done:
            room *= 4
            continue
        count, bounds = found.bounds[done], bounds[done:]
        yield Answers(
            found.letters[:letters],
            found.paths[:count],
            found.costs[:count],
            found.bounds[: done + 1],
            found.outcomes[:done],
        )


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
def _walk(
    machine: tuple[Ints, Ints, Ints, Ints, Floats, Floats, Ints, Ints, Ints, Ints],
    first_character: int,
    request: Request,
    bounds: Ints,
    found: Answers,
) -> tuple[int, int]:
    """Follow every path that meets the request and obeys its flags. Returns the queries done and the letters used.

    It is one function, since handing arrays to another costs numba more than a step takes.
    """
    starts, inputs, outputs, targets, weights, finals, ahead, flags, letters, letter_starts = machine
    query, free, needs_free, most_free, visits, echo, most_paths = request
    spelled, rows, costs, row_bounds, outcomes = found
    free_before = np.zeros(len(free) + 1, np.int64)
    for label in range(len(free)):
        free_before[label + 1] = free_before[label] + free[label]
    looks_ahead = free_before[-1] == free_before[min(len(free), first_character)]
    first_flag = 0
    while first_flag < len(flags) and flags[first_flag, 0] == NO_FLAG:
        first_flag += 1
    unread = max(len(free), len(flags), EPSILON_LABEL + 1)
    settings, room = np.zeros(len(flags), np.int64), len(rows)
    pending, pending_costs, path = np.empty((room, 5), np.int64), np.empty(room), np.empty((room, 9), np.int64)
    count = used = 0

    for number in range(len(bounds) - 1):
        begin, end, first, first_letter, outcome = bounds[number], bounds[number + 1], count, used, 0
        last = query[end - 1] if begin < end and IDENTITY_LABEL < query[end - 1] < first_character else 0
        pending[0, ARC], pending[0, STATE], pending[0, POSITION] = -1, 0, begin
        pending[0, DEPTH] = pending[0, FREED] = pending_costs[0] = 0
        waiting, length, steps = 1, 0, MAX_STEPS + MAX_STEPS_PER_SYMBOL * min(end - begin, 1000)
        while True:
            if waiting and (not steps or count - first == most_paths or used - first_letter > MAX_LETTERS):
                waiting, outcome = 0, OVERFLOWED
            while length > (pending[waiting - 1, DEPTH] if waiting else 0):
                length -= 1
                if path[length, FEATURE] >= 0:
                    settings[path[length, FEATURE]] = path[length, OLD]
                if path[length, LOOPS] and count > path[length, ANSWERS]:  # a cycle on a dead end loses nothing
                    outcome = max(outcome, CUT)
            if not waiting:
                break
            waiting, steps = waiting - 1, steps - 1
            arc, state, position = pending[waiting, ARC], pending[waiting, STATE], pending[waiting, POSITION]
            cost, freed = pending_costs[waiting], pending[waiting, FREED]
            if length == room or count == room:
                return number, first_letter

            feature, old = -1, 0
            if arc >= 0 and inputs[arc] < len(flags) and flags[inputs[arc], 0] != NO_FLAG:
                feature = flags[inputs[arc], 1]
                old = settings[feature]
                new = _after_flag(flags[inputs[arc], 0], flags[inputs[arc], 2], old)
                if new == FAILED:
                    continue
                settings[feature] = new
            path[length, ARC], path[length, STATE], path[length, POSITION] = arc, state, position
            path[length, FEATURE], path[length, OLD], path[length, ANSWERS], path[length, LOOPS] = (
                feature,
                old,
                count,
                0,
            )
            earlier, length = length - 1, length + 1
            while earlier >= 0 and path[earlier, POSITION] == position and path[earlier, STATE] != state:
                earlier -= 1
            if earlier >= 0 and path[earlier, POSITION] == position:
                earlier = _cycle_start(inputs, outputs, path, length, settings, letter_starts, visits)
                if earlier >= 0:
                    path[earlier, LOOPS] = 1
                if earlier != NO_CYCLE:
                    continue

            if position == end and finals[state] < np.inf and (freed or not needs_free):
                rows[count, START], rows[count, TAG] = used, 0
                for side in range(OUTPUT_STOP, STOP + 1):
                    for step in range(
                        1, length if side == OUTPUT_STOP or (freed if side == FREE_STOP else echo) else 0
                    ):
                        taken, after = path[step, ARC], path[step, POSITION]
                        label = outputs[taken] if side == OUTPUT_STOP else inputs[taken]
                        reads = after > path[step - 1, POSITION]
                        start, size = letter_starts[label], letter_starts[label + 1] - letter_starts[label]
                        if used + size + 1 > len(spelled):
                            return number, first_letter
                        if IDENTITY_LABEL < label < first_character:
                            rows[count, TAG] = label
                        if reads and side == FREE_STOP:
                            continue
                        if reads and query[after - 1] < 0 and (side == STOP or label == IDENTITY_LABEL):
                            spelled[used], used = -1 - query[after - 1], used + 1
                        else:
                            for letter in range(size):
                                spelled[np.uint64(used + letter)] = letters[np.uint64(start + letter)]
                            used += size
                    if used == len(spelled):
                        return number, first_letter
                    rows[count, side], spelled[used], used = used, 0, used + 1
                costs[count], count = cost + finals[state], count + 1

            # First the arcs that read nothing, then those that read the next symbol.
            stop = wide(starts[state + 1])
            for after in range(position, min(position + 1, end) + 1):
                reads, arc, top = after > position, wide(starts[state]), unread - 1
                if reads:
                    label, high = query[position], stop
                    bottom, top = (label, label) if label > 0 else (UNKNOWN_LABEL, IDENTITY_LABEL)
                    while arc < high:
                        middle = (arc + high) >> 1
                        arc, high = (middle + 1, high) if inputs[middle] < bottom else (arc, middle)
                if arc == stop or inputs[arc] > top:
                    continue
                signs = 1 << min(end - after, LONGEST) | (sign_of(query[after]) if after < end else 0)
                while arc < stop and inputs[arc] <= top:
                    label, target, taken, arc = inputs[arc], targets[arc], arc, arc + 1
                    is_free = not (reads or label == EPSILON_LABEL or (label < len(flags) and flags[label, 0]))
                    if is_free and not (label < len(free) and free[label] and freed < most_free):
                        if len(free) <= label < first_flag:
                            arc = first_arc(inputs, arc, stop, first_flag)
                        continue
                    if looks_ahead and ahead[target, SIGNS] & signs != signs:
                        continue
                    low, high = ahead[target, FIRST_TAG], ahead[target, TAGS_STOP]
                    if last and after < end and not low <= last < high:
                        continue
                    if needs_free and not (freed or is_free) and free_before[high] <= free_before[low]:
                        continue
                    if waiting == room:
                        return number, first_letter
                    pending[waiting, ARC], pending[waiting, STATE], pending[waiting, POSITION] = taken, target, after
                    pending[waiting, DEPTH], pending[waiting, FREED] = length, freed + is_free
                    pending_costs[waiting], waiting = cost + weights[taken], waiting + 1
        if count > first + 1:
            count = _keep_distinct(spelled, rows, costs, first, count)
        row_bounds[number + 1], outcomes[number] = count, outcome
    return len(bounds) - 1, used


@kernel
def _cycle_start(
    inputs: Ints, outputs: Ints, path: Ints, length: int, settings: Ints, letter_starts: Ints, visits: int
) -> int:
    """The depth at which the path last stood as it does now, if it has stood so too often."""
    state, position, before = path[length - 1, STATE], path[length - 1, POSITION], settings.copy()
    latest, seen, spells = NO_CYCLE, 0, False
    for depth in range(length - 2, -1, -1):
        if path[depth, POSITION] != position:
            break
        for label in (inputs[path[depth + 1, ARC]], outputs[path[depth + 1, ARC]]):
            spells |= letter_starts[label + 1] > letter_starts[label]
        if path[depth + 1, FEATURE] >= 0:
            before[path[depth + 1, FEATURE]] = path[depth + 1, OLD]
        if path[depth, STATE] == state and (before == settings).all():
            if not spells:
                return SILENT_CYCLE
            latest, seen = max(latest, depth), seen + 1
    return latest if seen >= visits else NO_CYCLE


@kernel
def _keep_distinct(spelled: Ints, rows: Ints, costs: Floats, first: int, stop: int) -> int:
    """Keep the cheapest of equal paths, and sort them by cost and then by spelling. Returns the new stop."""

    def order(one: int, other: int) -> int:
        left, right, same = rows[one, START], rows[other, START], 0
        sizes = rows[one, STOP] - left, rows[other, STOP] - right
        while same < min(sizes) and spelled[np.uint64(left + same)] == spelled[np.uint64(right + same)]:
            same += 1
        cuts = rows[one, OUTPUT_STOP] - left - (rows[other, OUTPUT_STOP] - right)
        return int(spelled[left + same] - spelled[right + same] or sizes[0] - sizes[1] or cuts)

    def swap(one: int, other: int) -> None:
        costs[one], costs[other] = costs[other], costs[one]
        for column in range(TAG + 1):
            rows[one, column], rows[other, column] = rows[other, column], rows[one, column]

    size, kept = 8, first
    while size < 4 * (stop - first):
        size *= 2
    table = np.full(size, -1, np.int64)
    for path in range(first, stop):
        key = 0
        for at in range(rows[path, START], rows[path, STOP]):
            key = key * 1_000_003 + spelled[np.uint64(at)]
        place = key * SCATTER >> 32 & size - 1
        while table[place] >= 0 and order(table[place], path):
            place = place + 1 & size - 1
        if table[place] < 0:
            swap(kept, path)
            table[place], kept = kept, kept + 1
        elif costs[path] < costs[table[place]]:
            swap(table[place], path)

    gap = kept - first  # Shell's sort
    while gap > 1:
        gap = gap * 5 // 11 | 1 if gap > FEW else 1
        for newest in range(first + gap, kept):
            at = newest
            while at >= first + gap and (costs[at - gap] - costs[at] or order(at - gap, at)) > 0:
                swap(at - gap, at)
                at -= gap
    return kept
