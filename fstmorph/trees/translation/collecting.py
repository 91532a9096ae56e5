"""Counting the rules of a whole corpus. A sentence has a hundred or so, so they are kept as columns of numbers."""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate, chain, compress, count
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, are_first, offsets, sizes_of
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import MOST_GAPS, Cut, decoding_cuts, frontier_of
from fstmorph.trees.translation.table import GAP, LOOSE, NO_LABEL, RULE_FEATURES, Table
from fstmorph.trees.tree import Tree, escaped

MOST_TARGETS, MOST_VARIANTS, WORD_TARGETS = 24, 80, 4
SHORT_SOURCE = 3  # a longer rule with variables must be seen twice
COUNTING_SHARE = 0.7  # of the progress bar
TWO_PARTS, ONE_WORD, NO_WORD = range(3)  # the first shapes
KEY = 1 << 32
Symbols = tuple[int, ...]


def numbering(*firsts: Any) -> defaultdict[Any, int]:
    numbers: defaultdict[Any, int] = defaultdict(count(len(firsts)).__next__)
    return numbers | dict(zip(firsts, count(), strict=False))


class Numbered(NamedTuple):
    pair: Pair
    source: list[int]
    target: list[int]


class _Rules(NamedTuple):
    """By rule: the numbers of its sides, its count, its best two word scores, and its first use."""

    sources: Ints
    targets: Ints
    counts: Floats
    scores: Floats
    firsts: Ints


class Collector:
    """A use is one rule at one place. After the corpus's uses come those of the rules for single words."""

    def __init__(self, corpus: Sequence[Numbered]) -> None:
        self._corpus, self._links = corpus, Counter(link for own in corpus for link in _word_pairs(own))
        self._totals: tuple[Counter[int], Counter[int]] = Counter(), Counter()
        for (source, target), seen in self._links.items():
            self._totals[0][source] += seen
            self._totals[1][target] += seen
        self.shapes = numbering("_ _", f"({LOOSE} _)", "")
        self._names, self._sources, self._targets = numbering(LOOSE), numbering(), numbering()
        self._labels = numbering()  # of a variant's root and variables

    def best_words(self) -> dict[int, int]:
        return {source: target for (source, target), _ in reversed(self._links.most_common()) if source and target}

    def table(self, report: Callable[[float], None]) -> Table:
        rules, use_rules, use_labels = self._counted(lambda done: report(COUNTING_SHARE * done))
        kept, sources, targets = self._best(rules), list(self._sources), list(self._targets)
        arcs, states = _trie([sources[own] for own in rules.sources[kept].tolist()])
        kept, places = kept[np.argsort(states, kind="stable")], np.full(len(rules.counts), -1)
        places[kept], seen = np.arange(len(kept)), rules.counts[kept]
        sizes, labels, shares, uses = self._variants(places[use_rules], use_labels)
        shapes = self._shapes(set(uses), lambda done: report(COUNTING_SHARE + (1 - COUNTING_SHARE) * done))
        given = (np.log(seen / np.bincount(own, rules.counts)[own[kept]]) for own in (rules.sources, rules.targets))
        features = np.column_stack([*given, rules.scores[kept], 1 / seen.clip(1)])
        sides = [targets[own] for own in rules.targets[kept].tolist()]
        loose = (ONE_WORD if targets[own] else NO_WORD for own in rules.targets[use_rules[uses]].tolist())
        sides[:0] = (-1, -2), (0,)  # GLUE and COPY go first, with one variant each, at the trie's root
        return Table(
            arcs,
            offsets(np.bincount(np.append([0, 0], states))).astype(np.int32),
            offsets(sizes_of(sides)).astype(np.int32),
            np.fromiter(chain.from_iterable(sides), np.int32),
            np.vstack([np.zeros((2, len(RULE_FEATURES))), features]).astype(np.float32),
            offsets(np.append([1, 1], sizes)).astype(np.int32),
            np.vstack([np.full((2, 1 + MOST_GAPS), NO_LABEL), labels]).astype(np.int16),
            np.append([0, 0], np.log(shares)).astype(np.float32),
            np.array([TWO_PARTS, ONE_WORD, *map(shapes.get, uses, loose)], np.int32),
        )

    def _counted(self, report: Callable[[float], None]) -> tuple[_Rules, Ints, Ints]:
        """The rules, and each use's rule and labels."""
        keys, labels, scores = array("q"), array("q"), array("d")
        for own in self._sentences(report):
            for key, names, ahead, back in self._uses(own):
                keys.append(key)
                labels.append(self._labels[names])
                scores.extend((ahead, back))
        words = list(self._word_rules())
        words = list(compress(words, ~np.isin([own[0] for own in words], keys)))
        counts = np.append(np.ones(len(keys)), [own[1] for own in words])
        for key, _, ahead, back in words:
            keys.append(key)
            labels.append(self._labels[NO_LABEL,])
            scores.extend((ahead, back))
        distinct, firsts, rules = np.unique(keys, return_index=True, return_inverse=True)
        np.maximum.at(best := np.full((len(distinct), 2), -np.inf), rules, np.reshape(scores, (-1, 2)))
        sources, targets = np.divmod(distinct, KEY)
        return (
            _Rules(sources, targets, np.bincount(rules, counts).astype(float), best, firsts),
            rules,
            np.asarray(labels),
        )

    def _best(self, rules: _Rules) -> Ints:
        """Each source side's rules, the best first."""
        is_safe = np.array([GAP not in own or len(own) <= SHORT_SOURCE for own in self._sources])
        order = np.lexsort((rules.firsts, -np.log(rules.counts) - rules.scores[:, 0] / 2, rules.sources))
        order = order[((rules.counts > 1) | is_safe[rules.sources])[order]]
        return np.asarray(order[are_first(rules.sources[order], MOST_TARGETS)])

    def _variants(self, use_places: Ints, use_labels: Ints) -> tuple[Ints, Ints, Floats, list[int]]:
        """How many each kept rule has, and each one's labels, share and first use. A dropped rule's place is -1."""
        names = np.array([(*own, *[NO_LABEL] * MOST_GAPS)[: 1 + MOST_GAPS] for own in self._labels])
        uses = np.flatnonzero(use_places >= 0)
        _, firsts, counts = np.unique(use_places[uses] * KEY + use_labels[uses], True, return_counts=True)
        places, labels = use_places[uses[firsts]], names[use_labels[uses[firsts]]]
        order = np.lexsort((*-labels.T[::-1], -counts, places))
        order = order[are_first(places[order], MOST_VARIANTS)]
        places, counts = places[order], counts[order]
        shares = counts / np.bincount(places, counts)[places]
        return np.bincount(places), labels[order], shares, uses[firsts[order]].tolist()

    def _shapes(self, uses: set[int], report: Callable[[float], None]) -> dict[int, int]:
        """Most rules are dropped, so their trees are written out only now, in a second pass."""
        cuts = (cut for own in self._sentences(report) for cut in decoding_cuts(frontier_of(own.pair)))
        return {use: self.shapes[_shape(cut)] for use, cut in enumerate(cuts) if use in uses}

    def _sentences(self, report: Callable[[float], None]) -> Iterator[Numbered]:
        for number, own in enumerate(self._corpus):
            if number % 100 == 0:
                report(number / len(self._corpus))
            yield own

    def _key(self, source: Iterable[int], target: Iterable[int]) -> int:
        return self._sources[tuple(source)] * KEY + self._targets[tuple(target)]

    def _word_scores(self, own: Numbered, side: int) -> list[float]:
        """Running sums over the other side's words of log p(word | those of this side that it is linked to)."""
        given, words = (own.source, own.target) if side == 0 else (own.target, own.source)
        partners: list[list[int]] = [[] for _ in words]
        for link in own.pair.links:
            partners[link[1 - side]].append(given[link[side]])
        shares = (
            [
                self._links[(word, other) if side else (other, word)] / self._totals[side][other]
                for other in others or [0]
            ]
            for word, others in zip(words, partners, strict=True)
        )
        return [0.0, *accumulate(math.log(sum(share) / len(share)) for share in shares)]

    def _uses(self, own: Numbered) -> Iterator[tuple[int, Symbols, float, float]]:
        (forward, backward), names = (self._word_scores(own, side) for side in (0, 1)), self._names
        for root, gaps in decoding_cuts(frontier_of(own.pair)):
            source, target = own.source[root.first : root.last], own.target[root.start : root.stop]
            ahead, back = forward[root.stop] - forward[root.start], backward[root.last] - backward[root.first]
            for gap in reversed(gaps):
                source[gap.first - root.first : gap.last - root.first] = [GAP]
                ahead, back = (
                    ahead - forward[gap.stop] + forward[gap.start],
                    back - backward[gap.last] + backward[gap.first],
                )
            for start, stop, number in sorted([(gap.start, gap.stop, at) for at, gap in enumerate(gaps)], reverse=True):
                target[start - root.start : stop - root.start] = [-1 - number]
            labels = names[root.node.label], *[names[gap.node.label] for gap in gaps]
            yield self._key(source, target), labels, ahead, back

    def _word_rules(self) -> Iterator[tuple[int, float, float, float]]:
        """Each source word can stand alone too, or be left out, as its links have it. So every sentence has a way."""
        taken: Counter[int] = Counter()
        for (source, target), seen in self._links.most_common():
            taken[source] += 1
            if source and taken[source] <= WORD_TARGETS:
                ahead, back = math.log(seen / self._totals[0][source]), math.log(seen / self._totals[1][target])
                yield self._key([source], [target] * bool(target)), seen / 2, ahead, back


def _word_pairs(own: Numbered) -> Iterable[tuple[int, int]]:
    """A word with no link pairs with 0."""
    yield from ((own.source[source], own.target[target]) for source, target in own.pair.links)
    sources, targets = ({link[side] for link in own.pair.links} for side in (0, 1))
    yield from ((word, 0) for at, word in enumerate(own.source) if at not in sources)
    yield from ((0, word) for at, word in enumerate(own.target) if at not in targets)


def _shape(cut: Cut) -> str:
    """The rule's tree in brackets, with _ for each word and variable."""
    gaps = {id(own.node) for own in cut[1]}

    def shape(node: Tree | str) -> str:
        return (
            "_"
            if isinstance(node, str) or id(node) in gaps
            else f"({escaped(node.label)} {' '.join(map(shape, node.children))})"
        )

    return shape(cut[0].node)


def _trie(sources: Sequence[Symbols]) -> tuple[Ints, Ints]:
    """Its arcs, and the state of each. Sorted by length and then by symbols, states come in the order of their arcs."""
    starts = {source[:length] for source in set(sources) for length in range(len(source) + 1)}
    paths = sorted(starts, key=lambda own: (len(own), own))
    states = dict(zip(paths, count(), strict=False))
    arcs = [states[own[:-1]] * KEY + own[-1] for own in paths[1:]]
    return np.array(arcs, np.int64), np.array([states[own] for own in sources], np.int64)
