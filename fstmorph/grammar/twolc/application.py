"""Intersecting composition: the lexicon meets the rules in batches, since all of them at once may be huge."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pywrapfst

from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, IDENTITY_LABEL
from fstmorph.grammar.calculus.net import Net, graph, machine, optimized, relabeled, string
from fstmorph.grammar.calculus.operators import concat, intersect
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.twolc.reading import EDGE, OTHER, Pair
from fstmorph.runtime.errors import Place

BATCH_STATES = 300


def apply_rules(
    compilation: Compilation, lexicon: Net, pairs: Mapping[Pair, int], allowed: Sequence[Net], place: Place
) -> Net:
    """While the rules apply, an arc's input numbers the lexicon's own pair, and its output is a pair of the rules."""
    named = frozenset(label for pair in pairs for label in pair) - {EPS, BOUNDARY, IDENTITY_LABEL}
    lexicon = lexicon.widened(named)
    edge = string([EPS], [BOUNDARY])
    arcs = concat(edge, lexicon, edge).arcs
    own, numbers = np.unique(np.stack([arcs.inputs, arcs.outputs], 1), axis=0, return_inverse=True)
    lexical = set(own[:, 1].tolist()) - {EPS}
    flags = lexical.intersection(compilation.labels.flags) - named  # the rules look past them
    others = lexical - named - flags - {BOUNDARY}
    _warn_of_blocked(compilation, lexical & named - {upper for upper, _ in pairs}, place)
    spelling = [
        *((0, upper, label, 0) for (upper, _), label in pairs.items() if upper not in (EPS, BOUNDARY, IDENTITY_LABEL)),
        *((0, symbol, pairs[OTHER], 0) for symbol in others),
        *((0, flag, EPS, 0) for flag in flags),
        *((0, EPS, label, 0) for (upper, _), label in pairs.items() if upper == EPS),
    ]
    inside_edges = [(1, read, written, 1) for _, read, written, _ in spelling]
    spell = graph([(0, BOUNDARY, pairs[EDGE], 1), *inside_edges, (1, BOUNDARY, pairs[EDGE], 2)], [2])
    fst = pywrapfst.compose(machine(relabeled(arcs, numbers.ravel() + 1, arcs.outputs)).arcsort("olabel"), spell)
    for batch in _batches(allowed):
        compilation.announce("the composition of the rules with the lexicon", place)
        fst = optimized(pywrapfst.compose(fst.arcsort("olabel"), batch.fst))

    arcs = Net(fst).arcs
    uppers, kept = np.vstack([[EPS, EPS], own])[arcs.inputs].T
    surface = {label: lower for pair, label in pairs.items() if pair != OTHER for lower in pair[1:]} | {
        pairs[EDGE]: EPS
    }
    written, inverse = np.unique(arcs.outputs, return_inverse=True)
    lowers = np.array([surface.get(label, -1) for label in written.tolist()], np.int32)[inverse]
    return lexicon.like(machine(relabeled(arcs, uppers, np.where(lowers < 0, kept, lowers))))


def _batches(allowed: Sequence[Net]) -> Iterator[Net]:
    batch: Net | None = None
    for net in allowed:
        if batch is not None and batch.fst.num_states() * net.fst.num_states() <= 20 * BATCH_STATES:
            both = intersect(batch, net)
            if both.fst.num_states() <= BATCH_STATES:
                batch = both
                continue
        if batch is not None:
            yield batch
        batch = net
    if batch is not None:
        yield batch


def _warn_of_blocked(compilation: Compilation, symbols: set[int], place: Place) -> None:
    if names := sorted(map(compilation.labels.name, symbols)):
        shown = " ".join(names[:20])
        problem = f"the lexicon uses symbols that these rules only ever write, so their words are lost: {shown}."
        compilation.warn(f"{problem} Add them to the Alphabet.", place)
