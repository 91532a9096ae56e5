"""Grammars with no corpus behind them. Their tags may be endless, so they are found lemma by lemma."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from fstmorph.fst.symbols import splitter
from fstmorph.morphology.candidate import GUESSER, Candidate, by_tag, listed_first, ranked
from fstmorph.morphology.grammar import Grammar, Reading
from fstmorph.runtime.errors import NOWHERE, Place
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import POS, SPELLINGS, conflict, features_of, joined_tag, meanings
from fstmorph.text.tags import NO_TAG, Tag
from fstmorph.text.tagset import Tagset


class SymbolTagset(Tagset):
    """One tag for each symbol. A constraint may name the symbols, their features, or those in another spelling."""

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self._symbols = {name: tag for grammar in grammars for name, tag in grammar.tags.items()}
        super().__init__([tag for tag in dict.fromkeys(self._symbols.values()) if tag], {})
        self._meanings = {meaning for part in self.parts for meaning in meanings(part)}

    @cached_property
    def pos(self) -> list[str]:
        return [part for part in self.parts if meanings(part)[0][0] == POS]

    def known(self, part: str) -> str | None:
        name, _, value = part.casefold().rpartition("=")
        bare = super().known(value) if f"({value})" in SPELLINGS.get(name, "") else None  # `+Pos` for Degree=Pos
        return super().known(part) or (part if self._meanings.issuperset(meanings(part)) else bare)

    def parse_constraint(self, text: str, place: Place = NOWHERE) -> Tag:
        if any(mark in text for mark in "+<[") and "=" not in text:
            pieces = splitter(name for name in self._symbols if len(name) > 1)("".join(text.split()))
            if self._symbols.keys() >= set(pieces):
                return replace(joined_tag([self._symbols[piece] for piece in pieces]), symbols=tuple(pieces))
        return super().parse_constraint(text, place)

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        own, wanted = features_of(tag), features_of(constraint)
        return own.keys() >= wanted.keys() and not conflict(own, wanted)


class GrammarMorphology:
    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self.grammars = tuple(grammars)
        self.alphabet = Alphabet(any("ı" in grammar.transducer.symbols.labels for grammar in grammars))

    @cached_property
    def tagset(self) -> SymbolTagset:
        return SymbolTagset(self.grammars)

    def look_up_form(self, form: str, guess: bool = True) -> list[Candidate]:
        return answers((found for grammar in self.grammars for found in grammar.analyses(form)), guess)

    def look_up_analysis(self, analysis: str, guess: bool = True) -> list[Candidate]:
        return answers((found for grammar in self.grammars for found in grammar.forms(analysis)), guess)

    def lists(self, lemma: str) -> bool:
        return any(own.source != GUESSER for own in self._fitting(lemma, NO_TAG))

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        if not constraint:
            for grammar in self.grammars:
                grammar.report_cut(lemma)
        return [found for forms in self.fitting(lemma, constraint).values() for found in forms]

    def fitting(self, lemma: str, constraint: Tag) -> dict[Tag, list[Candidate]]:
        """The forms of each tag that meets the constraint. Cheap tags come first, and of those the least marked."""
        found, lowered = self._fitting(lemma, constraint), self.alphabet.lower(lemma)
        if lowered != lemma and all(own.source == GUESSER for own in found):
            others = [own.in_case_of(lemma, self.alphabet) for own in self._fitting(lowered, constraint)]
            found = others if not found or any(own.source != GUESSER for own in others) else found
        return by_tag(found)

    def _fitting(self, lemma: str, constraint: Tag) -> list[Candidate]:
        fits = []
        for grammar in self.grammars:
            order = {name: index for index, name in enumerate(grammar.meaning.features)}
            for reading in _chosen(grammar, lemma, constraint):
                found, values = reading.candidate, sum(map(len, reading.features.values()))
                places = [order.get(name, len(order)) for name in reading.symbols]
                rank = round(found.cost, 3), len(places), places, values, len(found.tag.parts), len(found.form)
                fits.append((rank, found))
        return listed_first(found for _, found in sorted(fits, key=lambda fit: fit[0]))


def _chosen(grammar: Grammar, lemma: str, constraint: Tag) -> list[Reading]:
    """The analysis that the constraint spells. Else those that meet it, less the chains that would crowd the rest."""
    if exact := grammar.spelled(lemma, constraint.symbols):
        return exact
    meeting = _meeting(grammar.readings(lemma, features_of(constraint)), constraint, grammar.meaning.is_table)
    plain = {own.candidate.tag for own in meeting if not grammar.is_chain(own)}
    is_endless = grammar.paradigm(lemma).is_cut
    return [
        own for own in meeting if not (grammar.is_chain(own) and (is_endless or own.candidate.tag in plain))
    ] or meeting


def _meeting(readings: Sequence[Reading], constraint: Tag, is_table: bool) -> list[Reading]:
    """A grammar may leave a feature unsaid where it makes no difference, as person in `went`. A table may not."""
    wanted, named = features_of(constraint), {name for part in constraint.parts for name, _ in meanings(part)}
    marked: dict[object, set[str]] = {}
    for reading in readings if not is_table else ():
        marked.setdefault(reading.features.get(POS), set()).update(reading.features)
    unsaid = [
        (len(missing), reading)
        for reading in readings
        if not conflict(reading.features, wanted)
        and (missing := named - reading.features.keys()) <= marked.get(reading.features.get(POS), set())
        and (len(missing) < len(named - {POS}) or not missing or _is_elsewhere_case(reading, missing, readings))
    ]
    fewest = min((count for count, _ in unsaid), default=0)
    return [reading for count, reading in unsaid if count == fewest]


def _is_elsewhere_case(reading: Reading, missing: set[str], readings: Sequence[Reading]) -> bool:
    """Whether another reading has all its features and the missing ones too: `go` beside `goes`, for Person=1."""
    return any(
        other.features.keys() >= {*reading.features, *missing} and not conflict(other.features, reading.features)
        for other in readings
    )


def answers(readings: Iterable[Reading], guess: bool) -> list[Candidate]:
    return ranked(reading.candidate for reading in readings if guess or reading.candidate.source != GUESSER)
