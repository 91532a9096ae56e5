"""The case that a preposition or a governor gives a noun phrase: `mit dem Kunden`, `wir danken dem Kunden`."""

from collections.abc import Iterator

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.clauses import Clause, names_of_predicate, predicate_near
from fstmorph.messages.government.noun_phrases import NounPhrase, is_bare, preposition_of
from fstmorph.messages.government.tagged import NOUNS, TaggedSentence
from fstmorph.messages.governors import NO_LINK
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, conflict, only

# A word doesn't always govern: `wir warten auf dem Bahnsteig`. So the scorer has its way if it gives the governed case
# less than this probability. On the dev templates, no right case had under 0.05.
LEAST_FOR_PREPOSITION = 1e-5
LEAST_FOR_GOVERNOR = 0.02

NOMINATIVE = frozenset({"nom"})

Cases = frozenset[str]


def cases_in(clause: Clause, sentence: TaggedSentence, rules: Rules) -> Iterator[tuple[int, Cases]]:
    """Yield the head of each governed phrase that has a slot, with the cases of which it must have one."""
    for phrase in clause.phrases:
        slot = next((at for at in (phrase.head, *phrase.before) if sentence.is_slot(at)), None)
        if slot is None:
            continue
        # A count may change its noun's case, and then the scorer's view of that says little.
        is_counted = rules.tables.depend_on_phrase and phrase.is_counted
        for asked, least in _asked_of(phrase, clause, sentence, rules):
            cases = asked.get(CASE, frozenset())
            if cases and not sentence.is_slot(phrase.head):  # a typed noun's form may rule some out
                cases &= sentence.possible_values(phrase.head, CASE) or cases
            if cases and (is_counted or sentence.share(slot, {CASE: cases}) >= least):
                yield phrase.head, cases
                break


def _asked_of(
    phrase: NounPhrase, clause: Clause, sentence: TaggedSentence, rules: Rules
) -> Iterator[tuple[Features, float]]:
    """Yield what may be asked of a phrase, the most particular first, each with the least probability that it needs."""
    preposition = preposition_of(phrase, sentence)
    if preposition is None:
        if sentence.is_a(phrase.start, "num"):  # `более` is an adverb, and governs only a numeral
            yield rules.governors.of_link(sentence.text(phrase.start - 1)), LEAST_FOR_PREPOSITION
        if sentence.is_a(phrase.start - 1, "noun"):
            yield _of_attribute(phrase, clause, sentence, rules), LEAST_FOR_GOVERNOR
        else:
            # A personal pronoun can be little else than the object, whatever the scorer makes of it.
            is_personal = sentence.is_a(phrase.head, "pron") and sentence.has_value(phrase.head, "person", "1", "2")
            least = LEAST_FOR_PREPOSITION if is_personal else LEAST_FOR_GOVERNOR
            yield _of_object(phrase, clause, sentence, rules), least
            if rules.governors.oblique_cases and _follows_verb_of_speaker(phrase, clause, sentence, rules):
                yield {CASE: rules.governors.oblique_cases}, LEAST_FOR_GOVERNOR
    elif _belongs_to_phrase(preposition, clause, sentence):
        yield _of_complement(phrase, preposition, clause, sentence, rules), LEAST_FOR_GOVERNOR
        yield rules.governors.of_link(sentence.text(preposition)), LEAST_FOR_PREPOSITION


def _belongs_to_phrase(preposition: int, clause: Clause, sentence: TaggedSentence) -> bool:
    """Tell whether a preposition governs what follows. It doesn't in `was für ein` or `um dem Kunden zu helfen`."""
    is_before_article = sentence.has_value(preposition + 1, "definite", "ind")
    if is_before_article and sentence.has_value(preposition - 1, "prontype", "int"):
        return False
    last = clause.positions[-1]
    has_finite_verb = any(map(sentence.is_finite, clause.verbs))
    if preposition > clause.positions.start or has_finite_verb or not sentence.has_value(last, "verbform", "inf"):
        return True
    # A command has a bare infinitive, and stands alone: `Mit einem Konto anmelden`.
    return preposition == 0 and not sentence.is_a(last - 1, "part") and sentence.text(last + 1) != ","


def _is_a_time(phrase: NounPhrase, sentence: TaggedSentence, rules: Rules) -> bool:
    return not rules.words.times.isdisjoint(sentence.names_of(phrase.head))


def _of_complement(
    phrase: NounPhrase, preposition: int, clause: Clause, sentence: TaggedSentence, rules: Rules
) -> Features:
    """Return what the word before a preposition asks, or else the predicate, of the first phrase with that link."""
    link = sentence.text(preposition)
    if not rules.governors.has_governors(link) or _is_a_time(phrase, sentence, rules):
        return {}
    may_govern = sentence.is_a(preposition - 1, "noun") or sentence.is_declined_modifier(preposition - 1)
    if may_govern and (asked := rules.governors.of_complement(sentence.names_of(preposition - 1), link)):
        return asked
    predicate = predicate_near(preposition, clause, sentence)
    if predicate is None:
        return {}
    for other in clause.phrases:
        is_between = predicate < other.start < phrase.start or phrase.start < other.start < predicate
        if is_between and sentence.text(other.start - 1) == link and not _is_a_time(other, sentence, rules):
            return {}
    return rules.governors.of_complement(names_of_predicate(predicate, clause, sentence), link)


def _of_object(phrase: NounPhrase, clause: Clause, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return what the predicate asks of a phrase, if the subject is elsewhere and nothing else could be the object.

    An entry may hold only for a passive, or only for an animate phrase.
    """
    if not rules.governors.has_governors(NO_LINK):
        return {}
    predicate = predicate_near(phrase.start, clause, sentence)
    if predicate is None or _is_a_time(phrase, sentence, rules):
        return {}
    asked = rules.governors.of_complement(names_of_predicate(predicate, clause, sentence), NO_LINK)
    facts = {**only(sentence.features(predicate), "voice"), **only(sentence.features(phrase.head), "animacy")}
    if not asked or any(values.isdisjoint(facts.get(name, ())) for name, values in asked.items() if name != CASE):
        return {}
    others = [
        other
        for other in clause.phrases
        if other != phrase and is_bare(other, sentence) and not _is_a_time(other, sentence, rules)
    ]
    subject = next((other for other in others if _may_be_subject(other, phrase, sentence)), None)
    if subject is None and not _needs_no_subject(predicate, clause, sentence):
        return {}
    for other in others:
        may_be_object = sentence.is_slot(other.head) or not conflict(only(asked, CASE), sentence.features(other.head))
        if other != subject and may_be_object and predicate_near(other.start, clause, sentence) == predicate:
            return {}
    return asked


def _needs_no_subject(predicate: int, clause: Clause, sentence: TaggedSentence) -> bool:
    """Tell whether a clause's verb shows its subject, has none, or shares that of the clause before: `und folgt`."""
    finite = next(filter(sentence.is_finite, clause.verbs), None)
    if finite is None:
        return sentence.has_value(predicate, "verbform", "inf", "conv")
    is_joined = finite == clause.positions.start > 1 and sentence.is_a(finite - 1, "cconj")
    return is_joined or sentence.has_value(finite, "person", "1", "2") or sentence.has_value(finite, "mood", "imp")


def _follows_verb_of_speaker(phrase: NounPhrase, clause: Clause, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a noun follows a full verb of the first or second person, and so is no nominative."""
    predicate = predicate_near(phrase.start, clause, sentence)
    if predicate is None or sentence.tags[predicate].pos != "VERB" or not sentence.is_a(phrase.head, *NOUNS):
        return False
    if rules.governors.of_complement(sentence.names_of(predicate), NO_LINK).get(CASE) == NOMINATIVE:
        return False
    typed = [verb for verb in clause.verbs if verb < phrase.start and not sentence.is_slot(verb)]
    return any(sentence.has_value(verb, "person", "1", "2") for verb in typed)


def _may_be_subject(other: NounPhrase, phrase: NounPhrase, sentence: TaggedSentence) -> bool:
    """Tell whether another phrase is the subject. Of two that are slots, the first is."""
    if sentence.is_a(other.head, "pron") and sentence.has_value(other.head, "gender", "neut"):
        return False  # it may only hold the subject's place: `es folgt ein Hinweis`
    if sentence.given(other.head):  # a value shows no case
        return other.head < phrase.head and sentence.is_finite(other.head + 1)
    is_nominative = sentence.features(other.head).get(CASE) == NOMINATIVE
    return is_nominative and (other.head < phrase.head or not any(map(sentence.is_slot, other.members)))


def _of_attribute(phrase: NounPhrase, clause: Clause, sentence: TaggedSentence, rules: Rules) -> Features:
    """Return what a noun asks of the phrase right after it: as a governor, or by the place of the two."""
    noun = phrase.start - 1
    names = sentence.names_of(noun) if rules.governors.has_governors(NO_LINK) else []
    if asked := rules.governors.of_complement(names, NO_LINK):
        return asked
    first = clause.phrases[0]
    is_a_place = first.head == noun and sentence.text(first.start - 1) in rules.words.locatives
    if is_a_place and first.start == clause.positions.start + 1 and not clause.verbs and phrase.is_counted:
        return {CASE: NOMINATIVE}  # `В корзине 3 товара`

    # Only one phrase can stand before a verb that comes second, so a later noun belongs to that.
    if clause.positions.start > 0 or not phrase.before or sentence.text(noun) in rules.words.collectives:
        return {}
    if clause.verbs:
        is_one_phrase = clause.verbs[0] > phrase.head and sentence.is_finite(clause.verbs[0])
    else:
        is_one_phrase = first.head == noun and first.start == 0
    is_determined = sentence.is_a(phrase.start, "det") or sentence.has_value(phrase.head, "number", "plur")
    return rules.features_of_attribute if is_one_phrase and is_determined else {}
