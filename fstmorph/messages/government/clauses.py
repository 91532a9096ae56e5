"""A sentence's clauses, as far as punctuation and conjunctions show them, and the predicate that a word belongs to."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from fstmorph.messages.counts import CASE
from fstmorph.messages.government.noun_phrases import NounPhrase
from fstmorph.messages.government.tagged import TaggedSentence

LONGEST_CLAUSE = 40  # in words. A longer one isn't plain, and leaving it out keeps the time linear.


class Clause(NamedTuple):
    """The words between two marks or conjunctions. A clause with another in its midst is two of these.

    Attributes:
        verbs: Its verbs, without the participles that modify a noun.
    """

    positions: range
    phrases: list[NounPhrase]
    verbs: list[int]


def clauses_in(sentence: TaggedSentence, phrases: Sequence[NounPhrase]) -> Iterator[Clause]:
    """Yield each clause that has a slot."""
    by_head = {phrase.head: phrase for phrase in phrases}
    start = 0
    for stop in range(len(sentence) + 1):
        if stop < len(sentence) and not _parts_clauses(stop, sentence):
            continue
        positions = range(start, stop)
        start = stop + 1
        if len(positions) <= LONGEST_CLAUSE and any(map(sentence.is_slot, positions)):
            verbs = [at for at in positions if sentence.is_a(at, "verb") and CASE not in sentence.features(at)]
            yield Clause(positions, [by_head[at] for at in positions if at in by_head], verbs)


def _parts_clauses(position: int, sentence: TaggedSentence) -> bool:
    if sentence.is_a(position, "cconj"):
        return not (sentence.is_a(position - 1, "adj") and sentence.is_a(position + 1, "adj"))
    return sentence.is_clause_mark(position) or sentence.is_a(position, "sconj")


def predicate_near(position: int, clause: Clause, sentence: TaggedSentence) -> int | None:
    """Return the last predicate before a word, or else the first after it.

    That is a full verb. Where there is none it is an adjective, as in `ist stolz auf`, and failing that an auxiliary.
    """
    full_verbs = [verb for verb in clause.verbs if sentence.tags[verb].pos != "AUX"]
    adjectives = [at for at in clause.positions if sentence.is_a(at, "adj") and CASE not in sentence.features(at)]
    predicates = full_verbs or adjectives or clause.verbs[-1:]
    earlier = [predicate for predicate in predicates if predicate < position]
    return earlier[-1] if earlier else next(iter(predicates), None)


def names_of_predicate(predicate: int, clause: Clause, sentence: TaggedSentence) -> Collection[str]:
    """Return what a predicate may be called. With a particle at its clause's end, `stimmt zu`, that is `zustimmen`."""
    names = sentence.names_of(predicate)
    last = clause.positions[-1]
    if not (sentence.is_finite(predicate) and last > predicate) or sentence.is_a(last, "verb", "noun", "propn", "pron"):
        return names
    joined = [sentence.text(last) + name for name in names]
    return [name for name in joined if any(tag.pos == "VERB" for tag in sentence.tags_of(name))] or names
