"""Exact inference on a chain with a few nodes at each position (Rabiner 1989; Lafferty et al. 2001).

A path picks one node at each position. Its score is the sum of its nodes' and its edges' scores,
and its probability is exp(score) over the sum for all paths. All values are logarithms.

With `sizes` [2, 3], nodes 0 and 1 are at the first position and nodes 2, 3 and 4 at the second. The six edges
come in the order 0-2, 0-3, 0-4, 1-2, 1-3, 1-4.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np

from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel, offsets, sizes_of


@frozen(eq=False)
class Trellis:
    """The scores of a chain's nodes and edges, in flat arrays that can't be changed."""

    sizes: Ints  # [positions], the number of nodes at each
    nodes: Floats  # [sum of sizes]
    edges: Floats  # [sum of sizes[i] * sizes[i + 1]], a row-major matrix for each two neighbouring positions

    def __post_init__(self) -> None:
        for array in (self.sizes, self.nodes, self.edges):
            array.flags.writeable = False

    @staticmethod
    def independent(sizes: Ints, nodes: Sequence[float] | Floats) -> "Trellis":
        """Return a trellis whose edges all score 0."""
        return Trellis(sizes, np.array(nodes, float), np.zeros(int(sizes[:-1] @ sizes[1:])))

    @staticmethod
    def with_transitions(tags: Sequence[Ints], scores: Sequence[Floats], transitions: Floats) -> "Trellis":
        """Return a trellis whose edges come from one matrix, [tag before, tag after].

        `tags` and `scores` have an array for each position, with a value for each of its nodes.
        """
        edges = [transitions[before[:, None], after].ravel() for before, after in pairwise(tags)]
        return Trellis(sizes_of(tags), joined_scores(scores), joined_scores(edges))

    @staticmethod
    def concatenate(parts: Sequence["Trellis"]) -> "Trellis":
        """Join the parts end to end, by edges that score 0, so that they stay independent."""
        edges: list[Floats] = []
        for index, part in enumerate(parts):
            if index > 0:
                edges.append(np.zeros(parts[index - 1].sizes[-1] * part.sizes[0]))
            edges.append(part.edges)
        sizes = np.concatenate([np.zeros(0, np.int64), *(part.sizes for part in parts)])
        return Trellis(sizes, joined_scores([part.nodes for part in parts]), joined_scores(edges))

    @cached_property
    def node_starts(self) -> Ints:
        """Where each position's nodes start, and where the last one's end."""
        return offsets(self.sizes)

    @cached_property
    def edge_starts(self) -> Ints:
        """Where the edges from each position to the next start."""
        return offsets(self.sizes[:-1] * self.sizes[1:])

    def __len__(self) -> int:
        return len(self.sizes)

    def nodes_at(self, position: int) -> slice:
        """Return the position's part of any array that has a value for each node."""
        return slice(self.node_starts[position], self.node_starts[position + 1])

    def edges_into(self, position: int) -> Floats:
        """Return the edges' scores as a matrix, [nodes before, nodes here]."""
        flat = self.edges[self.edge_starts[position - 1] : self.edge_starts[position]]
        return flat.reshape(self.sizes[position - 1], self.sizes[position])

    def plus(self, scores: Floats) -> "Trellis":
        """Return a copy with a score added to each node. Minus infinity rules the node out."""
        return Trellis(self.sizes, self.nodes + scores, self.edges)

    def between(self, start: int, stop: int) -> "Trellis":
        """Return the trellis of the positions from `start` up to, but without, `stop`."""
        nodes = self.nodes[self.node_starts[start] : self.node_starts[stop]]
        edges = self.edges[self.edge_starts[start] : self.edge_starts[stop - 1]] if start < stop else self.edges[:0]
        return Trellis(self.sizes[start:stop], nodes, edges)

    def only(self, kept: Bools) -> "Trellis":
        """Return a smaller trellis, of the nodes that `kept` marks."""
        masks = [kept[self.nodes_at(position)] for position in range(len(self))]
        edges = []
        for position in range(1, len(self)):
            from_kept = self.edges_into(position)[masks[position - 1]]
            edges.append(from_kept[:, masks[position]].ravel())
        sizes = np.array([mask.sum() for mask in masks], np.int64)
        return Trellis(sizes, self.nodes[kept], joined_scores(edges))

    @cached_property
    def forward(self) -> Floats:
        """For each node, the log sum over the partial paths up to and including it."""
        return self._partial_sums(backward=False) + self.nodes

    @cached_property
    def backward(self) -> Floats:
        """For each node, the log sum over the partial paths after it."""
        return self._partial_sums(backward=True)

    def _partial_sums(self, backward: bool) -> Floats:
        sums = np.zeros(len(self.nodes))
        _fill_partial_sums(self.node_starts, self.edge_starts, self.nodes, self.edges, backward, sums)
        return sums

    @cached_property
    def log_partition(self) -> float:
        """The log sum over all paths. It is minus infinity if there is no path."""
        if not len(self):
            return 0.0
        return float(np.logaddexp.reduce(self.forward[self.nodes_at(len(self) - 1)]))

    @property
    def known_log_partition(self) -> float:
        """`log_partition` if it has been computed already, or else NaN."""
        cached: float = vars(self).get("log_partition", np.nan)
        return cached

    def marginals(self) -> Floats:
        """Return the probability of each node."""
        return np.exp(self.forward + self.backward - self.log_partition)

    def log_steps_into(self, position: int) -> Floats:
        """Return log p(node | the node before), as [nodes before, nodes here]. The first position has one row."""
        from_here = self.nodes[self.nodes_at(position)] + self.backward[self.nodes_at(position)]
        if position == 0:
            return from_here[None] - self.log_partition
        with np.errstate(invalid="ignore"):  # a node that leads nowhere gives infinity minus infinity
            steps = self.edges_into(position) + from_here - self.backward[self.nodes_at(position - 1), None]
            return np.nan_to_num(steps, nan=-np.inf, neginf=-np.inf)

    def entropy(self) -> float:
        """Return the entropy of the paths, in nats."""
        marginals = self.marginals()
        nats = 0.0
        for position in range(len(self)):
            log_steps = self.log_steps_into(position)
            edge_marginals = np.exp(log_steps)
            if position > 0:
                edge_marginals *= marginals[self.nodes_at(position - 1), None]
            is_taken = edge_marginals > 0
            nats -= float((edge_marginals[is_taken] * log_steps[is_taken]).sum())
        return nats

    def sample(self, count: int, random: "np.random.Generator") -> tuple[Ints, Floats]:
        """Draw paths, and return their nodes [count, positions] and their log probabilities [count]."""
        paths = np.zeros((count, len(self)), np.int64)
        log_probabilities = np.zeros(count)
        rows: Ints = np.zeros(count, np.int64)
        for position in range(len(self)):
            log_steps = self.log_steps_into(position)[rows]
            rows = draw_from_each_row(log_steps, random)
            paths[:, position] = rows + self.node_starts[position]
            log_probabilities += log_steps[np.arange(count), rows]
        return paths, log_probabilities

    def viterbi(self) -> tuple[Ints, float]:
        """Return the best path's node at each position, and its score. Ties go to earlier nodes."""
        path = np.zeros(len(self), np.int64)
        if not len(self):
            return path, 0.0
        score = fill_viterbi(self.node_starts, self.edge_starts, self.nodes, self.edges, path)
        return path, score


def joined_scores(arrays: Sequence[Floats]) -> Floats:
    """Concatenate flat arrays as 64-bit floats. There may be none, as for the edges of a single word."""
    return np.concatenate([np.zeros(0), *arrays])


def draw_from_each_row(log_probabilities: Floats, random: "np.random.Generator") -> Ints:
    """Draw one index from the distribution in each row, by the Gumbel-max trick."""
    drawn: Ints = (log_probabilities + random.gumbel(size=log_probabilities.shape)).argmax(1)
    return drawn


@kernel
def _fill_partial_sums(
    node_starts: Ints, edge_starts: Ints, nodes: Floats, edges: Floats, backward: bool, sums: Floats
) -> None:
    """Fill in, for each node, the log sum over the partial paths on one side of it. `sums` comes as zeros."""
    length = len(node_starts) - 1
    for step in range(1, length):
        # `here` is being filled in from its neighbour `done`. Going backward, a node's edges are a row of the
        # matrix between the two, and going forward they are a column.
        if backward:
            here = length - 1 - step
            done = here + 1
            first_edge = edge_starts[here]
            node_stride = node_starts[done + 1] - node_starts[done]
            neighbour_stride = 1
        else:
            here = step
            done = here - 1
            first_edge = edge_starts[done]
            node_stride = 1
            neighbour_stride = node_starts[here + 1] - node_starts[here]
        for node in range(node_starts[here], node_starts[here + 1]):
            edge = first_edge + (node - node_starts[here]) * node_stride
            peak = -np.inf
            total = 0.0  # the sum so far is total * exp(peak), which keeps it in range
            for neighbour in range(node_starts[done], node_starts[done + 1]):
                score = sums[neighbour] + nodes[neighbour] + edges[edge]
                edge += neighbour_stride
                if score > peak:
                    total = total * np.exp(peak - score) + 1.0
                    peak = score
                elif score > -np.inf:
                    total += np.exp(score - peak)
            sums[node] = peak + np.log(total) if total else -np.inf


@kernel
def fill_viterbi(node_starts: Ints, edge_starts: Ints, nodes: Floats, edges: Floats, path: Ints) -> float:
    """Fill `path` with the best path's nodes, and return its score. There must be at least one position."""
    length = len(node_starts) - 1
    best_scores = nodes.copy()  # of the best partial path that ends in each node
    came_from = np.zeros(len(nodes), np.int64)
    for position in range(1, length):
        size = node_starts[position + 1] - node_starts[position]
        for node in range(node_starts[position], node_starts[position + 1]):
            edge = edge_starts[position - 1] + node - node_starts[position]
            peak = -np.inf
            came_from[node] = node_starts[position - 1]
            for before in range(node_starts[position - 1], node_starts[position]):
                if best_scores[before] + edges[edge] > peak:
                    peak = best_scores[before] + edges[edge]
                    came_from[node] = before
                edge += size
            best_scores[node] += peak

    last_start = node_starts[length - 1]
    path[-1] = last_start + np.argmax(best_scores[last_start:])
    for position in range(length - 1, 0, -1):
        path[position - 1] = came_from[path[position]]
    return float(best_scores[path[-1]])
