"""The first and coarsest pass: a full chart under the unsplit grammar, whose likely edges become a forest.

The chart is [start, stop, layer, symbol]. A span's lower layer has what a tag or a binary rule makes. Its upper layer
has that again, and what one unary rule makes of it. A binary rule takes its children from upper layers, so no unary
rule ever stands on another.
"""

from typing import NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, as_plain_tuple, kernel, offsets
from fstmorph.trees.parsing.forest import (
    HEAD,
    LEFT,
    NO_RULE,
    NO_WORD,
    NOTHING,
    RIGHT,
    RULE,
    TOP,
    Forest,
    renumber_items,
)

# The layers of a span.
LOWER = 0  # what a tag or a binary rule makes
UPPER = 1  # that again, and what one unary rule makes of it
LAYERS = 2
EDGES_PER_WORD = 3000  # a first guess at the room for a forest. If it is too little, the search runs again with more


class _GroupedRules(NamedTuple):
    """The binary rules in a group for each left symbol, then a group of the unary rules, and then those of the top."""

    group_starts: Ints  # [symbols + 3]
    heads: Ints
    lefts: Ints
    rights: Ints
    weights: Floats
    numbers: Ints  # in the backbone


class ChartParser:
    """Parses with a backbone's rules, and one weight for each."""

    def __init__(self, rules: Ints, weights: Floats, symbol_count: int) -> None:
        """Group the rules: the binary ones by their left child, then the unary ones, then those of `TOP`."""
        groups = rules[:, LEFT].copy()
        groups[rules[:, RIGHT] == NOTHING] = symbol_count
        groups[rules[:, HEAD] == TOP] = symbol_count + 1
        order = np.argsort(groups, kind="stable")
        group_starts = offsets(np.bincount(groups, minlength=symbol_count + 2))
        # Unsigned indices spare the kernels numba's check for negative ones.
        heads, lefts, rights = rules[order].T.astype(np.uint32, order="C")
        self._rules = as_plain_tuple(_GroupedRules(group_starts, heads, lefts, rights, weights[order], order))

    def forest(self, emissions: Floats, threshold: float) -> Forest | None:
        """Return the edges whose probability is above the threshold, or None if the sentence has no tree.

        `emissions` is [words, symbols], and has the weight of each word under each tag.
        """
        length, symbol_count = emissions.shape
        inside = np.zeros((length, length + 1, LAYERS, symbol_count))
        inside[range(length), range(1, length + 1), LOWER] = emissions
        total = _fill_inside(self._rules, inside)
        if not 0 < total < np.inf:
            return None
        edges = self._likely_edges(inside, total, threshold)
        starts, stops, layers, symbols = np.unravel_index(renumber_items(edges), inside.shape)
        is_tag = (stops == starts + 1) & (layers == LOWER)
        return Forest(symbols, np.where(is_tag, starts, NO_WORD), edges[::-1].copy())

    def _likely_edges(self, inside: Floats, total: float, threshold: float) -> Ints:
        """Return the likely edges from the top down. An item is its flat index in the chart."""
        room = EDGES_PER_WORD * len(inside)
        while True:
            edges = np.empty((room, RULE + 1), np.int64)
            count = _fill_likely_edges(self._rules, inside, np.zeros_like(inside), total, threshold, edges)
            if count < room:
                return edges[:count]
            room *= 4


@kernel
def _fill_inside(rules: _GroupedRules, inside: Floats) -> float:
    """Fill a chart that has the tags' weights, from short spans to long ones. Return the sentence's total weight."""
    group_starts, heads, lefts, rights, weights, _ = rules
    length, _, _, symbol_count = inside.shape
    first_unary_rule = group_starts[symbol_count]
    first_top_rule = group_starts[symbol_count + 1]
    for width in range(1, length + 1):
        for start in range(length - width + 1):
            stop = start + width
            lower = inside[start, stop, LOWER]
            upper = inside[start, stop, UPPER]
            for middle in range(start + 1, stop):
                right_insides = inside[middle, stop, UPPER]
                for left in range(symbol_count):
                    left_inside = inside[start, middle, UPPER, left]
                    if left_inside:
                        for rule in range(np.uint64(group_starts[left]), np.uint64(group_starts[left + 1])):
                            lower[heads[rule]] += weights[rule] * left_inside * right_insides[rights[rule]]
            upper[:] = lower
            for rule in range(first_unary_rule, first_top_rule):
                upper[heads[rule]] += weights[rule] * lower[lefts[rule]]
    total = 0.0
    for rule in range(first_top_rule, len(weights)):
        total += weights[rule] * inside[0, length, UPPER, lefts[rule]]
    return total


@kernel
def _fill_likely_edges(
    rules: _GroupedRules, inside_chart: Floats, outside_chart: Floats, total: float, threshold: float, edges: Ints
) -> int:
    """Write the likely edges from the top down, as far as `edges` has room, and return how many were written.

    Outside weight passes only along those edges. An item is its flat index in the chart. The first cell spans no
    word, so its first two places are free to be the items NOTHING and TOP.
    """
    group_starts, heads, lefts, rights, weights, numbers = rules
    length, _, _, symbol_count = inside_chart.shape
    first_unary_rule = group_starts[symbol_count]
    first_top_rule = group_starts[symbol_count + 1]
    inside = inside_chart.ravel()
    outside = outside_chart.ravel()

    def first_item(start: int, stop: int, layer: int) -> int:
        """Return the item of symbol 0 in a layer of a span. Those of the other symbols follow it."""
        return int(((start * (length + 1) + stop) * LAYERS + layer) * symbol_count)

    def add_if_likely(count: int, head: int, left: int, right: int, rule: int, weight: float) -> int:
        """Write an edge after the first `count` if it is likely, and return the new count."""
        if outside[head] * weight * inside[left] * inside[right] <= threshold or count == len(edges):
            return count
        outside[left] += outside[head] * weight * inside[right]
        outside[right] += outside[head] * weight * inside[left]
        edges[count, HEAD] = head
        edges[count, LEFT] = left
        edges[count, RIGHT] = right
        edges[count, RULE] = rule
        return count + 1

    inside[NOTHING] = 1
    outside[TOP] = 1 / total
    count = 0
    whole_sentence = first_item(0, length, UPPER)
    for rule in range(first_top_rule, len(weights)):
        count = add_if_likely(count, TOP, whole_sentence + lefts[rule], NOTHING, numbers[rule], weights[rule])
    for width in range(length, 0, -1):
        for start in range(length - width + 1):
            stop = start + width
            lower = first_item(start, stop, LOWER)
            upper = first_item(start, stop, UPPER)
            count_before = count
            for symbol in range(symbol_count):
                count = add_if_likely(count, upper + symbol, lower + symbol, NOTHING, NO_RULE, 1.0)
            for rule in range(first_unary_rule, first_top_rule):
                head = upper + heads[rule]
                count = add_if_likely(count, head, lower + lefts[rule], NOTHING, numbers[rule], weights[rule])
            if count == count_before:  # no likely tree has this span
                continue
            for rule in range(first_unary_rule):
                head = lower + heads[rule]
                if not outside[head]:
                    continue
                for middle in range(start + 1, stop):
                    left = first_item(start, middle, UPPER) + lefts[rule]
                    right = first_item(middle, stop, UPPER) + rights[rule]
                    count = add_if_likely(count, head, left, right, numbers[rule], weights[rule])
    return count
