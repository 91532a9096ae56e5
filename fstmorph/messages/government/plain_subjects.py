"""The subjects that word order or case shows: a noun or a name, or several that `and` joins.

What a count or a value asks of its verb is found in `subjects.py`.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.clauses import Clause
from fstmorph.messages.government.noun_phrases import NounPhrase, is_bare
from fstmorph.messages.government.subjects import REACH, Phrase, is_and, may_be_inverted, opens_clause, verb_after
from fstmorph.messages.government.tagged import NOUNS, QUOTES, TaggedSentence
from fstmorph.messages.rules import Rules

LONGEST_TITLE = 6  # in words. A verb is singular after `"Gardens of Stone"`, whatever the title's own number.


class Subject(NamedTuple):
    """The head of each of its phrases, the position after the last, and whether it is one phrase with a count."""

    heads: tuple[int, ...]
    stop: int
    is_counted: bool = False


def plain_subjects(sentence: TaggedSentence, phrases: Sequence[NounPhrase], rules: Rules) -> dict[int, Subject]:
    """Return, by the position of a finite verb, the subject that opens its clause."""
    by_start = {phrase.start: phrase for phrase in phrases}
    subjects = {}
    for phrase in phrases:
        subject = joined_phrases(phrase, by_start, sentence, rules)
        if not _stands_as_subject(phrase.start, subject, sentence, rules):
            continue
        verb, is_joint = verb_after(subject.stop, sentence, rules)
        if verb is None:
            verb = _verb_after_aside(subject.stop, sentence)
        if verb is not None and not is_joint and all(_may_be_subject(head, sentence, rules) for head in subject.heads):
            subjects[verb] = subject
    return subjects


def _stands_as_subject(start: int, subject: Subject, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether some phrases open a clause, in the case of a subject, and are no end of a list and no title."""
    if any(sentence.features(head).get(CASE, {"nom"}) != {"nom"} for head in subject.heads):
        return False
    if sentence.text(start - 1) == "," and sentence.is_a(start - 2, *NOUNS, "adj", "num"):
        return False
    following = range(subject.stop, subject.stop + LONGEST_TITLE)
    if sentence.text(start - 1) in QUOTES and any(sentence.text(at) in QUOTES for at in following):
        return False
    return opens_clause(Phrase(start, subject.heads[0], subject.stop, is_bare=False), sentence, rules)


def joined_phrases(
    phrase: NounPhrase, by_start: Mapping[int, NounPhrase], sentence: TaggedSentence, rules: Rules
) -> Subject:
    """Return a phrase together with the next one, if `and` joins them."""
    head, stop = _with_names(phrase, sentence, rules)
    if not (is_and(sentence, stop, rules) and stop + 1 in by_start):
        return Subject((head,), stop, phrase.is_counted)
    second_head, stop = _with_names(by_start[stop + 1], sentence, rules)
    return Subject((head, second_head), stop)


def _with_names(phrase: NounPhrase, sentence: TaggedSentence, rules: Rules) -> tuple[int, int]:
    """Return a phrase's head and its end, given the nouns, names or title after it: `the folder "Tax documents"`."""
    head = phrase.head
    stop = phrase.stop
    if not sentence.is_a(head, *NOUNS):
        return head, stop
    while rules.counts_last_noun and sentence.is_a(stop, "noun") and stop < phrase.stop + REACH:
        head = stop
        stop += 1
    if sentence.text(stop) in QUOTES and sentence.touches_next(stop) and not sentence.touches_next(stop - 1):
        closing = next((at for at in range(stop + 1, stop + REACH) if sentence.text(at) in QUOTES), None)
        return head, stop if closing is None else closing + 1
    while stop < phrase.stop + REACH and (_is_a_name(stop, sentence) or sentence.is_joining_hyphen(stop)):
        stop += 1
    return head, stop


def _is_a_name(position: int, sentence: TaggedSentence) -> bool:
    """Tell whether a word is a name, or the first word of one, as in `Blue Skies`."""
    if sentence.is_a(position, "adj") and sentence.forms[position].istitle():
        return sentence.is_a(position + 1, "propn")
    return sentence.is_a(position, "propn")


def _may_be_subject(head: int, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a word is one that a verb must agree with. After `the staff` or `this week`, it needn't."""
    if sentence.is_a(head, "pron"):
        is_joined = is_and(sentence, head - 1, rules) or is_and(sentence, head + 1, rules)
        is_partitive = sentence.has_value(head, "prontype", "ind", "tot") and sentence.is_a(head + 1, "adp", "det")
        return is_joined or is_partitive
    names = sentence.names_of(head)
    return all(words.isdisjoint(names) for words in (rules.words.collectives, rules.words.fractions, rules.words.times))


def _verb_after_aside(start: int, sentence: TaggedSentence) -> int | None:
    """Return the verb of `the driver, whom you met, {be} here`. The subject may have a preposition's phrase first."""
    commas = []
    for position in range(start, min(len(sentence), start + REACH)):
        if sentence.text(position) == ",":
            commas.append(position)
        elif sentence.is_a(position, "cconj") or (not commas and sentence.is_a(position, "verb", "punct", "sconj")):
            return None
        if len(commas) == 2:
            verb = sentence.after(position + 1, "adv")
            return verb if sentence.is_finite(verb) and not may_be_inverted(verb, sentence) else None
    return None


def subject_by_place(clause: Clause, sentence: TaggedSentence, rules: Rules) -> Subject | None:
    """Return the only phrase of a clause that could be its subject, wherever it stands.

    Where nouns have cases, that is its nominative. Elsewhere it follows a question's verb: `¿Cuánto tardan los envíos?`
    """
    bare = [phrase for phrase in clause.phrases if is_bare(phrase, sentence)]
    candidates = [phrase for phrase in bare if sentence.has_value(phrase.head, CASE, "nom")]
    if not candidates and _is_question_with_verb_first(clause, sentence, rules):
        following = [phrase for phrase in bare if phrase.start == clause.verbs[0] + 1]
        candidates = [phrase for phrase in following if sentence.has_value(phrase.start, "definite", "def")]
    if len(candidates) != 1:
        return None
    [phrase] = candidates
    is_last_of_several = phrase.start == clause.positions.start and sentence.is_nominal(phrase.start - 2)
    is_joined = is_last_of_several or sentence.is_a(clause.positions.stop, "cconj") or sentence.text(phrase.stop) == ","
    if is_joined or not (sentence.is_a(phrase.head, *NOUNS) and _may_be_subject(phrase.head, sentence, rules)):
        return None
    return Subject((phrase.head,), phrase.stop, phrase.is_counted)


def _is_question_with_verb_first(clause: Clause, sentence: TaggedSentence, rules: Rules) -> bool:
    """Tell whether a question's only verb is in the third person, after question words that aren't its subject."""
    if not (sentence.is_question and len(clause.verbs) == 1 and sentence.has_value(clause.verbs[0], "person", "3")):
        return False
    has_preposition = sentence.is_a(clause.positions.start, "adp")
    before = range(clause.positions.start + has_preposition, clause.verbs[0])
    # `Who` and `which user` may be the subject themselves. `To whom`, `cuánto` and `qué día` may not.
    if len(before) == 1:
        [word] = before
        may_be_subject = sentence.is_a(word, "pron") and sentence.has_value(word, "prontype", "int")
        is_question_word = sentence.is_a(word, "adv", "pron") and "person" not in sentence.features(word)
        return is_question_word and (has_preposition or not may_be_subject)
    if len(before) != 2 or not sentence.has_value(before[0], "prontype", "int"):
        return False
    may_be_subject = sentence.is_nominal(before[1]) and rules.words.times.isdisjoint(sentence.names_of(before[1]))
    return has_preposition or not may_be_subject
