"""A compiled grammar at run time: its transducer, and what its symbols mean.

An analysis is letters with tag symbols before, among or after them. The letters are the lemma, and
the symbols' features together are the tag.
"""

import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from fstmorph.fst import Path, Transducer
from fstmorph.fst.request import OUTPUT_STOP, START, Answers, Request
from fstmorph.fst.symbols import splitter
from fstmorph.morphology.candidate import GUESSER, Candidate
from fstmorph.runtime.errors import TruncatedLookup, shorten
from fstmorph.runtime.kernels import Bools, as_text, offsets, ranges
from fstmorph.runtime.texts import Texts
from fstmorph.runtime.unicode import normalize
from fstmorph.text.features import Features, conflict, features_of, joined_tag
from fstmorph.text.tags import Tag

MAX_PARADIGM = 5000  # past this, the analyses with the fewest symbols are taken
MAX_TAG_SYMBOLS = 40
CACHED_LEMMAS = 256
NOT_ASCII = re.compile("[^\0-\x7f]")


@dataclass(frozen=True, slots=True)
class Meaning:
    """How to read a transducer's symbols and costs."""

    features: Mapping[str, str] = field(default_factory=dict)
    guess_cost: float | None = None
    guess_symbols: Sequence[str] = ()
    is_table: bool = False
    reads_bytes: bool = False


class Reading(NamedTuple):
    candidate: Candidate
    symbols: tuple[str, ...]
    features: Features


class Paradigm(NamedTuple):
    readings: list[Reading]
    is_cut: bool = False
    overflowed: bool = False


class Grammar:
    def __init__(self, transducer: Transducer, meaning: Meaning) -> None:
        self.transducer = transducer
        self.meaning = meaning
        self.source = "table" if meaning.is_table else "grammar"
        self.paradigm = lru_cache(CACHED_LEMMAS)(self._paradigm)
        self._described = lru_cache(1 << 15)(self._describe)

    @cached_property
    def tags(self) -> dict[str, Tag]:
        """Each tag symbol's features, in the order that the grammar's author gave."""
        transducer, meaning = self.transducer, self.meaning
        read, written = (np.bincount(side, minlength=len(transducer.symbols)) > 0 for side in transducer.arcs[1:3])
        given = {**dict.fromkeys(meaning.guess_symbols, ""), **meaning.features}
        tags = {name: Tag.parse(text) for name, text in given.items() if name in transducer.symbols.labels}
        for name in sorted(transducer.readable - tags.keys()):
            is_letters = all(unicodedata.category(character)[0] in "LM" for character in name)
            label = transducer.symbols.labels[name]
            if read[label] and not (is_letters and (name.islower() or written[label])):
                tags[name] = Tag.parse(name[1:] if meaning.is_table else name.strip("+<>[]{}^@_") or name)
        return tags

    @cached_property
    def _split(self) -> Callable[[str], list[str]]:
        return splitter(name for name in self.tags if len(name) > 1)

    @cached_property
    def _split_lemma(self) -> Callable[[str], list[str]]:
        """Text that spells a tag is still text."""
        return splitter(self.transducer.readable - self.tags.keys())

    @cached_property
    def _table_symbols(self) -> dict[Tag, str]:
        return {tag: name for name, tag in self.tags.items()}

    def analyses(self, form: str) -> list[Reading]:
        paths = self._first(form, self.transducer.inverse.apply)
        return [self._reading(self._text(path.output), form, path.cost) for path in paths]

    def maybe_listed(self, forms: Sequence[str], are_known: Callable[[Texts], Bools] | None = None) -> list[str]:
        """A quick first sieve: the other forms have no analysis, or only guesses from lemmas that aren't known."""
        (labels, bounds), flags = self.transducer.inverse.encoded(forms), list[bool]()
        limit = np.inf if self.meaning.guess_cost is None else self.meaning.guess_cost
        for found in self._lemmatizer.answers(Request(labels, visits=2), bounds):
            counts = found.costs < limit
            if are_known:
                counts |= are_known(self._lemmas(found))
            flags += ((np.diff(offsets(counts)[found.bounds]) > 0) | (found.outcomes > 0)).tolist()
        return [form for form, flag in zip(forms, flags, strict=True) if flag or not self.has_one_spelling(form)]

    @cached_property
    def _lemmatizer(self) -> Transducer:
        """From a form to its lemmas, which are far fewer than its analyses."""
        symbols, arcs = self.transducer.symbols, self.transducer.inverse.arcs
        return Transducer(symbols, arcs._replace(outputs=arcs.outputs * ~symbols.mask(self.tags)[arcs.outputs]))

    def _lemmas(self, found: Answers) -> Texts:
        starts = found.paths[:, START]
        sizes = found.paths[:, OUTPUT_STOP] - starts
        lemmas = Texts(found.letters[ranges(starts, sizes)], offsets(sizes))
        if not self._has_tag(as_text(lemmas.points)):
            return lemmas.normalized()
        return Texts.of([normalize(self._parts(own)[0] if self._has_tag(own) else own) for own in lemmas.strings()])

    @cached_property
    def _has_tag(self) -> Callable[[str], object]:
        return re.compile("|".join(map(re.escape, self.tags))).search

    def has_one_spelling(self, text: str) -> bool:
        """Whether no other way to write the accents in this text could have answers."""
        if text.isascii():
            return True
        if self.meaning.reads_bytes or self._unusual_letters or normalize(text) != text:
            return False
        parts = (
            own for letter in set(NOT_ASCII.findall(text)) if (own := unicodedata.normalize("NFD", letter)) != letter
        )
        return not any(self.transducer.is_open or self.letters.issuperset(own) for own in parts)

    def forms(self, analysis: str) -> list[Reading]:
        def apply(query: str) -> list[Path]:
            lemma, symbols = self._parts(query)
            return self.transducer.apply([*lemma, *symbols] if self.meaning.is_table else query)

        return [self._reading(analysis, self._text(path.output), path.cost) for path in self._first(analysis, apply)]

    def pairs(self) -> list[tuple[str, str]]:
        return [(self._text(analysis), self._text(form)) for analysis, form in self.transducer.pairs()]

    def readings(self, lemma: str, wanted: Features) -> list[Reading]:
        """The lemma's whole paradigm. If that is too large to list, the part of it that may have these features."""
        whole = self.paradigm(lemma)
        if not (whole.overflowed and wanted):
            return whole.readings
        return self.paradigm(
            lemma, frozenset(name for name, tag in self.tags.items() if conflict(features_of(tag), wanted))
        ).readings

    def spelled(self, lemma: str, symbols: tuple[str, ...]) -> list[Reading]:
        """The lemma's readings with just these tag symbols."""
        readings = (*self.paradigm(lemma).readings, *self.forms(lemma + "".join(symbols))) if symbols else ()
        return [own for own in readings if own.symbols == symbols]

    def blank_reading(self, symbols: tuple[str, ...]) -> Reading:
        return self._reading("", "", 0.0, "", "".join(symbols))._replace(symbols=symbols)

    def is_chain(self, reading: Reading) -> bool:
        """Whether it sets a feature twice, as a derived word or a second case does. One tag can't say that."""
        return len(reading.features) < sum(len(features_of(self.tags[name])) for name in reading.symbols)

    def report_cut(self, lemma: str) -> None:
        if self.paradigm(lemma).is_cut:
            warnings.warn(f"{shorten(lemma)} has more forms than are given", TruncatedLookup, stacklevel=4)

    def _paradigm(self, lemma: str, barred: frozenset[str] = frozenset()) -> Paradigm:
        symbols = self.transducer.symbols
        free = symbols.mask(self.tags.keys() - barred)
        free = free[: 1 + np.flatnonzero(free).max(initial=-1)]
        for spelling in self._spellings(lemma):
            request = Request(symbols.encode(self._split_lemma(spelling)), free, echo=True, most_paths=MAX_PARADIGM)
            found = whole = self.transducer.search(request)
            for count in range(MAX_TAG_SYMBOLS if whole.overflowed else 0):
                deeper = self.transducer.search(request._replace(most_free=count))
                if deeper.overflowed:
                    break
                found = deeper if deeper.paths else found
            if found.paths:
                readings = [
                    self._reading(self._text(path.input), self._text(path.output), path.cost, lemma, path.free)
                    for path in found.paths
                ]
                return Paradigm(readings, whole.truncated, whole.overflowed)
        return Paradigm([])

    def _reading(self, analysis: str, form: str, cost: float, lemma: str | None = None, free: str = "") -> Reading:
        lemma, symbols = self._parts(analysis) if lemma is None else (lemma, tuple(self._split(free)))
        tag, meaning = self._described(symbols), self.meaning
        is_guess = (meaning.guess_cost is not None and cost >= meaning.guess_cost) or any(
            name in symbols for name in meaning.guess_symbols
        )
        return Reading(
            Candidate(lemma, tag, form, 1.0, cost, GUESSER if is_guess else self.source, analysis),
            symbols,
            features_of(tag),
        )

    def _parts(self, analysis: str) -> tuple[str, tuple[str, ...]]:
        if self.meaning.is_table:  # a lemma may hold a plus sign, and so may a tag
            for index in (index for index, letter in enumerate(analysis) if letter == "+" and index):
                if symbol := self._table_symbols.get(Tag.parse(analysis[index + 1 :])):
                    return analysis[:index], (symbol,)
            return analysis, ()
        pieces = self._split(analysis)
        return "".join(piece for piece in pieces if piece not in self.tags), tuple(
            filter(self.tags.__contains__, pieces)
        )

    def _describe(self, symbols: tuple[str, ...]) -> Tag:
        return joined_tag([self.tags[name] for name in symbols])

    def _first(self, query: str, apply: Callable[[str], list[Path]]) -> list[Path]:
        return next(filter(None, map(apply, self._spellings(query))), [])

    def _spellings(self, text: str) -> Iterable[str]:
        """With its accents composed or not, whichever the grammar knows more of first."""
        if text.isascii():
            return [text]
        composed = normalize(text)
        for usual, own in self._unusual_letters:
            composed = composed.replace(usual, own)
        spellings = list(dict.fromkeys((text, composed, unicodedata.normalize("NFD", text))))
        if self.meaning.reads_bytes:
            return [spelling.encode().decode("latin-1") for spelling in spellings]
        return sorted(spellings, key=lambda spelling: sum(letter not in self.letters for letter in spelling))

    @cached_property
    def letters(self) -> frozenset[str]:
        return frozenset("".join(self.transducer.symbols.names))

    @cached_property
    def _unusual_letters(self) -> list[tuple[str, str]]:
        return [
            (normalize(own), own) for own in self.transducer.symbols.characters if normalize(own) not in self.letters
        ]

    def _text(self, spelled: str) -> str:
        return spelled.encode("latin-1", "replace").decode(errors="replace") if self.meaning.reads_bytes else spelled
