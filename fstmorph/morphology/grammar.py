"""A compiled grammar at run time: its transducer, which reads analyses and writes forms.

Compiling one from its source files is the job of the package `grammar/`, and `tag_symbols.py` says what its symbols
mean. A small paradigm is listed whole. One that is large or endless is never listed: the grammar is composed with
the lemma and with what is wanted, and only the simplest readings are taken.
"""

import math
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Path, Transducer
from fstmorph.fst.request import OUTPUT_STOP, START, Answers, Request
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.fst.transducer import SearchResult
from fstmorph.morphology.accents import Accents, ByteAccents
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.morphology.tag_symbols import Meaning, Parsed, Symbols, TagSymbols, may_be_joined
from fstmorph.runtime.caching import LazyList, Memo
from fstmorph.runtime.kernels import Bools, Ints, are_first, as_text, offsets, ranges
from fstmorph.runtime.texts import Texts
from fstmorph.runtime.unicode import compose_accents, normalize
from fstmorph.text.features import POS, Features, FeatureValue, conflict, features_of
from fstmorph.text.layered_tags import without_layer
from fstmorph.text.tags import Tag
from fstmorph.text.unmarked import may_be_unmarked

# Safety bounds, as a grammar may have endlessly many analyses.
MAX_PARADIGM = 5000  # readings of one lemma that are listed whole
MAX_LISTING_WORK = 3_000_000  # that may go into listing them, as a `Request` counts it
SIMPLEST_READINGS = 1000  # that are taken of a larger paradigm
SIMPLEST_WANTED = 100  # that are taken of those with some wanted features

# What it costs a reading to lack a wanted feature, counted in tag symbols. These are judgements.
LACKING_PENALTY = 100.0
UNMARKED_PENALTY = 1.5  # for a value that a language may leave unsaid, such as the singular

# Bounds on memory. The cache of paradigms holds about 2,000 small ones, or `CACHED_LEMMAS` of any size.
CACHED_LEMMAS = 256
COUNTED_READINGS = 128  # a paradigm with more takes no more of that cache's room


class Reading(NamedTuple):
    """One analysis with one of its forms."""

    candidate: Candidate
    symbols: Symbols
    features: Features
    is_chain: bool  # it sets a feature twice, as a derived word or a second case does


class Sense(NamedTuple):
    """One thing that a form may be. Its tag is made only if it is asked for, as a form may have very many senses."""

    lemma: str
    symbols: Symbols
    breaks: tuple[int, ...]
    analysis: str
    cost: float
    is_guess: bool
    meanings: TagSymbols

    @property
    def tag(self) -> Tag:
        return self.meanings.meaning_of(self.symbols, self.breaks).tag

    @property
    def features(self) -> Features:
        return self.meanings.meaning_of(self.symbols, self.breaks).features

    @property
    def is_chain(self) -> bool:
        return self.meanings.meaning_of(self.symbols, self.breaks).is_chain

    @property
    def is_split(self) -> bool:
        """Whether tags stand among its letters, as in a joined word."""
        return self.lemma not in self.analysis


class Paradigm(NamedTuple):
    """The readings of one lemma, cheapest first."""

    readings: Sequence[Reading]
    symbols: list[Symbols]  # of each reading. A choice needs only these, and most readings are never made.
    is_cut: bool = False  # there are more
    overflowed: bool = False  # the search reached a limit, and didn't just leave a cycle


class Grammar:
    """A grammar or a table, which answers in its own symbols."""

    def __init__(self, transducer: Transducer, meaning: Meaning) -> None:
        self.transducer = transducer
        self.meaning = meaning
        self.source = "table" if meaning.is_table else "lexicon" if meaning.is_lexicon else "grammar"
        self.symbols = TagSymbols(transducer, meaning)
        self._guess_cost = math.inf if meaning.guess_cost is None else meaning.guess_cost
        self.paradigm: Memo[str, Paradigm] = Memo(
            partial(map, self._find_paradigm), CACHED_LEMMAS * COUNTED_READINGS, _counted_readings
        )
        self._wanted = lru_cache(CACHED_LEMMAS)(self._find_wanted)

    @cached_property
    def analysis_accents(self) -> Accents:
        """How the grammar spells the letters of lemmas and tags."""
        return self._accents_of(self.transducer)

    @cached_property
    def form_accents(self) -> Accents:
        """How it spells the letters of forms, which may be another way."""
        return self._accents_of(self.transducer.inverse)

    @property
    def tags(self) -> dict[str, Tag]:
        """Each tag symbol's features: first those that the author described, in that order, and then the others."""
        return self.symbols.tags

    def analyses(self, form: str) -> list[Reading]:
        """Return the readings of a form, cheapest first."""
        return _merged([self._analyses_as_spelled(spelling) for spelling in self.form_accents.spellings(form)])

    def listed_analyses(self, form: str) -> list[Reading]:
        """Return those of `analyses` that are no guesses. A guesser has many more, and they aren't made."""
        spellings = self.form_accents.spellings(form)
        readings = _merged([self._analyses_as_spelled(spelling, self._guess_cost) for spelling in spellings])
        return [reading for reading in readings if reading.candidate.source != GUESSER]

    def senses(self, forms: Sequence[str], most: int = MAX_PARADIGM) -> Iterator[list[Sense]]:
        """Yield what each form may be, cheapest first. This is the quick way to ask about many forms.

        A form is read in its first spelling only. Of more than `most` analyses, it gets the cheapest and shortest.
        """
        decode = self.form_accents.decode
        inverse = self.transducer.inverse
        labels, bounds = inverse.encoded([self.form_accents.spellings(form)[0] for form in forms])
        for whole_block in inverse.answers(Request(labels, visits=2, most_paths=MAX_PARADIGM), bounds):
            block = _shortest(whole_block, most)
            senses = []
            for analysis, cost in zip(map(decode, block.outputs()), block.costs.tolist(), strict=True):
                lemma, symbols, breaks = self.symbols.parse(analysis)
                is_guess = cost >= self.symbols.least_guess_cost(symbols)
                senses.append(Sense(lemma, symbols, breaks, analysis, cost, is_guess, self.symbols))
            yield from block.by_query(senses)

    def forms(self, analysis: str) -> list[Reading]:
        """Return the readings of an analysis that is written in the grammar's symbols, cheapest first."""
        return _merged([self._forms_as_spelled(spelling) for spelling in self.analysis_accents.spellings(analysis)])

    def pairs(self) -> list[tuple[str, str]]:
        """Return every analysis with each of its forms."""
        decode = self.analysis_accents.decode
        return [(decode(analysis), decode(form)) for analysis, form in self.transducer.pairs()]

    def readings(self, lemma: str, wanted: Features) -> list[Reading]:
        """Return the lemma's whole paradigm. Of a larger one, its simplest readings and those with these features."""
        whole = self.paradigm(lemma)
        if not (whole.overflowed and wanted):
            return list(whole.readings)
        return _distinct([*self._wanted(lemma, frozenset(wanted.items())).readings, *whole.readings])

    def may_lack_forms(self, lemma: str, wanted: Features) -> bool:
        """Return whether the search behind `readings` was cut off."""
        whole = self.paradigm(lemma)
        return self._wanted(lemma, frozenset(wanted.items())).is_cut if whole.overflowed and wanted else whole.is_cut

    def is_listable(self, lemma: str, most: int) -> bool:
        """Return whether the lemma's paradigm can be listed, and has no more than so many readings."""
        listed = self._listed(self._labels(self.analysis_accents.spellings(lemma)[0]), most)
        return not listed.overflowed

    def spelled(self, lemma: str, symbols: Symbols) -> list[Reading]:
        """Return the lemma's readings that have just these tag symbols."""
        if not symbols:
            return []
        count = len(symbols)
        found = self.best_made_of(lemma, symbols, count, lambda run: 0 if run == symbols else -math.inf, count + 1)
        return found or [reading for reading in self.forms(lemma + "".join(symbols)) if reading.symbols == symbols]

    def best_made_of(
        self, lemma: str, symbols: Collection[str], most: int, score: Callable[[Symbols], float], visits: int = 1
    ) -> list[Reading]:
        """Return the lemma's readings with the best run of at most so many of these symbols. That is quick."""
        is_free = _trimmed(self.transducer.symbols.mask(symbols))

        def search(labels: Ints) -> SearchResult:
            request = Request(labels, is_free, most_free=most, visits=visits, echo=True)
            result = self.transducer.search(request._replace(most_paths=MAX_PARADIGM, most_work=MAX_LISTING_WORK))
            scores = {run: score(self.symbols.split(run)) for run in {path.free for path in result.paths}}
            best = max(scores.values(), default=-math.inf)
            return result._replace(paths=[path for path in result.paths if scores[path.free] == best > -math.inf])

        return list(self._found(lemma, search).readings)

    def blank_reading(self, symbols: Symbols) -> Reading:
        """Return a reading with these symbols and no lemma or form, for a choice that turns on the symbols alone."""
        as_in_a_paradigm = self.symbols.split("".join(symbols))
        return self._reading("", Parsed("", as_in_a_paradigm), form="", cost=0.0)._replace(symbols=symbols)

    def maybe_listed(self, forms: Sequence[str], are_known: Callable[[Texts], Bools] | None = None) -> list[str]:
        """Return the forms that are worth analyzing one by one. This is a quick first sieve.

        The other forms have no analysis, or only guesses from lemmas that aren't known. `are_known` tells that for
        many lemmas at once; without it, none is known.
        """
        labels, bounds = self.transducer.inverse.encoded(forms)
        passes: list[bool] = []
        for answers in self._lemmatizer.answers(Request(labels, visits=2), bounds):
            is_useful = answers.costs < self._guess_cost
            if are_known:
                is_useful |= are_known(self._lemmas_in(answers))
            useful_paths_per_form = np.diff(offsets(is_useful)[answers.bounds])
            is_incomplete = answers.outcomes > 0
            passes += ((useful_paths_per_form > 0) | is_incomplete).tolist()
        may_respell = self.form_accents.may_respell(Texts.of(forms)).tolist()  # the sieve saw them only as they are
        return [form for form, passed, unsure in zip(forms, passes, may_respell, strict=True) if passed or unsure]

    @cached_property
    def _lemmatizer(self) -> Transducer:
        """A transducer from a form to its lemmas, which are far fewer than its analyses."""
        symbols = self.transducer.symbols
        arcs = self.transducer.inverse.arcs
        outputs = arcs.outputs.copy()
        outputs[symbols.mask(self.tags)[outputs]] = EPSILON_LABEL
        return Transducer(symbols, arcs._replace(outputs=outputs))

    def _lemmas_in(self, answers: Answers) -> Texts:
        """Return the normalized lemma of each path of `_lemmatizer`."""
        starts = answers.paths[:, START]
        sizes = answers.paths[:, OUTPUT_STOP] - starts
        lemmas = Texts(answers.letters[ranges(starts, sizes)], offsets(sizes))
        symbols = self.symbols
        if not symbols.has_tag_in(as_text(lemmas.points)):
            return lemmas.normalized()
        # Some letters spell a tag symbol, which `analyses` would leave out of the lemma.
        without_tags = [symbols.parse(text).lemma if symbols.has_tag_in(text) else text for text in lemmas.strings()]
        return Texts.of([normalize(lemma) for lemma in without_tags])

    def _find_paradigm(self, lemma: str) -> Paradigm:
        def search(labels: Ints) -> SearchResult:
            listed = self._listed(labels, MAX_PARADIGM)
            if not listed.overflowed:
                return listed
            from fstmorph.fst.best_paths import best_paths

            return best_paths(self.transducer, labels, self.transducer.symbols.mask(self.tags), [], SIMPLEST_READINGS)

        return self._found(lemma, search)

    def _find_wanted(self, lemma: str, wanted_items: frozenset[tuple[str, frozenset[str]]]) -> Paradigm:
        """Compose the grammar with a lemma and some features, and return the simplest readings."""
        from fstmorph.fst.best_paths import best_paths
        from fstmorph.fst.product import Wish

        mask = self.transducer.symbols.mask
        wanted = dict(sorted(wanted_items, key=lambda item: item[0]))
        # Another part of speech may be a stem's, or only refine the wanted one.
        binding: dict[str, frozenset[str]] = {}
        for name, values in wanted.items():
            binding[without_layer(name)] = values | binding.get(without_layer(name), values)
        binding.pop(POS, None)
        features = {symbol: features_of(tag) for symbol, tag in self.tags.items()}
        is_free = mask(symbol for symbol in features if not conflict(features[symbol], binding))
        wishes = []
        for layered_name, values in wanted.items():
            name = without_layer(layered_name)
            if meeting := [symbol for symbol in features if not values.isdisjoint(features[symbol].get(name, ()))]:
                may_be_unsaid = any(may_be_unmarked(FeatureValue(name, value)) for value in values)
                wishes.append(Wish(mask(meeting), UNMARKED_PENALTY if may_be_unsaid else LACKING_PENALTY))
        return self._found(lemma, lambda labels: best_paths(self.transducer, labels, is_free, wishes, SIMPLEST_WANTED))

    def _listed(self, labels: Ints, most: int) -> SearchResult:
        request = Request(labels, self._any_symbols, echo=True, most_paths=most, most_work=MAX_LISTING_WORK)
        return self.transducer.search(request)

    @cached_property
    def _any_symbols(self) -> Bools:
        return _trimmed(self.transducer.symbols.mask(self.tags))

    def _labels(self, spelling: str) -> Ints:
        return self.transducer.symbols.encode(self.symbols.split_lemma(spelling))

    def _found(self, lemma: str, search: Callable[[Ints], SearchResult]) -> Paradigm:
        """Search with the labels of each spelling of a lemma, and make readings of the paths."""
        readings_by_spelling: list[Sequence[Reading]] = []
        results = []
        for spelling in self.analysis_accents.spellings(lemma):
            results.append(search(self._labels(spelling)))
            spelled = normalize(self.analysis_accents.decode(spelling)) if results[-1].paths else ""
            readings_by_spelling.append(LazyList(partial(self._reading_in_paradigm, spelled), results[-1].paths))
        if len(results) == 1:
            readings = readings_by_spelling[0]
            symbols = [self.symbols.split(path.free) for path in results[0].paths]
        else:
            readings = _merged(list(map(list, readings_by_spelling)))
            symbols = [reading.symbols for reading in readings]
        is_cut = any(result.truncated for result in results)
        return Paradigm(readings, symbols, is_cut, any(result.overflowed for result in results))

    def _accents_of(self, side: Transducer) -> Accents:
        has_guesser = self.meaning.has_guesser
        return ByteAccents(side, has_guesser) if self.meaning.reads_bytes else Accents(side, has_guesser)

    def _analyses_as_spelled(self, spelling: str, cost_limit: float = math.inf) -> list[Reading]:
        """Return the readings of a form that is already spelled as the grammar spells its letters."""
        decode = self.form_accents.decode
        form = compose_accents(decode(spelling))
        readings = []
        for path in self.transducer.inverse.apply(spelling):
            if path.cost < cost_limit:
                analysis = decode(path.output)
                readings.append(self._reading(analysis, self.symbols.parse(analysis), form, path.cost))
        return readings

    def _forms_as_spelled(self, spelling: str) -> list[Reading]:
        """Return the readings of an analysis that is already spelled as the grammar spells its letters."""
        paths = self._generate(spelling)
        if not paths:
            return []
        decode = self.analysis_accents.decode
        analysis = decode(spelling)
        parsed = self.symbols.parse(analysis)
        return [self._reading(analysis, parsed, decode(path.output), path.cost) for path in paths]

    def _generate(self, analysis: str) -> list[Path]:
        if not self.meaning.is_table:
            return self.transducer.apply(analysis)
        lemma, symbols, _ = self.symbols.parse(analysis)  # the features may be in another order than the table's
        return self.transducer.apply([*lemma, *symbols])

    def _reading_in_paradigm(self, lemma: str, path: Path) -> Reading:
        decode = self.analysis_accents.decode
        analysis = decode(path.input)
        breaks = self.symbols.parse(analysis).breaks if may_be_joined(lemma) else ()
        parsed = Parsed(lemma, self.symbols.split(path.free), breaks)
        return self._reading(analysis, parsed, decode(path.output), path.cost)

    def _reading(self, analysis: str, parsed: Parsed, form: str, cost: float) -> Reading:
        lemma, symbols, breaks = parsed
        tag, features, least_guess_cost, is_chain = self.symbols.meaning_of(symbols, breaks)
        source = GUESSER if cost >= least_guess_cost else self.source
        return Reading(Candidate(lemma, tag, form, 1.0, cost, source, analysis), symbols, features, is_chain)


def _counted_readings(paradigm: Paradigm) -> int:
    return min(len(paradigm.readings), COUNTED_READINGS)


def _trimmed(is_free: Bools) -> Bools:
    """Return a mask up to its last free label, as a `Request` takes it."""
    return is_free[: 1 + np.flatnonzero(is_free).max(initial=-1)]


def _shortest(block: Answers, most: int) -> Answers:
    """Return the answers with only the cheapest paths of each query, and of those the shortest."""
    counts = np.diff(block.bounds)
    if counts.max(initial=0) <= most:
        return block
    queries = np.arange(len(counts)).repeat(counts)
    order = np.lexsort((block.paths[:, OUTPUT_STOP] - block.paths[:, START], block.costs, queries))
    is_kept = np.zeros(len(order), np.bool_)
    is_kept[order] = are_first(queries, most)
    return block.only(is_kept)


def _merged(readings_by_spelling: list[list[Reading]]) -> list[Reading]:
    """Return the distinct readings of a query's spellings, cheapest first.

    Only the first spelling may be guessed at. The others are there for what the lexicon lists.
    """
    first, *others = readings_by_spelling
    if not others:
        return first
    listed = [reading for readings in others for reading in readings if reading.candidate.source != GUESSER]
    return _distinct(first + listed)


def _distinct(readings: Sequence[Reading]) -> list[Reading]:
    """Return each analysis and form once, cheapest first."""
    distinct: dict[tuple[str, str], Reading] = {}
    for reading in sorted(readings, key=lambda reading: reading.candidate.cost):
        candidate = reading.candidate
        distinct.setdefault((compose_accents(candidate.analysis), compose_accents(candidate.form)), reading)
    return list(distinct.values())
