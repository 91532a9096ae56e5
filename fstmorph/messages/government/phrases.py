"""The noun that a numeral counts, and the words that agree with it: `{this} 3 {new} login {attempt}`."""

from typing import NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.numerals import Numeral
from fstmorph.messages.government.tagged import NOUNS, QUOTES, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import POS, Features, conflict, features_of, has_value

LEAST_ARTICLED = 12  # a number word from here on may take an article, as in `a dozen`
LONGEST_PHRASE = 16  # in words after the numeral, which keeps the time linear


class Counted(NamedTuple):
    """What a numeral counts.

    Attributes:
        noun: The noun's position, or None if the numeral stands alone, as in `3 of them`.
        modifiers: The determiners and adjectives before the noun.
        stop: The position after the phrase.
    """

    noun: int | None
    modifiers: list[int]
    stop: int


class Compound(NamedTuple):
    """A numeral that counts nothing, being part of a modifier as in `a 3 night stay`, and the noun that it is with."""

    noun: int


def phrase_of(numeral: Numeral, sentence: TaggedSentence, rules: Rules) -> Counted | Compound | None:
    """Return what the numeral does, or None where that isn't plain."""
    nouns, stop = _nouns_after(numeral, sentence)
    has_article = _has_singular_determiner(numeral, sentence, rules.tables.demands_before(numeral.number, None))
    if rules.counts_last_noun and nouns:
        is_measure = sentence.text(nouns[0]) in rules.words.measures
        is_determined = sentence.is_a(numeral.start - 1, "det") or "poss" in sentence.features(numeral.start - 1)
        modified = sentence.after(nouns[0] + 1, "adj") if is_determined else nouns[0] + 1  # `my 5 year old son`
        is_before_noun = sentence.is_a(modified, *NOUNS) and sentence.text(modified) not in rules.words.adverbial_nouns
        if is_before_noun and (has_article or is_measure):
            # With no determiner it may be a count after all: `after 30 days files are deleted`.
            is_plain = sentence.is_a(modified, "noun") and sentence.has_value(modified, "number", "sing")
            return Compound(nouns[0]) if is_determined or (is_plain and not sentence.is_slot(modified)) else None
        if is_measure and _ends_a_heading(sentence, nouns[0] + 1):
            return Compound(nouns[0])
    if has_article or (not nouns and sentence.is_a(numeral.stop, "num")):
        return None
    if not nouns:
        return Counted(None, _determiners(numeral, sentence), numeral.stop)

    noun = _counted_noun(nouns, sentence, rules, rules.tables.demands(numeral.number, "noun"))
    if noun is None:
        return None
    if sentence.text(numeral.start) in rules.words.correlatives and sentence.is_a(noun + 1, "cconj"):
        return None
    adjectives = [at for at in range(numeral.stop, noun) if _is_adjectival(sentence, at) and at not in nouns]
    is_quoted = sentence.text(noun + 1) in QUOTES and sentence.touches_next(noun) and noun + 1 < stop
    return Counted(noun, _determiners(numeral, sentence) + adjectives, noun + 1 + is_quoted)


def _ends_a_heading(sentence: TaggedSentence, position: int) -> bool:
    """Tell whether a word that was taken for a verb may be the noun of a fragment, as `stay` is in `3 night stay`."""
    if not sentence.is_a(position, "verb") or sentence.is_slot(position) or not sentence.words[-1].is_spelled:
        return False
    is_noun_too = any(
        has_value(tag, POS, "noun") and has_value(tag, "number", "sing")
        for tag in sentence.tags_of(sentence.text(position))
    )
    return is_noun_too and not sentence.has_value(position, "tense", "past")


def _is_adjectival(sentence: TaggedSentence, position: int) -> bool:
    return sentence.is_a(position, "adj") or sentence.has_value(position, "verbform", "part", "ger")


def _nouns_after(numeral: Numeral, sentence: TaggedSentence) -> tuple[list[int], int]:
    """Return the nouns of the phrase that the numeral opens, and the position after it."""
    nouns: list[int] = []
    position = numeral.stop
    while position < min(len(sentence), numeral.stop + LONGEST_PHRASE):
        if sentence.is_joining_hyphen(position + 1):  # only the last part of `sign-in` may be the noun
            position += 1
        elif sentence.is_a(position, *NOUNS):
            nouns.append(position)
            is_typed_plural = not sentence.is_slot(position) and sentence.has_value(position, "number", "plur")
            if is_typed_plural and not (sentence.is_slot(position + 1) and sentence.is_a(position + 1, *NOUNS)):
                return nouns, position + 1
        elif sentence.is_joining_hyphen(position - 1) or sentence.text(position) in QUOTES:
            pass
        elif nouns or not _may_come_before_noun(sentence, position):
            break
        position += 1
    if nouns:
        return nouns, position

    # The scorer may have taken the noun for another part of speech: `3 {like}`, `12 {build} failed`.
    for slot in range(numeral.stop, min(position + 1, len(sentence))):
        if numeral.has_digits and _must_be_a_noun(sentence, slot):
            return [slot], slot + 1
    return [], numeral.stop


def _may_come_before_noun(sentence: TaggedSentence, position: int) -> bool:
    if _is_adjectival(sentence, position):
        return True
    if sentence.is_a(position, "adv"):
        return _is_adjectival(sentence, sentence.after(position, "adv")) or sentence.is_slot(position + 1)
    if sentence.is_a(position, "cconj") or sentence.text(position) == ",":
        return _is_adjectival(sentence, position - 1) and _is_adjectival(sentence, position + 1)
    # A participle looks like a past tense: `3 failed {attempt}`.
    is_past = sentence.has_value(position, "tense", "past") and not sentence.is_slot(position)
    return is_past and sentence.tags[position].pos != "AUX" and sentence.is_a(position + 1, *NOUNS)


def _must_be_a_noun(sentence: TaggedSentence, position: int) -> bool:
    """Tell whether a slot right after digits and their adjectives is best taken as what they count."""
    word = sentence.words[position]
    if not word.is_slot or features_of(word.tag).keys() - {"number", "case", "gender"}:
        return False
    known = sentence.tags_of(word.lemma)
    if sentence.is_a(position, "verb") and (auxiliaries := [tag for tag in known if tag.pos == "AUX"]):
        is_modal = not any("number" in features_of(tag) for tag in auxiliaries)
        has_verb = sentence.has_value(sentence.after(position + 1, "adv", "part"), "verbform", "inf")
        has_verb = has_verb and not sentence.may_be_auxiliary(0)  # which would be the one with that verb
        return is_modal and not has_verb and any(has_value(tag, POS, "noun") for tag in known)  # as `can` may be
    if sentence.is_a(position, "det", "pron"):
        return False
    if sentence.is_a(position, "adj", "adv") and known:
        return any(has_value(tag, POS, *NOUNS, "verb") for tag in known)
    return True


def _has_singular_determiner(numeral: Numeral, sentence: TaggedSentence, demands: tuple[Features, ...]) -> bool:
    """Tell whether the determiner before a numeral shows that it isn't a count: `a 404 error`, `this 3 day pass`."""
    before = numeral.start - 1
    if not sentence.is_a(before, "det"):
        return False
    if sentence.has_value(before, "definite", "ind"):
        return numeral.has_digits or (sentence.is_a(numeral.start, "num") and numeral.number < LEAST_ARTICLED)
    return not sentence.is_slot(before) and not _may_agree(sentence.features(before), demands)


def _determiners(numeral: Numeral, sentence: TaggedSentence) -> list[int]:
    position = numeral.start - 1
    while sentence.is_a(position, "det", "adj"):
        position -= 1
    return list(range(position + 1, numeral.start))


def _counted_noun(
    nouns: list[int], sentence: TaggedSentence, rules: Rules, demands: tuple[Features, ...]
) -> int | None:
    """Return the one of some nouns in a row that is counted, or None if it is unclear or can't agree."""
    while len(nouns) > 1 and sentence.text(nouns[-1]) in rules.words.adverbial_nouns:
        nouns = nouns[:-1]

    def may_agree(position: int) -> bool:
        if sentence.is_slot(position):
            stated = features_of(sentence.words[position].tag)
            # Where the tables go by the phrase's case, that is what a slot's case means.
            own = {name: values for name, values in stated.items() if name != CASE or not rules.tables.depend_on_phrase}
            return _may_agree(own, demands)
        return bool(sentence.given(position)) or _may_agree(sentence.features(position), demands)

    noun = nouns[-1] if rules.counts_last_noun else nouns[0]
    if may_agree(noun):
        return noun
    # The last one may be a verb that the scorer took for a noun: `3 {test} fail`.
    is_a_verb_too = not sentence.is_slot(noun) and any(
        has_value(tag, POS, "verb") for tag in sentence.tags_of(sentence.text(noun))
    )
    if noun > nouns[0] and is_a_verb_too and may_agree(nouns[-2]):
        return nouns[-2]
    return None


def _may_agree(features: Features, demands: tuple[Features, ...]) -> bool:
    return not demands or any(not conflict(features, wanted) for wanted in demands)
