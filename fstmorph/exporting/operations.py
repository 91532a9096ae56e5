"""Operations on transducers that don't determinize, since that would multiply a guesser's branches."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pywrapfst

from fstmorph.fst import EPSILON_NAME, Symbols, Transducer
from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.fst.symbols import SPECIAL
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import filtered, fst_of_arcs
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.runtime.kernels import Ints


class Arc(NamedTuple):
    """An arc with no weight, as `graph` takes it."""

    source: int
    read: int
    written: int
    target: int


def copying(source: int, labels: Iterable[int], target: int) -> list[Arc]:
    """Return an arc for each label that reads it and writes it."""
    return [Arc(source, label, label, target) for label in labels]


def as_columns(arcs: Sequence[tuple[int, int, int, int]]) -> ArcColumns:
    """Return arcs with the fields of `Arc` as an array for each field, with weights of zero."""
    sources, inputs, outputs, targets = np.array(arcs, np.int64).reshape(-1, len(Arc._fields)).T
    return ArcColumns(sources, inputs, outputs, targets, np.zeros(len(arcs)))


def compose(first: Fst, *rest: Fst) -> Fst:
    """Compose machines from left to right, leaving them as they are.

    The left one's epsilon arcs are taken before the right one's, which is what lets a complement share its states.
    """
    composed = first
    for fst in rest:
        left = composed.copy().arcsort("olabel")
        right = fst.copy().arcsort("ilabel")
        composed = pywrapfst.compose(left, right, compose_filter="sequence")
    return composed


def union(fsts: Sequence[Fst]) -> Fst:
    """Return a new machine with the paths of all these."""
    return pywrapfst.VectorFst().union(*fsts)


def without(fst: Fst, labels: Collection[int]) -> Fst:
    """Return the machine's paths that read none of these labels."""
    arcs = from_fst(fst)
    return fst_of_arcs(filtered(arcs, ~np.isin(arcs.inputs, list(labels)))).connect()


def smaller(fst: Fst) -> Fst:
    """Return a machine with the same pairs and costs, and fewer states where that is cheap to find."""
    trimmed = from_fst(fst_of_arcs(_without_needless_epsilons(from_fst(fst))))
    return fst_of_arcs(merged(trimmed))


def _without_needless_epsilons(arcs: Arcs) -> Arcs:
    """Join each state whose one way in is a weightless epsilon arc to that arc's source. It is left unreachable."""
    sources, inputs, outputs, targets, weights = arcs.columns()
    state_count = len(arcs.finals)
    arcs_into = np.bincount(targets, minlength=state_count)
    is_only_way_in = (arcs_into[targets] == 1) & (targets > 0)  # the start state is also entered from outside
    is_needless = (inputs == EPSILON_LABEL) & (outputs == EPSILON_LABEL) & (weights == 0) & is_only_way_in

    joins = np.arange(state_count)  # the state that each becomes a part of
    joins[targets[is_needless]] = sources[is_needless]
    while (joins != joins[joins]).any():  # follow chains of such arcs to their start
        joins = joins[joins]
    finals = arcs.finals.copy()
    np.minimum.at(finals, joins, arcs.finals)
    kept = [column[~is_needless] for column in (joins[sources], inputs, outputs, targets, weights)]
    return joined_arcs([kept], finals)


def respelled(transducer: Transducer, spell: Callable[[str], Sequence[str]]) -> Transducer:
    """Replace each symbol with the symbols that `spell` gives for it, as `+Pl` with `+`, `P` and `l`.

    An arc keeps its weight and the first symbol of each side. The other symbols go on a chain of new states.
    """
    spellings = [[name] if name in SPECIAL else list(spell(name)) for name in transducer.symbols.names]
    symbols = Symbols(name for spelling in spellings for name in spelling)
    new_labels = [[symbols.labels[name] for name in spelling or [EPSILON_NAME]] for spelling in spellings]
    first_labels = np.array([labels[0] for labels in new_labels])
    arcs = transducer.arcs
    targets, chains = _chains(arcs, tails=[labels[1:] for labels in new_labels])
    heads = ArcColumns(arcs.sources(), first_labels[arcs.inputs], first_labels[arcs.outputs], targets, arcs.weights)
    finals = np.concatenate([arcs.finals, np.full(len(chains), np.inf)])
    return Transducer(symbols, joined_arcs([heads, as_columns(chains)], finals))


def _chains(arcs: Arcs, tails: Sequence[Sequence[int]]) -> tuple[Ints, list[Arc]]:
    """Make chains of new states that spell each label's tail. Return each old arc's new target, and the new arcs.

    A new state has just one arc. Chains that end alike and lead to the same state share their ends.
    """
    has_tail = np.array([len(tail) > 0 for tail in tails])
    needs_chain = has_tail[arcs.inputs] | has_tail[arcs.outputs]
    labels_and_targets = np.stack([arcs.inputs, arcs.outputs, arcs.targets], axis=1)[needs_chain]
    distinct, chain_numbers = np.unique(labels_and_targets, axis=0, return_inverse=True)

    states: dict[tuple[int, int, int], int] = {}  # by the labels and the target of its arc
    chain_starts = []
    for old_input, old_output, target in distinct.tolist():
        pairs = list(zip_longest(tails[old_input], tails[old_output], fillvalue=EPSILON_LABEL))
        for read, written in reversed(pairs):
            target = states.setdefault((read, written, target), len(arcs.finals) + len(states))
        chain_starts.append(target)
    targets = arcs.targets.copy()
    targets[needs_chain] = np.array(chain_starts, np.int32)[chain_numbers.ravel()]
    return targets, [Arc(state, read, written, target) for (read, written, target), state in states.items()]
