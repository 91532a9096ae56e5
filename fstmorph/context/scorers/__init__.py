"""Scorers weigh the tags that the words of a sentence could have.

This file has the interface. `crf/` is the usual scorer, `earlier/` the CRF of older models, `hmm/` a hidden Markov
model, `paper/` the network of Vylomova et al. 2019, and `flat.py` the stand-in for a model that has seen no sentences.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import field
from itertools import accumulate, pairwise
from typing import Any, ClassVar

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.lattice.tying import Tie
from fstmorph.morphology import Candidate
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Floats, Ints
from fstmorph.text.casing import Casing, first_word
from fstmorph.text.sentence import Sentence, Word


@frozen(slots=True)
class Query:
    """The words of one sentence, and what is known of their tags. Tags are numbers in the tag set."""

    words: Sequence[Word]
    allowed: Mapping[int, Ints]  # by position: the only tags that the word may have
    listed: Mapping[int, Ints] = field(default_factory=dict)  # by position: tags to keep, however unlikely

    @staticmethod
    def distinct(queries: Sequence["Query"]) -> tuple["Query", Ints]:
        """Return the words that a scorer can tell apart, and for each word of the sentences its row among them."""
        words: list[Word] = []
        all_allowed = {}
        all_listed = {}
        row_by_key: dict[object, int] = {}
        rows = []
        for query in queries:
            for position, word in enumerate(query.words):
                allowed = query.allowed.get(position)
                listed = query.listed.get(position)
                # Equal lists of tags come from one cache, so that their identity can stand for their contents.
                key = word.form, word.lemma, word.tag.parts, id(allowed), id(listed)
                row = row_by_key.setdefault(key, len(words))
                rows.append(row)
                if row == len(words):
                    words.append(word)
                    if allowed is not None:
                        all_allowed[row] = allowed
                    if listed is not None:
                        all_listed[row] = listed
        return Query(words, all_allowed, all_listed), np.array(rows, np.int64)

    def of_rows(self, rows: Sequence[int]) -> "Query":
        """Return the sentence that these rows of a query of distinct words make."""
        allowed = {position: self.allowed[row] for position, row in enumerate(rows) if row in self.allowed}
        listed = {position: self.listed[row] for position, row in enumerate(rows) if row in self.listed}
        return Query([self.words[row] for row in rows], allowed, listed)


@frozen(slots=True)
class Scores:
    """The weighed tags of some words."""

    trellis: Trellis
    tags: Ints  # [nodes], each node's tag number
    casing: Floats  # [words, casings], a slot's probability of each `Casing`
    states: Mapping[int, Floats] = field(default_factory=dict)  # what the scorer keeps of each slot, to weigh its forms

    @staticmethod
    def uncased(trellis: Trellis, tags: Ints) -> "Scores":
        """Return scores by which every word keeps the letter case of its lemma."""
        casing = np.zeros((len(trellis), len(Casing)))
        casing[:, Casing.BASE] = 1
        return Scores(trellis, tags, casing)

    @staticmethod
    def of_sentence(trellis: Trellis, tags: Ints, words: Sequence[Word], starts_with_capital: bool) -> "Scores":
        """Return the scores of a scorer that knows nothing of letter case but the first word's."""
        scores = Scores.uncased(trellis, tags)
        if starts_with_capital:
            scores.casing[first_word(Sentence(tuple(words)))] = np.eye(len(Casing))[Casing.CAPITAL]
        return scores

    @staticmethod
    def joined(parts: Sequence["Scores"]) -> "Scores":
        """Put the scores of independent sentences end to end."""
        if len(parts) == 1:
            return parts[0]
        tags = np.concatenate([np.zeros(0, np.int64), *(part.tags for part in parts)])
        casing = np.concatenate([np.zeros((0, len(Casing))), *(part.casing for part in parts)])
        states: dict[int, Floats] = {}
        start = 0
        for part in parts:
            states |= {start + position: row for position, row in part.states.items()}
            start += len(part.trellis)
        return Scores(Trellis.concatenate([part.trellis for part in parts]), tags, casing, states)

    def split(self, lengths: Sequence[int]) -> Iterator["Scores"]:
        """Split into independent parts with these numbers of words."""
        node_starts = self.trellis.node_starts
        for start, stop in pairwise(accumulate(lengths, initial=0)):
            states = {
                position - start: self.states[position] for position in range(start, stop) if position in self.states
            }
            tags = self.tags[node_starts[start] : node_starts[stop]]
            yield Scores(self.trellis.between(start, stop), tags, self.casing[start:stop], states)


class Scorer(ABC):
    """Weighs tags in their context."""

    sees_context: ClassVar[bool] = True
    reads_dictionary: ClassVar[bool] = False  # it looks up in the grammars the words that its corpus lacked

    @property
    def knows_words(self) -> bool:
        """Whether it has read so much text that it tags a word better without the lexicon's advice."""
        return False

    @abstractmethod
    def score(self, queries: Sequence[Query]) -> Scores:
        """Return the scores of all the sentences, end to end."""

    def score_rows(self, distinct: Query, rows: Ints, lengths: Ints) -> Scores:
        """Score sentences to analyze. They have these lengths, and their words are rows of a query of distinct ones."""
        spans = pairwise(accumulate(lengths.tolist(), initial=0))
        return self.score([distinct.of_rows(rows[start:stop].tolist()) for start, stop in spans])

    def form_scores(
        self, queries: Sequence[Query], scores: Scores, proposed: Mapping[int, Sequence[Candidate]]
    ) -> Floats | None:
        """Return what each candidate adds to its tag's score, end to end, or None to keep the transducers' shares.

        `scores` are those of the queries, and `proposed` has the candidates of some slots, by their positions there.
        """
        return None

    def ties(self, queries: Sequence[Query], scores: Scores) -> list[Tie]:
        """Return the pairs of slots that should agree, by their positions in `scores`, in the order of the second."""
        return []

    def context_scores(self, queries: Sequence[Query]) -> Floats | None:
        """Return [words, tags]: log p(tag) of each word by the rest of its sentence alone, if the scorer can tell."""
        return None

    @abstractmethod
    def fit(self, query: Query, positions: Sequence[int]) -> float:
        """Return a log score by which sentences compare that differ in the words at these positions."""

    def log_probability(self, forms: Sequence[str]) -> float:
        """Return the log probability of a sentence's forms, which only a model of words has."""
        raise InputError("a CRF weighs tags, not words. For a text's probability, train with --scorer hmm.")

    @abstractmethod
    def to_data(self) -> tuple[dict[str, Any], Arrays]:
        """Return the settings and the arrays to save."""
