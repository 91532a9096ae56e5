"""How often the corpus has each word and each pair of words. They are kept by checksum, to be small."""

import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fstmorph.context.scorers.crf.vocabulary import key_of
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.text.sentence import Sentence


@dataclass(frozen=True, eq=False)
class Counts:
    """The counts of words and of pairs of words. `codes` has their checksums, sorted, and `counts` is beside it."""

    codes: Ints
    counts: Ints

    @staticmethod
    def learn(sentences: Iterable[Sentence]) -> "Counts":
        """Count each word, and each pair of neighbours. A sentence's edge is an empty word, and counts stop at 127."""
        keys = ([key_of(word.form) for word in sentence.words] for sentence in sentences)
        seen = Counter(_code(text) for words in keys for text in (*words, *map(" ".join, pairwise(["", *words, ""]))))
        codes = sorted(seen)
        return Counts(np.array(codes, np.int32), np.array([min(seen[code], 127) for code in codes], np.int8))

    def beside(self, left: str, keys: Sequence[str], right: str) -> Floats:
        """Return [keys, 3]: how often each key was seen at all, after the left word, and before the right one."""
        codes = np.array([list(map(_code, (key, f"{left} {key}", f"{key} {right}"))) for key in keys], np.int32)
        places = np.searchsorted(self.codes, codes).clip(max=len(self.codes) - 1)
        return np.where(self.codes[places] == codes, self.counts[places], 0).astype(float)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace")) - 2**31
