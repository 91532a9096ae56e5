"""Exact inference on a chain with a few nodes at each position (Rabiner 1989; Lafferty et al. 2001).

A path picks one node at each position. Its score is the sum of its nodes' and its edges' scores,
and its probability is exp(score) over the sum for all paths. All values are logarithms.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel, offsets


@dataclass(frozen=True, eq=False)
class Trellis:
    """Ragged arrays, flat. `edges` holds one row-major matrix for each two neighbouring positions."""

    sizes: Ints  # [positions]
    nodes: Floats  # [sum of sizes]
    edges: Floats  # [sum of sizes[i] * sizes[i + 1]]

    def __post_init__(self) -> None:
        for array in (self.sizes, self.nodes, self.edges):
            array.flags.writeable = False

    @cached_property
    def node_starts(self) -> Ints:
        return offsets(self.sizes)

    @cached_property
    def edge_starts(self) -> Ints:
        return offsets(self.sizes[:-1] * self.sizes[1:])

    def __len__(self) -> int:
        return len(self.sizes)

    def at(self, position: int) -> slice:
        """The position's part of any array with a value for each node."""
        return slice(self.node_starts[position], self.node_starts[position + 1])

    def edges_into(self, position: int) -> Floats:
        flat = self.edges[self.edge_starts[position - 1] : self.edge_starts[position]]
        return flat.reshape(self.sizes[position - 1], self.sizes[position])

    def plus(self, scores: Floats) -> "Trellis":
        """A copy with a score added to each node. Minus infinity removes the node."""
        return Trellis(self.sizes, self.nodes + scores, self.edges)

    def between(self, start: int, stop: int) -> "Trellis":
        nodes = self.nodes[self.node_starts[start] : self.node_starts[stop]]
        edges = self.edges[self.edge_starts[start] : self.edge_starts[stop - 1]] if start < stop else self.edges[:0]
        return Trellis(self.sizes[start:stop], nodes, edges)

    def only(self, kept: Bools) -> "Trellis":
        own = [kept[self.at(position)] for position in range(len(self))]
        edges = [self.edges_into(at)[own[at - 1]][:, own[at]].ravel() for at in range(1, len(self))]
        return Trellis(
            np.array([mask.sum() for mask in own], np.int64), self.nodes[kept], np.concatenate([np.zeros(0), *edges])
        )

    @staticmethod
    def independent(sizes: Ints, nodes: Sequence[float] | Floats) -> "Trellis":
        """One whose edges all score 0."""
        return Trellis(sizes, np.array(nodes, float), np.zeros(int(sizes[:-1] @ sizes[1:])))

    @staticmethod
    def concatenate(parts: Sequence["Trellis"]) -> "Trellis":
        """One trellis in which the parts are independent."""
        edges = [np.zeros(0)]
        for index, part in enumerate(parts):
            edges += [np.zeros(parts[index - 1].sizes[-1] * part.sizes[0] if index else 0), part.edges]
        sizes = np.concatenate([np.zeros(0, np.int64), *(part.sizes for part in parts)])
        return Trellis(sizes, np.concatenate([np.zeros(0), *(part.nodes for part in parts)]), np.concatenate(edges))

    @cached_property
    def forward(self) -> Floats:
        """For each node, the sum over paths up to and including it."""
        return self._sums(backward=False) + self.nodes

    @cached_property
    def backward(self) -> Floats:
        """For each node, the sum over paths after it."""
        return self._sums(backward=True)

    def _sums(self, backward: bool) -> Floats:
        sums = np.zeros(len(self.nodes))
        _sweep(self.node_starts, self.edge_starts, self.nodes, self.edges, backward, sums)
        return sums

    @cached_property
    def log_partition(self) -> float:
        return float(np.logaddexp.reduce(self.forward[self.at(len(self) - 1)])) if len(self) else 0.0

    @property
    def known_log_partition(self) -> float:
        """NaN until something has asked for it."""
        known: float = vars(self).get("log_partition", np.nan)
        return known

    def marginals(self) -> Floats:
        """The probability of each node."""
        return np.exp(self.forward + self.backward - self.log_partition)

    def onward(self, position: int) -> Floats:
        """[nodes before, nodes here], log p(node | the one before). The first position has one row."""
        ahead = self.nodes[self.at(position)] + self.backward[self.at(position)]
        if not position:
            return ahead[None] - self.log_partition
        with np.errstate(invalid="ignore"):  # a node that no path takes
            return np.nan_to_num(
                self.edges_into(position) + ahead - self.backward[self.at(position - 1), None],
                nan=-np.inf,
                neginf=-np.inf,
            )

    def entropy(self) -> float:
        """Of the paths, in nats."""
        total, marginals = 0.0, self.marginals()
        for position in range(len(self)):
            steps = self.onward(position)
            shares = np.exp(steps) * (marginals[self.at(position - 1), None] if position else 1)
            total -= float((shares[shares > 0] * steps[shares > 0]).sum())
        return total

    def sample(self, count: int, random: np.random.Generator) -> tuple[Ints, Floats]:
        """Paths [count, positions] of indices into `nodes`, and their log probabilities."""
        paths, rows, totals = np.zeros((count, len(self)), np.int64), np.zeros(count, np.int64), np.zeros(count)
        for position in range(len(self)):
            steps = self.onward(position)[rows]
            rows = (steps + random.gumbel(size=steps.shape)).argmax(1)
            paths[:, position] = rows + self.node_starts[position]
            totals += steps[np.arange(count), rows]
        return paths, totals

    def viterbi(self) -> tuple[Ints, float]:
        """The best path's node at each position, as an index into `nodes`, and its score. Ties go to earlier nodes."""
        path = np.zeros(len(self), np.int64)
        return path, fill_viterbi(self.node_starts, self.edge_starts, self.nodes, self.edges, path) if len(
            self
        ) else 0.0


@kernel
def _sweep(node_starts: Ints, edge_starts: Ints, nodes: Floats, edges: Floats, backward: bool, sums: Floats) -> None:
    """For each node, the sum over the partial paths on one side of it. `sums` comes as zeros."""
    positions = len(node_starts) - 1
    for step in range(1, positions):
        here = positions - 1 - step if backward else step
        there = here + 1 if backward else here - 1
        left = min(here, there)
        width = node_starts[left + 2] - node_starts[left + 1]
        here_stride, there_stride = (width, 1) if backward else (1, width)
        for node in range(node_starts[here], node_starts[here + 1]):
            edge = edge_starts[left] + (node - node_starts[here]) * here_stride
            peak, total = -np.inf, 0.0
            for other in range(node_starts[there], node_starts[there + 1]):
                score = sums[other] + nodes[other] + edges[edge]
                edge += there_stride
                if score > peak:
                    peak, total = score, total * np.exp(peak - score) + 1.0
                elif score > -np.inf:
                    total += np.exp(score - peak)
            sums[node] = peak + np.log(total) if total else -np.inf


@kernel
def fill_viterbi(node_starts: Ints, edge_starts: Ints, nodes: Floats, edges: Floats, path: Ints) -> float:
    positions = len(node_starts) - 1
    best = nodes.copy()
    came_from = np.zeros(len(nodes), np.int64)
    for here in range(1, positions):
        width = node_starts[here + 1] - node_starts[here]
        for node in range(node_starts[here], node_starts[here + 1]):
            edge = edge_starts[here - 1] + node - node_starts[here]
            peak, came_from[node] = -np.inf, node_starts[here - 1]
            for other in range(node_starts[here - 1], node_starts[here]):
                if best[other] + edges[edge] > peak:
                    peak, came_from[node] = best[other] + edges[edge], other
                edge += width
            best[node] += peak
    path[-1] = node_starts[-2] + np.argmax(best[node_starts[-2] :])
    for here in range(positions - 1, 0, -1):
        path[here - 1] = came_from[path[here]]
    return float(best[path[-1]])
