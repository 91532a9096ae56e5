"""Operations on transducers that don't determinize, since that would multiply a guesser's branches.

They take and return flat arrays, with no useless states. Only composing goes through OpenFst, since handing it a
machine and taking one back costs more than most operations do.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np
import pywrapfst

from fstmorph.fst import EPSILON_NAME, Symbols, Transducer
from fstmorph.fst.arcs import ArcColumns, Arcs
from fstmorph.fst.merging import merged
from fstmorph.fst.openfst import from_fst
from fstmorph.fst.symbols import SPECIAL
from fstmorph.fst.trimming import trimmed
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import filtered, relabeled
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.runtime.kernels import Ints, offsets


class Arc(NamedTuple):
    """An arc with no weight, as `machine` takes it."""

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


def machine(arcs: Sequence[Arc], finals: Collection[int]) -> Arcs:
    """Return the unweighted machine with these arcs and final states. It starts at state 0."""
    columns = as_columns(arcs)
    state_count = 1 + max(0, *finals, columns.sources.max(initial=0), columns.targets.max(initial=0))
    return Arcs.sorted(*columns, np.where(np.isin(range(state_count), list(finals)), 0, np.inf))


def is_empty(arcs: Arcs) -> bool:
    """Return whether the machine has no path."""
    return not (arcs.finals < np.inf).any()


def compose(first: Arcs, second: Arcs) -> Arcs:
    """Compose two machines. The first one's epsilon arcs are taken before the second one's."""
    left = fst_of_arcs(first).arcsort("olabel")
    right = fst_of_arcs(second).arcsort("ilabel")
    return from_fst(pywrapfst.compose(left, right, compose_filter="sequence"))


def union(machines: Sequence[Arcs]) -> Arcs:
    """Return a machine with the paths of all these. Its start state has an epsilon arc to each."""
    machines = [arcs for arcs in machines if not is_empty(arcs)]
    starts = 1 + offsets(np.array([len(arcs.finals) for arcs in machines], np.int64))[:-1]
    parts = [as_columns([Arc(0, EPSILON_LABEL, EPSILON_LABEL, start) for start in starts])]
    for arcs, start in zip(machines, starts, strict=True):
        parts.append(arcs.columns()._replace(sources=arcs.sources() + start, targets=arcs.targets + start))
    return joined_arcs(parts, np.concatenate([[np.inf], *(arcs.finals for arcs in machines)]))


def inverted(arcs: Arcs) -> Arcs:
    """Return the machine with its sides swapped."""
    return relabeled(arcs, arcs.outputs, arcs.inputs)


def without(arcs: Arcs, labels: Collection[int]) -> Arcs:
    """Return the machine's paths that read none of these labels."""
    return trimmed(filtered(arcs, ~np.isin(arcs.inputs, list(labels))))


def smaller(arcs: Arcs) -> Arcs:
    """Return a machine with the same pairs and costs, and fewer states where that is cheap to find."""
    return merged(trimmed(_without_needless_epsilons(arcs)))


def _without_needless_epsilons(arcs: Arcs) -> Arcs:
    """Join each state whose one way in is a weightless epsilon arc to that arc's source. It is left unreachable."""
    sources, inputs, outputs, targets, weights = arcs.columns()
    state_count = len(arcs.finals)
    arcs_into = np.bincount(targets, minlength=state_count)
    is_only_way_in = (arcs_into[targets] == 1) & (targets > 0)  # the start state is also entered from outside
    is_needless = (inputs == EPSILON_LABEL) & (outputs == EPSILON_LABEL) & (weights == 0) & is_only_way_in
    if not is_needless.any():
        return arcs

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
