"""Which of a grammar's analyses spell each tag of a corpus.

By features, an analysis fits a tag that has all it has, and the most specific one wins. Then the
corpus checks the outcome. A feature that the grammar doesn't spell, such as a clitic, bars the grammar
from tags that have it. Where other symbols give the corpus's forms, as when no map was written, those are used.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any

from fstmorph.morphology.candidate import Candidate, by_tag, listed_first
from fstmorph.morphology.grammar import Grammar, Reading
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import POS, Features, conflict, features_of
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

LEAST_LEMMAS = 3  # fewer are no evidence against a grammar, which may be there to correct them
LEAST_PRECISION = 0.8
CLEARLY_BETTER = 1.25
CACHED_PLACES = 1 << 13
Symbols = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Pairing:
    grammar: Grammar
    tagset: Tagset
    unspelled: frozenset[str] = frozenset()  # as `noun clitic=kin`
    learned: Mapping[Tag, Sequence[Symbols]] = field(default_factory=dict)
    words: tuple[int, int] = (0, 0)  # the corpus's distinct words that it has a form for, and the right one

    def forms(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Best first. They are guesses only if the grammar lists none."""
        readings = self.grammar.readings(lemma, {} if tag in self.learned else features_of(tag))
        if not (places := self._places(tuple([own.symbols for own in readings]), tag)):
            return []
        chosen = (readings[at].candidate for at in places)
        found = (
            Candidate(own.lemma, tag, normalize(own.form), 1.0, own.cost, own.source) for own in chosen if own.form
        )
        return by_tag(listed_first(found)).get(tag, [])

    @cached_property
    def _places(self) -> Callable[[tuple[Symbols, ...], Tag], list[int]]:
        """Of the chosen readings. They turn on the symbols alone, in which most lemmas are alike."""

        def places(symbols: tuple[Symbols, ...], tag: Tag) -> list[int]:
            readings = list(map(blank, symbols))
            chosen = {own.symbols for own in self.chosen(readings, tag)}
            return [at for at, own in enumerate(symbols) if own in chosen]

        blank = lru_cache(CACHED_PLACES)(self.grammar.blank_reading)
        return lru_cache(CACHED_PLACES)(places)

    def chosen(self, readings: Sequence[Reading], tag: Tag) -> list[Reading]:
        """Of one lemma's readings, those that spell the tag."""
        for symbols in self.learned.get(tag, ()):
            if found := [own for own in readings if own.symbols == symbols]:
                return found
        return [own for own in self._matching(readings, tag) if self.unspelled.isdisjoint(_unshared(own, tag))]

    @property
    def reaches_corpus(self) -> bool:
        """Whether any tag of the corpus can get a form from the grammar."""
        symbols = self.grammar.tags.values()
        return bool(
            self.words[0] or self.learned or any(self._fit(own, tag) for tag in self.tagset.tags for own in symbols)
        )

    def _matching(self, readings: Sequence[Reading], tag: Tag) -> list[Reading]:
        fits = [self._fit(own.candidate.tag, tag) for own in readings]
        # A lemma's rows may have gaps, so in a table only the best tag of all will do.
        best = self._best_in_table(tag) if self.grammar.meaning.is_table else max(filter(None, fits), default=None)
        return [own for own, fit in zip(readings, fits, strict=True) if fit and fit == best]

    @cached_property
    def _fit(self) -> Any:
        in_corpus = {(pos, name, value) for tag in self.tagset.tags for pos, name, value in _triples(features_of(tag))}

        @lru_cache(1 << 18)
        def fit(own: Tag, tag: Tag) -> tuple[int, int] | None:
            """The more features shared the better, and then the fewer left over."""
            has, wanted = features_of(own), features_of(tag)
            extra = {name: values for name, values in has.items() if name not in wanted}
            if len(extra) == len(has) or conflict(has, wanted) or not in_corpus.isdisjoint(_triples(extra, wanted)):
                return None
            return len(has) - len(extra), -len(extra)

        return fit

    @cached_property
    def _best_in_table(self) -> Any:
        return lru_cache(None)(
            lambda tag: max(filter(None, (self._fit(own, tag) for own in self.grammar.tags.values())), default=None)
        )

    @staticmethod
    def learn(grammar: Grammar, tagset: Tagset, entries: Iterable[Entry]) -> "Pairing":
        seen: defaultdict[str, defaultdict[Tag, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in entries:
            seen[entry.lemma][entry.tag].add(entry.form)
        naive, evidence = Pairing(grammar, tagset), _Evidence()
        for lemma, attested in seen.items():
            for tag, forms in attested.items():
                matching = naive._matching(grammar.readings(lemma, features_of(tag)), tag)
                evidence.add(tag, forms, grammar.readings(lemma, {}), matching)
        pairing = Pairing(grammar, tagset, evidence.unspelled(), evidence.better_symbols())
        outcomes = [
            found[0].form in forms
            for lemma, attested in seen.items()
            for tag, forms in attested.items()
            if (found := pairing.forms(lemma, tag))
        ]
        return replace(pairing, words=(len(outcomes), sum(outcomes)))

    def to_json(self) -> dict[str, Any]:
        return {"unspelled": sorted(self.unspelled), "learned": {str(tag): own for tag, own in self.learned.items()}}

    @staticmethod
    def from_json(grammar: Grammar, tagset: Tagset, data: Mapping[str, Any]) -> "Pairing":
        learned = {Tag.parse(text): list(map(tuple, own)) for text, own in data["learned"].items()}
        return Pairing(grammar, tagset, frozenset(data["unspelled"]), learned)


class _Evidence:
    """Counts of lemmas: those that a way of matching applied to, and those whose form it got right."""

    def __init__(self) -> None:
        self._tried: Counter[object] = Counter()
        self._right: defaultdict[object, float] = defaultdict(float)
        self._unshared: set[str] = set()
        self._candidates: defaultdict[Tag, set[Symbols]] = defaultdict(set)

    def add(self, tag: Tag, forms: set[str], readings: Sequence[Reading], matching: Sequence[Reading]) -> None:
        if matching:
            cheapest = [own for own in matching if own.candidate.cost == matching[0].candidate.cost]
            share = sum(normalize(own.candidate.form) in forms for own in cheapest) / len(cheapest)
            self._unshared.update(unshared := _unshared(matching[0], tag))
            for key in (tag, *unshared):
                self._tried[key] += 1
                self._right[key] += share
        readings = [own for own in readings if not conflict(own.features, features_of(tag))]
        self._tried.update((tag, symbols) for symbols in {own.symbols for own in readings})
        for symbols in {own.symbols for own in readings if normalize(own.candidate.form) in forms}:
            self._right[tag, symbols] += 1
            self._candidates[tag].add(symbols)

    def unspelled(self) -> frozenset[str]:
        return frozenset(
            key for key in self._unshared if self._tried[key] >= max(LEAST_LEMMAS, 2 * self._right[key] + 1)
        )

    def better_symbols(self) -> dict[Tag, list[Symbols]]:
        learned = {}
        for tag, candidates in self._candidates.items():
            right = {
                symbols: self._right[tag, symbols] for symbols in sorted(candidates, key=lambda own: (len(own), own))
            }
            good = [
                own
                for own, count in right.items()
                if count >= max(LEAST_LEMMAS, LEAST_PRECISION * self._tried[tag, own])
            ]
            good.sort(key=right.__getitem__, reverse=True)
            if good and right[good[0]] > CLEARLY_BETTER * self._right[tag]:
                learned[tag] = good
        return learned


def _triples(features: Features, of: Features | None = None) -> Iterable[tuple[object, str, str]]:
    pos = (features if of is None else of).get(POS)
    return ((pos, name, value) for name, values in features.items() for value in values)


def _unshared(reading: Reading, tag: Tag) -> list[str]:
    wanted = features_of(tag)
    pos = ",".join(sorted(wanted.get(POS, ())))
    return [
        f"{pos} {name}={value}" for name, values in wanted.items() if name not in reading.features for value in values
    ]
