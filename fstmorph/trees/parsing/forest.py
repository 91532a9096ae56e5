"""Packed forests, and the inside and outside weights of their items' latent states.

An item is a symbol over a span of words, and an edge builds its head item from a left and a right one by a rule. An
item's inside weight sums over the trees below it, and its outside weight over all that may surround it.

A treebank's tree is a forest with one edge into each item, so training and parsing run the same kernels.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, kernel, vector_kernel

# The first two symbols of every grammar. Each has one state.
NOTHING = 0  # a unary rule's right child. It is also item 0 of every forest
TOP = 1  # above the root of every tree

# The columns of an edge. A rule has the first three, as symbols.
HEAD = 0  # the item that the edge makes
LEFT = 1  # its left child
RIGHT = 2  # its right child, or `NOTHING`
RULE = 3  # the rule's number, or `NO_RULE`
NO_RULE = -1  # in an edge whose head is just its left item again, with no unary rule above it
NO_WORD = -1  # the position of an item that isn't a tag


class Forest(NamedTuple):
    """The trees of one sentence, or of several sentences one after another."""

    symbols: Ints  # [items]
    positions: Ints  # [items], of the word under a tag
    edges: Ints  # [edges, 4], each after the edges into its children

    @property
    def is_tag(self) -> Bools:
        """Whether each item is a tag over a word."""
        return np.asarray(self.positions != NO_WORD)

    @property
    def root(self) -> int:
        """The item at the top of the last sentence."""
        return int(self.edges[-1, HEAD])

    def pruned(self, is_kept: Bools) -> "Forest":
        """Return the forest with just some of its edges, and the items that those use."""
        edges = self.edges[is_kept]
        items = renumber_items(edges)
        return Forest(self.symbols[items], self.positions[items], edges)


def renumber_items(edges: Ints) -> Ints:
    """Number the items of these edges without gaps, in place, and return each item's old number."""
    old_numbers, new_numbers = np.unique(np.append(NOTHING, edges[:, :RULE]), return_inverse=True)
    edges[:, :RULE] = new_numbers[1:].reshape(-1, RULE)
    return old_numbers


class RuleWeights(NamedTuple):
    """A weight for each rule and each choice of states for its symbols.

    Rule n has the block of `values` from `starts[n]` to `starts[n + 1]`, as [head state, left state, right state].
    """

    sizes: Ints  # [symbols], their numbers of states
    starts: Ints  # [rules + 1]
    values: Floats


class InsideOutside(NamedTuple):
    """Outside weights are divided by their sentence's total, so that inside times outside is a probability."""

    inside: Floats  # [items, states]
    outside: Floats  # [items, states]
    edge_probabilities: Floats  # that the sentence's tree has the edge

    @property
    def state_probabilities(self) -> Floats:
        """By [item, state], the probability that the sentence's tree has the item in that state."""
        return self.inside * self.outside


class Vote(NamedTuple):
    """What one grammar makes of a sentence's forest."""

    total: float  # the weight of all its trees
    edge_probabilities: Floats
    item_probabilities: Floats  # only those of tags are read


def inside_outside(
    forest: Forest, weights: RuleWeights, emissions: Floats, gradient: Floats | None = None
) -> InsideOutside:
    """Sum over all the trees of a forest, and all their states.

    `emissions` has the inside weights of the tags, as [tag items, states]. If `gradient` is given, the derivative of
    the log likelihood by each of `weights.values` is added to it.
    """
    shape = len(forest.symbols), weights.sizes.max()
    item_sizes = weights.sizes[forest.symbols]
    inside = np.zeros(shape)
    inside[NOTHING] = 1
    inside[forest.is_tag] = emissions
    _fill_inside(forest.edges, item_sizes, weights.starts, weights.values, inside)

    sums = InsideOutside(inside, np.zeros(shape), np.zeros(len(forest.edges)))
    if gradient is None:
        gradient = np.zeros(0)
    _fill_outside(forest.edges, item_sizes, forest.symbols == TOP, weights.starts, weights.values, *sums, gradient)
    return sums


# In both kernels, a "pair" is a state of the left child with one of the right child. Indices are unsigned, since
# numba's check for negative ones keeps a loop from using vector instructions.
_unsigned: Callable[[Any], Any] = np.uint64


@vector_kernel
def _fill_inside(edges: Ints, item_sizes: Ints, starts: Ints, values: Floats, inside: Floats) -> None:
    """Pass inside weights up along each edge. `inside` comes with those of the tags."""
    pair_insides = np.empty(inside.shape[1] ** 2)
    for edge in range(len(edges)):
        head, left, right, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RIGHT], edges[edge, RULE]
        if rule == NO_RULE:
            for state in range(item_sizes[head]):
                inside[head, state] += inside[left, state]
            continue
        left_size = _unsigned(item_sizes[left])
        right_size = _unsigned(item_sizes[right])
        pair_count = left_size * right_size
        for left_state in range(left_size):
            for right_state in range(right_size):
                pair = left_state * right_size + right_state
                pair_insides[pair] = inside[left, left_state] * inside[right, right_state]
        for head_state in range(_unsigned(item_sizes[head])):
            start = _unsigned(starts[rule]) + head_state * pair_count
            total = 0.0
            for pair in range(pair_count):
                total += values[start + pair] * pair_insides[pair]
            inside[head, head_state] += total


@vector_kernel
def _fill_outside(
    edges: Ints,
    item_sizes: Ints,
    is_root: Bools,
    starts: Ints,
    values: Floats,
    inside: Floats,
    outside: Floats,
    edge_probabilities: Floats,
    gradient: Floats,
) -> None:
    """Pass outside weights down along each edge, and note its probability. An empty `gradient` is left alone."""
    pair_insides = np.empty(inside.shape[1] ** 2)
    pair_outsides = np.empty(inside.shape[1] ** 2)
    for edge in range(len(edges) - 1, -1, -1):
        head, left, right, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RIGHT], edges[edge, RULE]
        if is_root[head] and inside[head, 0] > 0:
            outside[head, 0] = 1 / inside[head, 0]
        if rule == NO_RULE:
            for state in range(item_sizes[head]):
                outside[left, state] += outside[head, state]
                edge_probabilities[edge] += outside[head, state] * inside[left, state]
            continue
        left_size = _unsigned(item_sizes[left])
        right_size = _unsigned(item_sizes[right])
        pair_count = left_size * right_size
        for left_state in range(left_size):
            for right_state in range(right_size):
                pair = left_state * right_size + right_state
                pair_insides[pair] = inside[left, left_state] * inside[right, right_state]
                pair_outsides[pair] = 0

        # From the head to the pairs.
        for head_state in range(_unsigned(item_sizes[head])):
            start = _unsigned(starts[rule]) + head_state * pair_count
            head_outside = outside[head, head_state]
            if head_outside > 0:
                for pair in range(pair_count):
                    pair_outsides[pair] += head_outside * values[start + pair]
                if len(gradient):
                    for pair in range(pair_count):
                        gradient[start + pair] += head_outside * pair_insides[pair]

        # From the pairs to each child.
        for left_state in range(left_size):
            left_inside = inside[left, left_state]
            left_outside = 0.0
            for right_state in range(right_size):
                pair = left_state * right_size + right_state
                left_outside += pair_outsides[pair] * inside[right, right_state]
                outside[right, right_state] += pair_outsides[pair] * left_inside
            outside[left, left_state] += left_outside
            edge_probabilities[edge] += left_outside * left_inside


def best_edges(forest: Forest, edge_scores: Floats, tag_scores: Floats) -> Ints:
    """Return the top edge of each item's best tree, where a tree's score is the sum of its edges' and its tags'.

    `tag_scores` is by item, and only those of tags are read.
    """
    item_scores = np.where(forest.is_tag, tag_scores, -np.inf)
    item_scores[NOTHING] = 0
    best = np.zeros(len(item_scores), np.int64)
    _fill_best(forest.edges, edge_scores, item_scores, best)
    return best


@kernel
def _fill_best(edges: Ints, edge_scores: Floats, item_scores: Floats, best: Ints) -> None:
    """Fill in each item's best score and top edge. An item's edges must come before those that use it."""
    for edge in range(len(edges)):
        head = edges[edge, HEAD]
        score = edge_scores[edge] + item_scores[edges[edge, LEFT]] + item_scores[edges[edge, RIGHT]]
        if score > item_scores[head]:
            item_scores[head] = score
            best[head] = edge
