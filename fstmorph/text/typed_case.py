"""The letter case that a typed sentence asks of its slots: a first capital, or capitals throughout."""

import re
from collections.abc import Sequence

from fstmorph.text.casing import Casing, first_word, in_capitals, is_shouted
from fstmorph.text.sentence import Sentence, Word

FULL_STOP = re.compile(r"[.。।؟！？]|\.?[!?][.!?]*")
CLOSERS = frozenset("\"'’”»)]")


def typed_casings(sentence: Sentence) -> dict[int, Casing]:
    """The case that typed text asks of some words. A fragment, with no full stop around it, gets no first capital."""
    casings: dict[int, Casing] = {}
    words = sentence.words
    for start, stop in sentence.spans if sentence.typed else []:
        if has_full_stop(words, start) or has_full_stop(words, stop):
            casings[first_word(sentence, start, stop)] = Casing.CAPITAL
        if is_shouted(words[start:stop]):
            casings |= {i: Casing.UPPER for i in range(start, stop) if in_capitals(words[i].lemma)}
    return casings


def has_full_stop(words: Sequence[Word], stop: int) -> bool:
    """Whether the words before `stop` end as a sentence does, perhaps inside quotes or brackets."""
    for index in range(stop - 1, max(-1, stop - 5), -1):
        if words[index].form not in CLOSERS:
            return bool(FULL_STOP.fullmatch(words[index].form))
    return False
