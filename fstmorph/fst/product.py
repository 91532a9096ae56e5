"""A transducer composed with a query and some wishes, as a graph in which to search for the best paths.

A node is a state, a position in the query, and the wishes that have been met so far. An edge is one arc. The graph is
as small as the part of the transducer that the query reaches, however many paths that has. Flags aren't obeyed here.

Its *efforts* only put paths in order. A path's effort is its cost, 1 for each free symbol, and the penalties of the
wishes that it leaves unmet.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.fst.flags import NO_FLAG, OPERATION
from fstmorph.fst.symbols import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL
from fstmorph.fst.transducer import Transducer
from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets, ranges

MAX_NODES = 400_000  # a safety bound, past which the graph is cut
MOST_WISHES = 12  # each may double the nodes
ARC_EFFORT = 1e-4  # so that going round any cycle takes some
NODES_AT_ONCE = 2048  # whose distances are updated together


class Wish(NamedTuple):
    """That a path take one of some free symbols."""

    is_met_by: Bools  # by label
    penalty: float


class Product(NamedTuple):
    """Node n has the edges from `starts[n]` up to `starts[n + 1]`. Node 0 is the start."""

    starts: Ints
    arcs: Ints  # [edges], in the transducer
    targets: Ints  # [edges]
    efforts: Floats  # [edges]
    states: Ints  # [nodes], in the transducer
    positions: Ints  # [nodes], in the query
    final_efforts: Floats  # [nodes]; infinite where no path may end
    is_cut: bool  # some nodes lack their edges

    def distances(self) -> Floats:
        """Return the least effort from each node to the end of a path, by the method of Bellman and Ford."""
        distances = self.final_efforts.copy()
        with_edges = np.flatnonzero(np.diff(self.starts))
        # Most edges lead to later nodes, so going backward settles most distances in one pass.
        blocks = np.array_split(with_edges, -(-len(with_edges) // NODES_AT_ONCE))[::-1] if len(with_edges) else []
        has_changed = True
        while has_changed:
            has_changed = False
            for nodes in blocks:
                edges = slice(self.starts[nodes[0]], self.starts[nodes[-1] + 1])
                while True:
                    by_edge = self.efforts[edges] + distances[self.targets[edges]]
                    least = np.minimum.reduceat(by_edge, self.starts[nodes] - edges.start)
                    if not (least < distances[nodes]).any():
                        break
                    distances[nodes] = np.minimum(distances[nodes], least)
                    has_changed = True
        return distances


def product_of(transducer: Transducer, query: Ints, is_free: Bools, wishes: Sequence[Wish]) -> Product:
    """Compose, breadth first. `is_free` has a value for every label."""
    arcs = transducer.arcs
    wishes = wishes[:MOST_WISHES]
    shape = 1 << len(wishes), len(query) + 1, len(arcs.finals)  # a node's key is its place in an array of this shape
    met_by_label = np.zeros(len(is_free), np.int64)
    for bit, wish in enumerate(wishes):
        met_by_label[wish.is_met_by] |= 1 << bit
    reads_nothing = is_free.copy()
    reads_nothing[EPSILON_LABEL] = True
    reads_nothing[np.flatnonzero(transducer.symbols.flags[:, OPERATION] != NO_FLAG)] = True
    next_labels = np.append(query, len(is_free))  # past the query's end, one that no arc has

    layers: list[Ints] = [np.zeros(1, np.int64)]
    known: Ints = layers[0]  # sorted
    edge_counts, edge_arcs, target_keys = [], [], []
    while len(layers[-1]) and len(known) <= MAX_NODES:
        met, positions, states = np.unravel_index(layers[-1], shape)
        sizes = arcs.starts[states + 1] - arcs.starts[states]
        owners = np.arange(len(states)).repeat(sizes)
        leaving = ranges(arcs.starts[states], sizes)
        labels = arcs.inputs[leaving]
        wanted = next_labels[positions[owners]]
        reads = (labels == wanted) | ((wanted < 0) & ((labels == UNKNOWN_LABEL) | (labels == IDENTITY_LABEL)))
        # Each arc has two columns: whether it can be taken without reading the query, and by reading it.
        taken, steps = np.nonzero(np.column_stack([reads_nothing[labels], reads]))
        owners, leaving = owners[taken], leaving[taken]
        newly_met = np.where(steps, 0, met_by_label[labels[taken]])
        keys = np.ravel_multi_index((met[owners] | newly_met, positions[owners] + steps, arcs.targets[leaving]), shape)
        edge_counts.append(np.bincount(owners, minlength=len(states)))
        edge_arcs.append(leaving)
        target_keys.append(keys)

        distinct = np.unique(keys)
        places = np.searchsorted(known, distinct)
        is_new = known.take(places, mode="clip") != distinct
        layers.append(distinct[is_new])
        known = np.insert(known, places[is_new], distinct[is_new])

    node_keys = np.concatenate(layers)
    met, positions, states = np.unravel_index(node_keys, shape)
    counts = np.concatenate([*edge_counts, np.zeros(len(layers[-1]), np.int64)])
    targets = np.argsort(node_keys)[np.searchsorted(known, np.concatenate(target_keys))]
    taken_arcs = np.concatenate(edge_arcs)
    takes_free = is_free[arcs.inputs[taken_arcs]] & (positions[targets] == positions.repeat(counts))
    efforts = ARC_EFFORT + takes_free + arcs.weights[taken_arcs].astype(float).clip(min=0)
    final_efforts = np.where(positions == len(query), arcs.finals[states].astype(float).clip(min=0), np.inf)
    for bit, wish in enumerate(wishes):
        final_efforts[met & (1 << bit) == 0] += wish.penalty
    return Product(offsets(counts), taken_arcs, targets, efforts, states, positions, final_efforts, len(layers[-1]) > 0)
