"""A tree substitution grammar, as a tree automaton over the backbone's rules.

Each lower part of a fragment is a state, which only that part's rule leads to, with weight 1. A whole fragment leads
from its two children's states to its root's symbol, with its share of the occurrences of all fragments with that root.
A tree's weight is then the sum over all ways to put it together from fragments.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.hashing import Table, build_table, find_slot, mixed, mixed_in_kernel
from fstmorph.runtime.kernels import Arrays, Floats, Ints, as_int64, kernel
from fstmorph.trees.parsing.forest import (
    HEAD,
    LEFT,
    NO_RULE,
    NO_WORD,
    RIGHT,
    RULE,
    TOP,
    Forest,
    RuleWeights,
    Vote,
    inside_outside,
)
from fstmorph.trees.parsing.recurring import Pieces, recurring_pieces

ORIGIN = RULE + 1  # a further column of a refined edge: the edge that it refines
INNER = 0  # the rule of a refined edge inside a fragment. That of a whole fragment is its piece's number plus 1
ROOM_PER_EDGE = 16  # a first guess at the room for a refined forest. If it is too little, it is made again with more
SLOTS_PER_KEY = 2


class _Refined(NamedTuple):
    """A forest with an item for each state that an item of another can have."""

    edges: Ints  # [edges, 5]
    states: Ints  # by item
    root: int


class Fragments:
    """Weighted pieces. `weights` is 0 for one that is no whole fragment, and `first_state` is the first one's state."""

    def __init__(self, pieces: Pieces, weights: Floats, first_state: int) -> None:
        self._pieces = pieces
        self._weights = weights
        self._first_state = first_state

    def __len__(self) -> int:
        return int(self._pieces.is_whole.sum())

    @staticmethod
    def learn(forests: Sequence[Forest], word_states: Ints, rules: Ints, first_state: int, seed: int) -> "Fragments":
        """Find the recurring fragments of the treebank's forests, and count all their occurrences."""
        pieces = recurring_pieces(forests, word_states, rules, first_state, seed)
        counts = np.zeros(1 + len(pieces.rules))
        unweighted = Fragments(pieces, counts[1:], first_state)
        for forest in forests:
            refined = unweighted._refined(forest, word_states[forest.positions[forest.is_tag]])
            counts += np.bincount(refined.edges[:, RULE], minlength=len(counts))
        roots = rules[pieces.rules, HEAD]
        return Fragments(pieces, counts[1:] / np.bincount(roots, counts[1:])[roots], first_state)

    def vote(self, forest: Forest, word_states: Ints, emissions: Floats) -> Vote:
        """Weigh a sentence's forest. `emissions` is [tags, 2], with the weight of an open tag, and of its word."""
        edges, states, root = self._refined(forest, word_states)
        tag_items = slice(1, 1 + emissions.size)
        positions = np.full(len(states), NO_WORD)
        positions[tag_items] = 0
        # To `inside_outside`, each item has one state, and only the top's symbol matters.
        refined = Forest(np.minimum(states, TOP + 1), positions, np.ascontiguousarray(edges[:, :ORIGIN]))
        sums = inside_outside(refined, self._rule_weights, emissions.reshape(-1, 1))
        of_items = np.zeros(len(forest.symbols))
        of_items[forest.is_tag] = sums.state_probabilities[tag_items].reshape(-1, 2).sum(1)
        of_edges = np.bincount(edges[:, ORIGIN], sums.edge_probabilities, len(forest.edges)).astype(float)
        return Vote(float(sums.inside[root, 0]), of_edges, of_items)

    @cached_property
    def _rule_weights(self) -> RuleWeights:
        values = np.append(1.0, self._weights)
        return RuleWeights(np.ones(TOP + 2, np.int64), np.arange(len(values) + 1), values)

    @cached_property
    def _table(self) -> Table:
        """Has each piece's number plus 1 by its rule and children, and a mere key for each rule with a left child."""
        rules, lefts, rights, _ = (column.astype(np.int64) for column in self._pieces)
        beginnings = mixed(mixed(0, rules), lefts)
        keys = np.concatenate([np.unique(beginnings), mixed(beginnings, rights)])
        numbers = np.arange(len(rules) - len(keys), len(rules)) + 1
        return build_table(keys, numbers.astype(float), SLOTS_PER_KEY)

    def _refined(self, forest: Forest, word_states: Ints) -> _Refined:
        """Return the forest of all runs of the automaton. After item 0 come each tag's open state and its word's."""
        tags = np.flatnonzero(forest.is_tag)
        last_edges = np.zeros(len(forest.symbols), np.int64)
        last_edges[forest.edges[:, HEAD]] = np.arange(len(forest.edges))
        by_head = np.argsort(last_edges[forest.edges[:, HEAD]], kind="stable")
        symbols = np.ascontiguousarray(forest.symbols)
        room = ROOM_PER_EDGE * (len(forest.edges) + len(tags))
        while True:
            ranges = np.zeros((len(forest.symbols), 2), np.int64)
            ranges[0] = 0, 1
            ranges[tags] = 1 + 2 * np.arange(len(tags))[:, None] + np.array([0, 2])
            states = np.zeros(room, np.int64)
            states[1 : 1 + 2 * len(tags)] = np.column_stack([forest.symbols[tags], word_states]).ravel()
            edges = np.empty((room, ORIGIN + 1), np.int64)
            automaton = (*self._table, self._pieces.is_whole, self._first_state)
            edge_count, item_count = _refine(automaton, symbols, forest.edges, by_head, ranges, states, edges)
            if item_count:
                return _Refined(edges[:edge_count], states[:item_count], int(ranges[forest.root, 0]))
            room *= 4

    def pieces(self) -> Iterator[tuple[int, int, int, int, float]]:
        """Yield each piece's state, its rule, its children's states and its weight as a fragment."""
        states = range(self._first_state, self._first_state + len(self._weights))
        rules, lefts, rights, _ = (column.tolist() for column in self._pieces)
        return zip(states, rules, lefts, rights, self._weights.tolist(), strict=True)

    def to_arrays(self) -> Arrays:
        columns = {f"fragments.{name}": column for name, column in self._pieces._asdict().items()}
        return columns | {"fragments.weights": self._weights.astype(np.float32)}

    @staticmethod
    def from_arrays(arrays: Arrays, first_state: int) -> "Fragments":
        pieces = Pieces(*(arrays[f"fragments.{name}"] for name in Pieces._fields))
        weights = arrays["fragments.weights"].astype(float)
        if any(len(column) != len(weights) for column in pieces):
            raise ValueError("the weights don't fit the fragments")
        return Fragments(pieces, weights, first_state)


@kernel
def _refine(
    automaton: tuple[Ints, Floats, Ints, int],
    symbols: Ints,
    edges: Ints,
    by_head: Ints,
    ranges: Ints,
    states: Ints,
    refined: Ints,
) -> tuple[int, int]:
    """Write the refined items' states and their edges. Return how many edges and items there are, or zeros if no room.

    `ranges` has the start and the stop of each old item's new ones, of which the first is open. It comes with those
    of the tags.
    """
    keys, numbers, is_whole, first_state = automaton
    item_of_state = {as_int64(-1): as_int64(0)}  # among those of the head in hand; this entry gives numba the types
    item_count = ranges[:, 1].max()
    edge_count = 0

    def item_for(head: int, state: int) -> int:
        """Return the head's item in a state, adding it if it is new."""
        if state not in item_of_state:
            item_of_state[state] = ranges[head, 1]
            states[ranges[head, 1]] = state
            ranges[head, 1] += 1
        return int(item_of_state[state])

    def add_edge(count: int, head: int, left: int, right: int, rule: int, origin: int) -> int:
        refined[count, HEAD] = head
        refined[count, LEFT] = left
        refined[count, RIGHT] = right
        refined[count, RULE] = rule
        refined[count, ORIGIN] = origin
        return count + 1

    for edge in by_head:
        head, left, right, rule = edges[edge, HEAD], edges[edge, LEFT], edges[edge, RIGHT], edges[edge, RULE]
        pair_count = (ranges[left, 1] - ranges[left, 0]) * (ranges[right, 1] - ranges[right, 0])
        if max(edge_count, item_count) + 2 * pair_count + 1 >= len(states):
            return 0, 0
        if not ranges[head, 1]:
            ranges[head] = item_count
            item_of_state.clear()
        open_item = item_for(head, symbols[head])
        for left_item in range(ranges[left, 0], ranges[left, 1]):
            if rule == NO_RULE:
                edge_count = add_edge(edge_count, item_for(head, states[left_item]), left_item, 0, INNER, edge)
                continue
            beginning = mixed_in_kernel(mixed_in_kernel(0, rule), states[left_item])
            if not keys[find_slot(keys, beginning)]:
                continue
            for right_item in range(ranges[right, 0], ranges[right, 1]):
                number = int(numbers[find_slot(keys, mixed_in_kernel(beginning, states[right_item]))])
                if number > 0 and symbols[head] != TOP:
                    inner_item = item_for(head, first_state + number - 1)
                    edge_count = add_edge(edge_count, inner_item, left_item, right_item, INNER, edge)
                if number > 0 and is_whole[number - 1]:
                    edge_count = add_edge(edge_count, open_item, left_item, right_item, number, edge)
        item_count = ranges[head, 1]
    return edge_count, item_count
