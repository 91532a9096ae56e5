"""The binary grammar whose symbols the latent states refine, and the way from trees to it and back.

A node with many children grows from the left under one helper symbol. (NP (DT the) (JJ old) (NN dog)) becomes

    @NP -> #DT #JJ
    +NP -> @NP #NN

A chain of only children is one unary rule, which remembers the labels that usually stood between its ends. So a
wrapper such as ROOT is no symbol: it stands between the ends of `top -> +S`.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, cast

import numpy as np

from fstmorph.runtime.kernels import Ints
from fstmorph.trees.brackets import WRAPPERS
from fstmorph.trees.parsing.forest import NO_RULE, NO_WORD, NOTHING, RULE, TOP, Forest
from fstmorph.trees.tree import Tree

# A symbol's name is one of these marks, and then a label.
TAG = "#"
PHRASE = "+"
HELPER = "@"

NOTHING_NAME = "nothing"
TOP_NAME = "top"


@dataclass(frozen=True, eq=False)
class Backbone:
    """Symbols and rules, with no weights."""

    symbols: list[str]
    rules: Ints  # [rules, 3], the head, left and right symbols
    between: Mapping[int, Sequence[str]]  # by unary rule, the labels between its ends, from the bottom up

    @staticmethod
    def learn(groups: Sequence[Sequence[Tree]]) -> tuple["Backbone", list[Forest]]:
        """Return the backbone of some groups of trees, and each group as a forest.

        The positions of the words are counted through all the groups.
        """
        binarizer = _Binarizer()
        forests = [binarizer.forest(trees) for trees in groups]
        between = {rule: max(chains, key=lambda chain: chains[chain]) for rule, chains in binarizer.chains.items()}
        return Backbone(list(binarizer.symbols), np.array(list(binarizer.rules)), between), forests

    def tree(self, forest: Forest, best_edges: Ints, words: Sequence[str]) -> Tree:
        """Return the tree that each item's best edge gives, with the treebank's labels and no helpers."""
        top_down = [forest.root]
        for item in top_down:  # the list grows as it is read
            if forest.positions[item] == NO_WORD:
                _, left, right, _ = forest.edges[best_edges[item]].tolist()
                top_down += [child for child in (left, right) if child != NOTHING]

        subtrees: dict[int, list[Tree]] = {NOTHING: []}  # a helper gives several
        for item in reversed(top_down):
            name = self.symbols[forest.symbols[item]]
            mark, label = name[0], name[1:]
            if forest.positions[item] != NO_WORD:
                subtrees[item] = [Tree(label, (words[forest.positions[item]],))]
                continue
            _, left, right, rule = forest.edges[best_edges[item]].tolist()
            nodes = subtrees[left] + subtrees[right]
            for label_between in self.between.get(rule, ()):
                nodes = [Tree(label_between, tuple(nodes))]
            if mark == PHRASE and rule != NO_RULE:
                nodes = [Tree(label, tuple(nodes))]
            subtrees[item] = nodes
        tree, *_ = subtrees[forest.root]
        return tree

    def to_json(self) -> dict[str, Any]:
        return {"symbols": self.symbols, "rules": self.rules.tolist(), "between": list(self.between.items())}

    @staticmethod
    def from_json(data: Mapping[str, Any]) -> "Backbone":
        return Backbone(data["symbols"], np.array(data["rules"]), dict(data["between"]))


class _Binarizer:
    """Turns trees into forests, and numbers the symbols and rules as it meets them.

    Each `_add` method adds to the forest in hand, and returns the item at the top of what it added.
    """

    def __init__(self) -> None:
        self.symbols = {NOTHING_NAME: NOTHING, TOP_NAME: TOP}
        self.rules: dict[tuple[int, int, int], int] = {}
        # By unary rule, how often each chain of labels stood between its ends.
        self.chains: defaultdict[int, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self._word_count = 0

    def forest(self, trees: Sequence[Tree]) -> Forest:
        """Return one forest that holds all these trees."""
        self._item_symbols = [NOTHING]
        self._item_positions = [NO_WORD]
        self._edges: list[tuple[int, int, int, int]] = []
        for tree in trees:
            if tree.label in WRAPPERS and (wrapped := _only_subtree(tree)):
                self._add_unary(TOP_NAME, self._add_tree(wrapped), between=(tree.label,))
            else:
                self._add_unary(TOP_NAME, self._add_tree(tree), between=())
        return Forest(np.array(self._item_symbols), np.array(self._item_positions), np.array(self._edges))

    def _add_tree(self, node: Tree) -> int:
        """Add a subtree. A chain of only children becomes one unary rule, from its top to its bottom."""
        chain = []  # the labels over only children, from the top down
        while child := _only_subtree(node):
            chain.append(node.label)
            node = child
        item = self._add_tag(node) if node.is_tag else self._add_phrase(node)
        if not chain:
            return item
        top, *between = chain
        return self._add_unary(PHRASE + top, item, tuple(reversed(between)))

    def _add_tag(self, node: Tree) -> int:
        item = self._add_item(TAG + node.label, self._word_count)
        self._word_count += 1
        return item

    def _add_phrase(self, node: Tree) -> int:
        """Join a node's children from the left, under helpers until the last one joins."""
        first, *middle, last = cast(tuple[Tree, ...], node.children)
        item = self._add_tree(first)
        for child in middle:
            item = self._add_edge(HELPER + node.label, item, self._add_tree(child))
        return self._add_edge(PHRASE + node.label, item, self._add_tree(last))

    def _add_unary(self, name: str, child: int, between: tuple[str, ...]) -> int:
        item = self._add_edge(name, child, NOTHING)
        rule = self._edges[-1][RULE]
        self.chains[rule][between] += 1
        return item

    def _add_edge(self, name: str, left: int, right: int) -> int:
        """Add an item with this symbol over two others, and number its rule if that is new."""
        head = self._add_item(name, NO_WORD)
        symbols = self._item_symbols
        rule = self.rules.setdefault((symbols[head], symbols[left], symbols[right]), len(self.rules))
        self._edges.append((head, left, right, rule))
        return head

    def _add_item(self, name: str, position: int) -> int:
        self._item_symbols.append(self.symbols.setdefault(name, len(self.symbols)))
        self._item_positions.append(position)
        return len(self._item_symbols) - 1


def _only_subtree(node: Tree) -> Tree | None:
    """Return a node's child if it has just one, and that isn't a word."""
    if len(node.children) == 1 and isinstance(node.children[0], Tree):
        return node.children[0]
    return None
