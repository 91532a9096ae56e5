"""Arcs that many states have, kept once in a state that those reach by epsilon.

Wherever a word leaves the lexicon, the guesser takes over. So thousands of states have the same arcs for all letters
but the one or two that the lexicon goes on with.
"""

import numpy as np

from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.merging import hashes_of_arcs, scrambled
from fstmorph.grammar.calculus.operators import joined_arcs

# In each round, an arc is common if so many states have it. These change only the size of the result.
LEAST_COUNTS = (1024, 256, 32, 4)


def with_shared_arcs(arcs: Arcs) -> Arcs:
    """Return a machine with the same paths, but for epsilons, and with fewer arcs."""
    for least_count in LEAST_COUNTS:
        arcs = _sharing(arcs, least_count)
    return arcs


def _sharing(arcs: Arcs, least_count: int) -> Arcs:
    """Give the states whose common arcs are the same a new state that has those arcs, if that saves any."""
    sources, inputs, outputs, targets, weights = arcs.columns()
    state_count = len(arcs.finals)
    hashes = scrambled(hashes_of_arcs(arcs) + targets.astype(np.uint64))
    _, kinds, kind_counts = np.unique(hashes, return_inverse=True, return_counts=True)
    is_common = kind_counts[kinds] >= least_count

    set_hashes = np.zeros(state_count, np.uint64)
    np.add.at(set_hashes, sources[is_common], hashes[is_common])
    _, first_states, sets, set_counts = np.unique(set_hashes, True, True, True)
    set_sizes = np.bincount(sources[is_common], minlength=state_count)[first_states]
    saves_arcs = set_counts * set_sizes > set_counts + set_sizes + 1  # a state takes about the room of an arc
    shared_states = state_count + np.cumsum(saves_arcs) - 1  # by set

    leaves = is_common & saves_arcs[sets[sources]]
    is_kept = ~leaves | (first_states[sets[sources]] == sources)
    sources = np.where(leaves, shared_states[sets[sources]], sources)
    kept = [column[is_kept] for column in (sources, inputs, outputs, targets, weights)]
    linked = np.flatnonzero(saves_arcs[sets])
    nothing = np.zeros(len(linked), np.int32)
    links = ArcColumns(linked, nothing, nothing, shared_states[sets[linked]], np.zeros(len(linked)))
    return joined_arcs([kept, links], np.concatenate([arcs.finals, np.full(saves_arcs.sum(), np.inf)]))
