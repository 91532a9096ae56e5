"""Merging the states that have the same future, without determinizing.

In a tree of the words `cats` and `dogs`, the states after `cat` and after `dog` become one.

Determinizing would multiply a guesser's branches with each other. OpenFst's `minimize(allow_nondet=True)` won't
do either: now and then it merges states that differ.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.kernels import Bools, Ints, kernel

Hashes = NDArray[np.uint64]


class TooDeep(Exception):
    """Some states differ only after a very long string, as on one long cycle."""


class _HashedArcs(NamedTuple):
    """A machine with a hash for each arc's labels and weight, and for each final weight."""

    starts: Ints
    targets: Ints
    arcs: Hashes
    finals: Hashes


def merged(arcs: Arcs) -> Arcs:
    """Return a machine with fewer states, if it can, that has the same pairs at the same least costs.

    Merging can leave twin arcs, which differ only in weight. The cheapest stays, which may let more states merge.
    """
    while True:
        arcs = with_classes_as_states(arcs)
        firsts = np.flatnonzero(_is_first_of_twins(arcs))
        if len(firsts) == len(arcs.inputs):
            return arcs
        columns = (column[firsts] for column in (arcs.sources(), arcs.inputs, arcs.outputs, arcs.targets))
        sources, inputs, outputs, targets = columns
        arcs = Arcs.sorted(sources, inputs, outputs, targets, np.minimum.reduceat(arcs.weights, firsts), arcs.finals)


def with_classes_as_states(arcs: Arcs, most_rounds: float = np.inf) -> Arcs:
    """Return the machine that has one state for each class of equivalent ones. A deterministic one becomes minimal.

    Raises:
        TooDeep: Telling the states on and after cycles apart takes over `most_rounds` passes over them.
    """
    first_states, classes = _equivalence_classes(arcs, most_rounds)
    sources = arcs.sources()
    kept = np.flatnonzero(first_states[classes[sources]] == sources)  # a class keeps the arcs of its first state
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


def _equivalence_classes(arcs: Arcs, most_rounds: float) -> tuple[Ints, Ints]:
    """Return each class's first state, and each state's class. The start state is in class 0."""
    _, first_states, classes = np.unique(_hashes_of_futures(arcs, most_rounds), return_index=True, return_inverse=True)
    order = np.argsort(first_states)
    return first_states[order], np.argsort(order)[classes]


def _hashes_of_futures(arcs: Arcs, most_rounds: float) -> Hashes:
    """Return a 64-bit hash for each state that equivalent states share.

    A state's *signature* is a hash of its final weight and its arcs, with the hashes of their targets. For a state that
    no cycle leads to, as in a lexicon, that can be taken once its targets have theirs. The others come first.
    """
    hashed = _HashedArcs(arcs.starts, arcs.targets, hashes_of_arcs(arcs), scrambled(_bits(arcs.finals)))
    order = np.empty(len(arcs.finals), np.int64)
    ordered_count = _order_before_cycles(arcs.starts, arcs.targets, order)
    is_after_cycle = np.ones(len(order), np.bool_)
    is_after_cycle[order[:ordered_count]] = False
    after_cycles = np.flatnonzero(is_after_cycle)

    state_hashes = _refined(hashed, after_cycles, most_rounds)
    # A state with the signature of one of those is equivalent to it, and takes its hash.
    signatures = np.empty(len(after_cycles), np.uint64)
    _sign(hashed, after_cycles, state_hashes, signatures)
    by_signature = np.argsort(signatures)
    known = signatures[by_signature], state_hashes[after_cycles[by_signature]]
    _hash_backward(hashed, order[:ordered_count], *known, state_hashes)
    return state_hashes


def _refined(hashed: _HashedArcs, states: Ints, most_rounds: float) -> Hashes:
    """Hash some states that have no arcs to others, by Moore's refinement: in rounds, until none tells more apart."""
    state_hashes = np.zeros(len(hashed.finals), np.uint64)
    signatures = np.zeros(len(states), np.uint64)
    count_before = -1
    rounds = 0
    while (count := int(np.count_nonzero(np.diff(np.sort(signatures))))) > count_before:
        count_before = count
        rounds += 1
        if rounds > most_rounds:
            raise TooDeep
        _sign(hashed, states, state_hashes, signatures)
        state_hashes[states] = signatures
    return state_hashes


@kernel
def _order_before_cycles(starts: Ints, targets: Ints, order: Ints) -> int:
    """Write the states that no cycle leads to, each before its targets, and return how many they are (Kahn 1962)."""
    arcs_left = np.zeros(len(order), np.int32)  # into each state
    for target in targets:
        arcs_left[target] += 1
    count = 0
    for state in range(len(order)):
        if arcs_left[state] == 0:
            order[count] = state
            count += 1
    done = 0
    while done < count:
        for arc in range(starts[order[done]], starts[order[done] + 1]):
            arcs_left[targets[arc]] -= 1
            if arcs_left[targets[arc]] == 0:
                order[count] = targets[arc]
                count += 1
        done += 1
    return count


@kernel
def _signature(hashed: _HashedArcs, state: int, state_hashes: Hashes) -> np.uint64:
    """Return a hash of a state's final weight and its arcs. They are summed, so that their order doesn't matter."""
    total = hashed.finals[state]
    for arc in range(hashed.starts[state], hashed.starts[state + 1]):
        total += _scrambled_in_kernel(hashed.arcs[np.uint64(arc)] + state_hashes[np.uint64(hashed.targets[arc])])
    return np.uint64(_scrambled_in_kernel(total))


@kernel
def _sign(hashed: _HashedArcs, states: Ints, state_hashes: Hashes, signatures: Hashes) -> None:
    for index, state in enumerate(states):
        signatures[index] = _signature(hashed, state, state_hashes)


@kernel
def _hash_backward(hashed: _HashedArcs, order: Ints, signatures: Hashes, hashes: Hashes, state_hashes: Hashes) -> None:
    """Give each state, from the last, its signature as its hash, or the hash that goes with it if it is a known one."""
    for state in order[::-1]:
        signature = _signature(hashed, state, state_hashes)
        place = np.searchsorted(signatures, signature)
        is_known = place < len(signatures) and signatures[place] == signature
        state_hashes[state] = hashes[place] if is_known else signature


def hashes_of_arcs(arcs: Arcs) -> Hashes:
    """Return a hash of each arc's labels and weight."""
    label_pairs = arcs.inputs.astype(np.uint64) << 32 | arcs.outputs.astype(np.uint64)
    hashes: Hashes = scrambled(scrambled(label_pairs) + _bits(arcs.weights))
    return hashes


def _bits(weights: NDArray[np.floating]) -> Hashes:
    """Return the bits of each weight as an integer. Adding 0 turns -0.0 into 0.0, which has other bits."""
    return (weights.astype(np.float32) + 0).view(np.uint32).astype(np.uint64)


def scrambled(values: Any) -> Any:
    """Return a hash of each value, by the finalizer of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)


_scrambled_in_kernel = kernel(scrambled)
