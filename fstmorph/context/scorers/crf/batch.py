"""Sentences as the arrays that the network reads."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fstmorph.context.scorers.crf.vocabulary import Evidence, Statistics, TagCounts, Vocabulary
from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets
from fstmorph.text.sentence import Word
from fstmorph.text.tagset import Tagset


@dataclass(frozen=True, slots=True)
class Spellings:
    """The forms, or the lemmas, of a batch's words."""

    bags: Ints  # [words, BAG_SIZE + 1]
    evidence: Evidence
    shown: Bools  # [words]

    def of_rows(self, rows: Ints) -> "Spellings":
        starts = offsets(np.bincount(self.evidence.words, minlength=len(self.bags)))
        evidence = TagCounts(starts, self.evidence.tags, self.evidence.counts).of(rows)
        return Spellings(self.bags[rows], evidence, self.shown[rows])


@dataclass(frozen=True, slots=True)
class Batch:
    """The words of several sentences, end to end. A word whose form isn't shown is a slot."""

    lengths: Ints  # [sentences]
    forms: Spellings
    lemmas: Spellings
    casing_counts: Floats  # [words, casings]
    given_parts: Floats  # [words, parts]: what is shown of each tag

    def of_rows(self, rows: Ints, lengths: Ints) -> "Batch":
        forms, lemmas = self.forms.of_rows(rows), self.lemmas.of_rows(rows)
        return Batch(lengths, forms, lemmas, self.casing_counts[rows], self.given_parts[rows])


def encode(words: Sequence[Word], lengths: Ints, vocabulary: Vocabulary, seen: Statistics, tagset: Tagset) -> Batch:
    """Return the batch of these words, which are sentences of these lengths end to end."""
    form_bags, form_keys = vocabulary.encode([word.form for word in words])
    lemma_bags, lemma_keys = vocabulary.encode([word.lemma for word in words])
    given = np.zeros((len(words), len(tagset.parts)), np.float32)
    for index, word in enumerate(words):
        if word.tag.parts:
            given[index, tagset.part_numbers(word.tag)] = 1
    return Batch(
        lengths,
        Spellings(form_bags, seen.forms.of(form_keys), np.array([bool(word.form) for word in words])),
        Spellings(lemma_bags, seen.lemmas.of(lemma_keys), np.array([bool(word.lemma) for word in words])),
        seen.casings[lemma_keys],
        given,
    )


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


def neighbours_of(words: Ints, lengths: Ints, reach: int) -> tuple[Ints, Bools]:
    """[words, 2 * reach]: the places around each, and which of them lie outside its sentence."""
    starts = offsets(lengths)
    sentences, places = (
        np.searchsorted(starts, words, "right")[:, None],
        words[:, None] + np.r_[-reach:0, 1 : reach + 1],
    )
    absent = (places < starts[sentences - 1]) | (places >= starts[sentences])
    return np.where(absent, 0, places), absent
