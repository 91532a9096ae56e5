"""Tagging and lemmatizing: the analyzers propose, and the scorer chooses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.morphology import Morphology
from fstmorph.morphology.lemmas import Choice, Lemmatizer, Proposals
from fstmorph.runtime.kernels import Floats, Ints, numbered, offsets, sizes_of
from fstmorph.runtime.limits import MAX_TAGS
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag


class _Words(NamedTuple):
    """The words of some sentences, as rows of their distinct forms."""

    forms: list[str]
    proposals: list[Proposals]
    rows: Ints
    lengths: Ints
    is_first: Ints  # of its sentence, and with a capital

    def choices(self, positions: Ints, tags: Ints) -> tuple[list[Choice], Ints]:
        """The distinct ones among these words with these tags, and each word's row among them."""
        codes = (self.rows[positions] * MAX_TAGS + tags) * 2 + self.is_first[positions]
        distinct, rows = np.unique(codes, return_inverse=True)
        forms, numbers = (own.tolist() for own in np.divmod(distinct // 2, MAX_TAGS))
        return list(zip(map(self.forms.__getitem__, forms), numbers, (distinct % 2 > 0).tolist(), strict=True)), rows


class Analyzer:
    """It goes by the forms alone, whatever lemmas and tags the words have."""

    def __init__(self, scorer: Scorer, morphology: Morphology) -> None:
        self._scorer, self._tagset, self._lemmatizer = scorer, morphology.tagset, Lemmatizer(morphology)

    def tagged(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        """For the forms of all these sentences in turn, the best path of tags, and each one's best lemma."""
        if not (words := self._words(sentences)):
            return [], []
        scores = self._scores(words, keeps_listed=False)
        numbers = scores.tags[self._best_path(scores, words)]
        choices, rows = words.choices(np.arange(len(numbers)), numbers)
        lemmas = [own[0][0] for own in self._lemmatizer.lemmas.all(choices)]
        return list(map(lemmas.__getitem__, rows.tolist())), list(map(self._tagset.tags.__getitem__, numbers.tolist()))

    def analyzed(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        found = zip(*self.tagged([forms for sentence in sentences for forms in _forms(sentence)]), strict=True)
        for sentence in sentences:
            words = [own.analyzed(lemma, tag) for own, (lemma, tag) in zip(sentence.words, found, strict=False)]
            yield replace(sentence, words=tuple(words))

    def lattice(self, sentence: Sentence) -> Lattice:
        if not (words := self._words(_forms(sentence))):
            return Lattice(sentence, Scores.joined([]).trellis, (), {}, self._tagset, is_analysis=True)
        scores = self._scores(words, keeps_listed=True)
        sizes, odds = scores.trellis.sizes, np.zeros(len(scores.tags))
        positions = np.arange(len(sizes)).repeat(sizes)
        rivals = np.flatnonzero(sizes[positions] > 1)
        odds[rivals] = self._support(words, positions[rivals], scores.tags[rivals])
        choices, rows = words.choices(positions, scores.tags)
        lemmas = map(self._lemmatizer.lemmas.all(choices).__getitem__, rows.tolist())
        slots = {
            at: SlotForms.collect(
                [[(lemma, word.form, share, source) for lemma, share, source in own] for own in islice(lemmas, size)]
            )
            for at, (word, size) in enumerate(zip(sentence.words, sizes.tolist(), strict=True))
        }
        tags = tuple(self._tagset.tags[number] for number in scores.tags.tolist())
        return Lattice(sentence, scores.trellis.plus(odds), tags, slots, self._tagset, is_analysis=True)

    def _words(self, sentences: Sequence[Sequence[str]]) -> _Words | None:
        forms, rows = numbered(list(chain.from_iterable(sentences)))
        lengths, is_first = sizes_of(sentences), np.zeros(len(rows), np.int64)
        for start, own in zip(offsets(lengths).tolist(), sentences, strict=False):
            if own:
                first = next((at for at, form in enumerate(own) if any(map(str.isalnum, form))), 0)
                is_first[start + first] = own[first][0].isupper()
        proposals = self._lemmatizer.proposals.all(forms)
        return _Words(forms, proposals, rows, lengths[lengths > 0], is_first) if forms else None

    def _scores(self, words: _Words, keeps_listed: bool) -> Scores:
        distinct = Query(
            [own.word for own in words.proposals],
            dict(enumerate([own.allowed for own in words.proposals])),
            {at: own.listed for at, own in enumerate(words.proposals) if keeps_listed or not own.is_seen},
        )
        return self._scorer.score_rows(distinct, words.rows, words.lengths)

    def _best_path(self, scores: Scores, words: _Words) -> Ints:
        """Support is dear to compute. So a node is given the most that it could get, until the best path takes it."""
        trellis = scores.trellis
        odds = np.array([own.most_support for own in words.proposals])[words.rows].repeat(trellis.sizes)
        is_open = (trellis.sizes > 1).repeat(trellis.sizes)
        while True:
            path = trellis.plus(odds).viterbi()[0]
            positions = np.flatnonzero(is_open[path])
            nodes = path[positions]
            support = self._support(words, positions, scores.tags[nodes])
            if np.array_equal(support, odds[nodes]):
                return path
            odds[nodes], is_open[nodes] = support, False

    def _support(self, words: _Words, positions: Ints, tags: Ints) -> Floats:
        choices, rows = words.choices(positions, tags)
        return np.array(self._lemmatizer.support.all([own[:2] for own in choices]))[rows]


def _forms(sentence: Sentence) -> list[list[str]]:
    return [[word.form for word in sentence.words[start:stop]] for start, stop in sentence.spans]
