"""The binary grammar whose symbols the latent states refine, and the way from trees to it and back.

A node with many children grows from the left under one helper symbol, as NP over @NP and its last child. A chain of
only children is one unary rule, which remembers the labels that usually stood between.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from fstmorph.runtime.kernels import Ints
from fstmorph.trees.brackets import WRAPPERS
from fstmorph.trees.parsing.forest import HEAD, LEFT, NOTHING, RULE, SAME, TOP, Forest
from fstmorph.trees.tree import Tree

TAG, PHRASE, HELPER = "#", "+", "@"  # a symbol's name is one of these, and then a label


@dataclass(frozen=True, eq=False)
class Backbone:
    symbols: list[str]
    rules: Ints  # [rules, 3], the head, left and right symbols
    between: Mapping[int, Sequence[str]]  # by unary rule, from the bottom up

    @staticmethod
    def learn(groups: Sequence[Sequence[Tree]]) -> tuple["Backbone", list[Forest]]:
        """Also a forest for each group of trees. Its words are numbered through all groups."""
        builder = _Builder()
        forests = list(map(builder.forest, groups))
        between = {rule: own.most_common(1)[0][0] for rule, own in builder.chains.items()}
        return Backbone(list(builder.symbols), np.array(list(builder.rules)), between), forests

    def tree(self, forest: Forest, best: Ints, words: Sequence[str]) -> Tree:
        """By each item's best edge."""
        items, made = [int(forest.edges[-1, HEAD])], dict[int, list[Tree | str]]({0: []})
        for item in items:
            items += filter(None, forest.edges[best[item], LEFT:RULE].tolist()) if forest.words[item] < 0 else ()
        for item in reversed(items):
            name, (_, left, right, rule) = self.symbols[forest.symbols[item]], forest.edges[best[item]].tolist()
            if forest.words[item] >= 0:
                made[item] = [Tree(name[1:], (words[forest.words[item]],))]
                continue
            children = made[left] + made[right]
            for label in self.between.get(rule, ()):
                children = [Tree(label, tuple(children))]
            made[item] = [Tree(name[1:], tuple(children))] if name[0] == PHRASE and rule != SAME else children
        return cast(Tree, made[items[0]][0])

    def to_json(self) -> dict[str, Any]:
        return {"symbols": self.symbols, "rules": self.rules.tolist(), "between": list(self.between.items())}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Backbone":
        return Backbone(data["symbols"], np.array(data["rules"]), dict(data["between"]))


class _Builder:
    def __init__(self) -> None:
        self.symbols, self.rules = {"nothing": NOTHING, "top": TOP}, dict[tuple[int, int, int], int]()
        self.chains: defaultdict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self._words = 0

    def forest(self, trees: Sequence[Tree]) -> Forest:
        self._items, self._edges = [(NOTHING, -1)], list[tuple[int, int, int, int]]()
        for tree in trees:
            is_wrapped = tree.label in WRAPPERS and len(tree.children) == 1 and not tree.is_tag
            below = self._chain(cast(Tree, tree.children[0]) if is_wrapped else tree)
            self._unary("top", below, (tree.label,) * is_wrapped)
        symbols, words = np.array(self._items).T
        return Forest(symbols.copy(), words.copy(), np.array(self._edges))

    def _chain(self, node: Tree) -> int:
        labels = []
        while len(node.children) == 1 and isinstance(node.children[0], Tree):
            labels.append(node.label)
            node = node.children[0]
        if node.is_tag:
            item, self._words = self._item(TAG + node.label, self._words), self._words + 1
        else:
            item = self._chain(cast(Tree, node.children[0]))
            for number, child in enumerate(node.children[1:], 2):
                kind = PHRASE if number == len(node.children) else HELPER
                item = self._edge(kind + node.label, item, self._chain(cast(Tree, child)))
        return self._unary(PHRASE + labels[0], item, tuple(labels[:0:-1])) if labels else item

    def _unary(self, name: str, below: int, between: tuple[str, ...]) -> int:
        item = self._edge(name, below, 0)
        self.chains[self._edges[-1][RULE]][between] += 1
        return item

    def _item(self, name: str, word: int = -1) -> int:
        self._items.append((self.symbols.setdefault(name, len(self.symbols)), word))
        return len(self._items) - 1

    def _edge(self, name: str, left: int, right: int) -> int:
        head = self._item(name)
        rule = self._items[head][0], self._items[left][0], self._items[right][0]
        self._edges.append((head, left, right, self.rules.setdefault(rule, len(self.rules))))
        return head
