"""The restriction operator, `A => L _ R`."""

from collections.abc import Sequence

from fstmorph.grammar.calculus.classes import narrowed, restored, symbol_classes
from fstmorph.grammar.calculus.labels import BOUNDARY, IDENTITY_LABEL, MARKER
from fstmorph.grammar.calculus.net import ANY, Copies, Net, harmonized, machine, one_of, with_copies
from fstmorph.grammar.calculus.operators import concat, erased, minus, star, substitute_net, union, unweighted


def restrict(center: Net, contexts: Sequence[tuple[Net, Net]], *, edge_is_symbol: bool) -> Net:
    """The strings where every match of the center is in one of the contexts.

    With `edge_is_symbol`, a `?` matches the word's edge in any operand that doesn't name the edge itself.
    """
    operands = [center, *(side for context in contexts for side in context)]
    nets, shared = harmonized(operands)
    if edge_is_symbol:
        nets = [net if BOUNDARY in own.sigma else _matching_edge(net) for net, own in zip(nets, operands, strict=True)]
    classes = symbol_classes(nets, shared.sigma)
    center, *sides = (unweighted(narrowed(net, classes)) for net in nets)
    word, edge, hole = star(one_of(classes)), one_of([BOUNDARY]), one_of([MARKER])
    anything = star(one_of([*classes, BOUNDARY]))
    places = concat(anything, hole, anything) if edge_is_symbol else concat(edge, word, hole, word, edge)
    licensed = (
        concat(anything, left, hole, right, anything) for left, right in zip(sides[::2], sides[1::2], strict=True)
    )
    stray = substitute_net(minus(places, union(*licensed)), (MARKER, MARKER), center)
    allowed = erased(minus(concat(edge, word, edge), stray), [BOUNDARY])
    return Net(machine(restored(allowed.arcs, classes)), shared.sigma - {BOUNDARY}, ANY.open)


def _matching_edge(net: Net) -> Net:
    return Net(machine(with_copies(net.arcs, [Copies(net.arcs.inputs == IDENTITY_LABEL, [BOUNDARY], [BOUNDARY])])))
