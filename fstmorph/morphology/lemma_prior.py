"""How likely a string is as a lemma, whatever word it is proposed for.

Rules can't tell if `nodded` is from `nod` or `nodde`, since both would give it. But no verb of the corpus ends in
`dde`, and raw text has `nod`. Strings are kept as checksums, so that they are small and load at once.
"""

import math
import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import field, replace
from functools import cached_property
from itertools import chain

import numpy as np

from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Arrays, Ints
from fstmorph.runtime.unicode import normalize

ENDING_LENGTHS = (2, 3, 4)  # in letters
UNSEEN_ENDING_COUNT = 0.3  # is added to each count; a judgement
MOST_TEXT_WORDS = 60_000  # the commonest are kept, which bounds the model's size
MOST_COUNTED_WORDS = 1_000_000  # a bound on memory, at which the rarer half is forgotten


def _no_numbers() -> Ints:
    return np.zeros(0, np.uint32)


@frozen(eq=False)
class LemmaPrior:
    """The endings of the corpus's lemmas, and the words of raw text. A model of formats 1 to 3 has neither."""

    endings: Ints = field(default_factory=_no_numbers)  # each with a part of speech
    ending_counts: Ints = field(default_factory=_no_numbers)  # of distinct lemmas
    text_words: Ints = field(default_factory=_no_numbers)

    @staticmethod
    def learn(entries: Iterable[Entry]) -> "LemmaPrior":
        lemmas = {(entry.lemma, entry.tag.pos) for entry in entries}
        counts = Counter(ending for lemma, pos in lemmas for ending in _endings(lemma, pos))
        endings = sorted(counts)
        return LemmaPrior(np.array(endings, np.uint32), np.array([counts[ending] for ending in endings], np.uint32))

    def with_text(self, sentences: Iterable[Sequence[str]], corpus_lemmas: Collection[str]) -> "LemmaPrior":
        """Return the prior with those words of a text that end as some lemma does, and that the corpus lacks as one."""
        known = set(map(normalize, corpus_lemmas))
        last_letters = {lemma[-ENDING_LENGTHS[0] :] for lemma in known}
        counts: Counter[str] = Counter()
        # A sentence's first word doesn't show its own letter case.
        for word in map(normalize, chain.from_iterable(sentence[1:] for sentence in sentences)):
            if word not in known and word[-ENDING_LENGTHS[0] :] in last_letters and word.replace("-", "").isalpha():
                counts[word] += 1
                if len(counts) > MOST_COUNTED_WORDS:
                    counts = Counter(dict(counts.most_common(MOST_COUNTED_WORDS // 2)))
        words = sorted(_checksum(word) for word, _ in counts.most_common(MOST_TEXT_WORDS))
        return replace(self, text_words=np.array(words, np.uint32))

    def ending_evidence(self, lemma: str, pos: str) -> float:
        """Return the summed log counts of the lemmas of this part of speech that share each ending with this one."""
        counts = self._counts_by_ending
        return sum(math.log(counts.get(ending, 0) + UNSEEN_ENDING_COUNT) for ending in _endings(lemma, pos))

    def is_in_text(self, lemma: str) -> bool:
        return _checksum(lemma) in self._text_word_set

    def to_arrays(self) -> Arrays:
        return {"endings": self.endings, "ending_counts": self.ending_counts, "text_words": self.text_words}

    @cached_property
    def _counts_by_ending(self) -> dict[int, int]:
        return dict(zip(self.endings.tolist(), self.ending_counts.tolist(), strict=True))

    @cached_property
    def _text_word_set(self) -> frozenset[int]:
        return frozenset(self.text_words.tolist())


def _endings(lemma: str, pos: str) -> list[int]:
    # The space marks the start, so that a short lemma isn't taken for the ending of a longer one.
    marked = f" {lemma.lower()}"
    return [_checksum(f"{pos} {length} {marked[-length:]}") for length in ENDING_LENGTHS]


def _checksum(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
