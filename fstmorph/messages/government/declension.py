"""The ending that an adjective takes after a determiner, or with none: `der neue Termin`, but `ein neuer Termin`.

A treebank's tags don't tell these forms apart. A grammar does, by a feature of its own, and the language's rules say
which determiner asks for which value.
"""

from functools import partial

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.noun_phrases import DETERMINER_REACH, MOST_MODIFIERS, distant_determiner
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.tagged import NOUNS, QUOTES, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import conflict, features_of
from fstmorph.text.tags import Tag

NO_DETERMINER = "none"


def declensions_in(sentence: TaggedSentence, rules: Rules) -> Found:
    """Yield what each slot that is an adjective before a noun must be."""
    for position in range(len(sentence)) if rules.declensions else ():
        if not (sentence.is_slot(position) and sentence.is_a(position, "adj") and _is_before_noun(sentence, position)):
            continue
        if declension := _declension_at(sentence, position, rules):
            features = features_of(Tag.parse(declension))
            forms = partial(sentence.forms_with, sentence.words[position].lemma, features)
            yield position, Requirement((features,), may_lack=True, forms=forms)


def _is_before_noun(sentence: TaggedSentence, adjective: int) -> bool:
    following = range(adjective + 1, adjective + MOST_MODIFIERS)
    end = next((at for at in following if not _is_within_phrase(sentence, at)), adjective)
    return sentence.is_a(end, *NOUNS)


def _is_within_phrase(sentence: TaggedSentence, position: int) -> bool:
    """Tell whether a word may stand between a determiner and its noun."""
    if sentence.is_a(position, "cconj") or sentence.text(position) == ",":
        return sentence.is_a(position - 1, "adj") and CASE in sentence.features(position - 1)
    return sentence.is_a(position, "adj", "adv", "num", "part") or sentence.text(position) in QUOTES


def _declension_at(sentence: TaggedSentence, adjective: int, rules: Rules) -> str | None:
    """Return the features that the adjective's determiner asks for, or None if that is unclear."""
    earlier = range(adjective - 1, adjective - DETERMINER_REACH, -1)
    before = next((at for at in earlier if not _is_within_phrase(sentence, at)), adjective)
    first = next(at for at in range(min(before + 1, adjective), adjective + 1) if sentence.is_a(at, "adj"))
    distant = distant_determiner(first, sentence)
    determiner = before if distant is None else distant
    if not sentence.is_a(determiner, "det"):
        # The scorer may have taken a determiner for a pronoun.
        is_in_doubt = distant is not None or sentence.has_value(before, "prontype", "dem", "ind", "tot")
        return None if is_in_doubt else rules.declensions.get(NO_DETERMINER)
    if conflict({"number": sentence.features(adjective).get("number", frozenset())}, sentence.features(determiner)):
        return None  # as in `ein paar neue Termine`
    for key, declension in rules.declensions.items():
        wanted = features_of(Tag.parse(key))
        if key != NO_DETERMINER and all(sentence.has_value(determiner, name, *wanted[name]) for name in wanted):
            return declension
    return None
