"""Scorers weigh the tags that the words of a sentence could have."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

from fstmorph.kernels import Floats, Ints
from fstmorph.lattice.trellis import Trellis
from fstmorph.sentence import Word


@dataclass(frozen=True, slots=True)
class Query:
    """The words of one sentence, and the tag numbers that each constrained slot is held to."""

    words: Sequence[Word]
    allowed: Mapping[int, Ints]


@dataclass(frozen=True, slots=True)
class Scores:
    """A trellis, the tag number of each of its nodes, and each word's probabilities of each `Casing`."""

    trellis: Trellis
    tags: Ints  # [nodes]
    casing: Floats  # [words, casings]


class Scorer(Protocol):
    def score(self, queries: Sequence[Query]) -> list[Scores]: ...

    def fit(self, queries: Sequence[Query]) -> list[Floats]:
        """For each word, log p(word | context) / p(word), as far as its usual tags tell."""
        ...
