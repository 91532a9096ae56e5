"""The part of a `Product` that obeys its flags, found best first.

A node is then also the settings of the flags. There may be astronomically many, so only the nodes on the most
promising paths are made, by the A* search. The distances of the product that ignores flags guide it.
"""

import heapq
import math

import numpy as np

from fstmorph.fst.flags import FAILED, NO_FLAG, OPERATION, UNSET, after_flag
from fstmorph.fst.product import Product
from fstmorph.fst.transducer import Transducer
from fstmorph.runtime.kernels import offsets

BARRED = -1  # in place of the number of some settings


class FlagSearch:
    """Makes ever more of the graph."""

    def __init__(self, transducer: Transducer, plain: Product) -> None:
        self._plain = plain
        self._labels = transducer.arcs.inputs
        table = transducer.symbols.flags
        self._flags = {label: row for label, row in enumerate(table.tolist()) if row[OPERATION] != NO_FLAG}
        self._distances = plain.distances()
        self._leaving: dict[int, list[tuple[int, int, int, float, float]]] = {}
        unset = (UNSET,) * len({feature for _, feature, _ in self._flags.values()})
        self._settings = [unset]
        self._settings_numbers = {unset: 0}
        self._after: dict[tuple[int, int], int] = {}  # by settings and flag

        self._numbers = {(0, 0): 0}  # of the nodes, by plain node and settings
        self._expanded: dict[int, int] = {}  # by node, its place in the order of expansion
        self._edges: list[tuple[int, int, int]] = []  # the source's place, the plain edge, and the target
        self._queue = [(float(self._distances[0]), -0.0, 0, 0)] if math.isfinite(self._distances[0]) else []

    @property
    def horizon(self) -> float:
        """Every path with less effort than this is in the graph."""
        return self._queue[0][0] if self._queue else math.inf

    def expand(self, most_edges: int) -> Product:
        """Go on until the graph has so many edges, or is whole, and return it."""
        queue, numbers, expanded, edges = self._queue, self._numbers, self._expanded, self._edges
        while queue and len(edges) < most_edges:
            _, minus_effort, node, settings = heapq.heappop(queue)  # of two that tie, the one that has come further
            number = numbers[node, settings]
            if number in expanded:
                continue
            place = expanded[number] = len(expanded)
            for edge, label, target, effort, distance in self._edges_of(node):
                after = self._settings_after(settings, label) if label in self._flags else settings
                if after != BARRED:
                    target_number = numbers.setdefault((target, after), len(numbers))
                    edges.append((place, edge, target_number))
                    if target_number not in expanded:
                        so_far = effort - minus_effort
                        heapq.heappush(queue, (round(so_far + distance, 6), -so_far, target, after))
        return self._graph()

    def _edges_of(self, node: int) -> list[tuple[int, int, int, float, float]]:
        """Return the number, label, target, effort and target's distance of each edge that may lead to an end."""
        if node not in self._leaving:
            plain = self._plain
            edges = np.arange(plain.starts[node], plain.starts[node + 1])
            targets = plain.targets[edges]
            columns = edges, self._labels[plain.arcs[edges]], targets, plain.efforts[edges], self._distances[targets]
            rows = zip(*(column.tolist() for column in columns), strict=True)
            self._leaving[node] = [row for row in rows if row[-1] < math.inf]
        return self._leaving[node]

    def _settings_after(self, number: int, label: int) -> int:
        if (number, label) not in self._after:
            operation, feature, value = self._flags[label]
            settings = self._settings[number]
            setting = after_flag(operation, value, settings[feature])
            changed = (*settings[:feature], setting, *settings[feature + 1 :])
            if setting != FAILED and changed not in self._settings_numbers:
                self._settings_numbers[changed] = len(self._settings)
                self._settings.append(changed)
            self._after[number, label] = BARRED if setting == FAILED else self._settings_numbers[changed]
        return self._after[number, label]

    def _graph(self) -> Product:
        """Return the graph so far. The nodes that have been expanded come first, in that order."""
        plain = self._plain
        count = len(self._numbers)
        expanded = np.array(list(self._expanded), np.int64)
        order = np.concatenate([expanded, np.setdiff1d(np.arange(count), expanded)])
        plain_nodes = np.array([node for node, _ in self._numbers])[order]
        sources, edges, targets = np.array(self._edges, np.int64).reshape(-1, 3).T
        return Product(
            offsets(np.bincount(sources, minlength=count)),
            plain.arcs[edges],
            np.argsort(order)[targets],
            plain.efforts[edges],
            plain.states[plain_nodes],
            plain.positions[plain_nodes],
            plain.final_efforts[plain_nodes],
            is_cut=plain.is_cut or bool(self._queue),
        )
