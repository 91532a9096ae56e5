"""Composition, and the operators that are built on it."""

from collections.abc import Collection

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.composing import composed
from fstmorph.fst.openfst import Fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, FIRST_SCRATCH, IDENTITY_LABEL, UNKNOWN_LABEL, Side
from fstmorph.grammar.calculus.net import ANYTHING, EMPTY_STRING, NOTHING, OPEN, Net, harmonized, relabeled
from fstmorph.grammar.calculus.operators import complement, concat, cross, invert, lower, union, upper, with_identity
from fstmorph.grammar.calculus.optimizing import optimized
from fstmorph.runtime.kernels import Ints


def compose(first: Net, second: Net, transparent: Collection[int] = ()) -> Net:
    """Return `A .o. B`, which feeds the first network's outputs to the second.

    The `transparent` symbols of either network pass through the other unseen, as flags may.
    """
    if transparent:
        # Once they are in both alphabets, no open symbol matches them.
        first = first.over(first.sigma.union(transparent))
        second = second.over(second.sigma.union(transparent))
    (first, second), shared = harmonized([first, second])
    above = first.arcs
    below = second.arcs
    has_unknown = UNKNOWN_LABEL in shared.open
    if has_unknown and first.open and second.open:
        # The two open symbols match each other, so they get one label on the sides that meet.
        above = above._replace(outputs=_identity_as_unknown(above.outputs))
        below = relabeled(below, _identity_as_unknown(below.inputs), below.outputs)
    arcs = _compose_past(above, below, transparent) if transparent else composed(above, below)
    if not has_unknown:
        return Net(NOTHING.fst, shared.sigma, first.open & second.open).with_arcs(arcs)
    arcs = _without_lone_identity(with_identity(arcs))
    still_open = frozenset(label for label in OPEN if label in arcs.inputs or label in arcs.outputs)
    return Net(NOTHING.fst, shared.sigma, still_open).with_arcs(arcs)


def _identity_as_unknown(labels: Ints) -> Ints:
    return np.where(labels == IDENTITY_LABEL, UNKNOWN_LABEL, labels)


def _without_lone_identity(arcs: Arcs) -> Arcs:
    """Turn IDENTITY into UNKNOWN where it is on just one side of an arc, and so copies nothing."""
    reads_identity = arcs.inputs == IDENTITY_LABEL
    writes_identity = arcs.outputs == IDENTITY_LABEL
    inputs = np.where(reads_identity & ~writes_identity, UNKNOWN_LABEL, arcs.inputs)
    outputs = np.where(writes_identity & ~reads_identity, UNKNOWN_LABEL, arcs.outputs)
    return relabeled(arcs, inputs, outputs)


def _compose_past(above: Arcs, below: Arcs, transparent: Collection[int]) -> Arcs:
    """Compose two machines so that neither sees the other's transparent symbols."""
    above, above_pairs = _hidden(above, Side.LOWER, transparent, FIRST_SCRATCH)
    below, below_pairs = _hidden(below, Side.UPPER, transparent, FIRST_SCRATCH + len(above_pairs))
    hidden_pairs = np.concatenate([above_pairs, below_pairs])
    arcs = composed(above, below)

    pairs = np.stack([arcs.inputs, arcs.outputs], axis=1)
    greater_labels = np.maximum(arcs.inputs, arcs.outputs)
    is_hidden = greater_labels >= FIRST_SCRATCH
    pairs[is_hidden] = hidden_pairs[greater_labels[is_hidden] - FIRST_SCRATCH]
    return relabeled(arcs, pairs[:, Side.UPPER], pairs[:, Side.LOWER])


def _hidden(arcs: Arcs, inner: Side, transparent: Collection[int], first_label: int) -> tuple[Arcs, Ints]:
    """Hide each arc that has a transparent symbol on the `inner` side, the one that meets the other machine.

    That side becomes epsilon, and the outer side a scratch label that numbers the arc's pair, from `first_label`
    on. Return the new machine, and the pairs in the order of their numbers.
    """
    pairs = np.stack([arcs.inputs, arcs.outputs], axis=1)
    is_hidden = np.isin(pairs[:, inner], list(transparent))
    hidden_pairs, numbers = np.unique(pairs[is_hidden], axis=0, return_inverse=True)
    pairs[is_hidden, inner] = EPSILON_LABEL
    pairs[is_hidden, inner.opposite] = first_label + numbers.ravel()
    return relabeled(arcs, pairs[:, Side.UPPER], pairs[:, Side.LOWER]), hidden_pairs


def upper_minus(first: Net, second: Net) -> Net:
    """Return `A .-u. B`: the paths of the first whose upper string the second doesn't have."""
    return compose(complement(upper(second)), first)


def lower_minus(first: Net, second: Net) -> Net:
    """Return `A .-l. B`: the paths of the first whose lower string the second doesn't have."""
    return invert(upper_minus(invert(first), invert(second)))


def upper_priority_union(first: Net, second: Net) -> Net:
    """Return `A .P. B`: all of the first, and the second for the upper strings that the first lacks."""
    return union(first, upper_minus(second, first))


def lower_priority_union(first: Net, second: Net) -> Net:
    """Return `A .p. B`: all of the first, and the second for the lower strings that the first lacks."""
    return union(first, lower_minus(second, first))


def left_quotient(prefixes: Net, whole: Net) -> Net:
    """Return what is left of the strings of `whole` when one of the prefixes is cut off."""
    return lower(compose(whole, concat(cross(prefixes, EMPTY_STRING), ANYTHING)))


def right_quotient(whole: Net, suffixes: Net) -> Net:
    """Return what is left of the strings of `whole` when one of the suffixes is cut off."""
    return lower(compose(whole, concat(ANYTHING, cross(suffixes, EMPTY_STRING))))


def image(language: Net, mapping: Fst) -> Net:
    """Return the outputs that a machine gives for a language. Labels match as they are, with no open symbols."""
    return Net(optimized(pywrapfst.compose(language.fst, mapping).project("output")))
