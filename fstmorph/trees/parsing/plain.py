"""The plain grammar: the productions of a treebank, each weighted by its share among those with its left side.

This is a weighted local tree grammar, or PCFG, and its best tree is found exactly. A production may have any number of
children, so the right sides are kept in a trie. NP -> DT NN and NP -> DT JJ NN share the state for DT, and the chart
extends a state by one child at a time.
"""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Arrays, Floats, Ints, kernel, offsets
from fstmorph.trees.derivations import Rule
from fstmorph.trees.parsing.lexicon import TagLexicon, TagScores, spelling
from fstmorph.trees.tree import Tree

NO_PRODUCTION = -1  # in place of a production's number, where the label is a word's tag


class Production(NamedTuple):
    """A node's label, and the labels of its children."""

    left: str
    right: tuple[str, ...]


class _Constituent(NamedTuple):
    """A label over a span of words."""

    label: str
    start: int
    stop: int


class _Trie(NamedTuple):
    """The productions' right sides. State n stands for label n alone, and the states after the labels for longer ones.

    Arcs and endings are sorted by state, and those of state n are the rows from `starts[n]` to `starts[n + 1]`.
    """

    arc_starts: Ints
    arcs: Ints  # rows of a state, a child's label, and the next state
    ending_starts: Ints
    endings: Ints  # rows of a state, and the left side and the number of a production that ends there
    scores: Floats  # each production's log probability


class PlainGrammar:
    """Counts of productions and of root labels, with the lexicon for the words.

    `finals` has each root label's probability.
    """

    def __init__(self, counts: Mapping[Production, int], roots: Mapping[str, int], lexicon: TagLexicon) -> None:
        self._counts = counts
        self._productions = list(counts)
        self._roots = roots
        self._lexicon = lexicon
        self._label_totals: Counter[str] = Counter()  # as a phrase and as a tag
        for production, count in counts.items():
            self._label_totals[production.left] += count
        self._label_totals.update(lexicon.tag_totals)
        self._label_numbers = {label: number for number, label in enumerate(self._label_totals)}
        tree_count = sum(roots.values())
        self.finals = {label: count / tree_count for label, count in roots.items()}

    @staticmethod
    def learn(trees: Sequence[Tree], lexicon: TagLexicon) -> "PlainGrammar":
        """Count the productions and the roots of the trees."""
        counts: Counter[Production] = Counter()
        for tree in trees:
            for node in tree.nodes():
                if not node.is_tag:
                    right = tuple(child.label for child in node.children if isinstance(child, Tree))
                    counts[Production(node.label, right)] += 1
        return PlainGrammar(counts, Counter(tree.label for tree in trees), lexicon)

    def _probability(self, production: Production) -> float:
        return self._counts[production] / self._label_totals[production.left]

    def lattices(self, words: Sequence[str]) -> list[list[TagScores]]:
        """Return the tag lattices to try in turn.

        In the first, a word of the treebank has only the tags that it has there. The second is smoothed throughout.
        """
        smoothed = self._lexicon.lattice(words)
        strict = list(smoothed)
        for position, word in enumerate(words):
            if tag_counts := self._lexicon.counts.get(spelling(word)):
                strict[position] = {tag: math.log(count / self._label_totals[tag]) for tag, count in tag_counts.items()}
        return [strict, smoothed]

    def rules(self, words: Sequence[str]) -> list[Rule]:
        """Return the grammar as the rules of a tree automaton, with word rules for just these words.

        A node's state is its label. A word's state is a tuple of the word, so that no label can be taken for it.
        """
        rules = [
            Rule(production.left, production.left, production.right, self._probability(production))
            for production in self._productions
        ]
        strict, _ = self.lattices(words)
        tags_by_word = dict(zip(words, strict, strict=True))
        for word, tag_scores in tags_by_word.items():
            rules += [Rule(tag, tag, ((word,),), math.exp(score)) for tag, score in tag_scores.items()]
        return rules + [Rule((word,), word) for word in tags_by_word]

    @cached_property
    def _trie(self) -> _Trie:
        """The trie of the productions' right sides, which is built when it is first needed.

        A right side starts in the state of its first label, and each further label is an arc. The production is listed
        as an ending of the state that this leads to.
        """
        numbers = self._label_numbers
        next_states: dict[tuple[int, int], int] = {}  # by state and label
        endings = []
        for number, production in enumerate(self._productions):
            state = numbers[production.right[0]]
            for label in production.right[1:]:
                state = next_states.setdefault((state, numbers[label]), len(numbers) + len(next_states))
            endings.append((state, numbers[production.left], number))
        arcs = [(state, label, next_state) for (state, label), next_state in next_states.items()]
        state_count = len(numbers) + len(next_states)
        scores = np.log([self._probability(production) for production in self._productions])
        return _Trie(*_rows_by_state(arcs, state_count), *_rows_by_state(endings, state_count), scores)

    def parse(self, words: Sequence[str], lattice: Sequence[TagScores]) -> tuple[Tree, float] | None:
        """Return the best tree over a lattice and its log probability, or None if there is no tree."""
        numbers = self._label_numbers
        chart = np.full((len(words), len(words) + 1, len(numbers)), -np.inf)
        for position, tag_scores in enumerate(lattice):
            chart[position, position + 1, [numbers[tag] for tag in tag_scores]] = list(tag_scores.values())
        best_productions = np.full(chart.shape, NO_PRODUCTION, np.int32)
        _fill_chart(self._trie, chart, best_productions)

        whole_sentence = chart[0, len(words)]
        scores = {label: whole_sentence[numbers[label]] + math.log(share) for label, share in self.finals.items()}
        root_label = max(scores, key=lambda label: scores[label])
        if scores[root_label] == -np.inf:
            return None
        tree = self._best_tree(_Constituent(root_label, 0, len(words)), words, chart, best_productions)
        return tree, float(scores[root_label])

    def _best_tree(self, root: _Constituent, words: Sequence[str], chart: Floats, best_productions: Ints) -> Tree:
        """Read a constituent's best tree off a full chart."""
        top_down = [root]
        children: dict[_Constituent, list[_Constituent]] = {}
        for node in top_down:  # the list grows as it is read
            number = best_productions[node.start, node.stop, self._label_numbers[node.label]]
            if number != NO_PRODUCTION:
                children[node] = self._best_children(node, self._productions[number].right, chart)
                top_down += children[node]
        trees: dict[_Constituent, Tree] = {}
        for node in reversed(top_down):
            if node in children:
                trees[node] = Tree(node.label, tuple(trees[child] for child in children[node]))
            else:
                trees[node] = Tree(node.label, (words[node.start],))
        return trees[root]

    def _best_children(self, parent: _Constituent, labels: Sequence[str], chart: Floats) -> list[_Constituent]:
        """Divide a constituent's words among children with these labels, in the way that scores best.

        The spans are found again here so that the chart needs no pointers to them.
        """
        start, stop = parent.start, parent.stop
        # Both are indexed by where a child stops, counted from `start`.
        scores_so_far = chart[start, start : stop + 1, self._label_numbers[labels[0]]]
        best_starts = []
        for label in labels[1:]:
            by_span = scores_so_far[:-1, None] + chart[start:stop, start : stop + 1, self._label_numbers[label]]
            scores_so_far = by_span.max(0)
            best_starts.append(by_span.argmax(0))
        children = []
        child_stop = stop
        for label in reversed(labels):
            child_start = start + int(best_starts.pop()[child_stop - start]) if best_starts else start
            children.append(_Constituent(label, child_start, child_stop))
            child_stop = child_start
        return children[::-1]

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the JSON that a model folder keeps. This grammar has no arrays."""
        productions = [([production.left, *production.right], count) for production, count in self._counts.items()]
        return {"productions": productions, "roots": self._roots}, {}

    @staticmethod
    def from_data(settings: Mapping[str, Any], _: Arrays, lexicon: TagLexicon) -> "PlainGrammar":
        """Rebuild a grammar from what `to_data` gave."""
        counts = {Production(left, tuple(right)): count for (left, *right), count in settings["productions"]}
        return PlainGrammar(counts, settings["roots"], lexicon)


def _rows_by_state(rows: Sequence[tuple[int, int, int]], state_count: int) -> tuple[Ints, Ints]:
    """Sort rows that begin with a state. Return where each state's rows start, and the rows."""
    table = np.array(sorted(rows), np.int64).reshape(-1, 3)
    return offsets(np.bincount(table[:, 0], minlength=state_count)), table


@kernel
def _fill_chart(trie: _Trie, chart: Floats, best_productions: Ints) -> None:
    """Fill in each constituent's best score and the production that gives it, by [start, stop, label].

    `chart` comes with the tags' scores. Starts go from right to left, so all that may follow a span is done before it.
    """
    length, _, label_count = chart.shape
    # By [stop, state], the best score of a right side's beginning. It is kept for just one start at a time.
    prefixes = np.empty((length + 1, len(trie.arc_starts) - 1))
    for start in range(length - 1, -1, -1):
        prefixes[start + 1 :] = -np.inf
        for stop in range(start + 1, length + 1):
            _complete_productions(trie, prefixes[stop], chart[start, stop], best_productions[start, stop])
            prefixes[stop, :label_count] = chart[start, stop]
            if stop < length:
                _extend_prefixes(trie.arc_starts, trie.arcs, prefixes, stop, chart)


@kernel
def _complete_productions(trie: _Trie, prefixes: Floats, cell: Floats, best_productions: Ints) -> None:
    """Score the labels of one span by the productions whose whole right side covers it.

    The longer productions are tried once, and the unary ones until no label gains.
    """
    _, _, ending_starts, endings, scores = trie
    label_count = len(cell)
    ending_count = len(endings)
    has_gained = True
    while has_gained:
        has_gained = False
        for ending in range(ending_count - 1, -1, -1):
            state, label, production = endings[ending, 0], endings[ending, 1], endings[ending, 2]
            is_unary = state < label_count
            score = (cell[state] if is_unary else prefixes[state]) + scores[production]
            if score > cell[label]:
                cell[label] = score
                best_productions[label] = production
                has_gained = True
        ending_count = int(ending_starts[label_count])  # the unary ones come first


@kernel
def _extend_prefixes(arc_starts: Ints, arcs: Ints, prefixes: Floats, stop: int, chart: Floats) -> None:
    """Extend each beginning of a right side that ends at `stop` by a child that starts there."""
    for state in range(prefixes.shape[1]):
        score = prefixes[stop, state]
        if score == -np.inf:
            continue
        for arc in range(arc_starts[state], arc_starts[state + 1]):
            label, next_state = arcs[arc, 1], arcs[arc, 2]
            for child_stop in range(stop + 1, len(prefixes)):
                extended = score + chart[stop, child_stop, label]
                prefixes[child_stop, next_state] = max(prefixes[child_stop, next_state], extended)
