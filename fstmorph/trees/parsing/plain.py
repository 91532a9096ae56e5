"""The weighted local tree grammar: productions read off a treebank, normalised by their left side.

Its best tree is found exactly. Right sides share their beginnings in a trie, whose states the chart extends.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from fstmorph.runtime.kernels import Arrays, Floats, Ints, kernel, offsets
from fstmorph.trees.derivations import Rule
from fstmorph.trees.parsing.lexicon import Choices, Lexicon, spelling
from fstmorph.trees.tree import Tree

Production = tuple[str, ...]  # the left side, and then the right


class PlainGrammar:
    def __init__(self, productions: Mapping[Production, int], roots: Mapping[str, int], lexicon: Lexicon) -> None:
        self._productions, self._roots, self._lexicon = productions, roots, lexicon
        self._totals: Counter[str] = Counter()
        for own in (*({production[0]: count} for production, count in productions.items()), *lexicon.counts.values()):
            self._totals.update(own)
        self._numbers = {label: number for number, label in enumerate(self._totals)}
        self._listed = list(productions)
        self.finals = {label: count / sum(roots.values()) for label, count in roots.items()}

    @staticmethod
    def learn(trees: Sequence[Tree], lexicon: Lexicon) -> "PlainGrammar":
        phrases = (node for tree in trees for node in tree.nodes() if not node.is_tag)
        productions = Counter((node.label, *(own.label for own in _subtrees(node))) for node in phrases)
        return PlainGrammar(productions, Counter(tree.label for tree in trees), lexicon)

    def lattices(self, words: Sequence[str]) -> Iterable[list[Choices]]:
        """First with just the treebank's tags for the words that it has. Then, if that has no parse, smoothed."""
        smoothed, counts = self._lexicon.lattice(words), self._lexicon.counts
        yield [
            {tag: math.log(count / self._totals[tag]) for tag, count in counts.get(spelling(word), {}).items()} or own
            for word, own in zip(words, smoothed, strict=True)
        ]
        yield smoothed

    def rules(self, words: Sequence[str]) -> list[Rule]:
        """As a tree automaton, whose states are the labels, and for each word a tuple of it."""
        choices = dict(zip(words, next(iter(self.lattices(words))), strict=True))
        return [
            *(Rule(own[0], own[0], own[1:], count / self._totals[own[0]]) for own, count in self._productions.items()),
            *(
                Rule(tag, tag, ((word,),), math.exp(score))
                for word, own in choices.items()
                for tag, score in own.items()
            ),
            *(Rule((word,), word) for word in choices),
        ]

    @cached_property
    def _tables(self) -> tuple[Any, ...]:
        """The trie's first states are the labels. Arcs, and the productions that end in a state, are rows by state."""
        arcs: dict[tuple[int, int], int] = {}
        ends = []
        for number, (left, first, *rest) in enumerate(self._listed):
            state = self._numbers[first]
            for label in rest:
                state = arcs.setdefault((state, self._numbers[label]), len(self._numbers) + len(arcs))
            ends.append((state, self._numbers[left], number))
        states = len(self._numbers) + len(arcs)
        steps, endings = (
            np.array(sorted(own), np.int64).reshape(-1, 3) for own in ([(*arc, to) for arc, to in arcs.items()], ends)
        )
        scores = np.log([self._productions[own] / self._totals[own[0]] for own in self._listed])
        return (
            *(offsets(np.bincount(own[:, 0], minlength=states)) for own in (steps, endings)),
            steps,
            endings,
            scores,
        )

    def parse(self, words: Sequence[str], lattice: Sequence[Choices]) -> tuple[Tree, float] | None:
        """With the logarithm of its probability."""
        chart = np.full((len(words), len(words) + 1, len(self._numbers)), -np.inf)
        for at, choices in enumerate(lattice):
            chart[at, at + 1, [self._numbers[tag] for tag in choices]] = list(choices.values())
        made = np.full(chart.shape, -1, np.int32)
        _fill_chart(self._tables, chart, made)
        scores = {label: chart[0, -1, self._numbers[label]] + math.log(own) for label, own in self.finals.items()}
        if scores[root := max(scores, key=scores.__getitem__)] == -np.inf:
            return None
        nodes, trees = [(root, 0, len(words))], dict[tuple[str, int, int], Tree]()
        children = {}
        for node in nodes:
            production = made[node[1], node[2], self._numbers[node[0]]]
            children[node] = self._children(self._listed[production][1:], *node[1:], chart) if production >= 0 else []
            nodes += children[node]
        for node in reversed(nodes):
            trees[node] = Tree(node[0], tuple(map(trees.__getitem__, children[node])) or (words[node[1]],))
        return trees[nodes[0]], float(scores[root])

    def _children(self, labels: Sequence[str], start: int, stop: int, chart: Floats) -> list[tuple[str, int, int]]:
        """Their best spans are found again here, so that the chart needs no pointers."""
        best, cuts = chart[start, start : stop + 1, self._numbers[labels[0]]], []
        for label in labels[1:]:
            totals = best[:-1, None] + chart[start:stop, start : stop + 1, self._numbers[label]]
            best = totals.max(0)
            cuts.append(totals.argmax(0))
        bounds = [stop]
        for own in reversed(cuts):
            bounds.insert(0, start + int(own[bounds[0] - start]))
        return list(zip(labels, [start, *bounds], bounds, strict=False))

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        return {"productions": list(self._productions.items()), "roots": self._roots}, {}

    @staticmethod
    def from_data(settings: Mapping[str, Any], _: Arrays, lexicon: Lexicon) -> "PlainGrammar":
        return PlainGrammar({tuple(own): count for own, count in settings["productions"]}, settings["roots"], lexicon)


def _subtrees(node: Tree) -> list[Tree]:
    return [own for own in node.children if isinstance(own, Tree)]


@kernel
def _fill_chart(tables: tuple[Ints, Ints, Ints, Ints, Floats], chart: Floats, made: Ints) -> None:
    """`chart` comes with the tags' scores. The trie's states are kept for just one start at a time."""
    step_starts, ending_starts, steps, endings, scores = tables
    length, _, labels = chart.shape
    prefixes = np.empty((length + 1, len(step_starts) - 1))
    for start in range(length - 1, -1, -1):
        prefixes[start + 1 :] = -np.inf
        for stop in range(start + 1, length + 1):
            here, cell = prefixes[stop], chart[start, stop]
            first, changed = len(endings), True
            while changed:  # the longer productions once, and the unary ones until nothing gains
                changed = False
                for ending in range(first - 1, -1, -1):
                    state, label, production = endings[ending, 0], endings[ending, 1], endings[ending, 2]
                    score = (cell[state] if state < labels else here[state]) + scores[production]
                    if score > cell[label]:
                        cell[label], made[start, stop, label], changed = score, production, True
                first = int(ending_starts[labels])
            here[:labels] = cell
            for state in range(len(here) if stop < length else 0):
                for step in range(step_starts[state], step_starts[state + 1] if here[state] > -np.inf else 0):
                    label, target = steps[step, 1], steps[step, 2]
                    for end in range(stop + 1, length + 1):
                        prefixes[end, target] = max(prefixes[end, target], here[state] + chart[stop, end, label])
