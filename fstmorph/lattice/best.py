"""A lattice's one best answer, in a single call of a kernel: the best path, or the likeliest forms summed over tags.

The two can differ. If `put` has 0.3 as a present and 0.3 as a past, and `puts` has 0.4, then the best path has `puts`
and the likeliest form is `put`.

The forms are found by branch and bound. A choice for the first slots bounds all its completions, so few are tried.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fstmorph.lattice.paths import Paths
from fstmorph.lattice.search import BEAM
from fstmorph.lattice.trellis import Trellis, fill_viterbi
from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel

NO_WEIGHTS: Floats = np.zeros(0)  # starts the list of the slots' matrices, so that it is never empty

# The rows of the array, [3, positions], in which a kernel writes a `Route`.
NODES = 0  # the node at each position
ROWS = 1  # that node's index among those of its position
COLUMNS = 2  # the index of the slot's form


class Route(NamedTuple):
    """One path, as what it takes at each position. A word that is no slot has column 0."""

    nodes: Sequence[int]
    rows: Sequence[int]
    columns: Sequence[int]
    log_probability: float  # of the path, or of all the paths that it stands for


class _Layout(NamedTuple):
    """Where each position's part of the flat arrays starts."""

    node_starts: Ints
    edge_starts: Ints  # of the edges to the next position
    weight_starts: Ints  # of the slot's row-major matrix of p(column | row)
    widths: Ints  # the number of columns, which is 0 for a word that is no slot


def best_path(paths: Paths) -> Route:
    """Return the single best path, with its probability."""
    return _best_path(paths.trellis, *_flat_slots(paths))


def best_paths_among(paths: Paths, choices: Iterable[Bools]) -> Iterator[Route]:
    """Yield the best path that keeps to each choice of cells. A choice has a value for each cell of each slot."""
    widths, weights = _flat_slots(paths)
    return (_best_path(paths.trellis, widths, weights * is_chosen) for is_chosen in choices)


def _best_path(trellis: Trellis, widths: Ints, weights: Floats) -> Route:
    route = np.zeros((3, len(widths)), np.int64)
    log_probability = _fill_best_path(
        trellis.sizes, trellis.nodes, trellis.edges, widths, weights, trellis.known_log_partition, route
    )
    nodes, rows, columns = route.tolist()
    return Route(nodes, rows, columns, log_probability)


def best_forms(paths: Paths) -> Route | None:
    """Return the best path that takes the likeliest columns, with the probability of all paths that take them.

    Return None if that means trying more choices than the beam of `search` holds. That search then has the say.
    """
    trellis = paths.trellis
    widths, weights = _flat_slots(paths)
    route = np.zeros((3, len(widths)), np.int64)
    log_probability = _fill_best_forms(trellis.sizes, trellis.nodes, trellis.edges, widths, weights, route)
    if math.isnan(log_probability):
        return None
    nodes, rows, columns = route.tolist()
    return Route(nodes, rows, columns, log_probability)


def _flat_slots(paths: Paths) -> tuple[Ints, Floats]:
    """Return each position's number of columns, and all the slots' matrices end to end."""
    widths = np.zeros(len(paths.trellis.sizes), np.int64)
    matrices = [NO_WEIGHTS]
    for position, slot in paths.slots.items():
        widths[position] = len(slot.forms)
        matrices.append(slot.probabilities)
    return widths, np.concatenate(matrices, axis=None)


@kernel
def _fill_best_path(
    sizes: Ints, nodes: Floats, edges: Floats, widths: Ints, weights: Floats, log_partition: float, route: Ints
) -> float:
    """Write the best path in `route`, and return its log probability. `log_partition` is NaN if it isn't known."""
    if not len(sizes):
        return 0.0
    layout = _layout_of(sizes, widths)
    if math.isnan(log_partition):
        log_partition = _fill_chain(layout, nodes, edges, np.empty(sizes[0]), np.empty(len(edges)))

    node_columns = np.zeros(len(nodes), np.int64)
    for position in range(len(sizes)):
        for row in range(sizes[position]):
            row_start = layout.weight_starts[position] + row * widths[position]
            best_column = 0
            for column in range(widths[position]):
                if weights[row_start + column] > weights[row_start + best_column]:
                    best_column = column
            node_columns[layout.node_starts[position] + row] = best_column
    return _fill_route(layout, nodes, edges, weights, node_columns, route) - log_partition


@kernel
def _fill_best_forms(sizes: Ints, nodes: Floats, edges: Floats, widths: Ints, weights: Floats, route: Ints) -> float:
    """Write the best path through the likeliest columns in `route`, and return their log probability, or NaN."""
    if not len(sizes):
        return 0.0
    layout = _layout_of(sizes, widths)
    columns = np.zeros(len(sizes), np.int64)
    log_probability = 0.0
    if len(weights):
        firsts = np.empty(sizes[0])
        steps = np.empty(len(edges))
        _fill_chain(layout, nodes, edges, firsts, steps)
        log_probability = _branch_and_bound(layout, firsts, steps, weights, columns)
        if math.isnan(log_probability):
            return log_probability

    node_columns = np.zeros(len(nodes), np.int64)
    for position in range(len(sizes)):
        for node in range(layout.node_starts[position], layout.node_starts[position + 1]):
            node_columns[node] = columns[position]
    _fill_route(layout, nodes, edges, weights, node_columns, route)
    return log_probability


@kernel
def _layout_of(sizes: Ints, widths: Ints) -> _Layout:
    """Return the layout. Only other kernels may call this one, since it returns arrays."""
    node_starts, edge_starts, weight_starts = np.zeros((3, len(sizes) + 1), np.int64)
    for position in range(len(sizes)):
        next_size = sizes[position + 1] if position + 1 < len(sizes) else 0
        node_starts[position + 1] = node_starts[position] + sizes[position]
        edge_starts[position + 1] = edge_starts[position] + sizes[position] * next_size
        weight_starts[position + 1] = weight_starts[position] + sizes[position] * widths[position]
    return _Layout(node_starts, edge_starts, weight_starts, widths)


@kernel
def _fill_route(
    layout: _Layout, nodes: Floats, edges: Floats, weights: Floats, node_columns: Ints, route: Ints
) -> float:
    """Write in `route` the best path on which each node takes its column in `node_columns`. Return its score."""
    node_starts, edge_starts, weight_starts, widths = layout
    scores = nodes.copy()
    for position in range(len(widths)):
        if not widths[position]:
            continue
        for node in range(node_starts[position], node_starts[position + 1]):
            row = node - node_starts[position]
            weight = weights[weight_starts[position] + row * widths[position] + node_columns[node]]
            scores[node] += math.log(weight) if weight else -np.inf

    score = fill_viterbi(node_starts, edge_starts, scores, edges, route[NODES])
    for position in range(len(widths)):
        node = route[NODES, position]
        route[ROWS, position] = node - node_starts[position]
        route[COLUMNS, position] = node_columns[node]
    return score


@kernel
def _fill_chain(layout: _Layout, nodes: Floats, edges: Floats, firsts: Floats, steps: Floats) -> float:
    """Turn the trellis into a Markov chain, and return the log of the sum over all its paths.

    `firsts` gets p(node) for the first position, and `steps` gets p(node | the node before) for each edge.
    """
    node_starts, edge_starts, _, widths = layout
    onward = nodes.copy()  # for each node, the log sum over the partial paths that start with it
    for position in range(len(widths) - 1, 0, -1):
        start = node_starts[position]
        size = node_starts[position + 1] - start
        for before in range(node_starts[position - 1], start):
            first_edge = edge_starts[position - 1] + (before - node_starts[position - 1]) * size
            peak = -np.inf
            for row in range(size):
                steps[first_edge + row] = edges[first_edge + row] + onward[start + row]
                peak = max(peak, steps[first_edge + row])
            total = 0.0
            for edge in range(first_edge, first_edge + size):
                steps[edge] = math.exp(steps[edge] - peak) if peak > -np.inf else 0.0
                total += steps[edge]
            if total:
                for edge in range(first_edge, first_edge + size):
                    steps[edge] /= total
                onward[before] += peak + math.log(total)
            else:
                onward[before] = -np.inf

    peak = onward[: len(firsts)].max()
    firsts[:] = np.exp(onward[: len(firsts)] - peak)
    total = firsts.sum()
    firsts /= total
    return float(peak + math.log(total))


@kernel
def _branch_and_bound(layout: _Layout, firsts: Floats, steps: Floats, weights: Floats, best_columns: Ints) -> float:
    """Write the likeliest columns in `best_columns`, by position, and return their log probability.

    The search is depth first, slot by slot, with the likeliest column first. It drops a partial choice that is no
    likelier than the best whole one. It returns NaN once it has gone on from one slot more than BEAM times.
    """
    node_starts, _, weight_starts, widths = layout
    slot_positions = np.flatnonzero(widths)
    priors = np.zeros(node_starts[-1])  # p(node | the columns chosen before its position)
    posteriors = np.zeros(node_starts[-1])  # the same, given the column chosen at its position too
    for node in range(len(firsts)):
        priors[node] = firsts[node]
        posteriors[node] = firsts[node]
    # From each slot's `weight_starts`, the log probability of the choice so far with each column not yet tried.
    untried = np.empty(len(weights))
    chosen = np.zeros(len(slot_positions), np.int64)
    visits = np.zeros(len(slot_positions), np.int64)

    depth = 0
    position = 0
    so_far = 0.0
    best = -np.inf
    while True:
        _advance(layout, steps, position, slot_positions[depth], priors, posteriors)
        _score_columns(layout, weights, slot_positions[depth], priors, so_far, untried)

        # Take the best untried column, backing up through the slots until one is worth going on from.
        while True:
            position = slot_positions[depth]
            start = weight_starts[position]
            column = int(np.argmax(untried[start : start + widths[position]]))
            chosen[depth] = column
            so_far = untried[start + column]
            untried[start + column] = -np.inf
            if so_far > best:
                if depth + 1 < len(slot_positions):
                    break
                best = so_far
                for slot in range(len(slot_positions)):
                    best_columns[slot_positions[slot]] = chosen[slot]
            depth -= 1
            if depth < 0:
                return best

        visits[depth] += 1
        if visits[depth] > BEAM:
            return np.nan
        _condition(layout, weights, position, column, priors, posteriors)
        depth += 1


@kernel
def _advance(layout: _Layout, steps: Floats, start: int, stop: int, priors: Floats, posteriors: Floats) -> None:
    """Carry the `posteriors` at the position `start` along the chain, to give the `priors` up to and at `stop`."""
    node_starts, edge_starts, _, _ = layout
    for position in range(start, stop):
        first = node_starts[position + 1]
        end = node_starts[position + 2]
        priors[first:end] = 0
        edge = edge_starts[position]
        for before in range(node_starts[position], first):
            for node in range(first, end):
                priors[node] += posteriors[before] * steps[edge + node - first]
            edge += end - first
        for node in range(first, end):
            posteriors[node] = priors[node]


@kernel
def _score_columns(
    layout: _Layout, weights: Floats, position: int, priors: Floats, so_far: float, untried: Floats
) -> None:
    """Write in `untried`, for each of a slot's columns, `so_far` plus its log probability summed over the rows."""
    node_starts, _, weight_starts, widths = layout
    start = weight_starts[position]
    for column in range(widths[position]):
        total = 0.0
        for row in range(node_starts[position + 1] - node_starts[position]):
            total += priors[node_starts[position] + row] * weights[start + row * widths[position] + column]
        untried[start + column] = so_far + math.log(total) if total else -np.inf


@kernel
def _condition(
    layout: _Layout, weights: Floats, position: int, column: int, priors: Floats, posteriors: Floats
) -> None:
    """Write in `posteriors` the probability of each of a slot's nodes, given that the slot takes this column."""
    node_starts, _, weight_starts, widths = layout
    total = 0.0
    for node in range(node_starts[position], node_starts[position + 1]):
        row = node - node_starts[position]
        posteriors[node] = priors[node] * weights[weight_starts[position] + row * widths[position] + column]
        total += posteriors[node]
    for node in range(node_starts[position], node_starts[position + 1]):
        posteriors[node] /= total
