"""Agreement within a noun phrase, with no number or value in it.

A noun's gender is a fact of the dictionary, so its modifiers have that gender: `{um} {senha}`. They also have the
number and the case that its slot asks for, or that it is found to have.
"""

from functools import partial

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.cases import Cases
from fstmorph.messages.government.noun_phrases import MODIFIERS, NounPhrase, is_mistaken_modifier
from fstmorph.messages.government.requirement import Found, Requirement, controlling_features
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import POS, Features, conflict, features_of, joined_tag, only, only_features
from fstmorph.text.tags import Tag

SHARED = ("gender", "animacy", "number", CASE)


def concord_in(phrase: NounPhrase, cases: Cases | None, sentence: TaggedSentence, rules: Rules) -> Found:
    """Yield what a noun asks of itself and of its modifiers. `cases` are those that its governor allows, if any."""
    slots = [position for position in phrase.members if sentence.is_slot(position)]
    is_case_stated = any(CASE in features_of(sentence.words[position].tag) for position in slots)
    is_case_counted = rules.tables.depend_on_phrase and phrase.is_counted
    if cases and not (is_case_stated or is_case_counted):
        yield from ((position, Requirement(({CASE: cases},), may_lack=True)) for position in slots)
    if not (slots and sentence.is_a(phrase.head, "noun")) or sentence.given(phrase.head):
        return

    features = _shared_features(phrase, sentence)
    for position in slots:
        kinds = _kinds_of_modifier(position, sentence) if position != phrase.head else frozenset()
        of_slot = features
        if kinds and not (features or sentence.is_a(position, *kinds)):
            # A requirement is about some feature. If nothing else is known, the noun's likeliest gender will do.
            of_slot = only(sentence.features(phrase.head), "gender")
        for name, values in of_slot.items():
            requirement = Requirement(({name: values, POS: kinds} if kinds else {name: values},), may_lack=True)
            yield position, _with_right_form(requirement, position, name, sentence)


def _with_right_form(requirement: Requirement, position: int, name: str, sentence: TaggedSentence) -> Requirement:
    """Tighten a requirement if the slot's tag lacks its feature, and so hides a wrong form: `наши` for `наших`."""
    forms = partial(_forms_with, sentence.words[position].lemma, name, requirement.options[0][name], sentence)
    right_forms = forms(sentence.tags[position])
    if not right_forms or sentence.forms[position].lower() in right_forms:
        return requirement
    return requirement._replace(forms=forms, may_lack=not right_forms.isdisjoint(sentence.offered_forms(position)))


def _shared_features(phrase: NounPhrase, sentence: TaggedSentence) -> Features:
    """Return the features that all the words of a noun's phrase must have."""
    noun = sentence.words[phrase.head]
    inherent = sentence.inherent_features(noun)
    shown = {} if noun.is_slot else controlling_features(sentence.shown_features(phrase.head, "number", CASE))
    stated = only(features_of(noun.tag), *SHARED)  # a slot may ask for another gender
    likeliest = only(sentence.features(phrase.head), "animacy")  # a modifier's tag often lacks it, and shows no dispute
    features = {**likeliest, **shown, **_in_dispute(phrase, sentence), **inherent, **stated}
    if phrase.is_counted:  # what a count governs is another matter
        return only(features, "animacy", *inherent)
    if any(sentence.is_a(at + 1, "cconj") and sentence.is_a(at + 2, "adj") for at in (*phrase.before, *phrase.after)):
        return only(features, "gender", "animacy", CASE)  # each may be singular: `les langues russe et anglaise`
    return features


def _forms_with(lemma: str, name: str, values: frozenset[str], sentence: TaggedSentence, tag: Tag) -> set[str]:
    """Return a grammar's forms for a tag with one more feature, in small letters, or none if the tag has it already."""
    if name in features_of(tag) or len(values) > 1:
        return set()
    plain = only_features(tag, {POS, "degree", *SHARED})  # a grammar may not know the corpus's other features
    fuller = joined_tag([plain, Tag.parse(f"{name.title()}={min(values).title()}")])
    return {form.lower() for form in sentence.forms_with(lemma, {name: values}, fuller)}


def _in_dispute(phrase: NounPhrase, sentence: TaggedSentence) -> Features:
    """Return the noun's number and case, as far as the likeliest tags of its slots have others. Then the noun wins."""
    of_noun = sentence.features(phrase.head)
    disputed: dict[str, frozenset[str]] = {}
    for name in of_noun.keys() & {"number", CASE}:
        feature = controlling_features(only(of_noun, name))
        others = [position for position in phrase.members if conflict(feature, sentence.features(position))]
        if others and all(sentence.is_slot(at) and name not in features_of(sentence.words[at].tag) for at in others):
            disputed |= feature
    return disputed


def _kinds_of_modifier(position: int, sentence: TaggedSentence) -> frozenset[str]:
    """Return the parts of speech that a modifier must have, or none if the scorer's choice will do."""
    known = sentence.kinds_of(position)
    if known == {"num"}:  # as an adjective, its forms would be guessed
        return known
    is_predeterminer = "det" in known and not sentence.is_a(position, *MODIFIERS)
    return MODIFIERS if is_predeterminer or is_mistaken_modifier(position, sentence) else frozenset()
