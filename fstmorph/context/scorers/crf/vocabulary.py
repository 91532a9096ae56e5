"""How the network sees a string: a bag of its affixes and shape, and the tags that it had in training."""

import re
import struct
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import field
from functools import cached_property, lru_cache
from itertools import groupby, repeat
from typing import NamedTuple

import numpy as np

from fstmorph.runtime.caching import CACHED_WORDS, Memo
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Floats, Ints, narrowed, offsets, ranges
from fstmorph.runtime.unicode import apostrophe_spellings, normalize
from fstmorph.text.casing import Casing

SUFFIX_LENGTHS = (1, 2, 3, 4, 5)  # in characters
PREFIX_LENGTHS = (1, 2, 3)  # in characters
BAG_SIZE = 2 + len(SUFFIX_LENGTHS) + len(PREFIX_LENGTHS)  # a word's cues: itself, its shape and its affixes
WHOLE_WORD = 0  # the place of the word itself in its bag
SHAPE = 1  # and that of its shape, such as `Aa` or `0.0`
LONGEST_KEPT_NUMERAL = 2  # in digits; a longer one is known by its length, and by its first and last digits
COUNT_FEATURES = 4  # numbers that describe how often a word had a tag
FAMILIARITY_FEATURES = 2  # numbers that describe how well known a word is
LEAST_CUE_COUNT = 3  # a rarer cue gets no vector
MAX_CUES = 70_000  # that get a vector, the commonest; it bounds the model's size
UNKNOWN = 0  # the number of a cue, key or pretrained vector that the model lacks
CACHED_KEYS = 1 << 14  # a bound on memory
_PLAIN_QUOTES = str.maketrans("’‘“”", "''\"\"")
_ROW = struct.Struct(f"{BAG_SIZE + 2}i")  # the numbers of a word's cues, its pretrained vector and its key
_DIGIT = re.compile(r"\d")


@lru_cache(CACHED_KEYS)
def key_of(text: str) -> str:
    """Return the spelling under which a form or lemma is counted: in small letters, and with 0 for any digit."""
    if text.isascii() and text.isalpha():
        return text.lower()
    return _DIGIT.sub("0", _plain(text))


def _plain(text: str) -> str:
    return normalize(text).replace("İ", "i").lower().translate(_PLAIN_QUOTES)


def cues_of(text: str, sees_digits: bool = True) -> list[str]:
    """Return `BAG_SIZE` names, where an affix longer than the word is empty.

    Affixes keep their digits, as a count's last ones choose its noun's form, and its first ones its article's.
    """
    key = key_of(text)
    spelling = _plain(text) if sees_digits and "0" in key else key
    return [
        f"w{spelling if len(spelling) <= LONGEST_KEPT_NUMERAL else key}",
        f"#{_shape(normalize(text)[:24])}",
        *[f"s{spelling[-length:]}" if length <= len(spelling) else "" for length in SUFFIX_LENGTHS],
        *[f"p{spelling[:length]}" if length <= len(spelling) else "" for length in PREFIX_LENGTHS],
    ]


def _shape(text: str) -> str:
    if text.isalpha() and text.islower():
        return "a"
    kinds = ("A" if c.isupper() else "a" if c.isalpha() else "0" if c.isdigit() else "." for c in text)
    return "".join(kind * (min(2, len(list(run))) if kind == "A" else 1) for kind, run in groupby(kinds))[:5]


def frequent_cues(texts: Counter[str], other_cues: Counter[str]) -> list[str]:
    """Return the cues worth a vector: those seen often enough, less the affixes that only one word has."""
    counts = other_cues.copy()
    words_by_affix: defaultdict[str, set[str]] = defaultdict(set)
    for text, count in texts.items():
        cues = cues_of(text)
        for cue in filter(None, cues):
            counts[cue] += count
        for affix in cues[SHAPE + 1 :]:
            words_by_affix[affix].add(cues[WHOLE_WORD])
    lone_affixes = {affix for affix, words in words_by_affix.items() if len(words) == 1}
    useful = [cue for cue, count in counts.most_common() if count >= LEAST_CUE_COUNT and cue not in lone_affixes]
    return ["", *useful[: MAX_CUES - 1]]


class EvidenceFeatures(NamedTuple):
    """What the network is told of some counts. An entry is one word with one tag."""

    count_features: Floats  # [entries, COUNT_FEATURES]
    shares: Floats  # [entries], of their words' counts
    familiarity: Floats  # [words, FAMILIARITY_FEATURES]: how often a word was seen, and whether it was at all


@frozen(slots=True)
class Evidence:
    """Sparse counts: word `words[i]` of a batch was seen `counts[i]` times with tag `tags[i]`."""

    words: Ints
    tags: Ints
    counts: Ints

    def totals(self, size: int) -> Floats:
        """Return how often each of the `size` words was seen."""
        return np.bincount(self.words, self.counts, size).astype(np.float32)

    def features(self, size: int) -> EvidenceFeatures:
        """Each entry's features and its share of its word; and how well known each of the `size` words is."""
        totals = self.totals(size)
        counts = self.counts.astype(np.float32)
        shares = counts / (totals[self.words] + 0.5)
        of_counts = np.stack([np.ones_like(counts), np.log1p(counts) / 2, shares, np.log(shares) / 4], axis=1)
        familiarity = np.stack([np.log1p(totals) / 4, np.minimum(totals, 1)], axis=1)
        return EvidenceFeatures(of_counts, shares, familiarity)


@frozen(slots=True)
class TagCounts:
    """How often each key had each tag, in compressed rows."""

    starts: Ints
    tags: Ints
    counts: Ints

    @staticmethod
    def count(keys: Ints, tags: Ints, key_count: int) -> "TagCounts":
        known = keys != UNKNOWN
        pairs, counts = np.unique(np.stack([keys[known], tags[known]], axis=1), axis=0, return_counts=True)
        starts = offsets(np.bincount(pairs[:, 0], minlength=key_count))
        return TagCounts(starts.astype(np.int32), pairs[:, 1].astype(np.int32), counts.astype(np.int32))

    def of(self, keys: Ints) -> Evidence:
        sizes = self.starts[keys + 1] - self.starts[keys]
        entries = ranges(self.starts[keys], sizes)
        return Evidence(np.repeat(np.arange(len(keys)), sizes), self.tags[entries], self.counts[entries])


@frozen(eq=False)
class Vocabulary:
    """Numbers for cues and keys. Number 0 of each is for the unknown ones."""

    cues: list[str]
    keys: list[str]
    with_vectors: list[str] = field(default_factory=list)
    sees_digits: bool = True

    @cached_property
    def cue_numbers(self) -> dict[str, int]:
        return dict(zip(self.cues, range(len(self.cues)), strict=True))

    @cached_property
    def _key_numbers(self) -> dict[str, int]:
        return {key: number for number, key in enumerate(self.keys)}

    @cached_property
    def _vector_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.with_vectors, 1)}

    def _vector(self, text: str) -> int:
        numbers, text = self._vector_numbers, normalize(text)
        return numbers.get(text) or numbers.get(text.lower()) or numbers.get(text.capitalize(), UNKNOWN)

    def encode(self, texts: Sequence[str]) -> tuple[Ints, Ints]:
        """Bags [texts, BAG_SIZE + 1], each ending in its pretrained vector's number, and key numbers [texts]."""
        rows = np.frombuffer(b"".join(self._encoded.all(texts)), np.int32).reshape(len(texts), BAG_SIZE + 2)
        return rows[:, :-1].copy(), rows[:, -1].copy()

    @cached_property
    def _encoded(self) -> Memo[str, bytes]:
        return Memo(lambda texts: map(self._encode, texts), CACHED_WORDS // 2)

    def _known_spelling(self, text: str) -> str:
        """Return the text with a kind of apostrophe that training saw it with, or else as it is.

        The plain kind comes first, since a few odd spellings in a corpus say less than its many usual ones.
        """
        if text.isascii() and text.isalnum():  # most words, for speed
            return text
        spellings = apostrophe_spellings(normalize(text))
        if len(text) > 1:  # a lone one may be a quotation mark
            spellings.sort(key=lambda spelling: "'" not in spelling)
        return next((spelling for spelling in spellings if key_of(spelling) in self._key_numbers), text)

    def _encode(self, text: str) -> bytes:
        """Return a packed `_ROW`: the numbers of the text's cues, of its pretrained vector, and of its key."""
        if not text:
            return bytes(_ROW.size)
        text = self._known_spelling(text)
        cues = map(self.cue_numbers.get, cues_of(text, self.sees_digits), repeat(UNKNOWN))
        vector = self._vector(text) if self.with_vectors else UNKNOWN
        return _ROW.pack(*cues, vector, self._key_numbers.get(key_of(text), UNKNOWN))


@frozen(slots=True)
class Statistics:
    """What training showed of each key: its tags as a form, and its tags and casings as a lemma."""

    forms: TagCounts
    lemmas: TagCounts
    casings: Floats  # [keys, casings], away from the start of a sentence

    def to_arrays(self) -> Arrays:
        tables = {"forms": self.forms, "lemmas": self.lemmas}
        arrays = {f"{side}.{name}": getattr(tables[side], name) for side in tables for name in TagCounts.__slots__}
        return {name: narrowed(array) for name, array in {**arrays, "casings": self.casings.astype(np.int32)}.items()}

    @staticmethod
    def from_arrays(arrays: Arrays, tag_count: int) -> "Statistics":
        """Read what `to_arrays` gave, or raise a `ValueError` if it has other tags. The kernels don't check those."""
        forms, lemmas = (
            TagCounts(*(arrays[f"{side}.{name}"].astype(np.int32) for name in TagCounts.__slots__))
            for side in ("forms", "lemmas")
        )
        if max(forms.tags.max(initial=0), lemmas.tags.max(initial=0)) >= tag_count:
            raise ValueError("the scorer doesn't fit its tags")
        return Statistics(forms, lemmas, arrays["casings"].astype(np.float32).reshape(-1, len(Casing)))
