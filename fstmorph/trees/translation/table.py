"""The rules of a whole corpus, counted, and laid out for the decoder.

Source sides are paths in a trie, where every variable is one symbol. Each has its best few target sides, and each of
those its variants: the labels of its root and its variables, with the shape of its tree.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from itertools import accumulate, count
from typing import Any, NamedTuple

import numpy as np

from fstmorph.kernels import Floats, Ints, offsets, sizes_of
from fstmorph.trees.translation.corpus import Pair
from fstmorph.trees.translation.extraction import MOST_GAPS, Cut, decoding_cuts, frontier_of
from fstmorph.trees.tree import Tree, escaped

GAP = 0  # a source symbol. On the target side, the source's variable n is -1 - n
GLUE, COPY = range(2)  # the first rules: two parts side by side, and an unknown word
NO_LABEL, LOOSE = 0, "X"
MOST_TARGETS, MOST_VARIANTS, WORD_TARGETS = 24, 80, 4
RULE_FEATURES = ("target_given_source", "source_given_target", "words_given_source", "words_given_target", "rarity")
Sides = tuple[tuple[int, ...], tuple[int, ...]]


class Table(NamedTuple):
    """Trie state n + 1 is reached by `arcs[n]`, which is its parent times 2³² plus a symbol, and those are sorted."""

    arcs: Ints
    rule_starts: Ints  # by state
    target_starts: Ints  # by rule
    targets: Ints
    features: Floats  # [rules, RULE_FEATURES]
    variant_starts: Ints  # by rule
    labels: Ints  # [variants, 1 + MOST_GAPS]
    variant_scores: Floats
    shapes: Ints  # [variants]


def numbering(*firsts: Hashable) -> defaultdict[Hashable, int]:
    numbers: defaultdict[Hashable, int] = defaultdict(count(len(firsts)).__next__)
    return numbers | dict(zip(firsts, count(), strict=False))


class Numbered(NamedTuple):
    pair: Pair
    source: list[int]
    target: list[int]


class Collector:
    def __init__(self, corpus: Sequence[Numbered]) -> None:
        self._corpus, self._links = corpus, Counter(link for own in corpus for link in _word_pairs(own))
        self._totals: tuple[Counter[int], Counter[int]] = Counter(), Counter()
        for (source, target), seen in self._links.items():
            self._totals[0][source] += seen
            self._totals[1][target] += seen
        self.labels, self.shapes = numbering(LOOSE), numbering("_ _", f"({LOOSE} _)", "")
        self._rules: dict[Sides, list[float]] = {}  # the count, and the best of each word score
        self._variants: dict[tuple[Sides, tuple[int, ...]], list[int]] = {}  # the count, and the shape

    def best_words(self) -> dict[int, int]:
        return {source: target for (source, target), _ in reversed(self._links.most_common()) if source and target}

    def table(self, report: Callable[[float], None]) -> Table:
        for number, pair in enumerate(self._corpus):
            self._add(pair)
            if number % 100 == 0:
                report(number / len(self._corpus))
        self._add_words()
        by_source, by_target, variants = (
            defaultdict[Any, list[Any]](list),
            defaultdict[Any, float](float),
            defaultdict(list),
        )
        for (source, target), (seen, *scores) in self._rules.items():
            by_source[source].append((seen, *scores, target))
            by_target[target] += seen
        for (sides, labels), (seen, shape) in self._variants.items():
            variants[sides].append((seen, labels, shape))
        rules: dict[tuple[int, ...], list[tuple[Any, ...]]] = {}
        for source, own in by_source.items():
            total = sum(rule[0] for rule in own)
            kept = [rule for rule in own if rule[0] > 1 or GAP not in source or len(source) <= 3]
            for seen, forward, backward, target in sorted(kept, key=lambda rule: -math.log(rule[0]) - rule[1] / 2)[
                :MOST_TARGETS
            ]:
                features = (
                    math.log(seen / total),
                    math.log(seen / by_target[target]),
                    forward,
                    backward,
                    1 / max(1, seen),
                )
                rules.setdefault(source, []).append(
                    (target, features, sorted(variants[source, target], reverse=True)[:MOST_VARIANTS])
                )
        return _laid_out(rules)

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

    def _add(self, own: Numbered) -> None:
        (forward, backward), labels = (self._word_scores(own, side) for side in (0, 1)), self.labels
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
            sides = tuple(source), tuple(target)
            rule = self._rules.setdefault(sides, [0, ahead, back])
            rule[:] = rule[0] + 1, max(rule[1], ahead), max(rule[2], back)
            key = sides, (labels[root.node.label], *[labels[gap.node.label] for gap in gaps])
            if key not in self._variants:
                self._variants[key] = [0, self.shapes[_shape((root, gaps))]]
            self._variants[key][0] += 1

    def _add_words(self) -> None:
        """Each source word can stand alone too, or be left out, as its links have it. So every sentence has a way."""
        taken: Counter[int] = Counter()
        for (source, target), seen in self._links.most_common():
            taken[source] += 1
            if (
                source
                and taken[source] <= WORD_TARGETS
                and (sides := ((source,), (target,) * bool(target))) not in self._rules
            ):
                self._rules[sides] = [
                    seen / 2,
                    math.log(seen / self._totals[0][source]),
                    math.log(seen / self._totals[1][target]),
                ]
                self._variants[sides, (NO_LABEL,)] = [1, self.shapes[f"({LOOSE} _)" * bool(target)]]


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


def _laid_out(rules: Mapping[tuple[int, ...], Sequence[tuple[Any, ...]]]) -> Table:
    """Sorted by length and then by symbols, the trie's states come in the order of their arcs."""
    paths = sorted(
        {source[:length] for source in rules for length in range(len(source) + 1)} | {()},
        key=lambda own: (len(own), own),
    )
    states, nothing = dict(zip(paths, count(), strict=False)), [0.0] * len(RULE_FEATURES)
    fixed = [((-1, -2), nothing, [(1, (NO_LABEL,), 0)]), ((0,), nothing, [(1, (NO_LABEL,), 1)])]
    groups = [fixed, *(rules.get(own, ()) for own in paths[1:])]
    targets, features, variants = zip(*(rule for group in groups for rule in group), strict=True)
    flat = [
        (math.log(seen / total), labels, shape)
        for own in variants
        for total in [sum(one[0] for one in own)]
        for seen, labels, shape in own
    ]
    return Table(
        np.array([states[own[:-1]] << 32 | own[-1] for own in paths[1:]], np.int64),
        offsets(sizes_of(groups)).astype(np.int32),
        offsets(sizes_of(targets)).astype(np.int32),
        np.array([symbol for own in targets for symbol in own], np.int32),
        np.array(features, np.float32),
        offsets(sizes_of(variants)).astype(np.int32),
        np.array([(*labels, *[NO_LABEL] * MOST_GAPS)[: 1 + MOST_GAPS] for _, labels, _ in flat], np.int16),
        np.array([own[0] for own in flat], np.float32),
        np.array([own[2] for own in flat], np.int32),
    )
