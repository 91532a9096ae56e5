"""Training sentences, shown to the network as hard as real input: masked, and without their own counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fstmorph.context.scorers.crf.batch import Batch, Spellings
from fstmorph.context.scorers.crf.marks import Marks
from fstmorph.context.scorers.crf.vocabulary import UNKNOWN, WHOLE_WORD, Evidence, Statistics, TagCounts, Vocabulary
from fstmorph.runtime.kernels import Bools, Floats, Ints, offsets, ranges
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet, Casing, first_word
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tagset import Tagset

NO_GOLD = -1
# Each row is a way that users ask: (share of sentences, least and greatest share of words that are slots).
MASKING = np.array([(0.65, 0.05, 0.15), (0.2, 0.15, 0.8), (0.15, 1.0, 1.0)])
# (share of sentences, share of the other words that show their lemma, share that show their tag)
ANNOTATION = np.array([(0.72, 0, 0), (0.06, 1, 0), (0.02, 0, 1), (0.15, 1, 1), (0.05, 0.5, 0.5)])
BARE_TAGS = 0.25  # sentences whose tags show no features
CONSTRAINED_SLOTS = 0.2
FRAGMENTS = 0.2  # writers often leave out the full stop that a corpus has
CUE_DROPOUT = 0.3
WORD_DROPOUT = 0.5
COUNTS_KEPT = 0.8  # a word's own count is left out; thinning the rest keeps the gap from giving it away


@dataclass(frozen=True, slots=True)
class Gold:
    tags: Ints  # [words]; NO_GOLD where the tag set lacks it
    casings: Bools  # [words, casings]: every casing that gives the written form
    has_lemma: Bools  # [words]
    marks: Ints  # [words, kinds]


class Examples:
    def __init__(
        self,
        sentences: Sequence[Sentence],
        vocabulary: Vocabulary,
        tagset: Tagset,
        alphabet: Alphabet,
        marks: Marks,
        are_counted: bool = True,
    ):
        """`are_counted` says that the words are a treebank's, or copies of them, and so are in its statistics."""
        self._are_counted = are_counted
        words = [word for sentence in sentences for word in sentence.words]
        self.lengths = np.array([len(sentence.words) for sentence in sentences], np.int64)
        self._starts = offsets(self.lengths)
        self._membership = tagset.membership
        self._is_pos = np.isin(tagset.parts, tagset.pos)
        self._key_count = len(vocabulary.keys)
        self._form_bags, self._form_keys = vocabulary.encode([word.form for word in words])
        self._lemma_bags, self._lemma_keys = vocabulary.encode([word.lemma for word in words])
        self._has_form = np.array([bool(word.form) for word in words])
        self._has_lemma = np.array([bool(word.lemma) for word in words])
        self._tags = np.array([tagset.numbers.get(word.tag, NO_GOLD) for word in words], np.int64)
        self._ends_in_stop = np.array([len(s.words) > 1 and not s.words[-1].is_spelled for s in sentences], np.int64)
        self._marks = marks.of((word.lemma, word.form) for word in words)
        self._casings = _casings(words, alphabet)
        self._counted_casings = np.eye(len(Casing), dtype=np.float32)[self._casings.argmax(1)]
        self._counted_casings[~self._has_lemma] = 0
        self._counted_casings[self._starts[:-1] + [first_word(sentence) for sentence in sentences]] = 0

    @cached_property
    def statistics(self) -> Statistics:
        casings = np.zeros((self._key_count, len(Casing)), np.float32)
        np.add.at(casings, self._lemma_keys, self._counted_casings)
        forms, lemmas = (TagCounts.count(k, self._tags, self._key_count) for k in (self._form_keys, self._lemma_keys))
        return Statistics(forms, lemmas, casings)

    def batch(
        self,
        sentences: Ints,
        seen: Statistics,
        random: np.random.Generator,
        training: bool,
        multiple: int = 1,
        masking: Floats = MASKING,
    ) -> tuple[Batch, Gold]:
        """Mask the sentences at random. In training the input is noised too.

        The last words are left out, to make their number a `multiple`.
        """
        lengths = self.lengths[sentences]
        if training:
            lengths = lengths - self._ends_in_stop[sentences] * (random.random(len(lengths)) < FRAGMENTS)
        kept = np.diff(offsets(lengths).clip(max=lengths.sum() // multiple * multiple or multiple))
        sentences, lengths = sentences[kept > 0], kept[kept > 0]
        words = ranges(self._starts[sentences], lengths)
        tags, has_lemma = self._tags[words], self._has_lemma[words]
        shows_form, shows_lemma, given = self._mask(words, lengths, random, masking)
        form_bags, lemma_bags = self._form_bags[words], self._lemma_bags[words]
        forms, lemmas = seen.forms.of(self._form_keys[words]), seen.lemmas.of(self._lemma_keys[words])
        casing_counts = seen.casings[self._lemma_keys[words]]
        if training:
            form_bags, lemma_bags = _drop_cues(form_bags, random), _drop_cues(lemma_bags, random)
            if self._are_counted:
                forms, lemmas = _held_out(forms, tags), _held_out(lemmas, tags)
                casing_counts = (casing_counts - self._counted_casings[words]).clip(min=0)
            forms, lemmas = _thinned(forms, random), _thinned(lemmas, random)
            casing_counts = random.binomial(casing_counts.astype(np.int64), COUNTS_KEPT).astype(np.float32)
        batch = Batch(
            lengths,
            Spellings(form_bags, forms, shows_form),
            Spellings(lemma_bags, lemmas, shows_lemma),
            casing_counts,
            given,
        )
        return batch, Gold(tags, self._casings[words], has_lemma, self._marks[words])

    def _mask(
        self, words: Ints, lengths: Ints, random: np.random.Generator, masking: Floats
    ) -> tuple[Bools, Bools, Floats]:
        def some(shares: Floats | float) -> Bools:
            return random.random(len(words)) < np.repeat(shares, lengths)

        _, least, greatest = random.choice(masking, len(lengths), p=masking[:, 0]).T
        _, lemma_share, tag_share = random.choice(ANNOTATION, len(lengths), p=ANNOTATION[:, 0]).T
        has_lemma, tags = self._has_lemma[words], self._tags[words]
        is_slot = (some(random.uniform(least, greatest)) & has_lemma) | ~self._has_form[words]
        parts = self._membership[tags] * (tags != NO_GOLD)[:, None]
        constrained = is_slot & (random.random(len(words)) < CONSTRAINED_SLOTS)
        bare = np.repeat(random.random(len(lengths)) < BARE_TAGS, lengths)
        shown = (some(tag_share) & ~is_slot)[:, None] & (self._is_pos | ~bare[:, None])
        shown |= constrained[:, None] & (random.random(parts.shape) < 0.5)
        return ~is_slot, is_slot | (some(lemma_share) & has_lemma), parts * shown


def _casings(words: Sequence[Word], alphabet: Alphabet) -> Bools:
    known: dict[tuple[str, str], list[bool]] = {}
    for lemma, form in dict.fromkeys((word.lemma, word.form) for word in words):
        fitting = alphabet.casings(alphabet.base_form(normalize(lemma), normalize(form)), normalize(form))
        known[lemma, form] = [casing in fitting for casing in Casing]
    return np.array([known[word.lemma, word.form] for word in words]).reshape(-1, len(Casing))


def _drop_cues(bags: Ints, random: np.random.Generator) -> Ints:
    rates = np.full(bags.shape[1], CUE_DROPOUT)
    rates[WHOLE_WORD], rates[WHOLE_WORD + 1] = WORD_DROPOUT, 0  # the shape is always known
    return np.where(random.random(bags.shape) < rates, UNKNOWN, bags)


def _held_out(evidence: Evidence, tags: Ints) -> Evidence:
    """Take each word's own occurrence out of its counts."""
    return Evidence(evidence.words, evidence.tags, evidence.counts - (evidence.tags == tags[evidence.words]))


def _thinned(evidence: Evidence, random: np.random.Generator) -> Evidence:
    counts = random.binomial(evidence.counts, COUNTS_KEPT)
    kept = counts > 0
    return Evidence(evidence.words[kept], evidence.tags[kept], counts[kept])
