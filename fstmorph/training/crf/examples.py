"""Training sentences, shown to the network as hard as real input: masked, and without their own counts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from typing import NamedTuple

import numpy as np

from fstmorph.context.agreement.controllers import distances_to_controllers
from fstmorph.context.scorers.crf.batch import Batch, Encoder, Spellings
from fstmorph.context.scorers.crf.links import LINK_REACH, NO_PLACE, places_of
from fstmorph.context.scorers.crf.usage import codes_of
from fstmorph.context.scorers.crf.vocabulary import (
    BAG_SIZE,
    SHAPE,
    UNKNOWN,
    WHOLE_WORD,
    Evidence,
    Statistics,
    TagCounts,
    Vocabulary,
    key_of,
)
from fstmorph.runtime.kernels import Bools, Floats, Ints, numbered, offsets, ranges, sizes_of
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet, Casing, first_word
from fstmorph.text.sentence import Sentence
from fstmorph.text.tagset import Tagset
from fstmorph.training.crf.plan import MASKING, Noise

NO_GOLD = -1
# (share of sentences, share of the other words that show their lemma, share that show their tag)
ANNOTATION = np.array([(0.72, 0, 0), (0.06, 1, 0), (0.02, 0, 1), (0.15, 1, 1), (0.05, 0.5, 0.5)])
BARE_TAGS = 0.25  # sentences whose tags show no features
CONSTRAINED_SLOTS = 0.2
FRAGMENTS = 0.2  # writers often leave out the full stop that a corpus has
COUNTS_KEPT = 0.8  # a word's own count is left out; thinning the rest keeps the gap from giving it away
MOST_RARE_COUNT = 3  # a word that was seen so often at most may lose all its counts, and then needs the dictionary


class Origin(Enum):
    """Where sentences are from, which says what can be learned from them."""

    TREEBANK = auto()
    RECOMBINED = auto()  # from the treebank's phrases: grammatical, but nonsense
    RECOMBINED_TEXT = auto()  # the same from the phrases of labelled text
    TAUGHT = auto()  # real text, with a teacher's tags
    SELF_LABELLED = auto()  # real text, with the tags of an earlier network

    @property
    def is_counted(self) -> bool:
        """Whether the words are the treebank's, or copies of them, and so are in its lexicon and its counts."""
        return self in (Origin.TREEBANK, Origin.RECOMBINED)

    @property
    def is_nonsense(self) -> bool:
        return self in (Origin.RECOMBINED, Origin.RECOMBINED_TEXT)

    @property
    def teaches_tagging(self) -> bool:
        """Whether visible words' tags are worth learning. A network's own would only confirm it in its errors."""
        return self not in (Origin.SELF_LABELLED, Origin.RECOMBINED_TEXT)


@dataclass(frozen=True, slots=True)
class Lesson:
    """A batch, with one row for each word of its sentences, and the answers."""

    batch: Batch
    lengths: Ints
    origin: Origin
    tags: Ints  # [words]; NO_GOLD where the tag set lacks it
    links: Ints  # [words], the place of each one's controller, or NO_GOLD
    casings: Bools  # [words, casings]: every casing that gives the written form
    lemmas: list[str]
    has_lemma: Bools
    has_common_lemma: Bools  # one with a vector of its own
    bags: Ints  # [words, BAG_SIZE + 1], of the forms
    codes: Ints  # [words, CODES], of the forms
    shown_codes: Ints  # the same, but of the lemma where the form is hidden

    @property
    def positions(self) -> Ints:
        return np.arange(len(self.tags))


class _Texts(NamedTuple):
    """The forms, or the lemmas, of all the words."""

    numbers: Ints  # [words], into the rest, which have a row for each distinct text
    texts: list[str]
    bags: Ints
    keys: Ints
    listed: Floats
    are_given: Bools

    @staticmethod
    def of(all_texts: Sequence[str], encoder: Encoder, are_lemmas: bool) -> "_Texts":
        texts, numbers = numbered(all_texts)
        bags, keys = encoder.vocabulary.encode(texts)
        seen = encoder.statistics.lemmas if are_lemmas else encoder.statistics.forms
        listed = encoder.listed(texts, seen.of(keys).totals(len(texts)) <= MOST_RARE_COUNT, are_lemmas)
        return _Texts(numbers, texts, bags, keys, listed, np.array(list(map(bool, texts))))


class Examples:
    """Encoded sentences, from which batches are made."""

    def __init__(self, sentences: Sequence[Sentence], encoder: Encoder, alphabet: Alphabet, origin: Origin) -> None:
        words = [word for sentence in sentences for word in sentence.words]
        self.lengths = sizes_of([sentence.words for sentence in sentences])
        self.origin = origin
        self._statistics = encoder.statistics
        self._starts = offsets(self.lengths)
        self._membership = encoder.tagset.membership
        self._is_pos = np.isin(encoder.tagset.parts, encoder.tagset.pos)
        self._forms = _Texts.of([word.form for word in words], encoder, are_lemmas=False)
        self._lemmas = _Texts.of([word.lemma for word in words], encoder, are_lemmas=True)
        self._codes = codes_of(self._forms.texts)
        self._lemma_codes = codes_of(self._lemmas.texts)
        self._tags = _tag_numbers(sentences, encoder.tagset)
        self._links = _link_places(sentences)
        self._ends_in_stop = np.array([len(s.words) > 1 and not s.words[-1].is_spelled for s in sentences], np.int64)
        self._casings = _casings(sentences, alphabet)
        self._counted_casings = _counted_casings(sentences, self._casings)

    def lesson(
        self,
        sentences: Ints,
        random: np.random.Generator,
        noise: Noise | None,
        multiple: int = 1,
        masking: Floats = MASKING,
    ) -> Lesson:
        """Mask the sentences at random. For training, which has `noise`, their own counts are hidden too.

        The last words are left out, to make their number a `multiple`.
        """
        lengths = self.lengths[sentences]
        if noise:
            lengths = lengths - self._ends_in_stop[sentences] * (random.random(len(lengths)) < FRAGMENTS)
        kept = np.diff(offsets(lengths).clip(max=lengths.sum() // multiple * multiple or multiple))
        sentences, lengths = sentences[kept > 0], kept[kept > 0]
        words = ranges(self._starts[sentences], lengths)
        forms = self._forms.numbers[words]
        lemmas = self._lemmas.numbers[words]
        tags = self._tags[words]

        def spellings(texts: _Texts, rows: Ints, seen: TagCounts, shown: Bools) -> Spellings:
            bags = texts.bags[rows]
            evidence = seen.of(texts.keys[rows])
            if noise:
                bags = with_cues_dropped(bags, noise, random)
                evidence = _held_out(evidence, tags) if self.origin.is_counted else evidence
                evidence = _thinned(evidence, random.random(len(rows)) < noise.counts, random)
            return Spellings(bags, evidence, texts.listed[rows] * (evidence.totals(len(rows)) == 0)[:, None], shown)

        shows_form, shows_lemma, given = self._mask(words, lengths, random, masking)
        casing_counts = self._statistics.casings[self._lemmas.keys[lemmas]]
        if noise:
            if self.origin.is_counted:
                casing_counts = (casing_counts - self._counted_casings[words]).clip(min=0)
            casing_counts = random.binomial(casing_counts.astype(np.int64), COUNTS_KEPT).astype(np.float32)
        batch = Batch(
            spellings(self._forms, forms, self._statistics.forms, shows_form),
            spellings(self._lemmas, lemmas, self._statistics.lemmas, shows_lemma),
            casing_counts,
            given,
        )
        return Lesson(
            batch,
            lengths,
            self.origin,
            tags,
            self._links_within(words, lengths),
            self._casings[words],
            lemmas=list(map(self._lemmas.texts.__getitem__, lemmas.tolist())),
            has_lemma=self._lemmas.are_given[lemmas],
            has_common_lemma=self._lemmas.bags[lemmas, WHOLE_WORD] != UNKNOWN,
            bags=self._forms.bags[forms],
            codes=self._codes[forms],
            shown_codes=np.where(shows_form[:, None], self._codes[forms], self._lemma_codes[lemmas]),
        )

    def _links_within(self, words: Ints, lengths: Ints) -> Ints:
        """Return the places of the words' controllers, with NO_GOLD for those that were cut off their sentence."""
        places = self._links[words]
        words_after = np.repeat(offsets(lengths)[1:], lengths) - np.arange(len(words)) - 1
        return np.where((places != NO_PLACE) & (places - LINK_REACH >= words_after), NO_GOLD, places)

    def _mask(
        self, words: Ints, lengths: Ints, random: np.random.Generator, masking: Floats
    ) -> tuple[Bools, Bools, Floats]:
        """Return which words show their form, which their lemma, and the parts of its tag that each shows."""

        def some(shares: Floats | float) -> Bools:
            return random.random(len(words)) < np.repeat(shares, lengths)

        _, least, greatest = random.choice(masking, len(lengths), p=masking[:, 0]).T
        _, lemma_share, tag_share = random.choice(ANNOTATION, len(lengths), p=ANNOTATION[:, 0]).T
        has_form = self._forms.are_given[self._forms.numbers[words]]
        has_lemma = self._lemmas.are_given[self._lemmas.numbers[words]]
        tags = self._tags[words]
        is_slot = (some(random.uniform(least, greatest)) & has_lemma) | ~has_form
        parts = self._membership[tags] * (tags != NO_GOLD)[:, None]
        constrained = is_slot & (random.random(len(words)) < CONSTRAINED_SLOTS)
        bare = np.repeat(random.random(len(lengths)) < BARE_TAGS, lengths)
        shown = (some(tag_share) & ~is_slot)[:, None] & (self._is_pos | ~bare[:, None])
        shown[constrained] = random.random((constrained.sum(), parts.shape[1])) < 0.5
        return ~is_slot, is_slot | (some(lemma_share) & has_lemma), parts * shown


def statistics_of(
    sentences: Sequence[Sentence], vocabulary: Vocabulary, tagset: Tagset, alphabet: Alphabet
) -> tuple[Vocabulary, Statistics]:
    """Return the vocabulary with the keys of these sentences' words, and what the sentences show of each key."""
    words = [word for sentence in sentences for word in sentence.words]
    texts, numbers = numbered([word.form for word in words] + [word.lemma for word in words])
    vocabulary = replace(vocabulary, keys=sorted({"", *map(key_of, texts)}))
    form_keys, lemma_keys = np.split(vocabulary.encode(texts)[1][numbers], 2)
    casings = np.zeros((len(vocabulary.keys), len(Casing)), np.float32)
    np.add.at(casings, lemma_keys, _counted_casings(sentences, _casings(sentences, alphabet)))
    tags = _tag_numbers(sentences, tagset)
    forms, lemmas = (TagCounts.count(keys, tags, len(vocabulary.keys)) for keys in (form_keys, lemma_keys))
    return vocabulary, Statistics(forms, lemmas, casings)


def _tag_numbers(sentences: Sequence[Sentence], tagset: Tagset) -> Ints:
    return np.array([tagset.numbers.get(word.tag, NO_GOLD) for sentence in sentences for word in sentence], np.int64)


def _link_places(sentences: Sequence[Sentence]) -> Ints:
    distances = [distance for sentence in sentences for distance in distances_to_controllers(sentence.words)]
    places = places_of(np.array([distance or 0 for distance in distances], np.int64))
    return np.where([distance is None for distance in distances], NO_GOLD, places)


def _casings(sentences: Sequence[Sentence], alphabet: Alphabet) -> Bools:
    """Return [words, casings]: whether each casing gives the written form."""
    pairs, numbers = numbered([(word.lemma, word.form) for sentence in sentences for word in sentence.words])
    fits = np.zeros((len(pairs), len(Casing)), np.bool_)
    for row, (lemma, form) in zip(fits, pairs, strict=True):
        written = normalize(form)
        row[alphabet.casings(alphabet.base_form(normalize(lemma), written), written)] = True
    return fits[numbers]


def _counted_casings(sentences: Sequence[Sentence], casings: Bools) -> Floats:
    """Return [words, casings]: what each word adds to its lemma's counts. A sentence's first word adds nothing."""
    counts: Floats = np.eye(len(Casing), dtype=np.float32)[casings.argmax(1)]
    counts[[not word.lemma for sentence in sentences for word in sentence.words]] = 0
    starts = offsets(sizes_of([sentence.words for sentence in sentences])).tolist()
    counts[[start + first_word(sentence) for start, sentence in zip(starts, sentences, strict=False)]] = 0
    return counts


def with_cues_dropped(bags: Ints, noise: Noise, random: np.random.Generator) -> Ints:
    """Forget some cues of words' bags. The shape is always known."""
    rates = np.full(BAG_SIZE + 1, noise.affixes)
    rates[WHOLE_WORD] = noise.words
    rates[SHAPE] = 0
    return np.where(random.random(bags.shape) < rates, UNKNOWN, bags)


def _held_out(evidence: Evidence, tags: Ints) -> Evidence:
    """Take each word's own occurrence out of its counts."""
    return Evidence(evidence.words, evidence.tags, evidence.counts - (evidence.tags == tags[evidence.words]))


def _thinned(evidence: Evidence, seems_new: Bools, random: np.random.Generator) -> Evidence:
    """Forget some of each word's counts, and all of those of the words that are to seem new."""
    counts = random.binomial(evidence.counts, np.where(seems_new[evidence.words], 0, COUNTS_KEPT))
    kept = counts > 0
    return Evidence(evidence.words[kept], evidence.tags[kept], counts[kept])
