"""Large lists of string pairs as one minimal network, in time and memory near their total length.

The trie of the entries is built one level at a time, as arrays. Then, from the leaves up, the nodes that have
the same arcs become one state: `cats` and `dogs` share the states for their `s`. OpenFst would hold the whole
trie as objects, and take several times as long to minimize it.
"""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.runtime.kernels import Bools, Ints, offsets

Strings = tuple[Ints, Ints]  # the labels end to end, and each string's length

ARC_FIELDS = 3  # a packed arc is its input, its output and its target
ARC_BYTES = ARC_FIELDS * np.dtype(np.int32).itemsize
FINAL = -1  # the target of an entry's last arc
LOW_32_BITS = 0xFFFFFFFF  # a mask for the second of two numbers that are packed into one


class _Level(NamedTuple):
    """The arcs at one depth of the trie, sorted by source. Each level numbers its nodes from 0."""

    sources: Ints
    inputs: Ints
    outputs: Ints
    targets: Ints  # a node of the next level, or FINAL


class _PaddedStrings:
    """Strings that can be read at any position. Past its end, a string has epsilon."""

    def __init__(self, strings: Strings) -> None:
        labels, self.lengths = strings
        self._starts = offsets(self.lengths)
        self._padding_index = len(labels)
        self._labels = np.append(labels, np.int32(EPSILON_LABEL))

    def labels_at(self, entries: Ints, position: int) -> Ints:
        """Return the label that each of these strings has at the position."""
        is_inside = position < self.lengths[entries]
        return self._labels[np.where(is_inside, self._starts[entries] + position, self._padding_index)]


def word_graph(uppers: Strings, lowers: Strings, firsts: Ints, lasts: Ints) -> Arcs:
    """Return the minimal machine that has a path for each entry.

    A path is the entry's `firsts` label, its two strings aligned from the left, and its `lasts` label.
    Those two labels are on the upper side, and may be epsilon.
    """
    levels = list(_trie_levels(_PaddedStrings(uppers), _PaddedStrings(lowers), firsts, lasts))
    final_state = 0
    states = {b"": final_state}  # each state by its packed arcs; the final state has none
    states_below: list[int] = []  # the state of each node one level down
    while levels:
        level = levels.pop()
        target_states = np.array([*states_below, final_state], np.int32)[level.targets]  # FINAL indexes the last
        packed = np.stack([level.inputs, level.outputs, target_states], axis=1).tobytes()
        node_bounds = (ARC_BYTES * offsets(np.bincount(level.sources))).tolist()
        states_below = [states.setdefault(packed[start:stop], len(states)) for start, stop in pairwise(node_bounds)]
    return _unpacked(list(states))


def _unpacked(packed_states: list[bytes]) -> Arcs:
    """Return the machine whose states have these packed arcs. The final state comes first, and the start last."""
    inputs, outputs, targets = np.frombuffer(b"".join(packed_states), np.int32).reshape(-1, ARC_FIELDS).T
    arc_counts = [len(packed) // ARC_BYTES for packed in packed_states]
    sources = np.repeat(np.arange(len(packed_states)), arc_counts)
    # The start must be state 0, so the states are numbered in reverse.
    last = len(packed_states) - 1
    finals = np.full(len(packed_states), np.inf)
    if len(inputs):  # with no entries, not even the empty string is accepted
        finals[last] = 0
    return Arcs.sorted(last - sources, inputs, outputs, last - targets, np.zeros(len(inputs)), finals)


def _trie_levels(uppers: _PaddedStrings, lowers: _PaddedStrings, firsts: Ints, lasts: Ints) -> Iterator[_Level]:
    """Yield the levels of the entries' trie, from the root down."""
    lengths = np.maximum(uppers.lengths, lowers.lengths)
    count = len(lengths)
    if not count:
        return
    level, nodes = _trie_level(
        nodes=np.zeros(count, np.int64),
        inputs=firsts,
        outputs=np.full(count, EPSILON_LABEL),
        is_last=np.zeros(count, np.bool_),
    )
    yield level
    entries = np.arange(count)  # those that haven't ended; `nodes` says where each has got to
    for position in range(int(lengths.max()) + 1):
        is_last = lengths[entries] == position
        inputs = np.where(is_last, lasts[entries], uppers.labels_at(entries, position))
        level, nodes = _trie_level(nodes, inputs, lowers.labels_at(entries, position), is_last)
        yield level
        entries = entries[~is_last]


def _trie_level(nodes: Ints, inputs: Ints, outputs: Ints, is_last: Bools) -> tuple[_Level, Ints]:
    """Merge one step of each entry into a level's distinct arcs. Also return the next node of each that goes on."""
    # The fields are packed into one integer, since np.unique is much faster on those than on rows.
    pairs, pair_of_entry = np.unique(inputs.astype(np.int64) << 32 | outputs, return_inverse=True)
    arcs, arc_of_entry = np.unique(nodes << 33 | pair_of_entry << 1 | is_last, return_inverse=True)
    sources = arcs >> 33
    arc_pairs = pairs[(arcs >> 1) & LOW_32_BITS]
    goes_on = (arcs & 1) == 0
    targets = np.where(goes_on, np.cumsum(goes_on) - 1, FINAL)
    level = _Level(
        sources=sources.astype(np.int32),
        inputs=(arc_pairs >> 32).astype(np.int32),
        outputs=(arc_pairs & LOW_32_BITS).astype(np.int32),
        targets=targets.astype(np.int32),
    )
    return level, targets[arc_of_entry[~is_last]]
