"""The first, coarsest pass: a full chart under the unsplit grammar, of which the likely edges become a forest.

A span has two layers: what a tag or a binary rule makes, and above it that again or what a unary rule makes of it.
"""

from typing import Any

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, kernel, offsets
from fstmorph.trees.parsing.forest import NOTHING, SAME, TOP, Forest

LOWER, UPPER = range(2)
EDGES_PER_WORD = 3000


class Chart:
    def __init__(self, rules: Ints, weights: Floats, symbols: int) -> None:
        """Rules are grouped by their left symbol. Two more groups have the unary ones, and those for the top."""
        groups = np.where(rules[:, 2] == NOTHING, symbols + (rules[:, 0] == TOP), rules[:, 1])
        order = np.argsort(groups, kind="stable")
        starts = offsets(np.bincount(groups, minlength=symbols + 2))
        self._grammar: Any = (starts, *rules[order].T.astype(np.uint32, order="C"), weights[order], order)

    def forest(self, emissions: Floats, least: float) -> Forest | None:
        """`emissions` is [words, symbols]. The edges have at least this probability."""
        length, symbols = emissions.shape
        inside, room = np.zeros((length, length + 1, 2, symbols)), EDGES_PER_WORD * length
        inside[range(length), range(1, length + 1), LOWER] = emissions
        if not 0 < (total := _fill_inside(self._grammar, inside)) < np.inf:
            return None
        while True:
            edges = np.empty((room, 4), np.int64)
            if (count := _likely_edges(self._grammar, inside, np.zeros_like(inside), total, least, edges)) < room:
                break
            room *= 4
        items, numbers = np.unique(np.append(0, edges[:count, :3]), return_inverse=True)
        edges[:count, :3] = numbers[1:].reshape(-1, 3)
        starts, stops, layers, own = np.unravel_index(items, inside.shape)
        return Forest(own, np.where((stops == starts + 1) & (layers == LOWER), starts, -1), edges[:count][::-1].copy())


@kernel
def _fill_inside(grammar: tuple[Ints, Ints, Ints, Ints, Floats, Ints], inside: Floats) -> float:
    starts, heads, lefts, rights, weights, _ = grammar
    length, _, _, symbols = inside.shape
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            stop = start + width
            lower, upper = inside[start, stop, LOWER], inside[start, stop, UPPER]
            for cut in range(start + 1, stop):
                after = inside[cut, stop, UPPER]
                for symbol in range(symbols):
                    before = inside[start, cut, UPPER, symbol]
                    if before:
                        for rule in range(np.uint64(starts[symbol]), np.uint64(starts[symbol + 1])):
                            lower[heads[rule]] += weights[rule] * before * after[rights[rule]]
            upper[:] = lower
            for rule in range(starts[symbols], starts[symbols + 1]):
                upper[heads[rule]] += weights[rule] * lower[lefts[rule]]
    total = 0.0
    for rule in range(starts[symbols + 1], len(weights)):
        total += weights[rule] * inside[0, length, UPPER, lefts[rule]]
    return total


@kernel
def _likely_edges(
    grammar: tuple[Ints, Ints, Ints, Ints, Floats, Ints],
    inside: Floats,
    outside: Floats,
    total: float,
    least: float,
    edges: Ints,
) -> int:
    """From the top down, passing outside weight only along those edges. An item is its flat index in the chart."""
    starts, heads, lefts, rights, weights, numbers = grammar
    length, _, _, symbols = inside.shape
    ins, outs, count = inside.ravel(), outside.ravel(), 0

    def place(start: int, stop: int, layer: int) -> int:
        return int(((start * (length + 1) + stop) * 2 + layer) * symbols)

    def offer(count: int, head: int, left: int, right: int, rule: int, weight: float) -> int:
        if outs[head] * weight * ins[left] * ins[right] <= least or count == len(edges):
            return count
        outs[left] += outs[head] * weight * ins[right]
        outs[right] += outs[head] * weight * ins[left]
        edges[count, 0], edges[count, 1], edges[count, 2], edges[count, 3] = head, left, right, rule
        return count + 1

    ins[NOTHING], outs[TOP] = 1, 1 / total
    for rule in range(starts[symbols + 1], len(weights)):
        count = offer(count, TOP, place(0, length, UPPER) + lefts[rule], NOTHING, numbers[rule], weights[rule])
    for width in range(length, 0, -1):
        for start in range(length - width + 1):
            lower, upper, so_far = place(start, start + width, LOWER), place(start, start + width, UPPER), count
            for symbol in range(symbols):
                count = offer(count, upper + symbol, lower + symbol, NOTHING, SAME, 1.0)
            for rule in range(starts[symbols], starts[symbols + 1]):
                count = offer(count, upper + heads[rule], lower + lefts[rule], NOTHING, numbers[rule], weights[rule])
            for rule in range(starts[symbols] if count > so_far else 0):
                for cut in range(start + 1, start + width if outs[lower + heads[rule]] else 0):
                    left, right = (
                        place(start, cut, UPPER) + lefts[rule],
                        place(cut, start + width, UPPER) + rights[rule],
                    )
                    count = offer(count, lower + heads[rule], left, right, numbers[rule], weights[rule])
    return count
