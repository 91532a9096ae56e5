"""What lies ahead of each state, so that a lookup stays out of the branches that cannot match its query.

The table has a column for each state. Its row `SIGNS` is a set of bits: one for each number of symbols that the state
can still read before it accepts, and one for each class of labels that it can read next. With `ts` of `cats` left to
read, a lookup enters only states that have both the bit of length 2 and the bit of `t`.

The other two rows hold a range around all multi-character input labels ahead: a guesser reads its tag last, and
the range bars the branches of other tags.

The table may allow what no path does, but it never bars what a path does.
"""

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL
from fstmorph.runtime.kernels import Ints, kernel

# The rows of the table. Most lookups read only the first, which so takes little room in the processor's cache.
SIGNS = 0  # the bits for the lengths that the state can still read, and for the labels that it can read next
FIRST_TAG = 1  # the lowest multi-character input label ahead
TAGS_STOP = 2  # one more than the highest
ROWS = 3
NO_LOOKAHEAD = np.zeros((ROWS, 0), np.int64)  # in place of a table; it bars nothing

# The 63 bits of a positive integer are shared out as 16 for lengths, 1 for the open labels, and 46 for other labels.
LONGEST = 15  # its bit stands for all greater lengths too
OPEN_SIGN = 1 << (LONGEST + 1)  # the bit for the open labels, next above those for lengths
LENGTH_SIGNS = OPEN_SIGN - 1  # all the bits for lengths
LABEL_CLASSES = 46  # a label's class is its remainder by this

UNVISITED = -1  # in place of an arc's number, for a state that the search hasn't reached


def lookahead(arcs: Arcs, first_character: int) -> Ints:
    """Return the table of what lies ahead of each state."""
    state_count = len(arcs.finals)
    order = np.empty(state_count, np.int32)
    reached_count = _postorder(arcs.starts, arcs.targets, order)
    ahead = np.zeros((ROWS, state_count), np.int64)
    _fill(arcs, order[:reached_count], first_character, ahead)
    return ahead


@kernel
def length_sign(length: int) -> int:
    """Return the bit which says that a state can accept after reading so many more symbols."""
    return 1 << min(length, LONGEST)


@kernel
def label_sign(label: int) -> int:
    """Return the bit which says that a state may read this label next."""
    if label <= IDENTITY_LABEL:  # the open labels, and the negative ones of the characters that they read
        return OPEN_SIGN
    return OPEN_SIGN << (1 + label % LABEL_CLASSES)


@kernel
def _postorder(starts: Ints, targets: Ints, order: Ints) -> int:
    """List the states in reach in `order`, each after those that it leads to, as far as cycles allow.

    Returns how many there are.
    """
    next_arcs = np.full(len(order), UNVISITED, np.int64)  # by state: the first arc that hasn't been followed
    next_arcs[0] = starts[0]
    stack = np.zeros(len(order), np.int64)
    depth = 0
    count = 0
    while depth >= 0:
        state = stack[depth]
        if next_arcs[state] == starts[state + 1]:
            order[count] = state
            count += 1
            depth -= 1
            continue
        target = targets[next_arcs[state]]
        next_arcs[state] += 1
        if next_arcs[target] == UNVISITED:
            next_arcs[target] = starts[target]
            depth += 1
            stack[depth] = target
    return count


@kernel
def _fill(arcs: Arcs, order: Ints, first_character: int, ahead: Ints) -> None:
    """Fill the table, passing what is known back over the arcs until nothing changes."""
    starts, inputs, _, targets, _, finals = arcs
    for state in range(len(finals)):
        if finals[state] < np.inf:
            ahead[SIGNS, state] = length_sign(0)
        ahead[FIRST_TAG, state] = first_character  # an empty range, since its stop is 0

    has_changed = True
    while has_changed:
        has_changed = False
        for state in order:
            before = ahead[SIGNS, state], ahead[FIRST_TAG, state], ahead[TAGS_STOP, state]
            signs, first_tag, tags_stop = before
            for arc in range(starts[state], starts[state + 1]):
                label = inputs[arc]
                target = targets[arc]
                first_tag = min(first_tag, ahead[FIRST_TAG, target])
                tags_stop = max(tags_stop, ahead[TAGS_STOP, target])

                # A multi-character symbol may be read from the query, or be free or a flag and read nothing.
                is_multicharacter = IDENTITY_LABEL < label < first_character
                if is_multicharacter:
                    first_tag = min(first_tag, label)
                    tags_stop = max(tags_stop, label + 1)
                target_signs = ahead[SIGNS, target]
                if label == EPSILON_LABEL or is_multicharacter:
                    signs |= target_signs
                if label != EPSILON_LABEL and target_signs:
                    signs |= _one_longer(target_signs) | label_sign(label)
                    if target == state:  # a loop gives every greater length
                        signs |= _from_shortest_on(signs)
            if (signs, first_tag, tags_stop) != before:
                ahead[SIGNS, state] = signs
                ahead[FIRST_TAG, state] = first_tag
                ahead[TAGS_STOP, state] = tags_stop
                has_changed = True


@kernel
def _one_longer(signs: int) -> int:
    """Return the bits of the lengths that are one more than those in `signs`."""
    return ((signs << 1) & LENGTH_SIGNS) | (signs & length_sign(LONGEST))


@kernel
def _from_shortest_on(signs: int) -> int:
    """Return the bits of the least length in `signs` and of all greater ones."""
    lowest_bit = signs & -signs
    return -lowest_bit & LENGTH_SIGNS
