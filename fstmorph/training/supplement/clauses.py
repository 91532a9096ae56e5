"""Finite clauses, and what each asks of its subject.

Nothing here is particular to a language. It goes by Universal Dependencies' relations and by the features that the
treebank itself puts on verbs: a subject that stood before `are` may stand before any verb with the features of `are`.
"""

from collections.abc import Hashable
from typing import NamedTuple

from fstmorph.text.features import AGREEING, conflict, has_value
from fstmorph.text.sentence import Word
from fstmorph.training.supplement.phrases import Phrase

NOMINALS = ("noun", "propn", "pron")
AUXILIARIES = ("aux", "cop")

Values = frozenset[tuple[str, frozenset[str]]]  # some of a word's features, with their values


class Demand(NamedTuple):
    """What a clause asks of its subject. Two clauses with the same demand may swap subjects."""

    verb: Values  # the agreeing features of the finite verb
    predicate: Values  # those of an adjective or a participle, which agrees too in many languages
    case: Hashable  # the subject's, and the adposition that marks it
    is_before_verb: bool
    has_expletive: bool  # as in `there are cats`


class Clause(NamedTuple):
    """A phrase with a subject and a finite verb that marks agreement."""

    phrase: Phrase
    subject: Phrase
    demand: Demand


def agreeing_values(phrase: Phrase, names: frozenset[str] = AGREEING) -> Values:
    """Return the head word's features of these names, layered ones such as `Number[erg]` included."""
    return frozenset((name, values) for name, values in phrase.features.items() if name.partition("[")[0] in names)


def clause_of(phrase: Phrase, nouns_have_case: bool) -> Clause | None:
    """Return the phrase as a clause whose subject can be swapped, or None if it is no such clause."""
    subjects = [child for child in phrase.children if child.relation == "nsubj"]
    verbs = [child for child in phrase.children if child.relation in AUXILIARIES] + [phrase]
    finite = next(filter(_is_finite, verbs), None)
    if len(subjects) != 1 or finite is None or not agreeing_values(finite):
        return None
    [subject] = subjects
    if not subject.is_a(*NOMINALS) or not _can_move(subject, phrase):
        return None
    if subject.child("conj"):
        if not any(part.relation == "cc" for part in subject.phrases()):  # a bare list may be taken either way
            return None
    elif conflict(dict(agreeing_values(finite)), subject.features):
        return None  # a slip of the annotator, or agreement by sense, as in `a lot of people are`
    predicate_agrees = finite is not phrase and phrase.is_a("adj", "verb")
    marker = subject.child("case")
    words = phrase.words()
    demand = Demand(
        verb=agreeing_values(finite),
        predicate=agreeing_values(phrase, frozenset({"number", "gender"})) if predicate_agrees else frozenset(),
        case=(subject.features.get("case") if nouns_have_case else None, marker.word.lemma if marker else None),
        is_before_verb=_position(words, subject) < _position(words, finite),
        has_expletive=phrase.child("expl") is not None,
    )
    return Clause(phrase, subject, demand)


def _is_finite(verb: Phrase) -> bool:
    """Return whether a verb is marked as finite or, in a treebank that has no such mark, has a mood."""
    return "fin" in verb.features["verbform"] if "verbform" in verb.features else "mood" in verb.features


def _position(words: list[Word], phrase: Phrase) -> int:
    return next(position for position, word in enumerate(words) if word is phrase.word)


def _can_move(subject: Phrase, clause: Phrase) -> bool:
    """Return whether a subject is free: no question word or relative pronoun, and joined to no neighbour."""
    subject_words = subject.words()
    if any(has_value(word.tag, "prontype", "rel", "int") for word in (subject_words[0], subject.word)):
        return False
    words = clause.words()
    start = next(position for position, word in enumerate(words) if word is subject_words[0])
    for edge in (start, start + len(subject_words)):
        if 0 < edge < len(words):
            before, after = words[edge - 1 : edge + 1]
            if not before.space_after and before.is_spelled and after.is_spelled:  # as in `she's`
                return False
    return True
