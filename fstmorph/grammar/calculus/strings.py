"""Large lists of string pairs as one minimal network, in time and memory near their total length.

OpenFst would hold the whole trie as objects, and take several times as long to minimize it.
"""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import EPS
from fstmorph.runtime.kernels import Ints, offsets

Strings = tuple[Ints, Ints]  # the labels end to end, and each string's length
ARC_BYTES = 12
FINAL = -1


def word_graph(uppers: Strings, lowers: Strings, firsts: Ints, lasts: Ints) -> Arcs:
    """A path for each entry: its `firsts` label, its two strings aligned from the left, and its `lasts` label.

    Those two labels are on the upper side. From the leaves up, trie nodes with the same arcs become one state.
    """
    levels = list(_trie_levels(uppers, lowers, firsts, lasts))
    states = {b"": 0}  # each by its arcs; the final state has none
    below = [0]
    while levels:
        nodes, arcs = levels.pop()
        arcs[:, 2] = np.array([*below, 0])[arcs[:, 2]]
        packed, bounds = arcs.tobytes(), (ARC_BYTES * offsets(np.bincount(nodes))).tolist()
        below = [states.setdefault(packed[start:stop], len(states)) for start, stop in pairwise(bounds)]
    inputs, outputs, targets = np.frombuffer(b"".join(states), np.int32).reshape(-1, 3).T
    last = len(states) - 1  # the start, which becomes state 0
    sources = last - np.repeat(np.arange(len(states)), [len(own) // ARC_BYTES for own in states])
    finals = np.where((np.arange(len(states)) == last) & (last > 0), 0, np.inf)
    return Arcs.sorted(sources, inputs, outputs, last - targets, np.zeros(len(inputs)), finals)


def _trie_levels(uppers: Strings, lowers: Strings, firsts: Ints, lasts: Ints) -> Iterator[tuple[Ints, Ints]]:
    """For each depth, its arcs' nodes, and their inputs, outputs and nodes one level down (or FINAL)."""
    sides = [(np.append(labels, np.int32(EPS)), offsets(lengths), lengths) for labels, lengths in (uppers, lowers)]
    lengths = np.maximum(uppers[1], lowers[1])
    entries, nodes = np.arange(len(lengths)), np.zeros(len(lengths), np.int64)
    for depth in range(-1, int(lengths.max(initial=-2)) + 1):
        ends = lengths[entries] == depth
        upper, lower = (
            labels[np.where((depth >= 0) & (depth < own[entries]), starts[entries] + depth, -1)].astype(np.int64)
            for labels, starts, own in sides
        )
        upper = firsts.astype(np.int64) if depth < 0 else np.where(ends, lasts[entries], upper)
        pairs, numbers = np.unique(upper << 32 | lower, return_inverse=True)
        steps, taken = np.unique((nodes << 32 | numbers) << 1 | ends, return_inverse=True)
        own_pairs, targets = pairs[steps >> 1 & 0xFFFFFFFF], np.where(steps & 1, FINAL, np.cumsum(~steps & 1) - 1)
        yield (
            (steps >> 33).astype(np.int32),
            np.stack([own_pairs >> 32, own_pairs & 0xFFFFFFFF, targets], 1).astype(np.int32),
        )
        entries, nodes = entries[~ends], targets[taken[~ends]]
