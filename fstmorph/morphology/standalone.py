"""The morphology of grammars with no corpus behind them.

A grammar may have endlessly many tags, so they are never listed. To fill `{go:Tense=Past}`, the paradigm of `go`
is searched for the readings that meet the constraint.
"""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import NamedTuple

from fstmorph.fst.symbols import splitter
from fstmorph.morphology.candidate import GUESSER, Candidate, by_tag, listed_first
from fstmorph.morphology.grammar import Grammar, Reading
from fstmorph.morphology.grammar_source import GrammarSource
from fstmorph.morphology.interface import AnswerSource, Morphology
from fstmorph.morphology.tag_symbols import TAG_MARKS
from fstmorph.runtime.errors import NOWHERE, Place, TruncatedLookup, shorten
from fstmorph.runtime.limits import MAX_QUERY_CHARACTERS
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import (
    POS,
    SPELLINGS,
    FeatureValue,
    conflict,
    feature_name,
    features_of,
    joined_tag,
    meanings,
)
from fstmorph.text.layered_tags import whole_tag, without_layer
from fstmorph.text.tags import CACHED_TAGS, NO_TAG, Tag
from fstmorph.text.tagset import Tagset
from fstmorph.text.unmarked import Marking, is_never_marked, may_be_unmarked

COST_DIGITS = 3  # costs that are equal to this many decimals tie, since OpenFst adds them in single precision
TAG_SYMBOL = re.compile(r"\+\w+|<\w+>|\[\w+\]")  # as `+Sg`, `<sg>` or `[Sg]`


class SymbolTagset(Tagset):
    """One tag for each symbol. A constraint may name the symbols, their features, or those in another spelling."""

    def __init__(self, grammars: Sequence[Grammar]) -> None:
        self._symbols = {name: tag for grammar in grammars for name, tag in grammar.tags.items()}
        super().__init__([tag for tag in dict.fromkeys(self._symbols.values()) if tag], {})

    @cached_property
    def pos(self) -> list[str]:
        return [part for part in self.parts if feature_name(part) == POS]

    @cached_property
    def _cut_tags(self) -> dict[frozenset[str], Tag]:
        """The tags whose brackets don't pair up, by their pieces.

        Models of release 0.3 hold each piece once, so they have `NOM(3;SG);ACC(1` for `NOM(3;SG);ACC(1;SG)`.
        """
        return {tag.ignoring_brackets().parts: tag for tag in self.tags if tag.text.count("(") != tag.text.count(")")}

    def known(self, part: str) -> str | None:
        """Return the part as a constraint should hold it, or None if no symbol has its meaning."""
        if spelled_alike := super().known(part):
            return spelled_alike
        if self.spelled_meanings.issuperset(map(_in_own_layer, meanings(part))):
            return part
        name, _, value = part.casefold().rpartition("=")
        if f"({value})" in SPELLINGS.get(name, ""):  # a value of several features, as `+Pos` is of Degree=Pos
            return super().known(value)
        return None

    def is_unmarked(self, part: str) -> bool:
        return is_never_marked(part, self.spelled_meanings)

    def spells(self, part: str) -> bool:
        """Tell whether some symbol has this very part, and not just one with its meaning."""
        return part in self._part_numbers

    def parse_constraint(self, text: str, place: Place = NOWHERE) -> Tag:
        """Read features, or a run of the grammar's own symbols such as `+N+Pl`."""
        if any(mark in text for mark in "+<[") and "=" not in text:
            split = splitter(name for name in self._symbols if len(name) > 1)
            run = "".join(text.split())
            symbols = split(run)
            if self._symbols.keys() >= set(symbols):
                return replace(whole_tag([[self._symbols[name] for name in symbols]]).tag, symbols=tuple(symbols))
            if tag := self._with_unmarked_symbols(run):
                return tag
        if self._cut_tags and (cut_tag := self._cut_tags.get(Tag.parse(text).ignoring_brackets().parts)):
            return self.find(text) or cut_tag
        return super().parse_constraint(text, place)

    def _with_unmarked_symbols(self, text: str) -> Tag | None:
        """Read a run of symbols such as `+N+Sg`, where the grammar has no `+Sg` as it leaves that value unmarked."""
        symbols = TAG_SYMBOL.findall(text)
        if "".join(symbols) != text:
            return None
        tags = []
        for symbol in symbols:
            name = symbol.strip(TAG_MARKS)
            if symbol in self._symbols:
                tags.append(self._symbols[symbol])
            elif all(map(may_be_unmarked, meanings(name))) and (self.known(name) or self.is_unmarked(name)):
                tags.append(Tag.parse(name))
            else:
                return None
        return joined_tag(tags)

    def satisfies(self, tag: Tag, constraint: Tag) -> bool:
        features = features_of(tag)
        wanted = features_of(constraint)
        unmarked = {name for part in constraint.parts if self.is_unmarked(part) for name, _ in meanings(part)}
        return features.keys() >= wanted.keys() - unmarked and not conflict(features, wanted)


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

    def analysis_sources(self, guess: bool) -> Sequence[AnswerSource]:
        return [GrammarSource(self.grammars, generates=False, guesses=guess)]

    def form_sources(self, guess: bool) -> Sequence[AnswerSource]:
        return [GrammarSource(self.grammars, generates=True, guesses=guess)]

    def lists(self, lemma: str) -> bool:
        return _has_listed(self._forms_meeting(lemma, NO_TAG))

    def inflections(self, lemma: str, constraint: Tag) -> list[Candidate]:
        """Return the forms of `fitting` as one list. Warn if there are too many to give."""
        if not constraint.symbols and self.may_lack_forms(lemma, constraint):
            warnings.warn(f"{shorten(lemma)} has more forms than are given", TruncatedLookup, stacklevel=4)
        return [candidate for forms in self.fitting(lemma, constraint).values() for candidate in forms]

    def fitting(self, lemma: str, constraint: Tag) -> dict[Tag, list[Candidate]]:
        """Return the forms of each tag that meets the constraint.

        Cheap tags come first. Of those, the constraint itself does, and then the least marked.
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
        """Return the lemma's forms that meet the constraint, in the order of `_Rank`. Guesses are a last resort."""
        candidates = []
        ranks = []
        for grammar in self.grammars:
            symbol_order = {name: index for index, name in enumerate(grammar.meaning.features)}
            for reading in _chosen_readings(grammar, self.tagset, lemma, constraint):
                candidates.append(reading.candidate)
                ranks.append(_rank(reading, constraint, symbol_order))
        order = sorted(range(len(candidates)), key=lambda index: ranks[index])
        return listed_first(candidates[index] for index in order)


def _in_own_layer(meaning: FeatureValue) -> FeatureValue:
    """Return what a value of an earlier morpheme would be as the word's own, and any other value as it is."""
    name = without_layer(meaning.name)
    if name == meaning.name:
        return meaning
    [own, *_] = meanings(f"{name}={meaning.value}")
    return own


def _has_listed(candidates: Iterable[Candidate]) -> bool:
    return any(candidate.source != GUESSER for candidate in candidates)


class _Rank(NamedTuple):
    """A reading's place among those that meet a constraint. The least comes first."""

    cost: float
    differs_from_constraint: bool
    parts_in_other_words: int  # of the constraint, that its tag spells otherwise or not at all
    symbol_count: int
    symbol_places: list[int]  # in the author's order of the symbols
    value_count: int
    part_count: int
    adds_capitals: bool  # as an analyzer does that also takes words at the start of a sentence
    form_length: int


def _rank(reading: Reading, constraint: Tag, symbol_order: dict[str, int]) -> _Rank:
    candidate = reading.candidate
    return _Rank(
        round(candidate.cost, COST_DIGITS),
        bool(constraint) and candidate.tag != constraint,
        len(constraint.parts - candidate.tag.parts),
        len(reading.symbols),
        [symbol_order.get(name, len(symbol_order)) for name in reading.symbols],
        sum(len(values) for values in reading.features.values()),
        len(candidate.tag.parts),
        candidate.lemma.islower() and not candidate.form.islower(),
        len(candidate.form),
    )


def _chosen_readings(grammar: Grammar, tagset: SymbolTagset, lemma: str, constraint: Tag) -> list[Reading]:
    """Return the readings that the constraint spells symbol by symbol, or else those that meet it.

    A chain sets a feature twice, as a derived word does. In an endless paradigm, chains would crowd out the plain
    readings, and so are a last resort.
    """
    if spelled := grammar.spelled(lemma, constraint.symbols):
        return spelled
    readings = grammar.readings(lemma, features_of(constraint))
    if grammar.meaning.is_table:
        return _rows_meeting(readings, constraint, tagset)
    meeting = _meeting(readings, constraint)
    if grammar.paradigm(lemma).is_cut:
        return [reading for reading in meeting if not reading.is_chain] or meeting
    return meeting


def _rows_meeting(rows: Sequence[Reading], constraint: Tag, tagset: SymbolTagset) -> list[Reading]:
    """Return the rows of a table that have all the constraint's features, spelled out or unmarked.

    A value in the table's own spelling must be there as it is. `PFV` and `PRF` are one aspect to Universal
    Dependencies, but a table that has both tells them apart.
    """
    wanted = features_of(constraint)
    asked = _asked_meanings(constraint)
    literal = [part for part in constraint.parts if tagset.spells(part) and _plain_feature_name(part)]
    return [
        row
        for row in rows
        if not conflict(row.features, wanted)
        and not _unsaid(row, asked, tagset.marking)
        and not any(_has_other_value(row.candidate.tag, part) for part in literal)
    ]


def _has_other_value(tag: Tag, part: str) -> bool:
    """Tell whether a tag lacks this part, and has another plain value of the same feature."""
    return part not in tag.parts and _plain_feature_name(part) in map(_plain_feature_name, tag.parts)


@lru_cache(maxsize=CACHED_TAGS)
def _plain_feature_name(part: str) -> str | None:
    """Return the feature of a single bare value such as `PFV`, and None for `NOM/ACC`, `3SG` or a part of speech."""
    first, *others = meanings(part)
    return None if others or first.name == POS or "=" in part else first.name


def _asked_meanings(constraint: Tag) -> list[FeatureValue]:
    return [meaning for part in constraint.parts for meaning in meanings(part)]


def _unsaid(reading: Reading, asked: Sequence[FeatureValue], marking: Marking) -> set[str]:
    """Return the names of the asked features that a reading neither spells out nor leaves unmarked."""
    features = reading.features
    return {meaning.name for meaning in asked if not (meaning.name in features or marking.implies(features, meaning))}


def _meeting(readings: Sequence[Reading], constraint: Tag) -> list[Reading]:
    """Return the readings that don't conflict with the constraint, and leave the fewest of its features unsaid.

    A grammar may leave a feature unsaid where it makes no difference, as person in `went`, if the lemma marks it
    elsewhere in that part of speech.
    """
    wanted = features_of(constraint)
    asked = _asked_meanings(constraint)
    named = {meaning.name for meaning in asked}
    marking = Marking(reading.features for reading in readings)
    marked_by_pos: dict[object, set[str]] = {}
    for reading in readings:
        marked_by_pos.setdefault(reading.features.get(POS), set()).update(reading.features)

    by_unsaid_count: dict[int, list[Reading]] = {}
    for reading in readings:
        if conflict(reading.features, wanted):
            continue
        unsaid = _unsaid(reading, asked, marking)
        if not unsaid <= marked_by_pos.get(reading.features.get(POS), set()):
            continue
        says_some = len(named - reading.features.keys()) < len(named - {POS})
        if not unsaid or says_some or _is_elsewhere_case(reading, unsaid, readings):
            by_unsaid_count.setdefault(len(unsaid), []).append(reading)
    return by_unsaid_count[min(by_unsaid_count)] if by_unsaid_count else []


def _is_elsewhere_case(reading: Reading, unsaid: set[str], readings: Sequence[Reading]) -> bool:
    """Return whether another reading has all its features and the unsaid ones too: `go` beside `goes`, for Person=1."""
    return any(
        rival.features.keys() >= {*reading.features, *unsaid} and not conflict(rival.features, reading.features)
        for rival in readings
    )
