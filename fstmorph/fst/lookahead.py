"""What lies ahead of each state, so that a lookup stays out of the branches that cannot match its query.

Column `SIGNS` is a set of bits: one for each number of symbols that the state can still read before it accepts, and
one for each class of labels that it can read next. The other two hold a range around all multi-character input
labels ahead: a guesser reads its tag last, and the range bars the branches of other tags.
"""

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL
from fstmorph.runtime.kernels import Ints, kernel

SIGNS, FIRST_TAG, TAGS_STOP = range(3)
LONGEST = 15  # its bit stands for all greater lengths too
LENGTHS, CLASSES = (2 << LONGEST) - 1, 46


def lookahead(arcs: Arcs, first_character: int) -> Ints:
    order, ahead = np.empty(len(arcs.finals), np.int32), np.zeros((len(arcs.finals), 3), np.int64)
    _fill(arcs, order[: _order(arcs.starts, arcs.targets, order)], first_character, ahead)
    return ahead


@kernel
def sign_of(label: int) -> int:
    """The open labels share theirs with the characters outside the alphabet."""
    return 2 << LONGEST + (1 + label % CLASSES if label > IDENTITY_LABEL else 0)


@kernel
def _order(starts: Ints, targets: Ints, order: Ints) -> int:
    """The states in reach, each after those that it leads to, as far as cycles allow."""
    next_arcs, stack = np.full(len(order), -1, np.int64), np.zeros(len(order), np.int64)
    next_arcs[0], depth, count = starts[0], 0, 0
    while depth >= 0:
        state = stack[depth]
        if next_arcs[state] == starts[state + 1]:
            order[count], count, depth = state, count + 1, depth - 1
            continue
        target = targets[next_arcs[state]]
        next_arcs[state] += 1
        if next_arcs[target] < 0:
            next_arcs[target], stack[depth + 1], depth = starts[target], target, depth + 1
    return count


@kernel
def _fill(arcs: Arcs, order: Ints, first_character: int, ahead: Ints) -> None:
    """A multi-character symbol may be read from the query, or be free, or be a flag: all three are allowed for."""
    starts, inputs, _, targets, _, finals = arcs
    for state in range(len(ahead)):
        ahead[state, SIGNS], ahead[state, FIRST_TAG] = finals[state] < np.inf, first_character
    changed = True
    while changed:
        changed = False
        for state in order:
            signs, low, high = ahead[state, SIGNS], ahead[state, FIRST_TAG], ahead[state, TAGS_STOP]
            for arc in range(starts[state], starts[state + 1]):
                label, target = inputs[arc], targets[arc]
                low, high, after = (
                    min(low, ahead[target, FIRST_TAG]),
                    max(high, ahead[target, TAGS_STOP]),
                    ahead[target, SIGNS],
                )
                if label == EPSILON_LABEL or IDENTITY_LABEL < label < first_character:
                    signs |= after
                if IDENTITY_LABEL < label < first_character:
                    low, high = min(low, label), max(high, label + 1)
                if label != EPSILON_LABEL and after:
                    signs |= (after << 1 & LENGTHS) | (after & 1 << LONGEST) | sign_of(label)
                    if target == state and signs & LENGTHS:  # a loop gives every greater length
                        signs |= -(signs & -signs) & LENGTHS
            if (signs, low, high) != (ahead[state, SIGNS], ahead[state, FIRST_TAG], ahead[state, TAGS_STOP]):
                ahead[state, SIGNS], ahead[state, FIRST_TAG], ahead[state, TAGS_STOP], changed = signs, low, high, True
