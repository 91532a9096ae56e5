"""How often each source word is linked to each target word, and the word scores that follow from that.

Most rules are too rare for their own counts to say much. So a rule is also scored word by word, by how likely each of
its words is given those that it is linked to: the lexical weighting of Koehn, Och and Marcu 2003.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from fstmorph.trees.translation.corpus import Pair

NULL_WORD = 0  # on either side, what a word with no link is taken to be linked to


class NumberedPair(NamedTuple):
    """A sentence pair with the numbers of its words, which count from 1."""

    pair: Pair
    source: list[int]
    target: list[int]


class WordLinks:
    """How often each source word and target word are linked in a corpus.

    `counts` has that by the two words' numbers. A word with no link is counted too, as linked to `NULL_WORD`.
    """

    def __init__(self, corpus: Iterable[NumberedPair]) -> None:
        self.counts: Counter[tuple[int, int]] = Counter()
        for sentence in corpus:
            self.counts.update(_linked_words(sentence))
        self._source_totals: Counter[int] = Counter()
        self._target_totals: Counter[int] = Counter()
        for (source, target), count in self.counts.items():
            self._source_totals[source] += count
            self._target_totals[target] += count

    def target_given_source(self, target: int, source: int) -> float:
        """Return the share of a source word's links that go to a target word."""
        return self.counts[source, target] / self._source_totals[source]

    def source_given_target(self, source: int, target: int) -> float:
        """Return the share of a target word's links that go to a source word."""
        return self.counts[source, target] / self._target_totals[target]

    def best_targets(self) -> dict[int, int]:
        """Return for each source word the target word that it is most often linked to."""
        best = {}
        for (source, target), _ in reversed(self.counts.most_common()):  # so the commonest is written last
            if source != NULL_WORD and target != NULL_WORD:
                best[source] = target
        return best

    def running_scores(self, sentence: NumberedPair) -> tuple[list[float], list[float]]:
        """Return the running sums of the target words' log probabilities, and then those of the source words'.

        Each starts at 0, so the score of a span is the difference between the sums at its two ends.
        """
        linked_sources: list[list[int]] = [[] for _ in sentence.target]
        linked_targets: list[list[int]] = [[] for _ in sentence.source]
        for source_position, target_position in sentence.pair.links:
            linked_sources[target_position].append(sentence.source[source_position])
            linked_targets[source_position].append(sentence.target[target_position])
        return (
            _running_sums(sentence.target, linked_sources, self.target_given_source),
            _running_sums(sentence.source, linked_targets, self.source_given_target),
        )


def _running_sums(
    words: Sequence[int], partners: Sequence[Sequence[int]], probability: Callable[[int, int], float]
) -> list[float]:
    """Sum up the log of each word's mean probability, given each of the words that it is linked to."""
    scores = []
    for word, word_partners in zip(words, partners, strict=True):
        probabilities = [probability(word, partner) for partner in word_partners or [NULL_WORD]]
        scores.append(math.log(sum(probabilities) / len(probabilities)))
    return [0.0, *accumulate(scores)]


def _linked_words(sentence: NumberedPair) -> Iterator[tuple[int, int]]:
    """Yield the source word and the target word of each link, and then each unlinked word with the null word."""
    links = sentence.pair.links
    for source_position, target_position in links:
        yield sentence.source[source_position], sentence.target[target_position]
    source_positions = {position for position, _ in links}
    target_positions = {position for _, position in links}
    for position, word in enumerate(sentence.source):
        if position not in source_positions:
            yield word, NULL_WORD
    for position, word in enumerate(sentence.target):
        if position not in target_positions:
            yield NULL_WORD, word
