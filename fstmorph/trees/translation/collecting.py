"""Counting the rules of a whole corpus, and keeping the best of them in a table.

A use is one rule at one place in the corpus. A sentence has a hundred or so, so uses are kept as columns of numbers.
After the corpus's uses come made-up ones, of rules that translate or drop a single word, so that every sentence has
a translation.
"""

import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, compress, count, pairwise
from typing import Any, NamedTuple

import numpy as np

from fstmorph.runtime.kernels import Floats, Ints, are_first, numbered, offsets, sizes_of
from fstmorph.trees.translation.extraction import MOST_GAPS, Cut, decoding_cuts
from fstmorph.trees.translation.ngrams import UNKNOWN
from fstmorph.trees.translation.shapes import FIRST_SHAPES, NO_WORD, ONE_WORD, TWO_PARTS, shape_of
from fstmorph.trees.translation.table import (
    BREAK,
    GAP,
    NO_LABEL,
    NO_LABEL_NAME,
    RULE_FEATURES,
    SYMBOL_BITS,
    Table,
    gap_symbol,
    pieces_mark,
    variable_symbol,
    without_pieces,
)
from fstmorph.trees.translation.word_links import NULL_WORD, NumberedPair, WordLinks

# What the table keeps. These values are judgements, between coverage and size.
MOST_RULES_PER_SOURCE = 24  # for one source side
MOST_VARIANTS_PER_RULE = 80  # a variant is one way to label a rule's root and variables
MOST_WORD_RULES = 4  # made up for each source word
SHORT_SOURCE = 3  # symbols. A longer rule with variables must be seen twice
WORD_RULE_COUNT = 0.5  # the uses that each link counts for, in a made-up rule
WORD_SCORE_WEIGHT = 0.5  # beside the log of a rule's count, in choosing the rules to keep

COUNTING_SHARE = 0.7  # of the progress bar; the rest is for the shapes
SENTENCES_PER_REPORT = 100  # between updates of the progress bar
KEY_BASE = 1 << 32  # two numbers make one key, as first * KEY_BASE + second

Symbols = tuple[int, ...]
Holes = list[tuple[int, int, int]]  # ranges of target words, each with the symbol that stands for it in a rule
Report = Callable[[float], None]  # is told the share that is done


def numbering(*firsts: Any) -> defaultdict[Any, int]:
    """Return a dict that gives each new key the next number. These keys have the first numbers."""
    next_number = count(len(firsts)).__next__
    return defaultdict(next_number, {key: number for number, key in enumerate(firsts)})


class _Rules(NamedTuple):
    """The distinct rules, as columns."""

    sources: Ints  # the number of its source side
    targets: Ints
    counts: Floats
    word_scores: Floats  # [rules, 2], the best over its uses of `words_given_source` and of `words_given_target`
    first_uses: Ints


class _Uses(NamedTuple):
    """All uses, as columns."""

    rules: Ints
    labelings: Ints


class _Variants(NamedTuple):
    """The variants of the kept rules, as columns, rule after rule."""

    rules: Ints  # its rule's index among the kept ones
    labels: Ints  # [variants, 1 + MOST_GAPS]
    shares: Floats  # of its rule's uses
    first_uses: Ints


class _WordRule(NamedTuple):
    """A made-up rule for one source word."""

    key: int
    weight: float  # how many uses it counts for
    word_scores: tuple[float, float]


class Collector:
    """Makes the table of a corpus's rules. Once it has, `shapes` holds the number of each shape in it."""

    def __init__(self, corpus: Sequence[NumberedPair], links: WordLinks, mbot: bool) -> None:
        self._corpus = corpus
        self._links = links
        self._mbot = mbot
        self.shapes = numbering(*FIRST_SHAPES)
        self._source_sides = numbering()
        self._target_sides = numbering()
        self._labels = numbering(NO_LABEL_NAME)
        self._labelings = numbering()  # a labeling is the labels of a use's root and variables

    def table(self, report: Report) -> Table:
        """Count the rules, and lay out those that are worth keeping."""
        rules, uses = self._count(lambda done: report(COUNTING_SHARE * done))
        source_sides = list(self._source_sides)
        plain_sides = [without_pieces(side) for side in source_sides]
        kept = _best_rules(rules, plain_sides)
        arcs, states = _trie([source_sides[number] for number in rules.sources[kept].tolist()])
        kept = kept[np.argsort(states, kind="stable")]
        target_sides = list(self._target_sides)
        targets = [target_sides[number] for number in rules.targets[kept].tolist()]

        kept_index = np.full(len(rules.counts), -1)
        kept_index[kept] = np.arange(len(kept))
        variants = self._variants(kept_index[uses.rules], uses.labelings)
        shapes = self._shapes(variants, targets, lambda done: report(COUNTING_SHARE + (1 - COUNTING_SHARE) * done))
        return _laid_out(arcs, states, targets, _features(rules, kept, plain_sides), variants, shapes)

    def _count(self, report: Report) -> tuple[_Rules, _Uses]:
        """Go through the corpus, and return its distinct rules and all their uses."""
        keys = array("q")
        labelings = array("q")
        word_scores = array("d")  # two for each use
        for sentence in self._sentences(report):
            target_sums, source_sums = self._links.running_scores(sentence)
            for cut in decoding_cuts(sentence.pair, self._mbot):
                holes = _target_holes(cut)
                keys.append(self._key(*_sides(cut, holes, sentence)))
                labelings.append(self._labeling(cut))
                word_scores.extend(_word_scores(cut, holes, target_sums, source_sums))

        word_rules = list(self._word_rules())
        is_new = ~np.isin([rule.key for rule in word_rules], keys)
        word_rules = list(compress(word_rules, is_new))
        use_weights = np.append(np.ones(len(keys)), [rule.weight for rule in word_rules])
        for rule in word_rules:
            keys.append(rule.key)
            labelings.append(self._labelings[(NO_LABEL,)])
            word_scores.extend(rule.word_scores)

        rule_keys, first_uses, use_rules = np.unique(keys, return_index=True, return_inverse=True)
        sources, targets = np.divmod(rule_keys, KEY_BASE)
        counts = np.bincount(use_rules, use_weights).astype(float)
        best_scores = np.full((len(rule_keys), 2), -np.inf)
        np.maximum.at(best_scores, use_rules, np.reshape(word_scores, (-1, 2)))
        return _Rules(sources, targets, counts, best_scores, first_uses), _Uses(use_rules, np.asarray(labelings))

    def _sentences(self, report: Report) -> Iterator[NumberedPair]:
        for number, sentence in enumerate(self._corpus):
            if number % SENTENCES_PER_REPORT == 0:
                report(number / len(self._corpus))
            yield sentence

    def _key(self, source: Iterable[int], target: Iterable[int]) -> int:
        """Return the one number that stands for the rule with these sides."""
        return self._source_sides[tuple(source)] * KEY_BASE + self._target_sides[tuple(target)]

    def _labeling(self, cut: Cut) -> int:
        labels = [self._labels[cut.root.label]]
        for variable in cut.variables:
            labels.append(self._labels[variable.label])
        return self._labelings[tuple(labels)]

    def _word_rules(self) -> Iterator[_WordRule]:
        """Yield a rule for each source word's commonest links. One to the null word drops the source word."""
        links = self._links
        rule_counts: Counter[int] = Counter()
        for (source, target), link_count in links.counts.most_common():
            if source == NULL_WORD or rule_counts[source] == MOST_WORD_RULES:
                continue
            rule_counts[source] += 1
            key = self._key([source], [] if target == NULL_WORD else [target])
            given_source = math.log(links.target_given_source(target, source))
            given_target = math.log(links.source_given_target(source, target))
            yield _WordRule(key, link_count * WORD_RULE_COUNT, (given_source, given_target))

    def _variants(self, use_rules: Ints, use_labelings: Ints) -> _Variants:
        """Return each kept rule's commonest variants. `use_rules` has an index among the kept rules, or else -1."""
        padded_labels = np.array([labels + (NO_LABEL,) * (1 + MOST_GAPS - len(labels)) for labels in self._labelings])
        kept_uses = np.flatnonzero(use_rules >= 0)
        keys = use_rules[kept_uses] * KEY_BASE + use_labelings[kept_uses]
        _, firsts, counts = np.unique(keys, return_index=True, return_counts=True)
        first_uses = kept_uses[firsts]
        rules = use_rules[first_uses]
        labels = padded_labels[use_labelings[first_uses]]

        order = np.lexsort((*-labels.T[::-1], -counts, rules))  # by rule, then the commonest first; labels break ties
        order = order[are_first(rules[order], MOST_VARIANTS_PER_RULE)]
        rule_totals = np.bincount(rules[order], counts[order])
        shares = counts[order] / rule_totals[rules[order]]
        return _Variants(rules[order], labels[order], shares, first_uses[order])

    def _shapes(self, variants: _Variants, targets: Sequence[Symbols], report: Report) -> list[int]:
        """Return the number of each variant's shape, which is that of its first use.

        Most rules are dropped, so the shapes are written out only here, in a second pass through the corpus.
        """
        first_uses = variants.first_uses.tolist()
        wanted = set(first_uses)
        cuts = chain.from_iterable(decoding_cuts(sentence.pair, self._mbot) for sentence in self._sentences(report))
        shapes_by_use = {use: self.shapes[shape_of(cut)] for use, cut in enumerate(cuts) if use in wanted}
        shapes = []
        for use, rule in zip(first_uses, variants.rules.tolist(), strict=True):
            if use in shapes_by_use:
                shapes.append(shapes_by_use[use])
            else:  # a made-up rule
                shapes.append(ONE_WORD if targets[rule] else NO_WORD)
        return shapes


def _target_holes(cut: Cut) -> Holes:
    """Return what is left out of a rule's target, from the right: its variables, and what parts its own pieces."""
    holes = []
    for gap, variable in enumerate(cut.variables):
        for _, start, stop in variable.pieces:
            holes.append((start, stop, variable_symbol(gap)))
    for left, right in pairwise(cut.root.pieces):
        holes.append((left.stop, right.start, BREAK))
    return sorted(holes, reverse=True)


def _sides(cut: Cut, holes: Holes, sentence: NumberedPair) -> tuple[list[int], list[int]]:
    """Return a rule's source side and target side: its root's words, with one symbol for each hole in them."""
    source_start, source_stop, pieces, _ = cut.root
    target_start = pieces[0].start
    source = sentence.source[source_start:source_stop]
    target = sentence.target[target_start : pieces[-1].stop]
    # Each side is changed from the right, so that the positions further left still hold.
    for start, stop, variable_pieces, _ in reversed(cut.variables):
        source[start - source_start : stop - source_start] = [gap_symbol(len(variable_pieces))]
    for start, stop, symbol in holes:
        target[start - target_start : stop - target_start] = [symbol]
    if len(pieces) > 1:
        source.insert(0, pieces_mark(len(pieces)))
    return source, target


def _word_scores(
    cut: Cut, holes: Holes, target_sums: Sequence[float], source_sums: Sequence[float]
) -> tuple[float, float]:
    """Return a use's `words_given_source` and `words_given_target`, from its sentence's running scores."""
    root, variables = cut
    given_source = target_sums[root.pieces[-1].stop] - target_sums[root.pieces[0].start]
    given_target = source_sums[root.source_stop] - source_sums[root.source_start]
    for start, stop, _ in holes:
        given_source = given_source - target_sums[stop] + target_sums[start]
    for variable in reversed(variables):
        given_target = given_target - source_sums[variable.source_stop] + source_sums[variable.source_start]
    return given_source, given_target


def _best_rules(rules: _Rules, plain_sides: Sequence[Symbols]) -> Ints:
    """Return the rules to keep, by source side, and each side's best first."""
    is_once_enough = np.array([GAP not in side or len(side) <= SHORT_SOURCE for side in plain_sides])
    is_trusted = (rules.counts > 1) | is_once_enough[rules.sources]
    words_given_source, _ = rules.word_scores.T
    merits = np.log(rules.counts) + WORD_SCORE_WEIGHT * words_given_source
    order = np.lexsort((rules.first_uses, -merits, rules.sources))
    order = order[is_trusted[order]]
    return np.asarray(order[are_first(rules.sources[order], MOST_RULES_PER_SOURCE)])


def _features(rules: _Rules, kept: Ints, plain_sides: Sequence[Symbols]) -> Floats:
    """Return the RULE_FEATURES of the kept rules.

    A side's total includes the rules that were dropped, and those that differ in their numbers of pieces.
    """
    counts = rules.counts[kept]
    _, plain_numbers = numbered(plain_sides)
    sources = plain_numbers[rules.sources]
    source_totals = np.bincount(sources, rules.counts)[sources[kept]]
    target_totals = np.bincount(rules.targets, rules.counts)[rules.targets[kept]]
    return np.column_stack(
        [np.log(counts / source_totals), np.log(counts / target_totals), rules.word_scores[kept], 1 / counts.clip(1)]
    )


def _trie(sources: Sequence[Symbols]) -> tuple[Ints, Ints]:
    """Return the arcs of a trie of source sides, and the state that each side ends in.

    States are numbered by their path's length and then by its symbols, which leaves the arcs into them sorted.
    """
    prefixes = {source[:length] for source in set(sources) for length in range(len(source) + 1)}
    paths = sorted(prefixes, key=lambda path: (len(path), path))
    states = {path: state for state, path in enumerate(paths)}
    arcs = [states[path[:-1]] << SYMBOL_BITS | path[-1] for path in paths[1:]]
    return np.array(arcs, np.int64), np.array([states[source] for source in sources], np.int64)


def _laid_out(
    arcs: Ints, states: Ints, targets: Sequence[Symbols], features: Floats, variants: _Variants, shapes: Sequence[int]
) -> Table:
    """Make the table of the kept rules. GLUE and COPY go before them, at the trie's root, with one variant each."""
    glue_target = (variable_symbol(0), variable_symbol(1))
    copy_target = (UNKNOWN,)
    targets = [glue_target, copy_target, *targets]
    return Table(
        arcs=arcs,
        rule_starts=offsets(np.bincount(np.append([0, 0], states))).astype(np.int32),
        target_starts=offsets(sizes_of(targets)).astype(np.int32),
        targets=np.fromiter(chain.from_iterable(targets), np.int32),
        features=np.vstack([np.zeros((2, len(RULE_FEATURES))), features]).astype(np.float32),
        variant_starts=offsets(np.append([1, 1], np.bincount(variants.rules))).astype(np.int32),
        labels=np.vstack([np.full((2, 1 + MOST_GAPS), NO_LABEL), variants.labels]).astype(np.int16),
        variant_scores=np.append([0, 0], np.log(variants.shares)).astype(np.float32),
        shapes=np.array([TWO_PARTS, ONE_WORD, *shapes], np.int32),
    )
