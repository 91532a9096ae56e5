"""Tagging and lemmatizing: the analyzers propose, and the scorer chooses."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from fstmorph.casing import first_word
from fstmorph.lattice import Lattice, SlotForms
from fstmorph.morphology import Morphology
from fstmorph.morphology.lemmas import Lemmatizer
from fstmorph.scorers import Query, Scorer, Scores
from fstmorph.sentence import Sentence, Word


class Analyzer:
    """It goes by the forms alone, whatever lemmas and tags the words have."""

    def __init__(self, scorer: Scorer, morphology: Morphology) -> None:
        self._scorer, self._tagset, self._lemmatizer = scorer, morphology.tagset, Lemmatizer(morphology)

    def analyzed(self, sentences: Sequence[Sentence]) -> Iterator[Sentence]:
        """The best path of tags, and each one's best lemma."""
        for sentence, scores in zip(sentences, self._scores(sentences, keeps_listed=False), strict=True):
            tags, firsts = (
                (self._tagset.tags[own] for own in scores.tags[scores.trellis.viterbi()[0]].tolist()),
                _firsts(sentence),
            )
            words = (
                replace(word, lemma=self._lemmatizer.lemmas(word.form, tag, at in firsts)[0].lemma, tag=tag)
                for at, (word, tag) in enumerate(zip(sentence.words, tags, strict=True))
            )
            yield replace(sentence, words=tuple(words))

    def lattice(self, sentence: Sentence) -> Lattice:
        scores, firsts, slots = self._scores([sentence], keeps_listed=True)[0], _firsts(sentence), {}
        tags = tuple(self._tagset.tags[number] for number in scores.tags.tolist())
        for at, word in enumerate(sentence.words):
            lemmas = (self._lemmatizer.lemmas(word.form, tag, at in firsts) for tag in tags[scores.trellis.at(at)])
            slots[at] = SlotForms.collect(
                [[(own.lemma, word.form, own.probability, own.source) for own in found] for found in lemmas]
            )
        return Lattice(sentence, scores.trellis, tags, slots, self._tagset, is_analysis=True)

    def _scores(self, sentences: Sequence[Sentence], keeps_listed: bool) -> list[Scores]:
        queries = [
            self._query(sentence.words[start:stop], keeps_listed)
            for sentence in sentences
            for start, stop in sentence.spans
        ]
        parts = map(self._checked, queries, self._scorer.score(queries))
        return [Scores.joined([next(parts) for _ in sentence.spans]) for sentence in sentences]

    def _checked(self, query: Query, scores: Scores) -> Scores:
        odds, starts, numbers = (
            np.zeros(len(scores.tags)),
            scores.trellis.node_starts.tolist(),
            scores.tags.tolist(),
        )
        for word, (start, stop) in zip(query.words, pairwise(starts), strict=True):
            for node in range(start, stop) if stop - start > 1 else ():
                odds[node] = self._lemmatizer.support(word.form, self._tagset.tags[numbers[node]])
        return replace(scores, trellis=scores.trellis.plus(odds))

    def _query(self, words: Sequence[Word], keeps_listed: bool) -> Query:
        proposals = [self._lemmatizer.proposals(word.form) for word in words]
        listed = {at: own.listed for at, own in enumerate(proposals) if keeps_listed or not own.is_seen}
        return Query([Word(word.form) for word in words], dict(enumerate(own.allowed for own in proposals)), listed)


def _firsts(sentence: Sentence) -> set[int]:
    return {first_word(sentence, start, stop) for start, stop in sentence.spans}
