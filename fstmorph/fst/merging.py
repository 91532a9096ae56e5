"""Merging the states that have the same future, without determinizing.

In a tree of the words `cats` and `dogs`, the states after `cat` and after `dog` become one.

Determinizing would multiply a guesser's branches with each other. OpenFst's `minimize(allow_nondet=True)` won't
do either: now and then it merges states that differ.
"""

import numpy as np
from numpy.typing import NDArray

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.kernels import Bools, Ints

Hashes = NDArray[np.uint64]


def merged(arcs: Arcs) -> Arcs:
    """Return a machine with fewer states, if it can, that has the same pairs at the same least costs.

    Merging can leave twin arcs, which differ only in weight. The cheapest stays, which may let more states merge.
    """
    while True:
        arcs = _with_classes_as_states(arcs)
        kept = _is_first_of_twins(arcs)
        if kept.all():
            return arcs
        sources, inputs, outputs, targets, weights = arcs.columns()
        arcs = Arcs.sorted(sources[kept], inputs[kept], outputs[kept], targets[kept], weights[kept], arcs.finals)


def _with_classes_as_states(arcs: Arcs) -> Arcs:
    """Return the machine that has one state for each class of equivalent ones. Its twin arcs are cheapest first."""
    first_states, classes = _equivalence_classes(arcs)
    sources = arcs.sources()
    kept = np.flatnonzero(first_states[classes[sources]] == sources)  # a class keeps the arcs of its first state
    kept = kept[np.argsort(arcs.weights[kept], kind="stable")]
    return Arcs.sorted(
        sources=classes[sources[kept]],
        inputs=arcs.inputs[kept],
        outputs=arcs.outputs[kept],
        targets=classes[arcs.targets[kept]],
        weights=arcs.weights[kept],
        finals=arcs.finals[first_states],
    )


def _is_first_of_twins(arcs: Arcs) -> Bools:
    """Return whether each arc differs from the one before it in more than its weight."""
    differs = np.zeros(len(arcs.inputs), np.bool_)
    differs[:1] = True
    for column in (arcs.sources(), arcs.inputs, arcs.outputs, arcs.targets):
        differs[1:] |= column[1:] != column[:-1]
    return differs


def _equivalence_classes(arcs: Arcs) -> tuple[Ints, Ints]:
    """Return each class's first state, and each state's class. The start state is in class 0."""
    _, first_states, classes = np.unique(_hashes_of_futures(arcs), return_index=True, return_inverse=True)
    order = np.argsort(first_states)
    return first_states[order], np.argsort(order)[classes]


def _hashes_of_futures(arcs: Arcs) -> Hashes:
    """Return a 64-bit hash for each state that equivalent states share, by Moore's refinement.

    A state starts with the hash of its final weight. Each round adds in its arcs, with the hashes of their targets,
    until a round tells no more states apart.
    """
    label_pairs = arcs.inputs.astype(np.uint64) << 32 | arcs.outputs.astype(np.uint64)
    arc_hashes = _scrambled(_scrambled(label_pairs) + _bits(arcs.weights))
    state_hashes = _scrambled(_bits(arcs.finals))
    running_sums = np.zeros(len(arc_hashes) + 1, np.uint64)
    count_before = 0
    while True:
        distinct_hashes, _ = np.unique(state_hashes, return_counts=True)  # with counts, numpy sorts and doesn't hash
        if len(distinct_hashes) <= count_before:
            return state_hashes
        count_before = len(distinct_hashes)
        # A state's arcs are summed, so that their order doesn't matter.
        np.cumsum(_scrambled(arc_hashes + state_hashes[arcs.targets]), out=running_sums[1:])
        state_hashes = _scrambled(state_hashes + np.diff(running_sums[arcs.starts]))


def _bits(weights: NDArray[np.floating]) -> Hashes:
    """Return the bits of each weight as an integer. Adding 0 turns -0.0 into 0.0, which has other bits."""
    return (weights.astype(np.float32) + 0).view(np.uint32).astype(np.uint64)


def _scrambled(values: Hashes) -> Hashes:
    """Return a hash of each value, by the finalizer of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> 27) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
