"""The tag lattice of a sentence: each word's possible tags, with log p(word | tag).

The scores are the HMM tagger's emissions. A word that training never saw gets the tags of its class, which is the rare
words with its shape and ending: `blorps` may be NNS because other rare words in -s were.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from fstmorph.context.scorers.hmm.observations import Emissions, classes_of
from fstmorph.runtime.kernels import Arrays
from fstmorph.runtime.unicode import normalize
from fstmorph.trees.tree import Tree

TagScores = Mapping[str, float]  # a word's tags, with log p(word | tag)

# Taken off a class's log probability where it competes with a known word, since a class is many words. A judgement.
CLASS_DISCOUNT = 3.0
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")


def spelling(word: str) -> str:
    """Return the word as the lexicon lists it: normalized, and with straight quotation marks."""
    return normalize(word).translate(_PLAIN_QUOTES)


@dataclass(frozen=True, eq=False)
class TagLexicon:
    """The treebank's words with their tags."""

    tags: list[str]  # `emissions` knows a tag by its index here
    counts: Mapping[str, Mapping[str, int]]  # by spelling and then by tag
    emissions: Emissions

    @staticmethod
    def learn(trees: Iterable[Tree]) -> "TagLexicon":
        """Count the tagged words of the trees, and estimate the emissions from them."""
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for tree in trees:
            for node in tree.nodes():
                if node.is_tag:
                    counts[spelling(str(node.children[0]))][node.label] += 1
        tags = sorted(set[str]().union(*counts.values()))
        numbered_counts = {}
        for word, tag_counts in counts.items():
            numbered_counts[word] = {tags.index(tag): count for tag, count in tag_counts.items()}
        return TagLexicon(tags, dict(counts), Emissions.learn(numbered_counts, len(tags)))

    def knows(self, word: str) -> bool:
        """Tell whether the treebank has the word, as it is or in small letters."""
        word = spelling(word)
        return word in self.counts or word.lower() in self.counts

    def lattice(self, words: Sequence[str]) -> list[TagScores]:
        """Return each word's tags. They are smoothed: a rare word may also take those of words that look like it."""
        return [self._tag_scores(spelling(word), is_first=position == 0) for position, word in enumerate(words)]

    def _tag_scores(self, word: str, is_first: bool) -> TagScores:
        """Return each tag's best score over the symbols that the word may be read as."""
        tag_scores: dict[str, float] = {}
        for symbol, discount in self._readings(word, is_first).items():
            numbers, scores = self.emissions.of(symbol)
            for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
                tag = self.tags[number]
                tag_scores[tag] = max(score - discount, tag_scores.get(tag, -math.inf))
        return tag_scores

    def _readings(self, word: str, is_first: bool) -> dict[str, float]:
        """Return the symbols of the emissions that may stand for a word, each with a discount on its scores."""
        lowered = word.lower()
        if word in self.counts:
            if is_first and lowered in self.counts:
                return {word: 0.0, lowered: 0.0}
            return {word: 0.0}
        word_class = next(name for name in classes_of(word) if name in self.emissions.numbers)
        if lowered in self.counts:  # `Blick` may be a name, even though `blick` is known
            return {lowered: 0.0, word_class: CLASS_DISCOUNT}
        return {word_class: 0.0}

    def likeliest_tag(self, tag_scores: TagScores) -> str:
        """Return a word's best tag out of context: that with the greatest p(word | tag) p(tag)."""
        return max(tag_scores, key=lambda tag: tag_scores[tag] + math.log(self.tag_totals[tag]))

    @cached_property
    def tag_totals(self) -> Counter[str]:
        """How often each tag occurs in the treebank."""
        totals: Counter[str] = Counter()
        for tag_counts in self.counts.values():
            totals.update(tag_counts)
        return totals

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the JSON and the arrays that a model folder keeps."""
        emissions = self.emissions
        settings = {"tags": self.tags, "counts": self.counts, "symbols": emissions.symbols}
        return settings, {"starts": emissions.starts, "tags": emissions.tags, "scores": emissions.scores}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays) -> "TagLexicon":
        """Rebuild a lexicon from what `to_data` gave."""
        return TagLexicon(settings["tags"], settings["counts"], Emissions(settings["symbols"], **arrays))
