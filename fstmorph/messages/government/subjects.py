"""The verbs whose subject is a counted phrase or a value.

Word order settles the plain cases, whatever the words: the phrase opens its clause and its verb follows, or `there`
and the verb come before it. For the rest the parser is asked, unless what stands before the phrase rules it out.
"""

from enum import Enum, auto
from typing import NamedTuple

from fstmorph.messages.government.tagged import CLAUSE_MARKS, NOUNS, QUOTES, TaggedSentence
from fstmorph.messages.rules import Rules
from fstmorph.text.features import features_of, has_value
from fstmorph.text.sentence import ROOT

REACH = 30  # words between a subject and its verb, which keeps the time linear
AMPERSAND = "&"


class Phrase(NamedTuple):
    """A phrase that may be a subject. It is bare if it has no noun: a value, or a numeral by itself."""

    start: int
    head: int
    stop: int
    is_bare: bool


class Predicates(NamedTuple):
    """The slots that agree with a phrase, and those that are plural because it is joined to another by `and`."""

    own: list[int]
    joint: list[int]


class _Place(Enum):
    """What the words before a phrase say of it."""

    OPENS_CLAUSE = auto()
    ENDS_JOINT_SUBJECT = auto()
    NO_SUBJECT = auto()
    UNCLEAR = auto()


def predicates_of(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> Predicates:
    """Return the slots that have the phrase as their subject, or as part of it."""
    own = _relative_verb(phrase, sentence) + _existential_verb(phrase, sentence, rules)
    own += _verb_of_question(phrase, sentence) + _presenting_verb(phrase, sentence, rules)
    place = _place_of(phrase, sentence, rules)
    if place is _Place.NO_SUBJECT:
        return Predicates(own, [])

    if place is not _Place.UNCLEAR:
        verb, is_joint = verb_after(phrase.stop, sentence, rules)
        if is_joint or place is _Place.ENDS_JOINT_SUBJECT:
            return Predicates(own, [] if verb is None else [verb])
        if verb is not None:
            own.append(verb)

    may_agree = (
        at for at in sentence.around(phrase.head, REACH) if sentence.is_slot(at) and sentence.is_a(at, "verb", "adj")
    )
    given = sentence.given(phrase.head)
    is_a_figure = phrase.is_bare and not (given and given.is_value) and not sentence.is_a(phrase.stop, "adp")
    if not is_a_figure and any(at not in own and "number" in sentence.features(at) for at in may_agree):
        # Where the subject may follow its verb, the parser often takes the first phrase for it.
        own += [at for at in _by_tree(phrase, sentence, rules) if at < phrase.head or not may_be_inverted(at, sentence)]
    return Predicates(own, [])


def verb_of_opening_verb(sentence: TaggedSentence, rules: Rules) -> int | None:
    """Return the finite verb whose subject starts with what looks like a verb itself, and so is singular.

    That is a name, as in `Will {have} joined`, or a clause, as in `Deleting these files {free} up space`.
    """
    if not sentence.is_a(0, "verb") or sentence.is_slot(0):
        return None
    if sentence.is_finite(1) and "tense" in features_of(sentence.words[1].tag):
        return 1
    is_gerund = sentence.has_value(0, "verbform", "ger") or (
        sentence.has_value(0, "verbform", "part") and sentence.has_value(0, "tense", "pres")
    )
    # Before a bare noun it may be an adjective, as in `Missing files {be} listed`.
    if not (is_gerund and sentence.is_a(1, "det", "pron", "num", "adp")):
        return None
    verb, _ = verb_after(0, sentence, rules)
    if verb is None or not sentence.is_slot(verb) or not sentence.is_a(1, "adp"):
        return verb
    # `Turning off` opens a subject, and `According to` doesn't.
    relations = [word.relation for word in sentence.parsed[:2]]
    return verb if relations[:1] == ["csubj"] or relations[1:] == ["compound"] else None


def is_and(sentence: TaggedSentence, position: int, rules: Rules) -> bool:
    return rules.language is not None and sentence.text(position) in (rules.language.conjunction, AMPERSAND)


def opens_clause(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> bool:
    return _place_of(phrase, sentence, rules) is _Place.OPENS_CLAUSE


def _place_of(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> _Place:
    before = phrase.start - 1
    has_approximator = False
    while before >= max(0, phrase.start - REACH):
        if sentence.text(before) in rules.words.approximators:
            has_approximator = True
        elif sentence.is_a(before, "adp"):
            return _Place.NO_SUBJECT
        elif not (_may_come_before_numeral(sentence, before) or sentence.text(before) in QUOTES):
            break
        before -= 1

    if before < 0 or sentence.is_a(before, "sconj") or sentence.text(before) in CLAUSE_MARKS:
        return _Place.NO_SUBJECT if sentence.is_joining_hyphen(before) else _Place.OPENS_CLAUSE
    if sentence.is_a(before, "cconj"):
        if before == 0:
            return _Place.OPENS_CLAUSE
        earlier = range(max(0, before - REACH), before)
        if any(sentence.is_a(at, "verb", "adp") for at in earlier):
            return _Place.UNCLEAR
        return _Place.ENDS_JOINT_SUBJECT if is_and(sentence, before, rules) else _Place.NO_SUBJECT
    if sentence.is_nominal(before) or sentence.is_a(before, "num", "sym"):
        return _Place.NO_SUBJECT if has_approximator or phrase.is_bare else _Place.UNCLEAR
    is_after_participle = sentence.is_a(before, "verb") and not sentence.is_finite(before)
    return _Place.NO_SUBJECT if is_after_participle else _Place.UNCLEAR


def _may_come_before_numeral(sentence: TaggedSentence, position: int) -> bool:
    return sentence.is_a(position, "det", "adj", "adv") or "poss" in sentence.features(position)


def verb_after(start: int, sentence: TaggedSentence, rules: Rules) -> tuple[int | None, bool]:
    """Return the finite verb that follows after any modifiers, and whether `and` joins another subject first."""
    is_joint = False
    is_in_modifier = False  # after a preposition or a participle, either of which may bring nouns of its own
    for position in range(start, min(len(sentence), start + REACH)):
        if sentence.is_finite(position):
            is_unsure = may_be_inverted(position, sentence) or (is_in_modifier and _has_verb_after(sentence, position))
            return None if is_unsure else position, is_joint
        is_clitic = sentence.is_a(position, "pron") and sentence.text(position) in rules.words.clitics
        if is_and(sentence, position, rules) and not is_in_modifier:
            is_joint = True
        elif sentence.is_a(position, "adp", "verb"):
            is_in_modifier = True
        elif sentence.is_a(position, "adv", "adj") or is_clitic or sentence.text(position) in QUOTES:
            continue
        elif not ((is_in_modifier or is_joint) and _may_be_in_noun_phrase(sentence, position)):
            return None, is_joint or sentence.is_a(position, "cconj")
    return None, is_joint


def may_be_inverted(verb: int, sentence: TaggedSentence) -> bool:
    """Tell whether a verb's subject may follow it, as in `how many seats {do} the car have?`"""
    if sentence.has_value(verb + 1, "case", "nom"):
        return True
    following = sentence.after(verb + 1, "part")
    if not sentence.is_a(following, *NOUNS, "det", "pron", "num", "adj"):
        return False
    # After a full verb, an indefinite phrase is its object: `which users {need} a licence?`
    if sentence.has_value(following, "definite", "ind") and sentence.tags[verb].pos != "AUX":
        return False
    return _follows_question_words(verb, sentence)


def _follows_question_words(verb: int, sentence: TaggedSentence) -> bool:
    """Tell whether a verb's clause opens with a phrase that is asked for, such as `which plan` or `how many seats`."""
    marks = [at for at in sentence.around(verb, REACH) if sentence.is_clause_mark(at)]
    start = max((at + 1 for at in marks if at < verb), default=max(0, verb - REACH))
    stop = min((at for at in marks if at > verb), default=len(sentence))
    asking = [at for at in range(start, verb) if sentence.has_value(at, "prontype", "int")]
    if sentence.text(stop) == "?":
        return bool(asking) or sentence.text(start - 1) == "¿"
    # With no question mark, an adverb may just open a clause: `when 3 files {have} the same name`.
    return any(not sentence.is_a(at, "adv") for at in asking)


def _may_be_in_noun_phrase(sentence: TaggedSentence, position: int) -> bool:
    if sentence.is_nominal(position - 1) and sentence.is_a(position, "det", "pron"):  # another phrase starts here
        return False
    if sentence.is_a(position, "pron"):
        return not (
            sentence.has_value(position, "prontype", "rel", "int") or sentence.has_value(position, "case", "nom")
        )
    return sentence.is_a(position, *NOUNS, "det", "num", "sym", "part") or sentence.is_joining_hyphen(position)


def _has_verb_after(sentence: TaggedSentence, verb: int) -> bool:
    """Tell whether another finite verb follows in the same clause, so that this one is in a relative clause."""
    for position in range(verb + 1, min(len(sentence), verb + REACH)):
        if sentence.is_a(position, "cconj", "sconj", "punct") or sentence.has_value(position, "prontype", "rel", "int"):
            return False
        if sentence.is_finite(position):
            return True
    return False


def _relative_verb(phrase: Phrase, sentence: TaggedSentence) -> list[int]:
    """Return the verb of `3 files that {be} old`, if there is one."""
    pronoun = phrase.stop + (sentence.text(phrase.stop) == ",")
    # The scorer may have taken `that` for a demonstrative, which wouldn't stand between a noun and a verb.
    tags = [sentence.tags[pronoun], *sentence.tags_of(sentence.text(pronoun))] if sentence.has(pronoun) else []
    may_be_mistaken = pronoun == phrase.stop and sentence.has_value(pronoun, "prontype", "dem")
    is_relative = any(has_value(tag, "prontype", "rel") for tag in (tags if may_be_mistaken else tags[:1]))
    if not is_relative or sentence.has_value(pronoun, "case", "acc", "dat", "gen"):
        return []
    # In `a list of 3 files that {be} long`, the clause may belong to either noun.
    if sentence.is_a(phrase.start - 1, "adp") and sentence.is_nominal(phrase.start - 2):
        return []
    verb = sentence.after(pronoun + 1, "adv")
    return [verb] if sentence.is_finite(verb) else []


def _verb_of_question(phrase: Phrase, sentence: TaggedSentence) -> list[int]:
    """Return the auxiliary of `{do} these 3 files fit?` or `why {be} 1 test failing?`, if there is one."""
    verb = phrase.start - 1
    while sentence.is_a(verb, "det", "adj") or "poss" in sentence.features(verb):
        verb -= 1
    opens_question = verb == 0 or (verb == 1 and sentence.is_a(0, "adv"))
    if not (opens_question and sentence.is_finite(verb) and sentence.is_question):
        return []
    is_whole_subject = not sentence.is_a(phrase.stop, "cconj", "part", *(NOUNS if phrase.is_bare else ()))
    return [verb] if sentence.may_be_auxiliary(verb) and is_whole_subject else []


def _existential_verb(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> list[int]:
    """Return the verb of `there {be} only 1 seat` or `{be} there 2 seats`, if there is one."""
    verbs: list[int] = []
    for position in reversed(range(max(0, phrase.start - REACH), phrase.start)):
        if sentence.text(position) in rules.words.expletives and sentence.is_a(position, "pron"):
            finite = [at for at in verbs or [position - 1] if sentence.is_finite(at)]
            return finite or ([position - 1] if sentence.is_finite(position - 1) else [])
        if sentence.is_a(position, "verb"):
            verbs.append(position)
        elif sentence.text(position) in rules.words.approximators:
            continue
        elif not (_may_come_before_numeral(sentence, position) or sentence.is_a(position, "part")):
            break
    return []


def _presenting_verb(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> list[int]:
    """Return the verb of `{faltar} 5 días`, if it is of those that their subject follows, and none stands before it."""
    earlier = range(phrase.start - 1, max(-1, phrase.start - REACH), -1)
    verb = next((at for at in earlier if not _may_come_before_numeral(sentence, at)), -1)
    if phrase.is_bare or not (sentence.is_slot(verb) and sentence.text(verb) in rules.words.presentatives):
        return []
    has_subject = False
    for position in range(verb - 1, max(-1, verb - REACH), -1):
        if sentence.text(position) in CLAUSE_MARKS or sentence.is_a(position, "sconj"):
            break
        if sentence.is_a(position, "verb"):  # the slot is its participle or its infinitive
            return []
        if sentence.is_a(position, "adp"):
            has_subject = False
        elif sentence.is_a(position, *NOUNS) or sentence.has_value(position, "case", "nom"):
            has_subject = has_subject or rules.words.times.isdisjoint(sentence.names_of(position))
    return [] if has_subject else [verb]


def _by_tree(phrase: Phrase, sentence: TaggedSentence, rules: Rules) -> list[int]:
    """Return the verbs and predicates of which the parser makes the phrase the only subject."""
    words = sentence.parsed
    if not words or not words[phrase.head].relation.startswith("nsubj"):
        return []
    predicate = words[phrase.head].head
    for position in sentence.around(phrase.head, REACH):
        word = words[position]
        is_joined = word.head == phrase.head and word.relation == "conj"
        is_dummy = word.head == predicate and word.relation == "expl"  # as in `il reste 3 places`
        if is_joined or (is_dummy and sentence.text(position) not in rules.words.expletives):
            return []

    def is_in_relative_clause(position: int) -> bool:
        head = words[position].head
        clause = head if words[position].relation in ("aux", "cop") and head not in (None, ROOT) else position
        return clause != predicate and words[clause or 0].relation.startswith("acl")

    return [at for at in sentence.slots_by_subject.get(phrase.head, ()) if not is_in_relative_clause(at)]
