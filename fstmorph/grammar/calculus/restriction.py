"""The restriction operator: `a => b _ c` is the strings in which every `a` is between a `b` and a `c`.

Take every word with one hole in it, and subtract those whose hole is in a context. Filling the holes that
are left with the center gives the words that break the restriction. The result is all other words.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.grammar.calculus.classes import narrowed, restored, symbol_classes
from fstmorph.grammar.calculus.labels import BOUNDARY, IDENTITY_LABEL, MARKER
from fstmorph.grammar.calculus.net import ONLY_IDENTITY, Copies, Net, harmonized, one_of, with_copies
from fstmorph.grammar.calculus.operators import concat, erased, fill_marker, minus, star, union, unweighted
from fstmorph.grammar.calculus.optimizing import fst_of_arcs


class Context(NamedTuple):
    """The languages that must come just before and just after a place, written `left _ right`."""

    left: Net
    right: Net


def restrict(center: Net, contexts: Sequence[Context], *, edge_is_symbol: bool) -> Net:
    """Return the strings where every match of the center is in one of the contexts.

    With `edge_is_symbol`, a `?` matches the word's edge in any operand that doesn't name the edge itself.
    """
    operands = [center, *(side for context in contexts for side in context)]
    nets, shared = harmonized(operands)
    if edge_is_symbol:
        for index, operand in enumerate(operands):
            if BOUNDARY not in operand.sigma:
                nets[index] = _matching_edge(nets[index])
    classes = symbol_classes(nets, shared.sigma)
    center, *sides = [unweighted(narrowed(net, classes)) for net in nets]
    contexts = [Context(left, right) for left, right in zip(sides[::2], sides[1::2], strict=True)]

    word = star(one_of(classes))
    edge = one_of([BOUNDARY])
    hole = one_of([MARKER])
    anything = star(one_of([*classes, BOUNDARY]))
    every_hole = concat(anything, hole, anything) if edge_is_symbol else concat(edge, word, hole, word, edge)
    in_context = union(*(concat(anything, left, hole, right, anything) for left, right in contexts))
    violations = fill_marker(minus(every_hole, in_context), center)
    allowed = erased(minus(concat(edge, word, edge), violations), [BOUNDARY])
    return Net(fst_of_arcs(restored(allowed.arcs, classes)), shared.sigma - {BOUNDARY}, ONLY_IDENTITY)


def _matching_edge(net: Net) -> Net:
    """Let each `?` match the word's edge too."""
    edge_arcs = Copies(net.arcs.inputs == IDENTITY_LABEL, [BOUNDARY], [BOUNDARY])
    return Net(fst_of_arcs(with_copies(net.arcs, [edge_arcs])))
