"""The words that agree with a noun before their clause: `la carte avec {lequel}`, `ссылку, {указанный} в письме`."""

from collections.abc import Sequence

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.noun_phrases import NounPhrase, preposition_of
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.tagged import NOUNS, TaggedSentence
from fstmorph.text.features import Features, features_of, only


def antecedents_in(sentence: TaggedSentence, phrases: Sequence[NounPhrase]) -> Found:
    """Yield what each noun asks of a relative pronoun or a participle after it, if no other noun could be meant."""
    for phrase in phrases:
        has_comma = sentence.text(phrase.stop) == ","
        opening = phrase.stop + has_comma
        slot = opening + sentence.is_a(opening, "adp")
        if not (sentence.is_slot(slot) and sentence.is_a(phrase.head, "noun") and _stands_alone(phrase, sentence)):
            continue
        if _is_relative_pronoun(slot, sentence):
            names = ["gender", "number"]
        elif has_comma and slot == opening and sentence.is_declined_modifier(slot) and sentence.is_a(slot + 1, "adp"):
            names = ["gender", "number", CASE]
        else:
            continue
        for name, values in only(_features_of_noun(phrase, sentence), *names).items():
            yield slot, Requirement(({name: values},), may_lack=True)


def _stands_alone(phrase: NounPhrase, sentence: TaggedSentence) -> bool:
    """Tell whether a phrase neither depends on an earlier noun nor is joined to one, and has no count."""
    preposition = preposition_of(phrase, sentence)
    before = (phrase.start if preposition is None else preposition) - 1
    is_in_list = sentence.is_a(before, "cconj") or sentence.text(before) == ","
    return not (phrase.is_counted or is_in_list or sentence.is_a(before, *NOUNS, "adj", "num", "det", "pron"))


def _is_relative_pronoun(slot: int, sentence: TaggedSentence) -> bool:
    """Tell whether a slot is one. A determiner such as `cuyo` agrees with the noun after it."""
    is_relative = sentence.is_a(slot, "pron") and sentence.has_value(slot, "prontype", "rel")
    return is_relative and "poss" not in sentence.features(slot) and not sentence.is_a(slot + 1, *NOUNS)


def _features_of_noun(phrase: NounPhrase, sentence: TaggedSentence) -> Features:
    """Return what is certain of a noun: what its slot asks for, or what its form shows."""
    noun = sentence.words[phrase.head]
    shown = features_of(noun.tag) if noun.is_slot else sentence.shown_features(phrase.head, "gender", "number", CASE)
    return {**sentence.inherent_features(noun), **shown}
