"""Large lists of string pairs as one minimal network, in time and memory near their total length."""

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import from_fst
from fstmorph.grammar.calculus.labels import EPS
from fstmorph.grammar.calculus.net import machine, relabeled
from fstmorph.kernels import Ints, offsets

Strings = tuple[Ints, Ints]  # the labels end to end, and each string's length


def word_graph(uppers: Strings, lowers: Strings, firsts: Ints, lasts: Ints) -> Arcs:
    """A path for each entry: its `firsts` label, its two strings aligned from the left, and its `lasts` label.

    Those two labels are on the upper side. The trie grows by one level at a time, for all entries at once.
    """
    sides = [(np.append(labels, EPS), offsets(lengths)[:-1], lengths) for labels, lengths in (uppers, lowers)]
    lengths = np.maximum(uppers[1], lowers[1])
    entries, nodes = np.arange(len(lengths)), np.zeros(len(lengths), np.int64)
    codes: dict[int, int] = {}
    levels, states = [np.zeros((3, 0), np.int32)], 2
    for depth in range(-1, int(lengths.max(initial=-2)) + 1):
        ends = lengths[entries] == depth
        upper, lower = (
            labels[np.where((depth >= 0) & (depth < own[entries]), starts[entries] + depth, -1)].astype(np.int64)
            for labels, starts, own in sides
        )
        upper = firsts.astype(np.int64) if depth < 0 else np.where(ends, lasts[entries], upper)
        pairs, numbers = np.unique(upper << 32 | lower, return_inverse=True)
        own_codes = np.array([codes.setdefault(pair, len(codes) + 1) for pair in pairs.tolist()])
        steps, taken = np.unique((nodes << 32 | own_codes[numbers]) << 1 | ends, return_inverse=True)
        targets = np.where(steps & 1, 1, states - 1 + np.cumsum(~steps & 1))
        levels.append(np.stack([steps >> 33, steps >> 1 & 0xFFFFFFFF, targets]).astype(np.int32))
        states = max(states, int(targets.max()) + 1)
        entries, nodes = entries[~ends], targets[taken[~ends]]
    sources, labels, targets = np.concatenate(levels, axis=1)
    finals = np.where(np.arange(states) == 1, 0, np.inf).astype(np.float32)
    starts = offsets(np.bincount(sources, minlength=states))
    trie = machine(Arcs(starts, labels, labels, targets, np.zeros(len(labels), np.float32), finals))
    del levels, sources, labels, targets, starts, finals
    arcs = from_fst(trie.minimize())
    pairs = np.array([0, *codes], np.int64)[arcs.inputs]
    return relabeled(arcs, pairs >> 32, pairs & 0xFFFFFFFF)
