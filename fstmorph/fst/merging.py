"""Merging the states that have the same future, without determinizing.

Determinizing would multiply a guesser's branches with each other. OpenFst's `minimize(allow_nondet=True)` won't
do either: now and then it merges states that differ.
"""

import numpy as np
from numpy.typing import NDArray

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.kernels import Ints

Hashes = NDArray[np.uint64]


def merged(arcs: Arcs) -> Arcs:
    """The same pairs at the same least costs. Of twin arcs the cheapest stays, which may let more states merge."""
    while True:
        firsts, classes = _classes(arcs)
        sources = classes[arcs.sources()]
        own, finals = np.flatnonzero(firsts[sources] == arcs.sources()), arcs.finals[firsts]
        own = own[np.argsort(arcs.weights[own], kind="stable")]
        targets = classes[arcs.targets[own]]
        arcs = Arcs.sorted(sources[own], arcs.inputs[own], arcs.outputs[own], targets, arcs.weights[own], finals)
        new = np.ones(len(arcs.inputs), np.bool_)
        new[1:] = np.any([column[1:] != column[:-1] for column in arcs.columns()[:4]], axis=0)
        if new.all():
            return arcs
        sources, inputs, outputs, targets, weights = arcs.columns()
        arcs = Arcs.sorted(sources[new], inputs[new], outputs[new], targets[new], weights[new], finals)


def _classes(arcs: Arcs) -> tuple[Ints, Ints]:
    """Each class's first state, and each state's class, by Moore's refinement on 64-bit hashes."""
    labels = _mixed(_mixed(arcs.inputs.astype(np.uint64) << 32 | arcs.outputs.astype(np.uint64)) + _bits(arcs.weights))
    hashes, count = _mixed(_bits(arcs.finals)), 0
    totals = np.zeros(len(labels) + 1, np.uint64)
    while count < (count := len(np.unique(hashes, return_counts=True)[0])):
        np.cumsum(_mixed(labels + hashes[arcs.targets]), out=totals[1:])
        hashes = _mixed(hashes + np.diff(totals[arcs.starts]))
    _, firsts, classes = np.unique(hashes, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    return firsts[order], np.argsort(order)[classes]


def _bits(weights: NDArray[np.floating]) -> Hashes:
    return (weights.astype(np.float32) + 0).view(np.uint32).astype(np.uint64)


def _mixed(values: Hashes) -> Hashes:
    """The finalizer of SplitMix64 (Steele, Lea and Flood 2014)."""
    values = values + np.uint64(0x9E3779B97F4A7C15)
    values = (values ^ values >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ values >> 27) * np.uint64(0x94D049BB133111EB)
    return values ^ values >> np.uint64(31)
