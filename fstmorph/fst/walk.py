"""Lookup: a depth-first walk over the arcs. It gives what composing the query with the transducer would.

A step takes one arc, and so comes to a state and to a position in the query. The walk keeps two stacks of steps: the
`path` that it is on, and the `pending` steps that branch off from it. It takes the latest pending step, backs the path
up to where that branches off, and adds the step. If the query is then read and the state is final, the path is spelled
as an answer. Last, each arc from that state that may lead to an answer becomes a pending step.

Many paths may come to one state at one position, and their number may double with each syllable of a long query. So
the walk remembers the dead ends that took it long, and doesn't enter them again.
"""

from collections.abc import Iterator

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.distinct import keep_distinct
from fstmorph.fst.flags import FAILED, FEATURE, NO_FLAG, OPERATION, VALUE, after_flag
from fstmorph.fst.lookahead import FIRST_TAG, SIGNS, TAGS_STOP, label_sign, length_sign
from fstmorph.fst.request import (
    COMPLETE,
    CUT,
    FREE_STOP,
    OUTPUT_STOP,
    OVERFLOWED,
    PATH_COLUMNS,
    START,
    STOP,
    TAG,
    Answers,
    Request,
)
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL, Symbols
from fstmorph.runtime.kernels import Floats, Ints, as_int64, as_plain_tuple, kernel

# Safety bounds on one query, past which its outcome is `OVERFLOWED`.
MAX_LETTERS = 10_000_000  # in all its answers
MAX_STEPS = 5_000_000  # arcs that the walk may take
MORE_STEPS_PER_SYMBOL = 200_000  # of the query
MAX_COUNTED_SYMBOLS = 1_000  # a longer query gets no more steps

# A walk has room for so many answers, and as many steps on each stack. These are first guesses, and grow as needed.
ROOM_PER_QUERY = 256
USUAL_ROOM = 1 << 13  # for a block of queries; with more, malloc would map new pages for each block
LETTERS_PER_PATH = 32  # the room for each answer's spelling
ROOM_GROWTH = 4  # the factor by which the room grows when it is too little

LONG_DEAD_END = 32  # steps; a shorter one isn't remembered. A judgement.
STATE_SPREAD = 1009  # a prime, which spreads the dead ends over their table

# The columns of a step, pending or on the path.
ARC = 0  # the arc that it takes, or `NO_ARC` for the step into the start state
STATE = 1  # the state that it comes to
POSITION = 2  # the position in the query that it comes to
# A pending step also has these.
DEPTH = 3  # how many steps of the path come before it
FREE_COUNT = 4  # how many free arcs the path will have taken with it
PENDING_COLUMNS = 5
# A step on the path has these instead.
FLAG_FEATURE = 3  # the feature of its flag diacritic, or `NO_FEATURE`
OLD_SETTING = 4  # that feature's setting before the step
ANSWERS_BEFORE = 5  # how many answers there were before the step
IS_CYCLE_START = 6  # whether a cycle that was cut leads back to it
NUMBER = 7  # how many steps the walk had taken with it, over all queries
CONTEXT = 8  # the number of the path's latest step that changed a setting or was free, or else of its first step
# These two are filled in when an answer is spelled. Later answers that share the step copy its output from that one.
OUTPUT_SIZE = 9  # how many letters the path has written with it
OUTPUT_TAG = 10  # the last multi-character symbol among them, or `NO_TAG`
STEP_COLUMNS = 11
# A dead end has a step's `STATE` and `POSITION`, and its `CONTEXT` in place of the arc.
DEAD_CONTEXT = 0
DEAD_END_COLUMNS = 3

NO_ARC = -1  # in the column `ARC`
NO_FEATURE = -1  # in the column `FLAG_FEATURE`, for an arc with no flag diacritic
NO_TAG = 0  # in place of a tag's label
NO_ROOM = -1  # in place of a count, when an array is full
NO_CYCLE = -1  # from `_cycle_start`, when the path may go on
SILENT_CYCLE = -2  # from `_cycle_start`, when the path has come round and spelled nothing

# The fields of `Arcs`, the lookahead table, the flag table, and the two arrays of `Symbols.spellings`.
_Machine = tuple[Ints, Ints, Ints, Ints, Floats, Floats, Ints, Ints, Ints, Ints]

_after_flag = kernel(after_flag)


def answer_blocks(arcs: Arcs, symbols: Symbols, ahead: Ints, request: Request, bounds: Ints) -> Iterator[Answers]:
    """Yield the answers to the queries between these bounds, for as many at a time as there is room for."""
    machine = (*arcs, ahead, symbols.flags, *symbols.spellings)
    room = min(ROOM_PER_QUERY * len(bounds), USUAL_ROOM)
    while len(bounds) > 1:
        answers = Answers(
            np.empty(room * LETTERS_PER_PATH, np.int32),
            np.empty((room, PATH_COLUMNS), np.int64),
            np.empty(room),
            np.zeros(len(bounds), np.int64),
            np.zeros(len(bounds) - 1, np.int64),
        )
        query_count, letter_count = _walk(
            machine, symbols.first_character, as_plain_tuple(request), bounds, as_plain_tuple(answers)
        )
        if not query_count:
            room *= ROOM_GROWTH
            continue
        path_count = answers.bounds[query_count]
        bounds = bounds[query_count:]
        yield Answers(
            answers.letters[:letter_count],
            answers.paths[:path_count],
            answers.costs[:path_count],
            answers.bounds[: query_count + 1],
            answers.outcomes[:query_count],
        )


@kernel
def first_arc(inputs: Ints, low: int, high: int, label: int) -> int:
    """Return the first arc from `low` to `high` whose input is at least `label`, or `high` if there is none."""
    while low < high:
        middle = (low + high) >> 1
        if inputs[np.uint64(middle)] < label:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def _walk(machine: _Machine, first_character: int, request: Request, bounds: Ints, answers: Answers) -> tuple[int, int]:
    """Fill `answers` with every path that meets the request and obeys its flags, query by query, while there is room.

    Returns how many queries are done, and how many letters their answers take.

    Its parts are inner functions, which numba inlines. Handing the arrays to another kernel would cost more than a
    step takes. The loop that uses them is at the end.
    """
    starts, inputs, outputs, targets, weights, finals, ahead, flags, spellings, spelling_bounds = machine
    query, free, needs_free, most_free, visits, echo, most_paths, most_work = request
    letters, answer_rows, answer_costs, answer_bounds, outcomes = answers

    room = len(answer_rows)
    pending = np.empty((room, PENDING_COLUMNS), np.int64)
    pending_costs = np.empty(room)  # of the whole path, with each pending step
    path = np.empty((room, STEP_COLUMNS), np.int64)
    settings = np.zeros(len(flags), np.int64)  # of each flag feature, at the end of the path
    dead_ends = np.zeros((room, DEAD_END_COLUMNS), np.int64)  # a hash table, in which a new row replaces an old one

    free_below = np.zeros(len(free) + 1, np.int64)  # by label: how many lower labels are free
    for free_label in range(len(free)):
        free_below[free_label + 1] = free_below[free_label] + free[free_label]
    # The lookahead's signs take every character to be read from the query, so they hold only if none is free.
    signs_hold = free_below[-1] == free_below[min(len(free), first_character)]
    first_flag = 0
    while first_flag < len(flags) and flags[first_flag, OPERATION] == NO_FLAG:
        first_flag += 1
    # Only epsilon, flags and free labels read nothing of the query. No higher label than this is one of them.
    last_unread_label = max(len(free) - 1, len(flags) - 1, EPSILON_LABEL)

    def is_multicharacter(label: int) -> bool:
        return IDENTITY_LABEL < label < first_character

    def is_flag(label: int) -> bool:
        return label < len(flags) and flags[label, OPERATION] != NO_FLAG

    def set_pending(row: int, arc: int, state: int, position: int, depth: int, free_count: int, cost: float) -> None:
        pending[row, ARC] = arc
        pending[row, STATE] = state
        pending[row, POSITION] = position
        pending[row, DEPTH] = depth
        pending[row, FREE_COUNT] = free_count
        pending_costs[row] = cost

    def dead_end_row(depth: int) -> int:
        return int(path[depth, STATE] * STATE_SPREAD + path[depth, POSITION]) % room

    def remember_dead_end(depth: int) -> None:
        row = dead_end_row(depth)
        dead_ends[row, DEAD_CONTEXT] = path[depth, CONTEXT]
        dead_ends[row, STATE] = path[depth, STATE]
        dead_ends[row, POSITION] = path[depth, POSITION]

    def is_dead_end(depth: int) -> bool:
        row = dead_end_row(depth)
        return bool(
            dead_ends[row, DEAD_CONTEXT] == path[depth, CONTEXT]
            and dead_ends[row, STATE] == path[depth, STATE]
            and dead_ends[row, POSITION] == path[depth, POSITION]
        )

    def has_read(depth: int) -> bool:
        """Return whether a step read a symbol. No cycle leads back past it, so the same lies ahead of it each time."""
        return depth > 0 and path[depth, POSITION] > path[depth - 1, POSITION]

    def back_up(length: int, new_length: int, answer_count: int, step_count: int) -> bool:
        """Undo the flags of the path's last steps. Return whether a cycle that was cut there has lost answers."""
        has_lost_answers = False
        while length > new_length:
            length -= 1
            if path[length, FLAG_FEATURE] != NO_FEATURE:
                settings[path[length, FLAG_FEATURE]] = path[length, OLD_SETTING]
            if answer_count > path[length, ANSWERS_BEFORE]:  # a cycle on a dead end loses nothing
                has_lost_answers = has_lost_answers or path[length, IS_CYCLE_START] != 0
            elif step_count - path[length, NUMBER] > LONG_DEAD_END and has_read(length):
                remember_dead_end(length)
        return has_lost_answers

    def take_step(depth: int, arc: int, state: int, position: int, answer_count: int, step_count: int) -> bool:
        """Put a step on the path, and obey its flag if it has one. Return False if that flag bars the step."""
        path[depth, FLAG_FEATURE] = NO_FEATURE
        path[depth, NUMBER] = step_count
        path[depth, CONTEXT] = step_count if arc == NO_ARC else path[depth - 1, CONTEXT]
        if arc != NO_ARC and is_flag(inputs[arc]):
            label = inputs[arc]
            feature = flags[label, FEATURE]
            setting = _after_flag(flags[label, OPERATION], flags[label, VALUE], settings[feature])
            if setting == FAILED:
                return False
            path[depth, FLAG_FEATURE] = feature
            path[depth, OLD_SETTING] = settings[feature]
            if setting != settings[feature]:
                path[depth, CONTEXT] = step_count
            settings[feature] = setting
        elif arc != NO_ARC and inputs[arc] != EPSILON_LABEL and position == path[depth - 1, POSITION]:  # a free arc
            path[depth, CONTEXT] = step_count
        path[depth, ARC] = arc
        path[depth, STATE] = state
        path[depth, POSITION] = position
        path[depth, ANSWERS_BEFORE] = answer_count
        path[depth, IS_CYCLE_START] = False
        return True

    def cut_cycle(length: int, state: int, position: int) -> bool:
        """Return whether the path must end because it has come round too often, and mark that cycle's start if so."""
        depth = length - 2
        while depth >= 0 and path[depth, POSITION] == position and path[depth, STATE] != state:
            depth -= 1
        if depth < 0 or path[depth, POSITION] != position:  # the usual case: the state is new at this position
            return False
        cycle_start = _cycle_start(inputs, outputs, path, length, settings, spelling_bounds, visits)
        if cycle_start >= 0:
            path[cycle_start, IS_CYCLE_START] = True
        return cycle_start != NO_CYCLE

    def append(source: Ints, start: int, size: int, used: int) -> int:
        """Append some letters to the answers, and return how many are then used. If they don't fit, all are."""
        if used + size >= len(letters):
            return len(letters)
        for offset in range(size):
            letters[np.uint64(used + offset)] = source[np.uint64(start + offset)]
        return used + size

    def spell_label(label: int, depth: int, copies_query: bool, used: int) -> int:
        """Spell a label of the step at this depth. Return the letters then used."""
        start = spelling_bounds[np.uint64(label)]
        used = append(spellings, start, spelling_bounds[np.uint64(label + 1)] - start, used)
        if copies_query and has_read(depth) and query[path[depth, POSITION] - 1] < 0:
            letters[used - 1] = ~query[path[depth, POSITION] - 1]  # a character outside the alphabet, for the `?`
        return used

    def spell_output(length: int, row: int, start: int) -> int:
        """Spell what the path writes. Return the letters then used."""
        shared = length - 1  # the depth of the last step that the answer before has too
        while shared and path[np.uint64(shared), ANSWERS_BEFORE] == row:
            shared -= 1
        used = start
        tag = NO_TAG
        if shared:
            used = append(letters, answer_rows[row - 1, START], path[shared, OUTPUT_SIZE], used)
            tag = path[shared, OUTPUT_TAG]
        for depth in range(shared + 1, length):
            label = outputs[np.uint64(path[np.uint64(depth), ARC])]
            used = spell_label(label, depth, label == IDENTITY_LABEL, used)
            tag = label if is_multicharacter(label) else tag
            path[np.uint64(depth), OUTPUT_SIZE] = used - start
            path[np.uint64(depth), OUTPUT_TAG] = tag
        answer_rows[row, TAG] = tag
        return used

    def spell_input(length: int, is_whole: bool, row: int, used: int) -> int:
        """Spell what the path reads, or just its free symbols. Return the letters then used."""
        for depth in range(1, length):
            label = inputs[path[depth, ARC]]
            if is_multicharacter(label):
                answer_rows[row, TAG] = label
            if is_whole or not has_read(depth):
                used = spell_label(label, depth, True, used)
        return used

    def spell_answer(length: int, free_count: int, row: int, used: int) -> int:
        """Spell the path as the answer in this row. Return the letters then used, or `NO_ROOM`."""
        answer_rows[row, START] = used
        for part in range(OUTPUT_STOP, STOP + 1):
            if part == OUTPUT_STOP:
                used = spell_output(length, row, used)
            elif (part == FREE_STOP and free_count > 0) or (part == STOP and echo):
                used = spell_input(length, part == STOP, row, used)
            if used == len(letters):
                return NO_ROOM
            answer_rows[row, part] = used
            letters[used] = 0
            used += 1
        return used

    def may_lead_to_answer(state: int, signs: int, tag: int, lacks_free: bool) -> bool:
        """Return whether the lookahead has these signs and this tag after a state, and a free tag if one is lacking."""
        if not ahead.size:
            return True
        if signs_hold and ahead[SIGNS, np.uint64(state)] & signs != signs:
            return False
        if tag == NO_TAG and not lacks_free:
            return True
        first_tag = ahead[FIRST_TAG, state]
        tags_stop = ahead[TAGS_STOP, state]
        if tag != NO_TAG and not first_tag <= tag < tags_stop:
            return False
        return not (lacks_free and free_below[tags_stop] <= free_below[first_tag])

    def branch(length: int, free_count: int, cost: float, query_stop: int, last_tag: int, waiting: int) -> int:
        """Make pending steps of the arcs at the end of the path. Return how many are then pending, or `NO_ROOM`."""
        state = path[length - 1, STATE]
        position = path[length - 1, POSITION]
        stop = as_int64(starts[state + 1])
        # First the arcs that read nothing of the query, then those that read its next symbol.
        for new_position in range(position, min(position + 1, query_stop) + 1):
            reads_query = new_position > position
            next_arc = as_int64(starts[state])
            highest_label = last_unread_label
            if reads_query:
                is_in_alphabet = query[position] > 0
                lowest_label = query[position] if is_in_alphabet else UNKNOWN_LABEL
                highest_label = query[position] if is_in_alphabet else IDENTITY_LABEL
                next_arc = first_arc(inputs, next_arc, stop, lowest_label)
            if next_arc == stop or inputs[next_arc] > highest_label:
                continue

            # What the rest of the query asks of an arc's target.
            signs = length_sign(query_stop - new_position)
            tag = NO_TAG
            if new_position < query_stop:
                signs |= label_sign(query[new_position])
                tag = last_tag

            while next_arc < stop and inputs[next_arc] <= highest_label:
                arc = next_arc
                next_arc += 1
                label = inputs[arc]
                new_free_count = free_count
                if not (reads_query or label == EPSILON_LABEL or is_flag(label)):  # then it has to be free
                    if not (label < len(free) and free[label] and free_count < most_free):
                        if len(free) <= label < first_flag:  # nor is any other label free, up to the flags
                            next_arc = first_arc(inputs, next_arc, stop, first_flag)
                        continue
                    new_free_count += 1
                if may_lead_to_answer(targets[arc], signs, tag, needs_free and new_free_count == 0):
                    if waiting == room:
                        return NO_ROOM
                    set_pending(waiting, arc, targets[arc], new_position, length, new_free_count, cost + weights[arc])
                    waiting += 1
        return waiting

    answer_count = 0
    letter_count = 0
    step_count = 0
    for number in range(len(bounds) - 1):
        query_start = bounds[number]
        query_stop = bounds[number + 1]
        last_tag = NO_TAG
        if query_start < query_stop and is_multicharacter(query[query_stop - 1]):
            last_tag = query[query_stop - 1]
        first_answer = answer_count
        first_letter = letter_count
        first_step = step_count
        most_steps = MAX_STEPS + MORE_STEPS_PER_SYMBOL * min(query_stop - query_start, MAX_COUNTED_SYMBOLS)
        work_left = most_work
        outcome = COMPLETE

        set_pending(0, NO_ARC, 0, query_start, 0, 0, 0.0)
        waiting = 1  # pending steps
        length = 0  # steps on the path
        while waiting:
            is_spent = step_count - first_step == most_steps or work_left < 0
            if is_spent or answer_count - first_answer == most_paths or letter_count - first_letter > MAX_LETTERS:
                outcome = OVERFLOWED
                break
            step_count += 1
            work_left -= length
            waiting -= 1
            state = pending[waiting, STATE]
            position = pending[waiting, POSITION]
            free_count = pending[waiting, FREE_COUNT]
            cost = pending_costs[waiting]
            if back_up(length, pending[waiting, DEPTH], answer_count, step_count):
                outcome = CUT
            length = pending[waiting, DEPTH]

            if length == room or answer_count == room:
                return number, first_letter
            if not take_step(length, pending[waiting, ARC], state, position, answer_count, step_count):
                continue
            if step_count - first_step > LONG_DEAD_END and has_read(length) and is_dead_end(length):
                continue
            length += 1
            if cut_cycle(length, state, position):
                continue

            if position == query_stop and finals[state] < np.inf and (free_count > 0 or not needs_free):
                letter_count = spell_answer(length, free_count, answer_count, letter_count)
                if letter_count == NO_ROOM:
                    return number, first_letter
                answer_costs[answer_count] = cost + finals[state]
                answer_count += 1
            waiting = branch(length, free_count, cost, query_stop, last_tag, waiting)
            if waiting == NO_ROOM:
                return number, first_letter

        if back_up(length, 0, answer_count, step_count):
            outcome = max(outcome, CUT)
        if answer_count > first_answer + 1:
            answer_count = keep_distinct(letters, answer_rows, answer_costs, first_answer, answer_count)
        answer_bounds[number + 1] = answer_count
        outcomes[number] = outcome
    return len(bounds) - 1, letter_count


@kernel
def _cycle_start(
    inputs: Ints, outputs: Ints, path: Ints, length: int, settings: Ints, spelling_bounds: Ints, visits: int
) -> int:
    """Return the depth at which the path last stood as it does at its end, if it has stood so `visits` times before.

    It stands the same if it has the same state, position and flag settings. If it hasn't done so that often, return
    `NO_CYCLE`. If it has come round and spelled nothing, which gives no new answer, return `SILENT_CYCLE`.
    """
    state = path[length - 1, STATE]
    position = path[length - 1, POSITION]
    earlier_settings = settings.copy()
    latest_visit = NO_CYCLE
    visit_count = 0
    has_spelled = False
    for depth in range(length - 2, -1, -1):
        if path[depth, POSITION] != position:
            break
        step_after = depth + 1
        arc = path[step_after, ARC]
        for label in (inputs[arc], outputs[arc]):
            if spelling_bounds[label + 1] > spelling_bounds[label]:
                has_spelled = True
        if path[step_after, FLAG_FEATURE] != NO_FEATURE:
            earlier_settings[path[step_after, FLAG_FEATURE]] = path[step_after, OLD_SETTING]
        if path[depth, STATE] == state and (earlier_settings == settings).all():
            if not has_spelled:
                return SILENT_CYCLE
            latest_visit = max(latest_visit, depth)
            visit_count += 1
    return latest_visit if visit_count >= visits else NO_CYCLE
