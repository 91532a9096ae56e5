"""Classes of symbols that no network tells apart, which keep a rule small while it compiles.

In `k -> g || [a|e|i] _`, the three vowels are always on arcs between the same states. The rule compiles with
`a` alone, and each `a` arc of the result is then copied for `e` and `i`.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import BOUNDARY, EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Alphabet, Copies, Net, filtered, with_copies
from fstmorph.grammar.calculus.optimizing import fst_of_arcs
from fstmorph.runtime.kernels import Ints

Classes = Mapping[int, Sequence[int]]  # the members of each class, by the first of them


def symbol_classes(nets: Sequence[Net], sigma: Alphabet) -> Classes:
    """Group the symbols that have arcs in the very same places in all the networks.

    IDENTITY counts as a symbol. A symbol that is ever changed, or that another is changed to, stands alone.
    """
    inputs = np.concatenate([net.arcs.inputs for net in nets])
    outputs = np.concatenate([net.arcs.outputs for net in nets])
    is_change = inputs != outputs
    alone = {*inputs[is_change].tolist(), *outputs[is_change].tolist()}
    if any(UNKNOWN_LABEL in net.open for net in nets):
        alone.add(IDENTITY_LABEL)

    by_input = np.argsort(inputs, kind="stable")
    places = np.concatenate([_arc_places(number, net.arcs) for number, net in enumerate(nets)])[by_input]
    symbols = sorted((sigma - {EPSILON_LABEL, BOUNDARY}) | {IDENTITY_LABEL})
    starts = np.searchsorted(inputs[by_input], symbols, "left").tolist()
    stops = np.searchsorted(inputs[by_input], symbols, "right").tolist()
    classes: defaultdict[int | bytes, list[int]] = defaultdict(list)
    for symbol, start, stop in zip(symbols, starts, stops, strict=True):
        signature = symbol if symbol in alone else places[start:stop].tobytes()
        classes[signature].append(symbol)
    return {members[0]: members for members in classes.values()}


def _arc_places(net_number: int, arcs: Arcs) -> Ints:
    """Return a row for each arc with all but its labels: its network, source, target and weight."""
    net_numbers = np.full(len(arcs.inputs), net_number)
    return np.stack([net_numbers, arcs.sources(), arcs.targets, arcs.weights.view(np.int32)], axis=1)


def narrowed(net: Net, classes: Classes) -> Net:
    """Return the network over just the first symbol of each class, as a closed one, with no open symbols."""
    dropped = [symbol for members in classes.values() for symbol in members[1:]]
    if not dropped:
        return net.literal()
    return Net(fst_of_arcs(filtered(net.arcs, ~np.isin(net.arcs.inputs, dropped))))


def restored(arcs: Arcs, classes: Classes) -> Arcs:
    """Copy each arc of a class's first symbol for the rest of its members. This undoes `narrowed`."""
    copies = [Copies(arcs.inputs == first, rest, rest) for first, *rest in classes.values() if rest]
    return with_copies(arcs, copies)
