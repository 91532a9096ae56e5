"""How a trained model tags and lemmatizes: its analyzers propose, and its scorer chooses.

A tag's score is the scorer's, plus the support of the transducers: `geese` is plural because a grammar lists it so,
though the scorer never saw the word. Text repeats its words, so each distinct form is looked at once.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.context.interfaces import Analyses, Tagger
from fstmorph.context.scorers import Query, Scorer, Scores
from fstmorph.lattice.forms import Option
from fstmorph.morphology import LearnedMorphology
from fstmorph.morphology.lemma_ranking import Lemma
from fstmorph.morphology.lemmas import Choice, Lemmatizer, Proposals
from fstmorph.runtime.kernels import Floats, Ints, numbered, offsets, sizes_of
from fstmorph.runtime.limits import MAX_TAGS
from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.tags import Tag


class _Words(NamedTuple):
    """The words of some sentences, as rows of a table of their distinct forms."""

    forms: list[str]  # by row
    proposals: list[Proposals]  # by row
    rows: Ints  # of each word
    lengths: Ints  # of the sentences that aren't empty
    is_capitalized_first: Ints  # 1 for a word that starts its sentence with a capital, and else 0

    def choices(self, positions: Ints, tags: Ints) -> tuple[list[Choice], Ints]:
        """Return the distinct choices that these words with these tags make, and each word's index among them."""
        # One number for each choice lets numpy find the distinct ones.
        codes = (self.rows[positions] * MAX_TAGS + tags) * 2 + self.is_capitalized_first[positions]
        distinct_codes, indices = np.unique(codes, return_inverse=True)
        rows_and_tags, are_first = np.divmod(distinct_codes, 2)
        rows, numbers = np.divmod(rows_and_tags, MAX_TAGS)
        forms = [self.forms[row] for row in rows.tolist()]
        return list(map(Choice, forms, numbers.tolist(), (are_first > 0).tolist())), indices


class ScoredTagger(Tagger):
    """The tagger of every trained model, whichever scorer it has."""

    def __init__(self, scorer: Scorer, morphology: LearnedMorphology) -> None:
        self._scorer = scorer
        self._tags = morphology.tagset.tags
        self._lemmatizer = Lemmatizer(morphology, advises=not scorer.knows_words)

    def best(self, sentences: Sequence[Sequence[str]]) -> tuple[list[str], list[Tag]]:
        words = self._words(sentences)
        if not words.forms:
            return [], []
        scores = self._scores(words, keeps_seen_tags=False)
        return self._with_lemmas(words, scores.tags[self._best_path(scores, words)])

    def with_tags(self, sentences: Sequence[Sequence[str]], numbers: Ints) -> tuple[list[str], list[Tag]]:
        """Return what `best` would if the scorer had chosen these tag numbers."""
        return self._with_lemmas(self._words(sentences), numbers)

    def _with_lemmas(self, words: _Words, numbers: Ints) -> tuple[list[str], list[Tag]]:
        choices, indices = words.choices(np.arange(len(numbers)), numbers)
        lemmas_by_choice = self._lemmatizer.lemmas.all(choices)
        best_lemmas = [lemmas[0].text for lemmas in lemmas_by_choice]
        tags = self._whole_tags(choices, lemmas_by_choice)
        return [best_lemmas[index] for index in indices.tolist()], [tags[index] for index in indices.tolist()]

    def _whole_tags(self, choices: Sequence[Choice], lemmas_by_choice: Sequence[Sequence[Lemma]]) -> list[Tag]:
        """Return each choice's tag, with what its best reading adds."""
        return [
            best.tag or self._tags[choice.tag] for choice, (best, *_) in zip(choices, lemmas_by_choice, strict=True)
        ]

    def analyses(self, sentences: Sequence[Sequence[str]]) -> Analyses:
        words = self._words(sentences)
        scores = self._scores(words, keeps_seen_tags=True)
        sizes = scores.trellis.sizes
        position_of_node = np.arange(len(sizes)).repeat(sizes)
        rivals = np.flatnonzero(sizes[position_of_node] > 1)  # support can't change a word's only tag
        support = np.zeros(len(scores.tags))
        support[rivals] = self._support(words, position_of_node[rivals], scores.tags[rivals])

        choices, indices = words.choices(position_of_node, scores.tags)
        lemmas_by_choice = self._lemmatizer.lemmas.all(choices)
        options_by_choice = [
            [Option(lemma.text, choice.form, lemma.probability, lemma.source) for lemma in lemmas]
            for choice, lemmas in zip(choices, lemmas_by_choice, strict=True)
        ]
        tags_by_choice = self._whole_tags(choices, lemmas_by_choice)
        tags = [tags_by_choice[index] for index in indices.tolist()]
        return Analyses(scores.trellis.plus(support), tags, [options_by_choice[index] for index in indices.tolist()])

    def _words(self, sentences: Sequence[Sequence[str]]) -> _Words:
        forms, rows = numbered(list(chain.from_iterable(sentences)))
        lengths = sizes_of(sentences)
        is_capitalized_first = np.zeros(len(rows), np.int64)
        for start, sentence in zip(offsets(lengths).tolist(), sentences, strict=False):
            if sentence:
                first = next((index for index, form in enumerate(sentence) if any(map(str.isalnum, form))), 0)
                is_capitalized_first[start + first] = without_invisibles(sentence[first])[0].isupper()
        return _Words(forms, self._lemmatizer.proposals.all(forms), rows, lengths[lengths > 0], is_capitalized_first)

    def _scores(self, words: _Words, keeps_seen_tags: bool) -> Scores:
        """Score the words. The tags that only a grammar lists always survive pruning; the corpus's do if asked."""
        proposals = words.proposals
        distinct = Query(
            words=[proposal.word for proposal in proposals],
            allowed={row: proposal.allowed for row, proposal in enumerate(proposals)},
            listed={
                row: proposal.listed
                for row, proposal in enumerate(proposals)
                if keeps_seen_tags or not proposal.is_seen
            },
        )
        return self._scorer.score_rows(distinct, words.rows, words.lengths)

    def _best_path(self, scores: Scores, words: _Words) -> Ints:
        """Return the nodes of the best path, support included.

        Support is dear to compute. So each node starts with the most that it could get, and gets its true support
        only once the best path takes it. When that changes nothing, no other path can be better.
        """
        trellis = scores.trellis
        most_support = np.array([proposal.most_support for proposal in words.proposals])
        support = most_support[words.rows].repeat(trellis.sizes)
        is_estimate = (trellis.sizes > 1).repeat(trellis.sizes)
        while True:
            path, _ = trellis.plus(support).viterbi()
            positions = np.flatnonzero(is_estimate[path])
            nodes = path[positions]
            true_support = self._support(words, positions, scores.tags[nodes])
            if np.array_equal(true_support, support[nodes]):
                return path
            support[nodes] = true_support
            is_estimate[nodes] = False

    def _support(self, words: _Words, positions: Ints, tags: Ints) -> Floats:
        """Return the log odds that the transducers add to these tags of the words at these positions."""
        choices, indices = words.choices(positions, tags)
        return np.array(self._lemmatizer.support.all([(choice.form, choice.tag) for choice in choices]))[indices]
