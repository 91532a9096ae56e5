"""The morphology of grammars with no corpus behind them.

A grammar may have endlessly many tags, so they are never listed. To fill `{go:Tense=Past}`, the paradigm of `go`
is searched for the readings that meet the constraint.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from fstmorph.fst.symbols import splitter
from fstmorph.morphology.candidate import GUESSER, Candidate, by_tag, listed_first
from fstmorph.morphology.grammar import Grammar, Reading
from fstmorph.morphology.grammar_source import GrammarSource
from fstmorph.morphology.interface import Morphology, Source
from fstmorph.runtime.errors import NOWHERE, Place
from fstmorph.runtime.limits import MAX_QUERY_CHARACTERS
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import POS, SPELLINGS, conflict, feature_name, features_of, joined_tag, meanings
from fstmorph.text.tags import NO_TAG, Tag
from fstmorph.text.tagset import Tagset

COST_DIGITS = 3  # costs that are equal to this many decimals tie, since OpenFst adds them in single precision


class SymbolTagset(Tagset):
    """One tag for each symbol. A constraint may name the symbols, their features, or those in another spelling."""

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self._symbols = {name: tag for grammar in grammars for name, tag in grammar.tags.items()}
        super().__init__([tag for tag in dict.fromkeys(self._symbols.values()) if tag], {})
        self._meanings = {meaning for part in self.parts for meaning in meanings(part)}

    @cached_property
    def pos(self) -> list[str]:
        return [part for part in self.parts if feature_name(part) == POS]

    def known(self, part: str) -> str | None:
        """Return the part as a constraint should hold it, or None if no symbol has its meaning."""
        if spelled_alike := super().known(part):
            return spelled_alike
        if self._meanings.issuperset(meanings(part)):
            return part
        name, _, value = part.casefold().rpartition("=")
        if f"({value})" in SPELLINGS.get(name, ""):  # a value of several features, as `+Pos` is of Degree=Pos
            return super().known(value)
        return None

    def parse_constraint(self, text: str, place: Place = NOWHERE) -> Tag:
        """Read features, or a run of the grammar's own symbols such as `+N+Pl`."""
        if any(mark in text for mark in "+<[") and "=" not in text:
            split = splitter(name for name in self._symbols if len(name) > 1)
            symbols = split("".join(text.split()))
            if self._symbols.keys() >= set(symbols):
                return replace(joined_tag([self._symbols[name] for name in symbols]), symbols=tuple(symbols))
        return super().parse_constraint(text, place)

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        features = features_of(tag)
        wanted = features_of(constraint)
        return features.keys() >= wanted.keys() and not conflict(features, wanted)


class GrammarMorphology(Morphology):
    """Answers with exactly what its grammars say."""

    longest_query = MAX_QUERY_CHARACTERS
    has_learned_guesser = False

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self.grammars = tuple(grammars)
        self.alphabet = Alphabet(dotted_i=any("ı" in grammar.transducer.symbols.labels for grammar in grammars))

    @cached_property
    def tagset(self) -> SymbolTagset:
        return SymbolTagset(self.grammars)

    def analysis_sources(self, guess: bool) -> Sequence[Source]:
        return [GrammarSource(self.grammars, generates=False, guesses=guess)]

    def form_sources(self, guess: bool) -> Sequence[Source]:
        return [GrammarSource(self.grammars, generates=True, guesses=guess)]

    def lists(self, lemma: str) -> bool:
        return _has_listed(self._forms_meeting(lemma, NO_TAG))

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        """Return the forms of `fitting` as one list. Warn if a whole paradigm is asked for and is too large."""
        if not constraint:
            for grammar in self.grammars:
                grammar.warn_if_cut(lemma)
        return [candidate for forms in self.fitting(lemma, constraint).values() for candidate in forms]

    def fitting(self, lemma: str, constraint: Tag) -> dict[Tag, list[Candidate]]:
        """Return the forms of each tag that meets the constraint: cheap tags first, and of those the least marked.

        A lemma with capitals that the grammars don't list takes the forms of the same lemma in lower case.
        """
        forms = self._forms_meeting(lemma, constraint)
        lowered = self.alphabet.lower(lemma)
        if lowered != lemma and not _has_listed(forms):
            lowered_forms = self._forms_meeting(lowered, constraint)
            if not forms or _has_listed(lowered_forms):
                forms = [candidate.in_case_of(lemma, self.alphabet) for candidate in lowered_forms]
        return by_tag(forms)

    def _forms_meeting(self, lemma: str, constraint: Tag) -> list[Candidate]:
        candidates = []
        ranks = []
        for grammar in self.grammars:
            symbol_order = {name: index for index, name in enumerate(grammar.meaning.features)}
            for reading in _chosen_readings(grammar, lemma, constraint):
                candidates.append(reading.candidate)
                ranks.append(_rank(reading, symbol_order))
        order = sorted(range(len(candidates)), key=lambda index: ranks[index])
        return listed_first(candidates[index] for index in order)


def _has_listed(candidates: Iterable[Candidate]) -> bool:
    return any(candidate.source != GUESSER for candidate in candidates)


def _rank(reading: Reading, symbol_order: dict[str, int]) -> tuple[float, int, list[int], int, int, int]:
    """Return a sort key: by cost, then by fewest symbols, then by the author's order of them, then the plainest."""
    candidate = reading.candidate
    symbol_places = [symbol_order.get(name, len(symbol_order)) for name in reading.symbols]
    value_count = sum(len(values) for values in reading.features.values())
    cost = round(candidate.cost, COST_DIGITS)
    return cost, len(symbol_places), symbol_places, value_count, len(candidate.tag.parts), len(candidate.form)


def _chosen_readings(grammar: Grammar, lemma: str, constraint: Tag) -> list[Reading]:
    """Return the readings that the constraint spells symbol by symbol, or else those that meet it.

    A chain sets a feature twice, as a derived word does. Chains are left out where they would crowd out the
    plain readings: in an endless paradigm, and beside a plain reading with the same tag.
    """
    if spelled := grammar.spelled(lemma, constraint.symbols):
        return spelled
    meeting = _meeting(grammar.readings(lemma, features_of(constraint)), constraint, grammar.meaning.is_table)
    plain = [reading for reading in meeting if not grammar.is_chain(reading)]
    if grammar.paradigm(lemma).is_cut:
        return plain or meeting
    plain_tags = {reading.candidate.tag for reading in plain}
    return [reading for reading in meeting if not grammar.is_chain(reading) or reading.candidate.tag not in plain_tags]


def _meeting(readings: Sequence[Reading], constraint: Tag, is_table: bool) -> list[Reading]:
    """Return the readings that don't conflict with the constraint, and leave the fewest of its features unsaid.

    A grammar may leave a feature unsaid where it makes no difference, as person in `went`, if the lemma marks it
    elsewhere in that part of speech. A table says all its features.
    """
    wanted = features_of(constraint)
    named = {name for part in constraint.parts for name, _ in meanings(part)}
    marked_by_pos: dict[object, set[str]] = {}
    if not is_table:
        for reading in readings:
            marked_by_pos.setdefault(reading.features.get(POS), set()).update(reading.features)

    by_unsaid_count: dict[int, list[Reading]] = {}
    for reading in readings:
        unsaid = named - reading.features.keys()
        if conflict(reading.features, wanted) or not unsaid <= marked_by_pos.get(reading.features.get(POS), set()):
            continue
        says_some = len(unsaid) < len(named - {POS})
        if not unsaid or says_some or _is_elsewhere_case(reading, unsaid, readings):
            by_unsaid_count.setdefault(len(unsaid), []).append(reading)
    return by_unsaid_count[min(by_unsaid_count)] if by_unsaid_count else []


def _is_elsewhere_case(reading: Reading, unsaid: set[str], readings: Sequence[Reading]) -> bool:
    """Return whether another reading has all its features and the unsaid ones too: `go` beside `goes`, for Person=1."""
    return any(
        rival.features.keys() >= {*reading.features, *unsaid} and not conflict(rival.features, reading.features)
        for rival in readings
    )
