"""The stems of a lexicon, each with its continuation class. `coverage` likens unknown words to them."""

from collections.abc import Sequence
from typing import NamedTuple

MOST_STEMS = 30_000  # that a model keeps, which bounds its size; a judgement
SHORTEST_LEMMA = 2  # in letters; a judgement


class Stem(NamedTuple):
    """An entry that starts with a lemma."""

    lemma: str
    written: str  # the entry's form as its file has it, such as `wolf:wol%{F%}`
    continuation: str  # the lexicon or paradigm that goes on from it; in lexd, the lexicon that it is in


def is_lemma(text: str) -> bool:
    """Return whether some text may be the lemma of a single word."""
    return len(text) >= SHORTEST_LEMMA and text[0].isalpha() and " " not in text


def sampled(stems: Sequence[Stem]) -> tuple[Stem, ...]:
    """Return the stems in the order of their endings. Of very many, take an even sample."""
    by_ending = sorted(set(stems), key=lambda stem: (stem.lemma[::-1], stem))
    return tuple(by_ending[:: -(-len(by_ending) // MOST_STEMS) or 1])
