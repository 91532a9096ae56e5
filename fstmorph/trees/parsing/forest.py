"""Packed forests, and the inside and outside weights of their items' latent states.

A treebank's tree is a forest with one edge into each item. So training and parsing run the same kernel.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel, vector_kernel

NOTHING, TOP = range(2)  # symbols. NOTHING is a unary rule's second child, and is always item 0
HEAD, LEFT, RIGHT, RULE = range(4)
SAME = -1  # in place of a rule: the head is its left item, with no unary rule above it


class Forest(NamedTuple):
    symbols: Ints  # [items]
    words: Ints  # [items], the position of a tag's word, or -1
    edges: Ints  # [edges, 4], each after those into its children

    def only(self, kept: Bools) -> "Forest":
        edges = self.edges[kept]
        items, numbers = np.unique(np.append(0, edges[:, :RULE]), return_inverse=True)
        edges[:, :RULE] = numbers[1:].reshape(-1, RULE)
        return Forest(self.symbols[items], self.words[items], edges)


class Weights(NamedTuple):
    """A rule's are at its start, by the states of its head, its left and its right symbol."""

    sizes: Ints  # [symbols], their numbers of states
    starts: Ints  # [rules + 1]
    values: Floats


class Sums(NamedTuple):
    """Outside weights are divided by their sentence's total, so that inside times outside is a probability."""

    inside: Floats  # [items, states]
    outside: Floats
    edges: Floats  # each one's probability


def sums_of(forest: Forest, weights: Weights, emissions: Floats, counts: Floats | None = None) -> Sums:
    """`emissions` has a row for each tag item. Each weight's slope of the log likelihood is added to `counts`."""
    shape = len(forest.symbols), weights.sizes.max()
    sums = Sums(np.zeros(shape), np.zeros(shape), np.zeros(len(forest.edges)))
    sums.inside[0], sums.inside[forest.words >= 0] = 1, emissions
    slopes = np.zeros(0) if counts is None else counts
    _sweep(weights.sizes[forest.symbols], forest.edges, forest.symbols == TOP, *weights[1:], *sums, slopes)
    return sums


@vector_kernel
def _sweep(
    sizes: Ints,
    edges: Ints,
    is_root: Bools,
    starts: Ints,
    values: Floats,
    inside: Floats,
    outside: Floats,
    shares: Floats,
    slopes: Floats,
) -> None:
    # Indices are unsigned, since numba's check for negative ones keeps a loop from using vector instructions.
    pairs, above, index = np.empty(inside.shape[1] ** 2), np.empty(inside.shape[1] ** 2), np.uint64
    for turn in range(2 * len(edges)):
        is_rising = turn < len(edges)
        edge = turn if is_rising else 2 * len(edges) - 1 - turn
        head, left, right, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RIGHT], edges[edge, RULE]
        if not is_rising and is_root[head] and inside[head, 0] > 0:
            outside[head, 0] = 1 / inside[head, 0]
        if rule == SAME:
            for state in range(sizes[head]):
                if is_rising:
                    inside[head, state] += inside[left, state]
                else:
                    outside[left, state] += outside[head, state]
                    shares[edge] += outside[head, state] * inside[left, state]
            continue
        width, area = index(sizes[right]), index(sizes[left] * sizes[right])
        for first in range(index(sizes[left])):
            for second in range(width):
                pairs[first * width + second] = inside[left, first] * inside[right, second]
                above[first * width + second] = 0
        for state in range(index(sizes[head])):
            start, total, outer = index(starts[rule]) + state * area, 0.0, outside[head, state]
            if is_rising:
                for pair in range(area):
                    total += values[start + pair] * pairs[pair]
                inside[head, state] += total
            elif outer > 0:
                for pair in range(area):
                    above[pair] += outer * values[start + pair]
                for pair in range(area if len(slopes) else index(0)):
                    slopes[start + pair] += outer * pairs[pair]
        for first in range(index(0 if is_rising else sizes[left])):
            total, inner = 0.0, inside[left, first]
            for second in range(width):
                total += above[first * width + second] * inside[right, second]
                outside[right, second] += above[first * width + second] * inner
            outside[left, first] += total
            shares[edge] += total * inner


@kernel
def fill_best(edges: Ints, edge_scores: Floats, scores: Floats, best: Ints) -> None:
    """For each item, its best edge. `scores` comes with the leaves'."""
    for edge in range(len(edges)):
        score = edge_scores[edge] + scores[edges[edge, LEFT]] + scores[edges[edge, RIGHT]]
        if score > scores[edges[edge, HEAD]]:
            scores[edges[edge, HEAD]], best[edges[edge, HEAD]] = score, edge
