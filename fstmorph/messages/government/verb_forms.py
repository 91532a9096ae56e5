"""The mood or the form that other words ask of a verb: `pour que vous signiez`, `wurde erwähnt`."""

from fstmorph.messages.government.clauses import Clause
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.governors import NO_LINK
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, conflict, only

LEAST_SHARE = 1e-4  # the scorer has its way if it gives what is asked less than this; a judgement
GOVERNOR_REACH = 4  # words before a conjunction, among which is its governor: `il ne faut surtout pas que`
FINITE: Features = {"verbform": frozenset({"fin"})}


def verb_forms_in(clause: Clause, sentence: TaggedSentence, rules: Rules) -> Found:
    """Yield what a clause's conjunction asks of its finite verb, and what an auxiliary asks of the other."""
    if not rules.governors:
        return
    for verb in filter(sentence.is_slot, clause.verbs):
        asked = _mood_of(verb, clause, sentence, rules) or _form_after_auxiliary(verb, clause, sentence, rules)
        if asked and sentence.share(verb, asked) >= LEAST_SHARE:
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
