"""The mood or the form that other words ask of a verb: `pour que vous signiez`, `wurde erwähnt`."""

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.clauses import Clause
from fstmorph.messages.government.noun_phrases import is_bare
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.governors import NO_LINK
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, conflict, features_of, only

LEAST_SHARE = 1e-4  # the scorer has its way if it gives what is asked less than this; a judgement
LEAST_FOR_JOINED = 0.05  # the same for a joined verb, which may well be finite: `est créé et fonctionne`
GOVERNOR_REACH = 4  # words before a conjunction, among which is its governor: `il ne faut surtout pas que`
FINITE: Features = {"verbform": frozenset({"fin"})}


def verb_forms_in(clause: Clause, sentence: TaggedSentence, rules: Rules) -> Found:
    """Yield what a clause's conjunction asks of its finite verb, and what the other words ask of any verb."""
    if not (rules.governors or rules.objectless):
        return
    for verb in filter(sentence.is_slot, clause.verbs):
        asked = _mood_of(verb, clause, sentence, rules) or _form_after_auxiliary(verb, clause, sentence, rules)
        asked = asked or _form_of_joined(verb, clause, sentence)
        if not asked or sentence.share(verb, asked) < LEAST_SHARE:
            asked = _form_without_object(verb, clause, sentence, rules)
        if asked:
            yield verb, Requirement((asked,))


def _mood_of(verb: int, clause: Clause, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return the mood that the conjunction asks of its clause's first verb. It may ask that only in one tense."""
    if verb != clause.verbs[0] or not sentence.is_finite(verb):
        return {}
    conjunction = clause.positions.start - 1
    link = sentence.text(conjunction)
    asked = rules.governors.of_link(link)
    for governor in range(conjunction - 1, conjunction - 1 - GOVERNOR_REACH, -1):
        # A verb goes before its adverb: `je sais bien que` has no `bien que`.
        asked = rules.governors.of_complement(sentence.names_of(governor), link) or asked
        if not sentence.is_a(governor, "adv", "pron"):
            break
    is_other_tense = conflict(only(asked, "tense"), sentence.features(verb))
    return {**asked, **FINITE} if "mood" in asked and not is_other_tense else {}


def _form_after_auxiliary(verb: int, clause: Clause, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return what a finite auxiliary asks of the only other verb of its clause, but not in `ist zu zahlen`."""
    others = [other for other in clause.verbs if other != verb]
    has_particle = sentence.is_a(verb - 1, "part", "adp") and "polarity" not in sentence.features(verb - 1)
    if len(others) != 1 or not sentence.is_finite(others[0]) or has_particle:
        return {}
    names = [sentence.forms[others[0]].lower(), *sentence.names_of(others[0])]
    asked = rules.governors.of_complement(names, NO_LINK)
    return asked if "verbform" in asked and not sentence.words[verb].tag else {}


def _form_of_joined(verb: int, clause: Clause, sentence: TaggedSentence) -> Features:
    """Return the form of the participle that a lone verb is joined to: `Ich habe es gelesen und {verstehen}`."""
    is_alone = len(clause.positions) == 1 and sentence.is_a(verb - 1, "cconj") and not sentence.words[verb].tag
    is_after_participle = sentence.is_a(verb - 2, "verb") and sentence.has_value(verb - 2, "verbform", "part")
    asked = only(sentence.features(verb - 2), "verbform")
    return asked if is_alone and is_after_participle and sentence.share(verb, asked) >= LEAST_FOR_JOINED else {}


def _form_without_object(verb: int, clause: Clause, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return the passive that a bare verb is if it follows a thing and has no object: `Заявка {принять}`.

    Only a verb that is known to have that form takes it, so `Посылка {прийти}` stays active.
    """
    asked = rules.features_of_objectless
    slot = sentence.words[verb]
    if not asked or slot.tag or clause.verbs != [verb] or sentence.text(verb) in rules.words.intransitives:
        return {}
    has_own_clause = sentence.text(clause.positions.stop) in (",", ":")  # `Проверка {показать}, что`
    has_form = any(asked.items() <= features_of(tag).items() for tag in sentence.listed_tags(slot.lemma))
    bare = [
        phrase
        for phrase in clause.phrases
        if is_bare(phrase, sentence)
        if sentence.is_slot(phrase.head) or not sentence.has_value(phrase.head, CASE, "ins", "dat")
    ]
    if has_own_clause or not has_form or len(bare) != 1 or bare[0].head > verb or bare[0].is_counted:
        return {}
    subject = bare[0].head
    is_a_thing = sentence.is_a(subject, "noun") and sentence.has_value(subject, "animacy", "inan")
    if not is_a_thing or not rules.words.agents.isdisjoint(sentence.names_of(subject)):
        return {}
    agreeing = only(sentence.features(subject), "number")
    if sentence.has_value(subject, "number", "sing"):
        agreeing |= only(sentence.features(subject), "gender")
    return {**asked, **agreeing} if sentence.has_value(subject, CASE, "nom", "acc") else {}
