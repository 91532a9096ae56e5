"""The tag lattice of a sentence: each word's parts of speech, with p(word | tag). Unseen words go to the guesser."""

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

Choices = Mapping[str, float]  # a word's tags, with log p(word | tag)
CLASS_DISCOUNT = 3.0  # a class is many words
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")


def spelling(word: str) -> str:
    return normalize(word).translate(_PLAIN_QUOTES)


@dataclass(frozen=True, eq=False)
class Lexicon:
    tags: list[str]
    counts: Mapping[str, Mapping[str, int]]  # by word and tag
    emissions: Emissions

    @staticmethod
    def learn(trees: Iterable[Tree]) -> "Lexicon":
        counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for node in (node for tree in trees for node in tree.nodes() if node.is_tag):
            counts[spelling(str(node.children[0]))][node.label] += 1
        tags = sorted({tag for own in counts.values() for tag in own})
        numbered = {word: {tags.index(tag): count for tag, count in own.items()} for word, own in counts.items()}
        return Lexicon(tags, dict(counts), Emissions.learn(numbered, len(tags)))

    def knows(self, word: str) -> bool:
        return spelling(word) in self.counts or spelling(word).lower() in self.counts

    def lattice(self, words: Sequence[str]) -> list[Choices]:
        """Smoothed: a rare word may also take the tags of words that look like it."""
        return [self._choices(spelling(word), not at) for at, word in enumerate(words)]

    def _choices(self, word: str, is_first: bool) -> Choices:
        known = self.emissions.numbers
        is_plain = word in self.counts and not is_first
        names = [word] if is_plain else [own for own in dict.fromkeys((word, word.lower())) if own in self.counts]
        if word not in self.counts:  # `Blick` may be a name, even though `blick` is known
            names.append(next(own for own in classes_of(word) if own in known))
        choices: dict[str, float] = {}
        for name in names:
            discount = CLASS_DISCOUNT * (len(names) > 1 and name not in self.counts)
            for tag, score in zip(*(own.tolist() for own in self.emissions.of(name)), strict=True):
                choices[self.tags[tag]] = max(score - discount, choices.get(self.tags[tag], score - discount))
        return choices

    def likeliest(self, choices: Choices) -> str:
        return max(choices, key=lambda tag: choices[tag] + math.log(self._totals[tag]))

    @cached_property
    def _totals(self) -> Counter[str]:
        return sum(map(Counter, self.counts.values()), Counter[str]())

    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        own = self.emissions
        settings = {"tags": self.tags, "counts": self.counts, "symbols": own.symbols}
        return settings, {"starts": own.starts, "tags": own.tags, "scores": own.scores}

    @staticmethod
    def from_data(settings: Mapping[str, Any], arrays: Arrays) -> "Lexicon":
        return Lexicon(settings["tags"], settings["counts"], Emissions(settings["symbols"], **arrays))
