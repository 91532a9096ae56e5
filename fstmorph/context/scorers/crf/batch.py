"""Sentences as the arrays that the network reads."""

from collections.abc import Iterator, Sequence

import numpy as np

from fstmorph.context.scorers.crf.dictionary import Dictionary
from fstmorph.context.scorers.crf.vocabulary import Evidence, Statistics, TagCounts, Vocabulary
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets
from fstmorph.text.sentence import Word
from fstmorph.text.tagset import Tagset


@frozen(slots=True)
class Spellings:
    """The forms, or the lemmas, of a batch's words."""

    bags: Ints  # [words, BAG_SIZE + 1], as `Vocabulary.encode` gives them
    evidence: Evidence
    listed: Floats  # [words, parts]: the dictionary's word on those that have no evidence
    shown: Bools  # [words]

    def of_rows(self, rows: Ints) -> "Spellings":
        return Spellings(self.bags[rows], self.evidence_of(rows), self.listed[rows], self.shown[rows])

    def evidence_of(self, rows: Ints) -> Evidence:
        starts = offsets(np.bincount(self.evidence.words, minlength=len(self.bags)))
        return TagCounts(starts, self.evidence.tags, self.evidence.counts).of(rows)


@frozen(slots=True)
class Batch:
    """Some words, of which those whose form isn't shown are slots.

    Sentences are given beside a batch, as `rows` and `lengths`: the row of each of their words, end to end. So a word
    that recurs is encoded once.
    """

    forms: Spellings
    lemmas: Spellings
    casing_counts: Floats  # [words, casings]
    given_parts: Floats  # [words, parts]: what is shown of each tag

    def of_rows(self, rows: Ints) -> "Batch":
        return Batch(
            self.forms.of_rows(rows), self.lemmas.of_rows(rows), self.casing_counts[rows], self.given_parts[rows]
        )


@frozen(eq=False)
class Encoder:
    """All that a scorer knows of words, apart from its weights."""

    vocabulary: Vocabulary
    statistics: Statistics
    tagset: Tagset
    dictionary: Dictionary | None

    def encode(self, words: Sequence[Word]) -> Batch:
        given = np.zeros((len(words), len(self.tagset.parts)), np.float32)
        for index, word in enumerate(words):
            if word.tag.parts:
                given[index, self.tagset.part_numbers(word.tag)] = 1
        forms, _ = self._spellings([word.form for word in words], are_lemmas=False)
        lemmas, lemma_keys = self._spellings([word.lemma for word in words], are_lemmas=True)
        return Batch(forms, lemmas, self.statistics.casings[lemma_keys], given)

    def _spellings(self, texts: Sequence[str], are_lemmas: bool) -> tuple[Spellings, Ints]:
        """Return the spellings of some forms or lemmas, and the numbers of their keys."""
        bags, keys = self.vocabulary.encode(texts)
        evidence = (self.statistics.lemmas if are_lemmas else self.statistics.forms).of(keys)
        is_shown = np.fromiter(map(bool, texts), np.bool_, len(texts))
        is_unseen = is_shown & (evidence.totals(len(texts)) == 0)
        return Spellings(bags, evidence, self.listed(texts, is_unseen, are_lemmas), is_shown), keys

    def listed(self, texts: Sequence[str], is_asked: Bools, are_lemmas: bool) -> Floats:
        """Return [texts, parts]: the dictionary's word on the texts that are asked for, and zeros for the rest."""
        if self.dictionary is None:
            return np.zeros((len(texts), len(self.tagset.parts)), np.float32)
        return self.dictionary.parts(texts, np.flatnonzero(is_asked).tolist(), are_lemmas)


def buckets(order: Ints, lengths: Ints, words: int) -> Iterator[Ints]:
    """Cut sentences, ordered about by length, into batches that hold at most `words` words once padded."""
    start = longest = 0
    for position, length in enumerate(lengths[order].tolist()):
        longest = max(longest, length)
        if position > start and longest * (position - start + 1) > words:
            yield order[start:position]
            start, longest = position, length
    if start < len(order):
        yield order[start:]


def neighbours_of(positions: Ints, lengths: Ints, reach: int) -> tuple[Ints, Bools]:
    """Return [positions, 2 * reach]: the positions around each, and which of them lie outside its sentence.

    Those outside are given as 0.
    """
    starts = offsets(lengths)
    sentences = np.searchsorted(starts, positions, "right")[:, None] - 1
    around = positions[:, None] + np.r_[-reach:0, 1 : reach + 1]
    is_outside = (around < starts[sentences]) | (around >= starts[sentences + 1])
    return np.where(is_outside, 0, around), is_outside


def words_before_last(positions: Ints, lengths: Ints) -> Ints:
    """Return, for each sentence, how many words come before the last of these positions in it, or 0 if it has none."""
    starts = offsets(lengths)
    sentences = np.searchsorted(starts, positions, "right") - 1
    counts = np.zeros(len(lengths), np.int64)
    np.maximum.at(counts, sentences, positions - starts[sentences])
    return counts


def mirrored(lengths: Ints) -> Ints:
    """Return, for each position, the one as far from the other end of its sentence."""
    starts = offsets(lengths)
    return np.asarray(np.repeat(starts[:-1] + starts[1:] - 1, lengths) - np.arange(starts[-1]))
