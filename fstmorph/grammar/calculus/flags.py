"""Flag diacritics at compile time: folding them into the states, and finding where one gets in a rule's way."""

from collections.abc import Collection, Mapping

import numpy as np
import pywrapfst

from fstmorph.fst.flags import FAILED, Flag, after_flag
from fstmorph.grammar.calculus.composition import compose
from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, MARKER
from fstmorph.grammar.calculus.net import ANY, Copies, Net, graph, machine, one_of, with_copies
from fstmorph.grammar.calculus.operators import (
    concat,
    erased,
    intersect,
    invert,
    joined_arcs,
    minus,
    pairs_of,
    star,
    union,
    unweighted,
    upper,
    with_loops,
)


def eliminate(net: Net, flags: Mapping[int, Flag], only: str | None = None) -> Net:
    """The same relation without flags, or without those of one feature."""
    present = {label: flag for label, flag in flags.items() if label in net.sigma and only in (None, flag.feature)}
    for feature in dict.fromkeys(flag.feature for flag in present.values()):
        own = {label: flag for label, flag in present.items() if flag.feature == feature}
        obeyed = _obeyed(own)
        net = erased(compose(compose(obeyed, net), obeyed), own)
    return net


def _obeyed(flags: Mapping[int, Flag]) -> Net:
    """The strings in which these flags of one feature all succeed. Each state is a setting."""
    values = {
        value: number for number, value in enumerate(dict.fromkeys(["", *(flag.value for flag in flags.values())]))
    }
    settings = [0, *range(1, len(values)), *range(-len(values) + 1, 0)]  # a negative setting indexes from the end
    arcs = [(state, IDENTITY_LABEL, IDENTITY_LABEL, state) for state in range(len(settings))]
    for state, setting in enumerate(settings):
        for label, flag in flags.items():
            if (new := after_flag(flag.operation, values[flag.value], setting)) != FAILED:
                arcs.append((state, label, label, new % len(settings)))
    return Net(graph(arcs, range(len(settings))), frozenset(flags), ANY.open)


def two_sided(net: Net, flags: Collection[int]) -> Net:
    """Each flag on an arc of its own, on both sides."""
    sources, inputs, outputs, targets, weights = net.arcs.columns()
    reads, writes = np.isin(inputs, list(flags)), np.isin(outputs, list(flags))
    split = (reads | writes) & (inputs != outputs)
    middle = len(net.arcs.finals) + np.arange(split.sum())
    flag, other = np.where(reads, inputs, outputs)[split], np.where(reads, outputs, inputs)[split]
    rest = [np.where((reads & writes)[split] | ~side[split], other, EPS) for side in (reads, writes)]
    parts = [
        [column[~split] for column in net.arcs.columns()],
        (sources[split], flag, flag, middle, weights[split]),
        (middle, *rest, targets[split], np.zeros(len(middle))),
    ]
    return net.like(machine(joined_arcs(parts, np.concatenate([net.arcs.finals, np.full(len(middle), np.inf)]))))


def blocked_string(first: Net, second: Net, flags: Collection[int]) -> list[int] | None:
    """A string between two networks that one would treat otherwise, but for a flag that only the other has."""
    if own := [flag for flag in flags if flag in first.sigma and flag not in second.sigma]:
        return _blocked_below(first, second, own)
    own = [flag for flag in flags if flag in second.sigma and flag not in first.sigma]
    return _blocked_below(invert(second), invert(first), own) if own else None


def _blocked_below(lexicon: Net, rule: Net, flags: Collection[int]) -> list[int] | None:
    arcs = _upset_by_marker(unweighted(rule)).widened(lexicon.sigma.difference(flags)).arcs
    reader = with_copies(arcs, [Copies(arcs.inputs == MARKER, list(flags), list(flags))])
    strings = pywrapfst.compose(unweighted(lexicon).fst.copy().project("output"), machine(reader))
    if not strings.num_states():
        return None
    path = pywrapfst.shortestpath(pywrapfst.arcmap(strings, map_type="times", weight=1)).topsort()
    return [arc.olabel for state in path.states() for arc in path.arcs(state) if arc.olabel != EPS]


def _upset_by_marker(rule: Net) -> Net:
    """The inputs with a path that has no counterpart when the marker is skipped, or the other way round."""
    seeing = rule.widened(frozenset({MARKER}))
    skipping = seeing.like(machine(with_loops(rule.arcs, [MARKER])))
    steps = Net(pairs_of(skipping).fst)
    anything, marker = star(steps), one_of([MARKER])
    inserting = steps.like(machine(with_copies(steps.arcs, [], steps.arcs.inputs == EPS)))
    # The marker may fall on either side of an insertion, so a path is lost only if it is lost both ways.
    unmatched = minus(Net(skipping.fst), Net(seeing.fst))
    orders = (concat(anything, *order, anything) for order in ((inserting, marker), (marker, inserting)))
    lost = intersect(*(upper(seeing.like(minus(unmatched, order).fst.copy())) for order in orders))
    return union(lost, upper(seeing.like(minus(Net(seeing.fst), Net(skipping.fst)).fst.copy())))
