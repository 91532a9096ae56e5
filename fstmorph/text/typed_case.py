"""The letter case that a typed sentence asks of its slots: a first capital, or capitals throughout."""

import re
from collections.abc import Sequence

from fstmorph.runtime.unicode import without_invisibles
from fstmorph.text.casing import Casing, first_word, is_shouted
from fstmorph.text.sentence import Sentence, Word

FULL_STOP = re.compile(r"[.。।؟！？]|\.?[!?][.!?]*")  # a token that ends a sentence, which `...` needn't
CLOSERS = frozenset("\"'’”»)]")
MOST_CLOSERS = 3  # quotes and brackets between a full stop and the sentence's end; a judgement


def typed_casings(sentence: Sentence) -> dict[int, Casing]:
    """Return the casing that typed text asks of some of its words, by their index.

    The first word of a sentence gets a capital, but not that of a fragment, which has no full stop before or after it.
    In a sentence that is all in capitals, a lemma in capitals stays so.
    """
    if not sentence.typed:
        return {}
    casings: dict[int, Casing] = {}
    words = sentence.words
    for start, stop in sentence.spans:
        if has_full_stop(words, start) or has_full_stop(words, stop):
            casings[first_word(sentence, start, stop)] = Casing.CAPITAL
        if is_shouted(words[start:stop]):
            for index in range(start, stop):
                if words[index].lemma.isupper():
                    casings[index] = Casing.UPPER
    return casings


def has_full_stop(words: Sequence[Word], stop: int) -> bool:
    """Tell whether the words before `stop` end as a sentence does, perhaps inside quotes or brackets."""
    earliest = max(0, stop - 1 - MOST_CLOSERS)
    for word in reversed(words[earliest:stop]):
        form = without_invisibles(word.form)
        if form not in CLOSERS:
            return bool(FULL_STOP.fullmatch(form))
    return False
