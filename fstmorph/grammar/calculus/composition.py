"""Composition, and the operators that are built on it."""

from collections.abc import Collection

import numpy as np
import pywrapfst

from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, FIRST_SCRATCH, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import (
    ANYTHING,
    EMPTY_STRING,
    OPEN,
    Net,
    harmonized,
    machine,
    optimized,
    relabeled,
)
from fstmorph.grammar.calculus.operators import complement, concat, cross, invert, lower, union, upper, with_identity


def compose(first: Net, second: Net, transparent: Collection[int] = ()) -> Net:
    """The `transparent` symbols of either network pass through the other unseen, as flags may."""
    if transparent:
        first, second = (Net(net.fst, net.sigma.union(transparent), net.open) for net in (first, second))
    (first, second), shared = harmonized([first, second])
    above, below = first.fst.copy(), second.fst
    meets_unknown = bool(first.open and second.open and UNKNOWN_LABEL in shared.open)
    if meets_unknown:
        above.relabel_pairs(opairs=[(IDENTITY_LABEL, UNKNOWN_LABEL)])
        below = below.copy().relabel_pairs(ipairs=[(IDENTITY_LABEL, UNKNOWN_LABEL)]).arcsort("ilabel")
    fst = _compose_past(above, below, transparent) if transparent else pywrapfst.compose(above.arcsort("olabel"), below)
    if UNKNOWN_LABEL not in shared.open:
        return Net(optimized(fst), shared.sigma, first.open & second.open)
    arcs = with_identity(from_fst(fst))
    lone = (arcs.inputs == IDENTITY_LABEL) != (arcs.outputs == IDENTITY_LABEL)
    inputs, outputs = (np.where(lone & (side == IDENTITY_LABEL), UNKNOWN_LABEL, side) for side in arcs[1:3])
    still_open = frozenset(label for label in OPEN if label in inputs or label in outputs)
    return Net(optimized(machine(relabeled(arcs, inputs, outputs))), shared.sigma, still_open)


def _compose_past(above: Fst, below: Fst, transparent: Collection[int]) -> Fst:
    """An arc with such a symbol on the inner side becomes an epsilon move, its pair kept in a scratch label."""
    hidden, pairs = [], np.zeros((0, 2), np.int32)
    for arcs, inner in ((from_fst(above), 1), (from_fst(below), 0)):
        sides = np.stack([arcs.inputs, arcs.outputs], 1)
        chosen = np.isin(sides[:, inner], list(transparent))
        own, numbers = np.unique(sides[chosen], axis=0, return_inverse=True)
        sides[chosen, 1 - inner], sides[chosen, inner] = FIRST_SCRATCH + len(pairs) + numbers.ravel(), EPS
        hidden.append(machine(relabeled(arcs, sides[:, 0], sides[:, 1])))
        pairs = np.concatenate([pairs, own])
    arcs = from_fst(pywrapfst.compose(hidden[0].arcsort("olabel"), hidden[1]))
    sides = np.stack([arcs.inputs, arcs.outputs], 1)
    scratch = sides.max(1, initial=0)
    sides[scratch >= FIRST_SCRATCH] = pairs[scratch[scratch >= FIRST_SCRATCH] - FIRST_SCRATCH]
    return machine(relabeled(arcs, sides[:, 0], sides[:, 1]))


def upper_minus(first: Net, second: Net) -> Net:
    """The paths of the first whose upper string the second doesn't have."""
    return compose(complement(upper(second)), first)


def lower_minus(first: Net, second: Net) -> Net:
    return invert(upper_minus(invert(first), invert(second)))


def upper_priority_union(first: Net, second: Net) -> Net:
    return union(first, upper_minus(second, first))


def lower_priority_union(first: Net, second: Net) -> Net:
    return union(first, lower_minus(second, first))


def left_quotient(prefixes: Net, whole: Net) -> Net:
    return lower(compose(whole, concat(cross(prefixes, EMPTY_STRING), ANYTHING)))


def right_quotient(whole: Net, suffixes: Net) -> Net:
    return lower(compose(whole, concat(ANYTHING, cross(suffixes, EMPTY_STRING))))


def image(net: Net, mapping: Fst) -> Net:
    """The outputs that a machine over the very same labels gives for a language."""
    return Net(optimized(pywrapfst.compose(net.fst, mapping).project("output")))
