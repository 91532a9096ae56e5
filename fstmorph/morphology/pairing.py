"""Which of a grammar's analyses spell each tag of a corpus.

A grammar may write `cat+N+Pl` where the corpus has `NOUN|Number=Plur`. By features, an analysis fits a tag that has
all it has, and the most specific one wins. Then the corpus checks the outcome. A feature that the grammar doesn't
spell, such as a clitic, bars the grammar from tags that have it. Where other symbols give the corpus's forms, as
when no map was written, those are used.

That takes each lemma's paradigm. A grammar whose paradigms are too large to list is paired by `analyzers/` instead.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from fstmorph.morphology.candidate import Candidate, by_tag, listed_first
from fstmorph.morphology.grammar import CACHED_LEMMAS, Grammar, Reading
from fstmorph.morphology.induction.lexicon import Entry
from fstmorph.morphology.tag_symbols import Symbols
from fstmorph.runtime.unicode import normalize
from fstmorph.text.casing import Alphabet
from fstmorph.text.features import POS, Features, conflict, features_of
from fstmorph.text.tags import Tag
from fstmorph.text.tagset import Tagset

if TYPE_CHECKING:
    from fstmorph.morphology.analyzers.correspondence import Correspondence
    from fstmorph.morphology.analyzers.generating import Generator

# When the corpus overrules the features. These are judgements.
LEAST_LEMMAS = 3  # fewer are no evidence against a grammar, which may be there to correct them
LEAST_PRECISION = 0.8  # the share of their lemmas that other symbols must get right
CLEARLY_BETTER = 1.25  # and how many times as many lemmas as the features get right

# A grammar is large if over this share of a sample of lemmas have more readings than this. These are judgements.
LARGE_SHARE = 0.02
MOST_LISTED = 500
SAMPLED_LEMMAS = 200

# Bounds on memory.
CACHED_CHOICES = 1 << 13
CACHED_SHAPES = 256  # a paradigm's shape is the set of its readings' symbols
CACHED_TAGS = 512  # for each shape


class Coverage(NamedTuple):
    """How a grammar does on the distinct lemmas and tags of a corpus."""

    covered: int  # those that it has a form for
    right: int  # those where its best form is one of the corpus's


class Pairing:
    """A grammar that takes the tags of a corpus."""

    def __init__(
        self, grammar: Grammar, tagset: Tagset, unspelled: frozenset[str], learned: Mapping[Tag, Sequence[Symbols]]
    ) -> None:
        self.correspondence: Correspondence | None = None  # if the grammar's readings are a word's only candidates
        self.generator: Generator | None = None  # if its paradigms are too large to list
        self.grammar = grammar
        self.tagset = tagset
        self.unspelled = unspelled  # features that bar an analysis that lacks them, written as `noun clitic=kin`
        self.learned = learned  # for some tags, the symbols to try before matching by features, the best first
        self.words = Coverage(0, 0)  # only `learn` counts it
        self._matcher = _FeatureMatcher(grammar, tagset)
        self._blank_reading = lru_cache(CACHED_CHOICES)(grammar.blank_reading)
        self._chooser_of_shape = lru_cache(CACHED_SHAPES)(self._make_chooser)
        self._chooser_of_lemma = lru_cache(CACHED_LEMMAS)(lambda lemma: self._chooser(grammar.paradigm(lemma).symbols))
        self._possible_tags = lru_cache(CACHED_CHOICES)(self._find_possible_tags)

    @staticmethod
    def learn(
        grammar: Grammar, tagset: Tagset, entries: Iterable[Entry], written: Iterable[Entry], alphabet: Alphabet
    ) -> Pairing:
        """Pair the grammar with the tags, and correct that by the forms that the corpus has.

        `entries` are the corpus's distinct words in the letter case of their lemmas, and `written` as they stood.
        """
        from fstmorph.morphology.analyzers.correspondence import Correspondence
        from fstmorph.morphology.analyzers.fitting import fit
        from fstmorph.morphology.analyzers.generating import Generator, spellings_of

        # By lemma, so that the grammar lists each paradigm once in a pass.
        paradigms: defaultdict[str, defaultdict[Tag, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in entries:
            paradigms[entry.lemma][entry.tag].add(entry.form)

        matcher = _FeatureMatcher(grammar, tagset)
        evidence = _Evidence(grammar.meaning.features.keys())
        is_large = has_large_paradigms(grammar, list(paradigms))
        for lemma, paradigm in {} if is_large else paradigms.items():
            for tag, forms in paradigm.items():
                evidence.add_matches(tag, forms, matcher.best_fitting(grammar.readings(lemma, features_of(tag)), tag))
                evidence.add_paradigm(tag, forms, grammar.readings(lemma, {}))
        pairing = Pairing(grammar, tagset, evidence.unspelled_features(), evidence.better_symbols())
        if is_large or not (grammar.meaning.is_table or grammar.meaning.has_guesser):
            weights, matches = fit(grammar, tagset, alphabet, written)
            pairing.correspondence = Correspondence.of(grammar, weights, matches)
            if is_large:
                pairing.generator = Generator(pairing.correspondence, spellings_of(matches, tagset.tags))
        pairing.words = pairing._coverage(paradigms)
        return pairing

    def forms(self, lemma: str, tag: Tag) -> list[Candidate]:
        """Return the grammar's forms for a lemma and a corpus tag, best first: guesses only if it lists none."""
        readings = self._readings(lemma, tag)
        if not readings:
            return []
        retagged = [
            Candidate(candidate.lemma, tag, normalize(candidate.form), 1.0, candidate.cost, candidate.source)
            for candidate, _, _, _ in readings
            if candidate.form
        ]
        return by_tag(listed_first(retagged))[tag] if len(retagged) > 1 else retagged

    def forms_with(self, lemma: str, features: Features, tag: Tag) -> set[str]:
        """Return the lemma's forms for a corpus tag, less those that conflict with some further features."""
        chosen = self._readings(lemma, tag)
        return {normalize(reading.candidate.form) for reading in chosen if not conflict(reading.features, features)}

    def _readings(self, lemma: str, tag: Tag) -> list[Reading]:
        if self.generator:
            return _without_added_capitals(self.generator.readings(lemma, tag))
        paradigm = self.grammar.paradigm(lemma)
        if paradigm.overflowed and tag not in self.learned:
            readings = self.grammar.readings(lemma, features_of(tag))
            return [readings[index] for index in self._chooser([reading.symbols for reading in readings])(tag)]
        return [paradigm.readings[index] for index in self._chooser_of_lemma(lemma)(tag)]

    def chosen(self, readings: Sequence[Reading], tag: Tag) -> list[Reading]:
        """Return those of one lemma's readings that spell the tag."""
        for symbols in self.learned.get(tag, ()):
            if with_symbols := [reading for reading in readings if reading.symbols == symbols]:
                return with_symbols
        fitting = self._matcher.best_fitting(readings, tag)
        return [reading for reading in fitting if self.unspelled.isdisjoint(_missing_features(reading, tag))]

    def possible_tags(self, readings: Iterable[Reading]) -> set[int]:
        """Return the numbers of the tags that any of these readings may spell, unless a better reading does."""
        return set().union(*(self._possible_tags(reading.symbols, reading.candidate.tag) for reading in readings))

    def tags_fitting(self, grammar_tag: Tag) -> Set[int]:
        """Return the numbers of the tags that a tag of the grammar fits, by their features."""
        return self._matcher.fits_of(grammar_tag).keys()

    def _find_possible_tags(self, symbols: Symbols, grammar_tag: Tag) -> set[int]:
        numbers = self.tagset.numbers
        by_symbols = {numbers[tag] for tag, sequences in self.learned.items() if symbols in sequences}
        return by_symbols.union(self.tags_fitting(grammar_tag))

    @property
    def reaches_corpus(self) -> bool:
        """Whether any tag of the corpus can get a form from the grammar."""
        if self.words.covered or self.learned:
            return True
        return any(self._matcher.best_symbol_fit(tag) for tag in self.tagset.tags)

    def to_json(self) -> dict[str, Any]:
        learned = {str(tag): sequences for tag, sequences in self.learned.items()}
        data = {"unspelled": sorted(self.unspelled), "learned": learned}
        if self.correspondence:
            data["correspondence"] = self.correspondence.to_json()
        if self.generator:
            data["generator"] = self.generator.to_json()
        return data

    @staticmethod
    def from_json(grammar: Grammar, tagset: Tagset, data: Mapping[str, Any]) -> Pairing:
        learned = {Tag.parse(text): list(map(tuple, sequences)) for text, sequences in data["learned"].items()}
        pairing = Pairing(grammar, tagset, frozenset(data["unspelled"]), learned)
        if "correspondence" in data:
            from fstmorph.morphology.analyzers.correspondence import Correspondence
            from fstmorph.morphology.analyzers.generating import Generator

            pairing.correspondence = Correspondence.from_json(grammar, tagset, data["correspondence"])
            if "generator" in data:
                pairing.generator = Generator.from_json(pairing.correspondence, data["generator"])
        return pairing

    def _chooser(self, symbols_by_reading: Sequence[Symbols]) -> Callable[[Tag], list[int]]:
        """Return a function that gives the indices of those of one lemma's readings that spell a tag."""
        indices = defaultdict(list)
        for index, symbols in enumerate(symbols_by_reading):
            indices[symbols].append(index)
        chosen_symbols = self._chooser_of_shape(frozenset(indices))
        return lambda tag: sorted([index for symbols in chosen_symbols(tag) for index in indices[symbols]])

    def _make_chooser(self, shape: frozenset[Symbols]) -> Callable[[Tag], frozenset[Symbols]]:
        """Return a function that finds the symbols that spell a tag, given those of all a lemma's readings.

        The choice turns on the symbols alone, in which most lemmas are alike, so it is worth caching.
        """
        readings = [self._blank_reading(symbols) for symbols in shape]

        @lru_cache(CACHED_TAGS)
        def chosen_symbols(tag: Tag) -> frozenset[Symbols]:
            return frozenset([reading.symbols for reading in self.chosen(readings, tag)])

        return chosen_symbols

    def _coverage(self, paradigms: Mapping[str, Mapping[Tag, set[str]]]) -> Coverage:
        """Count the lemmas and tags that the grammar has a form for, and those where its best form is attested."""
        covered = right = 0
        for lemma, paradigm in paradigms.items():
            for tag, forms in paradigm.items():
                if candidates := self.forms(lemma, tag):
                    covered += 1
                    if candidates[0].form in forms:
                        right += 1
        return Coverage(covered, right)


def has_large_paradigms(grammar: Grammar, lemmas: Sequence[str]) -> bool:
    """Return whether too many of a corpus's lemmas have paradigms that would take long to list."""
    if grammar.meaning.is_table:
        return False
    sample = lemmas[:: 1 + len(lemmas) // SAMPLED_LEMMAS]
    large = (lemma for lemma in sample if not grammar.is_listable(lemma, MOST_LISTED))
    too_many = 1 + int(LARGE_SHARE * len(sample))
    return len(list(islice(large, too_many))) == too_many


def _without_added_capitals(readings: list[Reading]) -> list[Reading]:
    """Drop the forms with capitals that an analyzer takes only because a word may start a sentence."""
    as_lemma = [one for one in readings if one.candidate.form.islower() or not one.candidate.lemma.islower()]
    return as_lemma or readings


class _Fit(NamedTuple):
    """How well a grammar's tag fits a corpus's. The greater tuple is the better fit."""

    is_same: bool  # the very same tag, which tells `V;PFV` from `V;PRF`, though their features are alike
    shared: int  # features that both have
    minus_extra: int  # features that only the grammar's has, negated


class _FeatureMatcher:
    """Matches a grammar's analyses to a corpus's tags by their features alone."""

    def __init__(self, grammar: Grammar, tagset: Tagset) -> None:
        self._grammar = grammar
        self._tagset = tagset
        self.fits_of = lru_cache(CACHED_CHOICES)(self._find_fits)
        self._conflicting = cache(self._find_conflicting)
        self.best_symbol_fit = cache(self._find_best_symbol_fit)

    def best_fitting(self, readings: Sequence[Reading], tag: Tag) -> list[Reading]:
        """Return those of one lemma's readings that fit the tag best."""

        fits = self._fits([reading.candidate.tag for reading in readings], tag)
        # A lemma's rows may have gaps, so in a table only the best tag of all will do.
        best = self.best_symbol_fit(tag) if self._grammar.meaning.is_table else _best(fits)
        if best is None:
            return []
        return [reading for reading, fit in zip(readings, fits, strict=True) if fit == best]

    def _find_best_symbol_fit(self, tag: Tag) -> _Fit | None:
        """Return the best fit that any one tag symbol has. In a table, each symbol is a whole tag."""
        return _best(self._fits(self._grammar.tags.values(), tag))

    def _fits(self, grammar_tags: Iterable[Tag], tag: Tag) -> list[_Fit | None]:
        """Return how well each of the grammar's tags fits a tag, which the corpus may lack."""
        number = self._tagset.numbers.get(tag)
        if number is None:
            return [self._fit(grammar_tag, tag) for grammar_tag in grammar_tags]
        return [self.fits_of(grammar_tag).get(number) for grammar_tag in grammar_tags]

    def _find_fits(self, grammar_tag: Tag) -> dict[int, _Fit]:
        """Return how well a grammar's tag fits each of the corpus's that it fits at all, by number."""
        conflicting = [self._conflicting(name, values) for name, values in features_of(grammar_tag).items()]
        tags = self._tagset.tags
        compatible = set(range(len(tags))).difference(*conflicting)
        return {number: fit for number in compatible if (fit := self._fit(grammar_tag, tags[number]))}

    def _find_conflicting(self, name: str, values: frozenset[str]) -> set[int]:
        """Return the numbers of the corpus's tags that have only other values of a feature."""
        return {number for number, tag in enumerate(self._tagset.tags) if conflict({name: values}, features_of(tag))}

    def _fit(self, grammar_tag: Tag, corpus_tag: Tag) -> _Fit | None:
        """Return how well the tags fit, or None if they don't.

        They must share a feature and conflict in none. The grammar's tag may have extra features only if the
        corpus never uses them in that part of speech.
        """
        offered = features_of(grammar_tag)
        wanted = features_of(corpus_tag)
        extra = {name: values for name, values in offered.items() if name not in wanted}
        shared = len(offered) - len(extra)
        if not shared or conflict(offered, wanted):
            return None
        if not self._used_values[wanted.get(POS)].isdisjoint(_single_values(extra)):
            return None
        return _Fit(grammar_tag == corpus_tag, shared, -len(extra))

    @cached_property
    def _used_values(self) -> defaultdict[frozenset[str] | None, set[tuple[str, str]]]:
        """For each part of speech, the names and values of the features that the corpus uses in it."""
        used: defaultdict[frozenset[str] | None, set[tuple[str, str]]] = defaultdict(set)
        for tag in self._tagset.tags:
            features = features_of(tag)
            used[features.get(POS)].update(_single_values(features))
        return used


@dataclass(slots=True)
class _Tally:
    """Counts of lemmas: those that a way of matching applied to, and those whose form it got right."""

    tried: int = 0
    right: float = 0.0

    def add(self, right: float) -> None:
        self.tried += 1
        self.right += right

    @property
    def is_mostly_wrong(self) -> bool:
        return self.tried >= max(LEAST_LEMMAS, 2 * self.right + 1)

    @property
    def is_reliable(self) -> bool:
        return self.right >= max(LEAST_LEMMAS, LEAST_PRECISION * self.tried)


class _Evidence:
    """How often each way of matching gives the forms that the corpus has."""

    def __init__(self, described: Set[str]) -> None:
        self._described = described  # the symbols whose meaning the grammar's author gave
        self._by_tag: defaultdict[Tag, _Tally] = defaultdict(_Tally)
        self._by_missing_feature: defaultdict[str, _Tally] = defaultdict(_Tally)
        self._by_symbols: defaultdict[tuple[Tag, Symbols], _Tally] = defaultdict(_Tally)
        self._ever_right: defaultdict[Tag, set[Symbols]] = defaultdict(set)

    def add_matches(self, tag: Tag, forms: set[str], matches: Sequence[Reading]) -> None:
        """Count whether the cheapest readings that match a lemma's tag by features give the corpus's `forms`."""
        if not matches:
            return
        best = matches[0]
        cheapest = [reading for reading in matches if reading.candidate.cost == best.candidate.cost]
        right_share = sum(normalize(reading.candidate.form) in forms for reading in cheapest) / len(cheapest)
        if right_share and all(self._described >= set(reading.symbols) for reading in cheapest):
            right_share = 1.0  # the others are variants, by a feature that the corpus doesn't mark
        self._by_tag[tag].add(right_share)
        for feature in _missing_features(best, tag):
            self._by_missing_feature[feature].add(right_share)

    def add_paradigm(self, tag: Tag, forms: set[str], paradigm: Sequence[Reading]) -> None:
        """Count, for all symbols in a lemma's paradigm that could mean the tag, whether they give those `forms`."""
        wanted = features_of(tag)
        possible = [reading for reading in paradigm if not conflict(reading.features, wanted)]
        for symbols in {reading.symbols for reading in possible}:
            self._by_symbols[tag, symbols].tried += 1
        for symbols in {reading.symbols for reading in possible if normalize(reading.candidate.form) in forms}:
            self._by_symbols[tag, symbols].right += 1
            self._ever_right[tag].add(symbols)

    def unspelled_features(self) -> frozenset[str]:
        """Return the corpus's features that make a reading mostly wrong if it lacks them."""
        return frozenset(feature for feature, tally in self._by_missing_feature.items() if tally.is_mostly_wrong)

    def better_symbols(self) -> dict[Tag, list[Symbols]]:
        """Return the reliable symbols, best first, for each tag where the best do clearly better than the features."""
        learned = {}
        for tag, sequences in self._ever_right.items():
            tallies = {symbols: self._by_symbols[tag, symbols] for symbols in sequences}
            right_counts = {symbols: tally.right for symbols, tally in tallies.items() if tally.is_reliable}
            if right_counts and max(right_counts.values()) > CLEARLY_BETTER * self._by_tag[tag].right:
                learned[tag] = _most_often_right_first(right_counts)
        return learned


def _most_often_right_first(right_counts: Mapping[Symbols, float]) -> list[Symbols]:
    return sorted(right_counts, key=lambda symbols: (-right_counts[symbols], len(symbols), symbols))


def _best(fits: Iterable[_Fit | None]) -> _Fit | None:
    return max(filter(None, fits), default=None)


def _single_values(features: Features) -> Iterator[tuple[str, str]]:
    """Yield each feature's name with each of its values."""
    for name, values in features.items():
        for value in values:
            yield name, value


def _missing_features(reading: Reading, tag: Tag) -> list[str]:
    """Return the tag's features that the reading says nothing of, written as `noun clitic=kin`."""
    wanted = features_of(tag)
    pos = ",".join(sorted(wanted.get(POS, ())))
    return [f"{pos} {name}={value}" for name, value in _single_values(wanted) if name not in reading.features]
