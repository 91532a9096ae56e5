"""Symbols that no network tells apart. A rule compiles with one of each, and gets the rest back at the end."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import BOUNDARY, EPS, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.grammar.calculus.net import Alphabet, Copies, Net, machine, with_copies

Classes = Mapping[int, Sequence[int]]


def symbol_classes(nets: Sequence[Net], sigma: Alphabet) -> Classes:
    """Each class's members, by its first. IDENTITY counts as a symbol, and one that is ever changed stands alone."""
    rows = np.concatenate([_rows(number, net.arcs) for number, net in enumerate(nets)])
    alone = set(rows[rows[:, 0] != rows[:, 1], :2].ravel().tolist())
    if any(UNKNOWN_LABEL in net.open for net in nets):
        alone.add(IDENTITY_LABEL)
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    symbols = sorted(sigma - {EPS, BOUNDARY} | {IDENTITY_LABEL})
    starts, stops = np.searchsorted(rows[:, 0], symbols), np.searchsorted(rows[:, 0], symbols, "right")
    places = np.ascontiguousarray(rows[:, 2:])
    members: defaultdict[object, list[int]] = defaultdict(list)
    for symbol, start, stop in zip(symbols, starts.tolist(), stops.tolist(), strict=True):
        members[symbol if symbol in alone else places[start:stop].tobytes()].append(symbol)
    return {group[0]: group for group in members.values()}


def _rows(number: int, arcs: Arcs) -> np.ndarray:
    owner = np.full(len(arcs.inputs), number)
    return np.stack([arcs.inputs, arcs.outputs, owner, arcs.sources(), arcs.targets, arcs.weights.view(np.int32)], 1)


def narrowed(net: Net, classes: Classes) -> Net:
    """Over the first symbol of each class, as a closed network."""
    others = [symbol for group in classes.values() for symbol in group[1:]]
    return Net(machine(with_copies(net.arcs, [], ~np.isin(net.arcs.inputs, others))) if others else net.fst)


def restored(arcs: Arcs, classes: Classes) -> Arcs:
    shared = [group for group in classes.values() if len(group) > 1]
    return with_copies(arcs, [Copies(arcs.inputs == group[0], group[1:], group[1:]) for group in shared])
