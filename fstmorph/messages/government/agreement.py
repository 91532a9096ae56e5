"""What a plain subject asks of its verb and of its predicate: `Léa et Manon {être} {prêt}`."""

from collections.abc import Sequence

from fstmorph.messages.government.clauses import Clause
from fstmorph.messages.government.noun_phrases import NounPhrase
from fstmorph.messages.government.plain_subjects import Subject, plain_subjects, subject_by_place
from fstmorph.messages.government.predicates import Predication
from fstmorph.messages.government.requirement import Found, Requirement
from fstmorph.messages.government.subject_features import features_of_subject
from fstmorph.messages.government.tagged import TaggedSentence
from fstmorph.messages.government.verb_forms import FINITE
from fstmorph.messages.rules import Rules
from fstmorph.text.features import Features, conflict, only

# Word order may mislead. So the scorer has its way if it gives the agreeing verb less than this; a judgement.
LEAST_SHARE = 1e-2


def agreement_in(
    sentence: TaggedSentence, phrases: Sequence[NounPhrase], clauses: Sequence[Clause], rules: Rules
) -> Found:
    """Yield what the plain subjects of a sentence ask, and what its other nouns and names ask of their predicates."""
    subjects = plain_subjects(sentence, phrases, rules)
    for clause in clauses:
        finite = [verb for verb in clause.verbs if sentence.is_finite(verb)]
        if len(finite) == 1 and finite[0] not in subjects and (subject := subject_by_place(clause, sentence, rules)):
            subjects[finite[0]] = subject

    predication = Predication(sentence, {phrase.start: phrase for phrase in phrases}, rules)
    for verb, subject in subjects.items():
        if not (sentence.is_slot(verb) or rules.words.copulas):
            continue
        features = features_of_subject(subject, sentence, rules)
        # The verb may lack a person, as a Russian past does.
        of_verb = only(features, *sentence.features(verb).keys() & {"number", "person"})
        if not _may_agree(verb, of_verb, subject, sentence):
            continue
        if "number" in of_verb:
            # A verb that has to change stays finite, or it could get round the rule as a participle.
            has_to_change = conflict(of_verb, sentence.features(verb))
            yield verb, Requirement(({**of_verb, **FINITE} if has_to_change else of_verb,))
        yield from predication.of_subject(verb, subject, features)
    yield from predication.of_objects()
    yield from predication.of_greeted()


def _may_agree(verb: int, features: Features, subject: Subject, sentence: TaggedSentence) -> bool:
    """Tell whether a verb can have its subject's features. If not, that wasn't its subject."""
    if not sentence.is_slot(verb):
        return not conflict(features, sentence.features(verb))
    if sentence.has_value(verb, "mood", "imp"):
        return False
    has_joined_pronoun = len(subject.heads) > 1 and any(sentence.is_a(head, "pron") for head in subject.heads)
    return has_joined_pronoun or sentence.share(verb, features) >= LEAST_SHARE
