"""A compiled grammar at run time: its transducer, and what its symbols mean.

Compiling one from its source files is the job of the package `grammar/`.

The transducer reads analyses and writes forms. An analysis is letters with tag symbols before, among or after them.
The letters are the lemma, and the symbols' features together are the tag: `cat+N+Pl` has the lemma `cat` and the
symbols `+N` and `+Pl`.
"""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Path, Transducer
from fstmorph.fst.request import OUTPUT_STOP, START, Answers, Request
from fstmorph.fst.symbols import EPSILON_LABEL, splitter
from fstmorph.morphology.accents import Accents, ByteAccents
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.runtime.errors import TruncatedLookup, shorten
from fstmorph.runtime.kernels import Bools, as_text, offsets, ranges
from fstmorph.runtime.texts import Texts
from fstmorph.runtime.unicode import compose_accents, normalize
from fstmorph.text.features import Features, conflict, features_of, joined_tag
from fstmorph.text.tags import Tag, lemma_ends

# Safety bounds, as a grammar may have endlessly many analyses.
MAX_PARADIGM = 5000  # readings of one lemma; past this, those with the fewest symbols are taken
MAX_TAG_SYMBOLS = 40  # in one analysis of such a paradigm

# Bounds on memory.
CACHED_LEMMAS = 256
CACHED_TAGS = 1 << 15

TAG_MARKS = "+<>[]{}^@_"  # what grammars put around the name of a tag, as in `+Pl` or `<pl>`

Symbols = tuple[str, ...]  # the tag symbols of one analysis, in order


@dataclass(frozen=True, slots=True)
class Meaning:
    """How to read a transducer's symbols and costs."""

    features: Mapping[str, str] = field(default_factory=dict)  # of the tag symbols that the grammar's author described
    guess_cost: float | None = None  # an answer that costs this much or more is a guess
    guess_symbols: Sequence[str] = ()  # and so is one with any of these symbols
    is_table: bool = False  # each analysis is a lemma and then one symbol for its whole tag
    reads_bytes: bool = False  # the transducer's characters stand for the bytes of UTF-8

    @property
    def has_guesser(self) -> bool:
        return self.guess_cost is not None or bool(self.guess_symbols)


class Reading(NamedTuple):
    """One analysis with one of its forms."""

    candidate: Candidate
    symbols: Symbols
    features: Features


class Sense(NamedTuple):
    """One thing that a form may be."""

    lemma: str
    tag: Tag
    features: Features
    is_guess: bool


class Paradigm(NamedTuple):
    """The readings of one lemma, cheapest first."""

    readings: list[Reading]
    is_cut: bool = False  # there are more
    overflowed: bool = False  # the search reached a limit, and didn't just leave a cycle


class _RunMeaning(NamedTuple):
    """What a run of tag symbols says."""

    tag: Tag
    features: Features
    least_guess_cost: float  # from which on a path with these symbols is a guess


class _ParsedAnalysis(NamedTuple):
    lemma: str
    symbols: Symbols


class Grammar:
    """A grammar or a table, which answers in its own symbols."""

    def __init__(self, transducer: Transducer, meaning: Meaning) -> None:
        self.transducer = transducer
        self.meaning = meaning
        self.source = "table" if meaning.is_table else "grammar"
        self.paradigm = lru_cache(CACHED_LEMMAS)(self._find_paradigm)
        # Paradigms repeat the same few runs of symbols, and making their readings is much of the time of analysis.
        self._symbols_in = lru_cache(CACHED_TAGS)(self._find_symbols)
        self._meaning_of = lru_cache(CACHED_TAGS)(self._find_meaning)

    @cached_property
    def analysis_accents(self) -> Accents:
        """How the grammar spells the letters of lemmas and tags."""
        return self._accents_of(self.transducer)

    @cached_property
    def form_accents(self) -> Accents:
        """How it spells the letters of forms, which may be another way."""
        return self._accents_of(self.transducer.inverse)

    @cached_property
    def tags(self) -> dict[str, Tag]:
        """Each tag symbol's features: first those that the author described, in that order, and then the others."""
        symbols = self.transducer.symbols
        described = {**dict.fromkeys(self.meaning.guess_symbols, ""), **self.meaning.features}
        tags = {name: Tag.parse(text) for name, text in described.items() if name in symbols.labels}

        is_read = np.bincount(self.transducer.arcs.inputs, minlength=len(symbols)) > 0
        is_written = np.bincount(self.transducer.arcs.outputs, minlength=len(symbols)) > 0
        for name in sorted(self.transducer.readable - tags.keys()):
            label = symbols.labels[name]
            # A symbol such as `ch` is part of a lemma. `PL` is a tag, unless forms have it too.
            is_digraph = _is_all_letters(name) and (name.islower() or is_written[label])
            if is_read[label] and not is_digraph:
                tags[name] = self._tag_named_by(name)
        return tags

    def analyses(self, form: str) -> list[Reading]:
        """Return the readings of a form, cheapest first."""
        return _merged([self._analyses_as_spelled(spelling) for spelling in self.form_accents.spellings(form)])

    def senses(self, forms: Sequence[str]) -> Iterator[list[Sense]]:
        """Yield what each form may be, cheapest first. This is the quick way to ask about many forms.

        A form is read in its first spelling only, and one with very many analyses gets some of them.
        """
        decode = self.form_accents.decode
        inverse = self.transducer.inverse
        labels, bounds = inverse.encoded([self.form_accents.spellings(form)[0] for form in forms])
        for block in inverse.answers(Request(labels, visits=2, most_paths=MAX_PARADIGM), bounds):
            senses = []
            for analysis, cost in zip(block.outputs(), block.costs.tolist(), strict=True):
                lemma, symbols = self._parse(decode(analysis))
                meaning = self._meaning_of(symbols)
                senses.append(Sense(lemma, meaning.tag, meaning.features, cost >= meaning.least_guess_cost))
            yield from block.by_query(senses)

    def forms(self, analysis: str) -> list[Reading]:
        """Return the readings of an analysis that is written in the grammar's symbols, cheapest first."""
        return _merged([self._forms_as_spelled(spelling) for spelling in self.analysis_accents.spellings(analysis)])

    def pairs(self) -> list[tuple[str, str]]:
        """Return every analysis with each of its forms."""
        decode = self.analysis_accents.decode
        return [(decode(analysis), decode(form)) for analysis, form in self.transducer.pairs()]

    def readings(self, lemma: str, wanted: Features) -> list[Reading]:
        """Return the lemma's whole paradigm. If that is too large to list, the part that may have these features."""
        whole = self.paradigm(lemma)
        if not (whole.overflowed and wanted):
            return whole.readings
        barred = frozenset(name for name, tag in self.tags.items() if conflict(features_of(tag), wanted))
        return self.paradigm(lemma, barred).readings

    def spelled(self, lemma: str, symbols: Symbols) -> list[Reading]:
        """Return the lemma's readings that have just these tag symbols, even if its paradigm is cut before them."""
        if not symbols:
            return []
        readings = self.paradigm(lemma).readings + self.forms(lemma + "".join(symbols))
        return [reading for reading in readings if reading.symbols == symbols]

    def blank_reading(self, symbols: Symbols) -> Reading:
        """Return a reading with these symbols and no lemma or form, for a choice that turns on the symbols alone."""
        as_in_a_paradigm = self._symbols_in("".join(symbols))
        blank = self._reading(analysis="", lemma="", symbols=as_in_a_paradigm, form="", cost=0.0)
        return blank._replace(symbols=symbols)

    def is_chain(self, reading: Reading) -> bool:
        """Return whether it sets a feature twice, as a derived word or a second case does. One tag can't say that."""
        return len(reading.features) < sum(len(features_of(self.tags[name])) for name in reading.symbols)

    def warn_if_cut(self, lemma: str) -> None:
        """Warn if the lemma has more forms than its paradigm lists."""
        if self.paradigm(lemma).is_cut:
            warnings.warn(f"{shorten(lemma)} has more forms than are given", TruncatedLookup, stacklevel=4)

    def maybe_listed(self, forms: Sequence[str], are_known: Callable[[Texts], Bools] | None = None) -> list[str]:
        """Return the forms that are worth analyzing one by one. This is a quick first sieve.

        The other forms have no analysis, or only guesses from lemmas that aren't known. `are_known` tells that for
        many lemmas at once; without it, none is known.
        """
        labels, bounds = self.transducer.inverse.encoded(forms)
        guess_cost = np.inf if self.meaning.guess_cost is None else self.meaning.guess_cost
        passes: list[bool] = []
        for answers in self._lemmatizer.answers(Request(labels, visits=2), bounds):
            is_useful = answers.costs < guess_cost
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
        if not self._any_tag.search(as_text(lemmas.points)):
            return lemmas.normalized()
        # Some letters spell a tag symbol, which `analyses` would leave out of the lemma.
        without_tags = [self._parse(text).lemma if self._any_tag.search(text) else text for text in lemmas.strings()]
        return Texts.of([normalize(lemma) for lemma in without_tags])

    def _find_paradigm(self, lemma: str, barred: frozenset[str] = frozenset()) -> Paradigm:
        """Search for the lemma's readings, with any tag symbols but the `barred` ones anywhere among its letters."""
        symbols = self.transducer.symbols
        is_free = symbols.mask(self.tags.keys() - barred)
        is_free = is_free[: 1 + np.flatnonzero(is_free).max(initial=-1)]  # up to the last free label
        paradigms = [
            self._paradigm_as_spelled(spelling, is_free) for spelling in self.analysis_accents.spellings(lemma)
        ]
        return Paradigm(
            _merged([paradigm.readings for paradigm in paradigms]),
            is_cut=any(paradigm.is_cut for paradigm in paradigms),
            overflowed=any(paradigm.overflowed for paradigm in paradigms),
        )

    def _paradigm_as_spelled(self, spelling: str, is_free: Bools) -> Paradigm:
        """Search for the readings of one spelling of a lemma. If there are too many, take those with fewest symbols."""
        labels = self.transducer.symbols.encode(self._split_lemma(spelling))
        request = Request(labels, is_free, echo=True, most_paths=MAX_PARADIGM)
        whole = self.transducer.search(request)
        paths = whole.paths
        if whole.overflowed:
            paths = self._paths_with_fewest_symbols(request) or paths
        if not paths:
            return Paradigm([])
        lemma = normalize(self.analysis_accents.decode(spelling))
        return Paradigm([self._reading_in_paradigm(lemma, path) for path in paths], whole.truncated, whole.overflowed)

    def _paths_with_fewest_symbols(self, request: Request) -> list[Path]:
        """Allow one more tag symbol at a time, and return the last paths that fit the limits."""
        paths: list[Path] = []
        for symbol_count in range(MAX_TAG_SYMBOLS):
            result = self.transducer.search(request._replace(most_free=symbol_count))
            if result.overflowed:
                break
            paths = result.paths or paths
        return paths

    def _accents_of(self, side: Transducer) -> Accents:
        has_guesser = self.meaning.has_guesser
        return ByteAccents(side, has_guesser) if self.meaning.reads_bytes else Accents(side, has_guesser)

    def _analyses_as_spelled(self, spelling: str) -> list[Reading]:
        """Return the readings of a form that is already spelled as the grammar spells its letters."""
        decode = self.form_accents.decode
        form = compose_accents(decode(spelling))
        readings = []
        for path in self.transducer.inverse.apply(spelling):
            analysis = decode(path.output)
            lemma, symbols = self._parse(analysis)
            readings.append(self._reading(analysis, lemma, symbols, form, path.cost))
        return readings

    def _forms_as_spelled(self, spelling: str) -> list[Reading]:
        """Return the readings of an analysis that is already spelled as the grammar spells its letters."""
        paths = self._generate(spelling)
        if not paths:
            return []
        decode = self.analysis_accents.decode
        analysis = decode(spelling)
        lemma, symbols = self._parse(analysis)
        return [self._reading(analysis, lemma, symbols, decode(path.output), path.cost) for path in paths]

    def _generate(self, analysis: str) -> list[Path]:
        if not self.meaning.is_table:
            return self.transducer.apply(analysis)
        lemma, symbols = self._parse(analysis)  # the features may be in another order than the table's
        return self.transducer.apply([*lemma, *symbols])

    def _reading_in_paradigm(self, lemma: str, path: Path) -> Reading:
        decode = self.analysis_accents.decode
        return self._reading(decode(path.input), lemma, self._symbols_in(path.free), decode(path.output), path.cost)

    def _reading(self, analysis: str, lemma: str, symbols: Symbols, form: str, cost: float) -> Reading:
        tag, features, least_guess_cost = self._meaning_of(symbols)
        source = GUESSER if cost >= least_guess_cost else self.source
        return Reading(Candidate(lemma, tag, form, 1.0, cost, source, analysis), symbols, features)

    def _parse(self, analysis: str) -> _ParsedAnalysis:
        """Split an analysis into its lemma and its tag symbols."""
        if self.meaning.is_table:
            return self._parse_row(analysis)
        pieces = self._split_at_tags(analysis)
        tags = self.tags
        lemma = "".join([piece for piece in pieces if piece not in tags])
        return _ParsedAnalysis(lemma, tuple([piece for piece in pieces if piece in tags]))

    def _parse_row(self, analysis: str) -> _ParsedAnalysis:
        """Split a table's analysis at the first plus sign that a known tag follows."""
        for index in lemma_ends(analysis):
            if symbol := self._symbol_by_tag.get(Tag.parse(analysis[index + 1 :])):
                return _ParsedAnalysis(analysis[:index], (symbol,))
        return _ParsedAnalysis(analysis, ())

    def _find_symbols(self, joined: str) -> Symbols:
        return tuple(self._split_at_tags(joined))

    def _find_meaning(self, symbols: Symbols) -> _RunMeaning:
        tag = joined_tag([self.tags[name] for name in symbols])
        if any(name in symbols for name in self.meaning.guess_symbols):
            return _RunMeaning(tag, features_of(tag), -np.inf)
        return _RunMeaning(
            tag, features_of(tag), np.inf if self.meaning.guess_cost is None else self.meaning.guess_cost
        )

    def _tag_named_by(self, symbol: str) -> Tag:
        """Return the tag for a symbol that the author didn't describe: its name without the marks around it."""
        if self.meaning.is_table:
            return Tag.parse(symbol[1:])  # after the plus sign
        return Tag.parse(symbol.strip(TAG_MARKS) or symbol)

    @cached_property
    def _symbol_by_tag(self) -> dict[Tag, str]:
        return {tag: name for name, tag in self.tags.items()}

    @cached_property
    def _any_tag(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, self.tags)))

    @cached_property
    def _split_at_tags(self) -> Callable[[str], list[str]]:
        """A function that splits text into tag symbols and single characters."""
        return splitter(name for name in self.tags if len(name) > 1)

    @cached_property
    def _split_lemma(self) -> Callable[[str], list[str]]:
        """A function that splits a lemma into the transducer's symbols. Text that spells a tag is still text."""
        return splitter(self.transducer.readable - self.tags.keys())


def _merged(readings_by_spelling: list[list[Reading]]) -> list[Reading]:
    """Return the distinct readings of a query's spellings, cheapest first.

    Only the first spelling may be guessed at. The others are there for what the lexicon lists.
    """
    first, *others = readings_by_spelling
    if not others:
        return first
    listed = [reading for readings in others for reading in readings if reading.candidate.source != GUESSER]
    distinct: dict[tuple[str, str], Reading] = {}
    for reading in sorted(first + listed, key=lambda reading: reading.candidate.cost):
        candidate = reading.candidate
        distinct.setdefault((compose_accents(candidate.analysis), compose_accents(candidate.form)), reading)
    return list(distinct.values())


def _is_all_letters(text: str) -> bool:
    """Return whether each character is a letter or a combining mark."""
    return all(unicodedata.category(character).startswith(("L", "M")) for character in text)
