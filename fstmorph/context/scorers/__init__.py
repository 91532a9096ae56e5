"""Scorers weigh the tags that the words of a sentence could have."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Arrays, Floats, Ints, numbered
from fstmorph.text.casing import Casing, first_word
from fstmorph.text.sentence import Sentence, Word


@dataclass(frozen=True, slots=True)
class Query:
    """The words of one sentence, and by position the tag numbers that a word is held to, or that are listed for it."""

    words: Sequence[Word]
    allowed: Mapping[int, Ints]
    listed: Mapping[int, Ints] = field(default_factory=dict)  # kept, however unlikely they are

    @staticmethod
    def distinct(queries: Sequence["Query"]) -> tuple["Query", Ints]:
        """The words that a scorer can tell apart, and for each word of the sentences its row among them."""
        words = [
            (word, own.allowed.get(at), own.listed.get(at)) for own in queries for at, word in enumerate(own.words)
        ]
        keys = [(word.form, word.lemma, word.tag.parts, id(allowed), id(listed)) for word, allowed, listed in words]
        kept, rows = zip(*dict(zip(keys, words, strict=True)).values(), strict=True), numbered(keys)[1]
        distinct, *lists = kept
        return Query(distinct, *({at: own for at, own in enumerate(side) if own is not None} for side in lists)), rows

    def of_rows(self, rows: Sequence[int]) -> "Query":
        lists = ({at: side[row] for at, row in enumerate(rows) if row in side} for side in (self.allowed, self.listed))
        return Query([self.words[row] for row in rows], *lists)


@dataclass(frozen=True, slots=True)
class Scores:
    """A trellis, the tag number of each of its nodes, and each slot's probabilities of each `Casing`."""

    trellis: Trellis
    tags: Ints  # [nodes]
    casing: Floats  # [words, casings]
    marks: Mapping[int, Floats] = field(default_factory=dict)  # at each slot, the log probability of each of `Marks`

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        """Of independent sentences."""
        if len(parts) == 1:
            return parts[0]
        tags = np.concatenate([np.zeros(0, np.int64), *(part.tags for part in parts)])
        casing = np.concatenate([np.zeros((0, len(Casing))), *(part.casing for part in parts)])
        starts = accumulate((len(part.trellis) for part in parts), initial=0)
        marks = {start + at: row for part, start in zip(parts, starts, strict=False) for at, row in part.marks.items()}
        return Scores(Trellis.concatenate([part.trellis for part in parts]), tags, casing, marks)

    @staticmethod
    def of_sentence(trellis: Trellis, tags: Ints, words: Sequence[Word], starts_with_capital: bool) -> "Scores":
        """For a scorer that knows nothing of letter case but the first word's."""
        casings = np.full(len(words), Casing.BASE)
        casings[first_word(Sentence(tuple(words)))] = Casing.CAPITAL if starts_with_capital else Casing.BASE
        return Scores(trellis, tags, np.eye(len(Casing))[casings])

    def split(self, lengths: Sequence[int]) -> Iterator["Scores"]:
        """Into independent parts with these numbers of words."""
        starts = self.trellis.node_starts
        for start, stop in pairwise(accumulate(lengths, initial=0)):
            marks = {at - start: self.marks[at] for at in range(start, stop) if at in self.marks}
            tags = self.tags[starts[start] : starts[stop]]
            yield Scores(self.trellis.between(start, stop), tags, self.casing[start:stop], marks)


class Scorer(ABC):
    @abstractmethod
    def score(self, queries: Sequence[Query]) -> Scores:
        """Of all the sentences, end to end."""

    def score_rows(self, distinct: Query, rows: Ints, lengths: Ints) -> Scores:
        """The same, for sentences of these lengths that are given as rows of their distinct words."""
        spans = pairwise(accumulate(lengths.tolist(), initial=0))
        return self.score([distinct.of_rows(rows[start:stop].tolist()) for start, stop in spans])

    @abstractmethod
    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """A log score by which sentences compare that differ in the words at these positions."""

    @abstractmethod
    def to_data(self) -> tuple[dict[str, Any], Arrays]: ...
