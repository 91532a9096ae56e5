"""The rules of Galley, Hopkins, Knight and Marcu 2004, and some that are composed of them (Galley et al. 2006).

A node is on the frontier if no source word between its own belongs to a word outside it. A rule is the part of the
tree from one frontier node down to others, which are its variables, with the source words that are left over.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, combinations
from typing import NamedTuple

from fstmorph.trees.transducers.rules import Node, Pattern, TreeRule, Variable
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.tree import Tree

STATE, HELPER = "q", "@"
MOST_SOURCE, MOST_TARGET, MOST_GAPS = 5, 9, 3


class Frontier(NamedTuple):
    """A node with its source words, and then its target words."""

    first: int
    last: int
    start: int
    stop: int
    node: Tree


Cut = tuple[Frontier, Sequence[Frontier]]  # a rule's root, and its variables in the source's order


def binarized(tree: Tree) -> Tree:
    """From the right, under helpers such as @NP, so that a part of a flat phrase can be a rule."""
    children = [binarized(own) if isinstance(own, Tree) else own for own in tree.children]
    while len(children) > 2:
        children[-2:] = [Tree(HELPER + tree.label, tuple(children[-2:]))]
    return Tree(tree.label, tuple(children))


def frontier_of(pair: Pair) -> list[tuple[Frontier, int]]:
    """Each node after those below it, with the place of the first of those. The root has all the source words."""
    spans, linked = pair.tree.spans(), [0] * len(pair.words)
    by_target: list[list[int]] = [[] for _ in range(spans[-1][2])]
    for source, target in pair.links:
        by_target[target].append(source)
        linked[source] += 1
    before, found = [0, *accumulate(linked)], list[tuple[Frontier, int]]()
    for node, start, stop in spans:
        own = [source for sources in by_target[start:stop] for source in sources]
        first, last = (0, len(linked)) if node is pair.tree else (min(own, default=0), max(own, default=-1) + 1)
        if node is pair.tree or (own and before[last] - before[first] == len(own)):
            lowest = len(found)
            while lowest and found[lowest - 1][0].start >= start:
                lowest = found[lowest - 1][1]
            found.append((Frontier(first, last, start, stop, node), lowest))
    return found


def minimal_cuts(frontier: Sequence[tuple[Frontier, int]]) -> Iterator[Cut]:
    for at, (root, lowest) in enumerate(frontier):
        below = []
        while at > lowest:
            own, at = frontier[at - 1]
            below.append(own)
        yield root, sorted(below)


def decoding_cuts(frontier: Sequence[tuple[Frontier, int]]) -> Iterator[Cut]:
    """The small ones: minimal rules, and composed ones with at most two variables that the source keeps apart."""
    for at, ((root, lowest), (_, minimal)) in enumerate(zip(frontier, minimal_cuts(frontier), strict=True)):
        width, length = root.last - root.first, root.stop - root.start
        below = [
            (own, own.last - own.first - 1, own.stop - own.start - 1)
            for own, _ in frontier[lowest:at]
            if own.last - own.first < width
        ]
        cuts: list[Sequence[Frontier]] = [[]] * (0 < width <= MOST_SOURCE and length <= MOST_TARGET)
        cuts += [[own] for own, saved, shed in below if width - saved <= MOST_SOURCE and length - shed <= MOST_TARGET]
        cuts += [
            sorted((one, two))
            for (one, saved, shed), (two, more, others) in combinations(below, 2)
            if width - saved - more <= MOST_SOURCE
            and length - shed - others <= MOST_TARGET
            and (one.last < two.first or two.last < one.first)
        ]
        is_small = width - sum(own.last - own.first - 1 for own in minimal) <= MOST_SOURCE
        if (
            1 < len(minimal) <= MOST_GAPS
            and is_small
            and length - sum(own.stop - own.start - 1 for own in minimal) <= MOST_TARGET
            and not any(
                len(own) == len(minimal) and all(a is b for a, b in zip(own, minimal, strict=True)) for own in cuts
            )
        ):
            cuts.append(minimal)
        yield from ((root, own) for own in cuts)


def minimal_rules(pair: Pair) -> list[TreeRule]:
    """As a transducer's, from the target tree to the source words. Together they derive the pair."""
    return [_as_rule(root, below, pair.words) for root, below in minimal_cuts(frontier_of(pair))]


def _as_rule(root: Frontier, below: Sequence[Frontier], words: Sequence[str]) -> TreeRule:
    names = {id(own.node): str(number) for number, own in enumerate(below)}

    def pattern(node: Tree | str) -> Pattern:
        if isinstance(node, str):
            return node
        return Variable(names[id(node)], (node.label,)) if id(node) in names else fragment(node)

    def fragment(node: Tree) -> Node:
        return Node((node.label,), tuple(map(pattern, node.children)))

    right, at = list[Pattern](), root.first
    for own in below:
        right, at = [*right, *words[at : own.first], Variable(names[id(own.node)], state=STATE)], own.last
    return TreeRule(STATE, fragment(root.node), (*right, *words[at : root.last]))
