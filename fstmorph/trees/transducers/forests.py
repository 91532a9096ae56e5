"""Weighted sets of trees that share their parts. A transducer reads one and writes one, so several can run in turn.

A single tree is a forest with one choice at each node.
"""

import math
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from fstmorph.trees.automaton import TreeAutomaton
from fstmorph.trees.derivations import Rule
from fstmorph.trees.tree import Tree


class Choice(NamedTuple):
    """One way for a forest's trees to start: a node over any tree of each of some forests, or with none a word."""

    label: str
    children: tuple["Forest", ...] = ()
    weight: float = 1.0
    lemma: str = ""  # of a word

    def has_label(self, labels: Sequence[str]) -> bool:
        """Return whether it has one of the labels. A word has none, and anything fits if none is asked for."""
        return not labels or (self.label in labels and bool(self.children))

    def times(self, factor: float) -> "Choice":
        return self._replace(weight=self.weight * factor)


class Forest:
    """The trees of some choices. Two forests that look alike are still different ones.

    Attributes:
        height: More than that of every forest below it.
        tree_count: How many trees it has.
        total: The sum of its trees' weights.
        is_one_tree: Whether it is a single tree of weight 1.
    """

    def __init__(self, choices: Iterable[Choice]) -> None:
        self.choices = tuple(choices)
        children = [child for choice in self.choices for child in choice.children]
        self.height: int = 1 + max((child.height for child in children), default=0)
        self.total: float = sum(one.weight * math.prod(child.total for child in one.children) for one in self.choices)
        self.tree_count: int = sum(math.prod(child.tree_count for child in one.children) for one in self.choices)
        is_one_node = len(self.choices) == 1 and self.choices[0].weight == 1
        self.is_one_tree: bool = is_one_node and all(child.is_one_tree for child in children)
        self._parts: dict[tuple[str, ...], Forest] = {}

    @staticmethod
    def of(tree: Tree, lemmas: Sequence[str]) -> "Forest":
        """Return the forest of one tree, whose words have these lemmas."""
        remaining_lemmas = iter(lemmas)

        def convert(node: Tree | str) -> Forest:
            if isinstance(node, Tree):
                return Forest([Choice(node.label, tuple(map(convert, node.children)))])
            return Forest([Choice(node, lemma=next(remaining_lemmas))])

        return convert(tree)

    def with_labels(self, labels: tuple[str, ...]) -> "Forest | None":
        """Return its trees that have one of the labels, or None if there is none."""
        choices = [choice for choice in self.choices if choice.has_label(labels)]
        if len(choices) in (0, len(self.choices)):
            return self if choices else None
        return self._parts.setdefault(labels, Forest(choices))

    def trees(self) -> Iterator[tuple["Forest", float]]:
        """Yield each of its trees as a forest of its own, with its weight. They can be exponentially many."""
        if self.is_one_tree:
            yield self, 1.0
            return
        for choice in self.choices:
            for children, weight in trees_of_each(choice.children):
                yield Forest([choice._replace(children=children, weight=1.0)]), choice.weight * weight

    def lemmas(self) -> list[str]:
        """Return the lemmas of the words of its one tree, from left to right."""
        [choice] = self.choices
        return [lemma for child in choice.children for lemma in child.lemmas()] if choice.children else [choice.lemma]


def trees_of_each(forests: Sequence[Forest]) -> Iterator[tuple[tuple[Forest, ...], float]]:
    """Yield each way to take one tree of each forest, with the product of their weights."""
    for taken in product(*(forest.trees() for forest in forests)):
        yield tuple(tree for tree, _ in taken), math.prod(weight for _, weight in taken)


def automaton_of(forests: Sequence[tuple[Forest, float]]) -> TreeAutomaton:
    """Return an automaton of the trees of some weighted forests. Its states are numbers."""
    queue = list(dict.fromkeys(forest for forest, _ in forests))
    states = {forest: state for state, forest in enumerate(queue)}
    rules = []
    for forest in queue:  # it grows as new ones turn up
        for label, children, weight, _ in forest.choices:
            for child in children:
                if states.setdefault(child, len(queue)) == len(queue):
                    queue.append(child)
            rules.append(Rule(states[forest], label, tuple(states[child] for child in children), weight))
    finals: dict[Hashable, float] = {}
    for forest, weight in forests:
        finals[states[forest]] = finals.get(states[forest], 0) + weight
    return TreeAutomaton(rules, finals).trimmed()
