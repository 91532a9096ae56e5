"""How often the corpus has each word, each pair of neighbours, and each tag or ending in each surrounding.

A network needs many examples to learn that `between` goes with a plural, where a count needs two or three.
Everything is counted by a checksum, its *code*, which is small and quick.
"""

import struct
import zlib
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from fstmorph.context.scorers.crf.batch import neighbours_of
from fstmorph.context.scorers.crf.vocabulary import CACHED_KEYS, key_of
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Bools, Floats, Ints, offsets, sizes_of
from fstmorph.text.sentence import Sentence
from fstmorph.text.tagset import Tagset

ENDING_LENGTHS = (1, 2, 3)  # in characters
STEM_LENGTH = 4  # a word's first characters, which stand for its lemma
# The columns of a word's codes.
WORD = 0
STEM = 1
INITIAL = 2
ENDINGS = slice(3, 3 + len(ENDING_LENGTHS))
FINAL = ENDINGS.start
COUNTED_ENDING = ENDINGS.start + 1
CODES = ENDINGS.stop

TRAITS = ("tag", "ending")  # of a word, which are counted in each of its surroundings
# The stems of two words on each side, and the letters that touch the word: the last before it, and the first after.
SURROUNDINGS = ("stem-2", "stem-1", "stem+1", "stem+2", "letter-1", "letter+1")
SMOOTHING = 0.5  # is added to a count, and to what it is compared with
MOST_CODES = 450_000  # bounds the model's size; a large corpus loses its rarest
MOST_COUNT = 2**16 - 1

NO_CODE = 0  # of an empty text, and of an ending that is the whole word
EDGE = 1  # the code of what lies beyond a sentence
_PAIR_FACTOR = 1_000_003  # a prime
_CODE_MASK = 2**31 - 1
_PACKED = struct.Struct(f"{CODES}i")


@lru_cache(CACHED_KEYS)
def packed_codes(form: str) -> bytes:
    """Return the codes of a form, its stem, its first letter and its endings, as 32-bit integers."""
    key = key_of(form)
    stem = key and f"{key[:STEM_LENGTH]}\t"  # the mark keeps it apart from a word that is spelled the same
    texts = [key, stem, key[:1], *(key[-length:] if len(key) > length else "" for length in ENDING_LENGTHS)]
    return _PACKED.pack(*[zlib.crc32(text.encode(errors="replace")) & _CODE_MASK for text in texts])  # 0 if empty


def codes_of(forms: Sequence[str]) -> Ints:
    """Return [forms, CODES]."""
    return np.frombuffer(b"".join(map(packed_codes, forms)), np.int32).reshape(-1, CODES)


def pair_codes(left: Ints, right: Ints) -> Ints:
    return np.asarray((left.astype(np.int64) * _PAIR_FACTOR ^ right) & _CODE_MASK, np.int32)


def traits_of(tags: Ints, codes: Ints) -> Ints:
    """Return the codes [words, TRAITS] of words with these tag numbers and codes."""
    endings = np.where(codes[:, COUNTED_ENDING] == NO_CODE, codes[:, WORD], codes[:, COUNTED_ENDING])
    return pair_codes(np.stack([tags, endings], axis=1), np.arange(len(TRAITS)) + EDGE + 1)


def surroundings_of(positions: Ints, codes: Ints, lengths: Ints) -> Ints:
    """Return the codes [positions, SURROUNDINGS] around these positions, in sentences of these lengths."""
    around, is_outside = neighbours_of(positions, lengths, reach=2)
    neighbours = [0, 1, 2, 3, 1, 2]
    columns = [STEM, STEM, STEM, STEM, FINAL, INITIAL]
    return np.where(is_outside[:, neighbours], EDGE, codes[around[:, neighbours], columns])


def _placed(surroundings: Ints) -> Ints:
    """Return a code for each of [words, SURROUNDINGS] that also tells its column."""
    return pair_codes(surroundings, np.arange(len(SURROUNDINGS)))


@frozen(eq=False)
class Usage:
    """A corpus's codes, sorted, and the count of each."""

    codes: Ints
    counts: Ints
    words: int  # in the corpus
    least_count: int  # a rarer code isn't kept

    @staticmethod
    def learn(sentences: Sequence[Sentence], tagset: Tagset) -> "Usage":
        words = [word for sentence in sentences for word in sentence.words]
        lengths = sizes_of([sentence.words for sentence in sentences])
        of_words = codes_of([word.form for word in words])
        traits = traits_of(np.array([tagset.numbers.get(word.tag, -1) for word in words]), of_words)
        placed = _placed(surroundings_of(np.arange(len(words)), of_words, lengths))
        with_edges = np.insert(of_words[:, WORD], offsets(lengths), EDGE)
        counted = [
            of_words[:, WORD],
            pair_codes(with_edges[:-1], with_edges[1:]),
            traits,
            placed,
            pair_codes(traits[:, :, None], placed[:, None]),
        ]
        codes, counts = np.unique(np.concatenate([array.ravel() for array in counted]), return_counts=True)
        least_count = 1 if len(codes) <= MOST_CODES else int(np.sort(counts)[-MOST_CODES - 1]) + 1
        is_kept = counts >= least_count
        return Usage(codes[is_kept], counts[is_kept].clip(max=MOST_COUNT).astype(np.uint16), len(words), least_count)

    def of(self, codes: Ints, is_left_out: Bools | bool = False) -> Ints:
        """Return the count of each code, as it would be without the occurrence that `is_left_out`."""
        distinct, indices = np.unique(codes, return_inverse=True)  # in order, they are found several times as fast
        places = np.searchsorted(self.codes, distinct).clip(max=len(self.codes) - 1)[indices.reshape(codes.shape)]
        counts = np.where(self.codes[places] == codes, self.counts[places], 0).astype(np.int64) - is_left_out
        return np.where(counts < self.least_count, 0, counts)

    def associations(self, traits: Ints, surroundings: Ints, has_trait: Bools, has_surrounding: Bools) -> Floats:
        """Return [words, TRAITS, SURROUNDINGS]: the log of how much oftener than by chance the two go together.

        The last two arguments tell what the corpus has at these very places, if they are in it. That is left out.
        """
        placed = _placed(surroundings)
        has_both = has_trait[:, :, None] & has_surrounding[:, None]
        together = self.of(pair_codes(traits[:, :, None], placed[:, None]), has_both)
        by_chance = self.of(traits, has_trait)[:, :, None] / self.words * self.of(placed, has_surrounding)[:, None]
        return np.asarray(np.log((together + SMOOTHING) / (by_chance + SMOOTHING)) * (surroundings != NO_CODE)[:, None])

    def to_arrays(self) -> Arrays:
        return {"codes": self.codes, "counts": self.counts, "totals": np.array([self.words, self.least_count])}

    @staticmethod
    def from_arrays(arrays: Arrays) -> "Usage":
        return Usage(arrays["codes"], arrays["counts"], *arrays["totals"].tolist())
