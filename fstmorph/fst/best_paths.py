"""The best few answers to a query that has very many, or endlessly many.

`walk.py` follows every path. This composes first (`product.py`, `flag_product.py`), and then takes paths one by one in
the order of their effort. It knows each node's distance from an end, so it never enters a dead end.
"""

import heapq
import math
from collections.abc import Iterator, Sequence
from itertools import count, islice

from fstmorph.fst.flag_product import FlagSearch
from fstmorph.fst.product import Product, Wish, product_of
from fstmorph.fst.symbols import IDENTITY_LABEL, spelling_of
from fstmorph.fst.transducer import Path, SearchResult, Transducer
from fstmorph.runtime.kernels import Bools, Ints

FLAG_EDGES = (4_000, 16_000, 64_000, 128_000)  # the sizes at which a search with flags looks if it has enough
STEPS_PER_PATH = 200  # a safety bound, for a transducer that spells one answer in very many ways

_Step = tuple[int, float, str, str, str]  # an edge's target, its cost, and what it adds to the fields of a `Path`
_ENDED = -1  # in place of a target


def best_paths(transducer: Transducer, query: Ints, is_free: Bools, wishes: Sequence[Wish], most: int) -> SearchResult:
    """Return at most so many answers, cheapest first: those that meet the wishes best, with the fewest free symbols.

    `is_free` says for every label whether a path may take it without reading the query.
    """
    graph = product_of(transducer, query, is_free, wishes)
    if not len(transducer.symbols.flags):
        found = _PathFinder(transducer, query, is_free, graph).first(most + 1)
    else:
        search = FlagSearch(transducer, graph)
        for edges in FLAG_EDGES:
            graph = search.expand(edges)
            found = _PathFinder(transducer, query, is_free, graph).first(most + 1)
            # A path with the same number of symbols as one that is still unknown is as good.
            if search.horizon == math.inf or (len(found) > most and found[-1][0] < search.horizon + 1):
                break
    is_cut = graph.is_cut or len(found) > most or any(path is None for _, path in found)
    paths = [path for _, path in found[:most] if path]
    return SearchResult(sorted(paths, key=lambda path: path.cost), truncated=is_cut, overflowed=is_cut)


class _PathFinder:
    def __init__(self, transducer: Transducer, query: Ints, is_free: Bools, graph: Product) -> None:
        self._transducer = transducer
        self._query = query.tolist()
        self._is_free = is_free
        self._graph = graph
        self._distances = graph.distances()
        self._steps: dict[int, list[tuple[float, _Step]]] = {}

    def first(self, most: int) -> list[tuple[float, Path | None]]:
        """Return the first distinct answers with their efforts. The last is None if the search gave up."""
        return list(islice(self._in_order(most * STEPS_PER_PATH), most))

    def _in_order(self, most_steps: int) -> Iterator[tuple[float, Path | None]]:
        """Follow the best path to its end. At each node, put the next best step aside, to be followed in its turn."""
        start = float(self._distances[0])
        queue = [(start, 0, 0, 0, Path(0.0, ""))] if math.isfinite(start) else []
        numbers = count(1)  # of two that tie, the older comes first
        seen = set()
        while queue:
            effort, _, node, choice, path = heapq.heappop(queue)
            while node != _ENDED:
                steps = self._steps_from(node)
                detour, (target, cost, output, free, read) = steps[choice]
                if choice + 1 < len(steps):
                    next_effort = effort - detour + steps[choice + 1][0]
                    heapq.heappush(queue, (next_effort, next(numbers), node, choice + 1, path))
                path = Path(path.cost + cost, path.output + output, path.free + free, path.input + read)
                node, choice = target, 0
                if (key := (node, path.output, path.input)) in seen:  # a better path has come here, spelled alike
                    break
                seen.add(key)
            else:
                yield effort, path
            if len(seen) > most_steps:
                yield math.inf, None
                return

    def _steps_from(self, node: int) -> list[tuple[float, _Step]]:
        """Return the steps that can lead to an end, best first, each with how much more it takes than the best."""
        if node not in self._steps:
            graph = self._graph
            distance = float(self._distances[node])
            edges = slice(graph.starts[node], graph.starts[node + 1])
            detours = graph.efforts[edges] + self._distances[graph.targets[edges]] - distance
            steps = [
                (detour, self._step(node, edge))
                for edge, detour in enumerate(detours.tolist(), edges.start)
                if detour < math.inf
            ]
            if graph.final_efforts[node] < math.inf:
                final_cost = float(self._transducer.arcs.finals[graph.states[node]])
                steps.append((float(graph.final_efforts[node]) - distance, (_ENDED, final_cost, "", "", "")))
            self._steps[node] = sorted(steps, key=lambda step: step[0])
        return self._steps[node]

    def _step(self, node: int, edge: int) -> _Step:
        graph = self._graph
        arcs, names = self._transducer.arcs, self._transducer.symbols.names
        arc, target = graph.arcs[edge], int(graph.targets[edge])
        read, output = (spelling_of(names[labels[arc]]) for labels in (arcs.inputs, arcs.outputs))
        position = graph.positions[node]
        if graph.positions[target] == position:
            return target, float(arcs.weights[arc]), output, read, read
        if self._query[position] < 0:  # a character outside the alphabet
            read = chr(~self._query[position])
            output = read if arcs.outputs[arc] == IDENTITY_LABEL else output
        return target, float(arcs.weights[arc]), output, "", read
