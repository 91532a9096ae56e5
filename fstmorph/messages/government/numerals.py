"""A sentence's numerals: `3`, `twenty-one`, `2.5M`, `3-5` or `both`, but not `$5`, `5%` or the `12` of `Room 12`."""

import unicodedata
from collections.abc import Collection, Iterator
from decimal import Decimal
from typing import NamedTuple

from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.tagged import HYPHENS, QUOTES, TaggedSentence
from fstmorph.messages.message import Message
from fstmorph.messages.rules import Rules
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, has_value

BEFORE_A_COUNT = QUOTES | frozenset("([{~<>≈≤≥+−:—|")  # the marks that may touch a count from the left
AFTER_A_COUNT = QUOTES | frozenset(")]}")
CURRENCY = "Sc"  # Unicode's category of such signs
LEAST_TENS = 20  # a smaller number after this one, or after a greater, is added to it
GROUP_DIGITS = 3


class Numeral(NamedTuple):
    """The words from `start` to `stop`, which spell one number."""

    start: int
    stop: int
    number: Decimal
    has_digits: bool


def numerals_in(sentence: TaggedSentence, rules: Rules) -> Iterator[Numeral]:
    """Yield each numeral that may count something."""
    position = 0
    while position < len(sentence):
        number = _number_at(sentence, position, rules)
        if number is None:
            position += 1
            continue
        numeral = _extended(Numeral(position, position + 1, number, bool(sentence.given(position))), sentence, rules)
        is_a_day = sentence.text(numeral.stop) in rules.features_by_month
        if _stands_free(numeral, sentence) and not (is_a_day or _is_a_label(numeral, sentence, rules)):
            yield numeral
        position = numeral.stop


def months_in(sentence: TaggedSentence, rules: Rules) -> Found:
    """Yield the features of each month that follows the number of its day, which counts nothing: `5 {март}`."""
    for position in range(len(sentence)) if rules.months else ():
        features = rules.features_by_month.get(sentence.text(position))
        if features and _number_at(sentence, position - 1, rules) is not None:
            yield position, Requirement((features,))


def may_join_a_numeral(message: Message, position: int, blanks: Collection[int], rules: Rules) -> bool:
    """Tell whether a value could be part of a longer numeral, as in `{$n} million`, whatever the other values are.

    Otherwise the rules see no more of its number than `Rules.class_of` does.
    """
    texts = [normalize(word.form or word.lemma).lower() for word in message.read.words]
    for step in (-1, 1):
        at = position + step
        if 0 <= at < len(texts) and texts[at] in HYPHENS:
            at += step
        if 0 <= at < len(texts):
            is_word = texts[at] in rules.numbers or texts[at].upper() in rules.numbers
            if is_word or texts[at] == "+" or at in blanks or at in message.givens:
                return True
    return False


def _number_at(sentence: TaggedSentence, position: int, rules: Rules) -> Decimal | None:
    if given := sentence.given(position):
        return given.number
    text = sentence.text(position)
    if len(text) == 1 and sentence.touches_next(position - 1):  # the `M` of `2.5M` is no `m`
        text = sentence.words[position].form
    elif text.upper() in rules.numbers:
        return None
    return Decimal(rules.numbers[text]) if text in rules.numbers else None


def _extended(numeral: Numeral, sentence: TaggedSentence, rules: Rules) -> Numeral:
    """Return the numeral with all the words that go on with it."""
    language = rules.language
    assert language is not None, "only a model that knows its language has counts"
    while True:
        total = numeral.number
        has_hyphen = sentence.is_joining_hyphen(numeral.stop)
        has_and = total >= LEAST_TENS and not numeral.has_digits and sentence.text(numeral.stop) == language.conjunction
        position = numeral.stop + (has_hyphen or has_and)
        number = _number_at(sentence, position, rules)
        given = sentence.given(position)
        if sentence.text(position) == "+" and sentence.touches_next(position - 1):
            total += 1
        elif number is None:
            return numeral
        elif given and language.groups_by_spaces and numeral.has_digits and len(given.text) == GROUP_DIGITS:
            total = number if has_hyphen else total * 10**GROUP_DIGITS + number
        elif given and not has_hyphen:
            return numeral
        elif given:
            total = number  # a range is counted by its end
        elif number > total:
            total = (total * number).to_integral_value()
        else:
            total = total + number if total >= LEAST_TENS else number
        numeral = numeral._replace(stop=position + 1, number=total)


def _stands_free(numeral: Numeral, sentence: TaggedSentence) -> bool:
    """Tell whether nothing touches the numeral that makes it a price, a share, a code or part of a compound."""
    before = numeral.start - 1
    if (
        before >= 0
        and unicodedata.category(sentence.text(before)[-1]) == CURRENCY
        and not sentence.is_a(before - 1, "num")
    ):
        return False
    if sentence.touches_next(before):
        is_minus = sentence.text(before) in HYPHENS and not sentence.touches_next(before - 1)
        if not (is_minus or sentence.text(before) in BEFORE_A_COUNT):
            return False
    return not sentence.touches_next(numeral.stop - 1) or sentence.text(numeral.stop) in AFTER_A_COUNT


def _is_a_label(numeral: Numeral, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a numeral belongs to the word before it, as in `Room 12` and `Boeing 747`."""
    before = numeral.start - 1
    if sentence.is_slot(before) or sentence.given(before) or not sentence.is_a(before, "noun", "propn", "sym", "x"):
        return False
    if sentence.text(before) in rules.words.labels:
        return True
    is_a_name = sentence.is_a(before, "propn") or (before > 0 and sentence.words[before].form.istitle())
    if not (numeral.has_digits and is_a_name):
        return False
    if before == 0:  # where a capital proves nothing
        known = sentence.tags_of(sentence.words[before].form)
        return bool(known) and all(has_value(tag, POS, "propn") for tag in known)
    while sentence.is_a(before, "noun", "propn"):
        before -= 1
    return not sentence.is_a(before, "verb")  # as in `You sent Bob 3 files`
