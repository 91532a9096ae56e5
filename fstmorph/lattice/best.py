"""A lattice's one best answer, in a single kernel: the best path, or the likeliest forms summed over tags.

The forms are found by branch and bound. A choice for the first slots bounds all its completions, so few are tried.
"""

import math
from collections.abc import Sequence

import numpy as np

from fstmorph.lattice.paths import Paths
from fstmorph.lattice.search import BEAM
from fstmorph.lattice.trellis import fill_viterbi
from fstmorph.runtime.kernels import Floats, Ints, kernel

NO_WEIGHTS: Floats = np.zeros(0)
Found = tuple[Sequence[int], Sequence[int], Sequence[int], float]


def best_of(paths: Paths, is_summed: bool) -> Found:
    """At each word the node, its row there and the column; and the log probability.

    That is NaN if summing meets more choices than the beam of `search` holds, which then has the say.
    """
    trellis, weights = paths.trellis, [NO_WEIGHTS]
    found = np.zeros((3, len(trellis.sizes)), np.int64)
    for position, slot in paths.slots.items():
        found[2, position] = len(slot.forms)
        weights.append(slot.probabilities)
    flat, known = np.concatenate(weights, axis=None), trellis.known_log_partition
    score = _best(trellis.sizes, trellis.nodes, trellis.edges, flat, known, is_summed, found)
    nodes, rows, columns = found.tolist()
    return nodes, rows, columns, score


@kernel
def _best(
    sizes: Ints, nodes: Floats, edges: Floats, weights: Floats, log_partition: float, is_summed: bool, found: Ints
) -> float:
    """The last row of `found` comes with each slot's number of columns."""
    if not len(sizes):
        return 0.0
    (node_starts, edge_starts, weight_starts), widths = np.zeros((3, len(sizes) + 1), np.int64), found[2].copy()
    for at in range(len(sizes)):
        node_starts[at + 1], weight_starts[at + 1] = (
            node_starts[at] + sizes[at],
            weight_starts[at] + sizes[at] * widths[at],
        )
        edge_starts[at + 1] = edge_starts[at] + (sizes[at] * sizes[at + 1] if at + 1 < len(sizes) else 0)
    firsts, steps = np.empty(sizes[0]), np.empty(len(edges))
    if is_summed or math.isnan(log_partition):
        log_partition = _fill_steps(node_starts, edge_starts, nodes, edges, firsts, steps)
    score = 0.0
    if is_summed and len(weights):
        score = _best_forms(node_starts, edge_starts, weight_starts, widths, firsts, steps, weights, found[2])
        if math.isnan(score):
            return score
    scores, columns = nodes.copy(), np.zeros(len(nodes), np.int64)
    for at in range(len(sizes)):
        for row in range(sizes[at] if widths[at] else 0):
            first, column = weight_starts[at] + row * widths[at], found[2, at] if is_summed else 0
            for other in range(0 if is_summed else widths[at]):
                column = other if weights[first + other] > weights[first + column] else column
            scores[node_starts[at] + row] += math.log(weights[first + column]) if weights[first + column] else -np.inf
            columns[node_starts[at] + row] = column
    of_path = fill_viterbi(node_starts, edge_starts, scores, edges, found[0])
    for at in range(len(sizes)):
        found[1, at], found[2, at] = found[0, at] - node_starts[at], columns[found[0, at]]
    return score if is_summed else of_path - log_partition


@kernel
def _fill_steps(
    node_starts: Ints, edge_starts: Ints, nodes: Floats, edges: Floats, firsts: Floats, steps: Floats
) -> float:
    """p(first node), and for each edge p(node | the one before). Returns the log of the sum over all paths."""
    ahead = nodes.copy()
    for at in range(len(node_starts) - 2, 0, -1):
        start, width = node_starts[at], node_starts[at + 1] - node_starts[at]
        for before in range(node_starts[at - 1], start):
            edge, peak, total = edge_starts[at - 1] + (before - node_starts[at - 1]) * width, -np.inf, 0.0
            for column in range(width):
                steps[edge + column] = edges[edge + column] + ahead[start + column]
                peak = max(peak, steps[edge + column])
            for column in range(edge, edge + width):
                steps[column] = math.exp(steps[column] - peak) if peak > -np.inf else 0.0
                total += steps[column]
            for column in range(edge, edge + width if total else edge):
                steps[column] /= total
            ahead[before] += peak + math.log(total) if total else -np.inf
    peak = ahead[: len(firsts)].max()
    firsts[:] = np.exp(ahead[: len(firsts)] - peak)
    total = firsts.sum()
    firsts /= total
    return float(peak + math.log(total))


@kernel
def _best_forms(
    node_starts: Ints,
    edge_starts: Ints,
    weight_starts: Ints,
    widths: Ints,
    firsts: Floats,
    steps: Floats,
    weights: Floats,
    best_columns: Ints,
) -> float:
    """Depth first, the likeliest form first. `shares` has p(node | forms so far), and `totals` each form's score."""
    slots = np.flatnonzero(widths)
    shares, moved = np.zeros(node_starts[-1]), np.zeros(node_starts[-1])
    totals, chosen, visits = np.empty(len(weights)), np.zeros(len(slots), np.int64), np.zeros(len(slots), np.int64)
    shares[: len(firsts)] = moved[: len(firsts)] = firsts
    depth, at, so_far, best = 0, 0, 0.0, -np.inf
    while True:
        while at < slots[depth]:
            start, stop, edge = node_starts[at + 1], node_starts[at + 2], edge_starts[at]
            shares[start:stop] = 0
            for before in range(node_starts[at], start):
                for node in range(start, stop):
                    shares[node] += moved[before] * steps[edge + node - start]
                edge += stop - start
            for node in range(start, stop):
                moved[node] = shares[node]
            at += 1
        for column in range(widths[at]):
            total = 0.0
            for row in range(node_starts[at + 1] - node_starts[at]):
                total += shares[node_starts[at] + row] * weights[weight_starts[at] + row * widths[at] + column]
            totals[weight_starts[at] + column] = so_far + math.log(total) if total else -np.inf
        while True:
            at = slots[depth]
            column = chosen[depth] = int(np.argmax(totals[weight_starts[at] : weight_starts[at] + widths[at]]))
            so_far, totals[weight_starts[at] + column] = totals[weight_starts[at] + column], -np.inf
            if so_far > best and depth + 1 < len(slots):
                break
            if so_far > best:
                best = so_far
                for slot in range(len(slots)):
                    best_columns[slots[slot]] = chosen[slot]
            if (depth := depth - 1) < 0:
                return best
        visits[depth] += 1
        if visits[depth] > BEAM:
            return np.nan
        total = 0.0
        for node in range(node_starts[at], node_starts[at + 1]):
            moved[node] = shares[node] * weights[weight_starts[at] + (node - node_starts[at]) * widths[at] + column]
            total += moved[node]
        for node in range(node_starts[at], node_starts[at + 1]):
            moved[node] /= total
        depth += 1
