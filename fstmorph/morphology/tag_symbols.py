"""What a grammar's symbols mean: which of them are tags, and how an analysis parts into a lemma and a tag.

An analysis is letters with tag symbols before, among or after them. The letters are the lemma, and the symbols'
features together are the tag: `cat+N+Pl` has the lemma `cat` and the symbols `+N` and `+Pl`.
"""

import math
import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import field
from functools import cached_property, lru_cache
from itertools import groupby, pairwise
from typing import NamedTuple

from fstmorph.fst import Transducer
from fstmorph.fst.symbols import splitter
from fstmorph.runtime.frozen import frozen
from fstmorph.text.features import Features, features_of
from fstmorph.text.layered_tags import whole_tag
from fstmorph.text.morphemes import JOINER, Morpheme, Morphemes
from fstmorph.text.tags import Tag, lemma_ends

CACHED_TAGS = 1 << 15  # a bound on memory
TAG_MARKS = "+<>[]{}^@_"  # what grammars put around the name of a tag, as in `+Pl` or `<pl>`
JOINERS = (JOINER, "#")  # letters that start a joined word, or the next part of a compound

Symbols = tuple[str, ...]  # the tag symbols of one analysis, in order


@frozen(slots=True)
class Meaning:
    """How to read a transducer's symbols and costs."""

    features: Mapping[str, str] = field(default_factory=dict)  # of the tag symbols that the grammar's author described
    guess_cost: float | None = None  # an answer that costs this much or more is a guess
    guess_symbols: Sequence[str] = ()  # and so is one with any of these symbols
    is_table: bool = False  # each analysis is a lemma and then one symbol for its whole tag
    reads_bytes: bool = False  # the transducer's characters stand for the bytes of UTF-8
    is_lexicon: bool = False  # it holds the readings that a stream showed
    optional_accents: str = ""  # the letters that writers may type without their accent

    @property
    def has_guesser(self) -> bool:
        return self.guess_cost is not None or bool(self.guess_symbols)


class Parsed(NamedTuple):
    """An analysis, taken apart."""

    lemma: str
    symbols: Symbols
    breaks: tuple[int, ...] = ()  # the indices of the symbols with which a joined word starts


class RunMeaning(NamedTuple):
    """What a run of tag symbols says."""

    tag: Tag
    features: Features
    least_guess_cost: float  # from which on a path with these symbols is a guess
    is_chain: bool  # it sets a feature twice, as a derived word or a second case does


class TagSymbols:
    """The tag symbols of one transducer.

    Attributes:
        split: Returns the symbols in a run of them.
        meaning_of: Returns the `RunMeaning` of some symbols, given the `breaks` among them.
    """

    def __init__(self, transducer: Transducer, meaning: Meaning) -> None:
        self._transducer = transducer
        self._meaning = meaning
        # Paradigms repeat the same few runs of symbols, and making their readings is much of the time of analysis.
        self.split = lru_cache(CACHED_TAGS)(self._split_run)
        self._parted = lru_cache(CACHED_TAGS)(self._part)
        self.meaning_of = lru_cache(CACHED_TAGS)(self._find_meaning)

    @cached_property
    def tags(self) -> dict[str, Tag]:
        """Each tag symbol's features: first those that the author described, in that order, and then the others."""
        symbols, arcs = self._transducer.symbols, self._transducer.arcs
        described = {**dict.fromkeys(self._meaning.guess_symbols, ""), **self._meaning.features}
        tags = {name: Tag.parse(text) for name, text in described.items() if name in symbols.labels}

        for name in sorted(self._transducer.readable - tags.keys()):
            label = symbols.labels[name]
            # A symbol such as `ch` is part of a lemma. `PL` is a tag, unless forms have it too.
            is_digraph = _is_all_letters(name) and (name.islower() or label in arcs.outputs)
            if self._transducer.is_read[label] and not is_digraph:
                tags[name] = Tag.parse(self.name_of(name))
        return tags

    def name_of(self, symbol: str) -> str:
        """Return a symbol without the marks around it, as a stream has it."""
        if self._meaning.is_table:
            return symbol[1:]  # after the plus sign
        return symbol.strip(TAG_MARKS) or symbol

    def parse(self, analysis: str) -> Parsed:
        if self._meaning.is_table:
            return self._parse_row(analysis)
        first_tag = self._any_tag.search(analysis)
        start = first_tag.start() if first_tag else len(analysis)
        later_letters, symbols = self._parted(analysis[start:])
        lemma = analysis[:start] + later_letters
        return Parsed(lemma, symbols, self._breaks(self._split_at_tags(analysis)) if may_be_joined(lemma) else ())

    def _part(self, text: str) -> tuple[str, Symbols]:
        """Return the letters of a text, and its tag symbols."""
        pieces = self._split_at_tags(text)
        letters = [piece for piece in pieces if piece not in self.tags]
        return "".join(letters), tuple([piece for piece in pieces if piece in self.tags])

    def morphemes(self, analysis: str) -> Morphemes:
        """Return an analysis as a stream would have it. Tags that come before the first letters go with those."""
        if self._meaning.is_table:
            lemma, symbols, _ = self._parse_row(analysis)
            return (Morpheme(lemma, tuple(item for name in symbols for item in items_of(self.tags[name]))),)
        morphemes = [Morpheme("", ())]
        runs = [(is_tag, list(run)) for is_tag, run in groupby(self._split_at_tags(analysis), self.tags.__contains__)]
        for index, (is_tag, run) in enumerate(runs, 1):
            lemma, tags = morphemes[-1]
            if is_tag:
                morphemes[-1] = Morpheme(lemma, (*tags, *map(self.name_of, run)))
            elif not lemma:
                morphemes[-1] = Morpheme("".join(run), tags)
            elif index == len(runs):  # the invariable end of a multiword
                morphemes[0] = morphemes[0]._replace(lemma=morphemes[0].lemma + "".join(run))
            else:
                morphemes.append(Morpheme("".join(run[1:] if run[0] in JOINERS else run), ()))
        return tuple(morphemes)

    def least_guess_cost(self, symbols: Symbols) -> float:
        """Return the cost from which on a path with these symbols is a guess."""
        meaning = self._meaning
        if not set(meaning.guess_symbols).isdisjoint(symbols):
            return -math.inf
        return math.inf if meaning.guess_cost is None else meaning.guess_cost

    def last_features(self, symbols: Symbols) -> Features:
        """Return the last value that some symbols give each feature. This is quicker than `meaning_of`."""
        return {name: values for symbol in symbols for name, values in self._features[symbol].items()}

    @cached_property
    def _features(self) -> dict[str, Features]:
        return {symbol: features_of(tag) for symbol, tag in self.tags.items()}

    def has_tag_in(self, text: str) -> bool:
        return bool(self._any_tag.search(text))

    @cached_property
    def split_lemma(self) -> Callable[[str], list[str]]:
        """A function that splits a lemma into the transducer's symbols. Text that spells a tag is still text."""
        return splitter(self._transducer.readable - self.tags.keys())

    def _breaks(self, pieces: Sequence[str]) -> tuple[int, ...]:
        breaks = []
        count = 0
        for before, piece in pairwise(pieces):
            count += before in self.tags
            if before in self.tags and piece in JOINERS:
                breaks.append(count)
        total = count + (pieces[-1] in self.tags)
        return tuple(index for index in breaks if index < total)

    def _parse_row(self, analysis: str) -> Parsed:
        """Split a table's analysis at the first plus sign that a known tag follows."""
        for index in lemma_ends(analysis):
            if symbol := self._symbol_by_tag.get(Tag.parse(analysis[index + 1 :])):
                return Parsed(analysis[:index], (symbol,))
        return Parsed(analysis, ())

    def _split_run(self, joined: str) -> Symbols:
        return tuple(self._split_at_tags(joined))

    def _find_meaning(self, symbols: Symbols, breaks: tuple[int, ...] = ()) -> RunMeaning:
        tags = [self.tags[name] for name in symbols]
        if len(tags) == 1:
            tag, is_chain = tags[0], False
        else:
            tag, is_chain = whole_tag([tags[start:stop] for start, stop in pairwise((0, *breaks, len(tags)))])
        return RunMeaning(tag, features_of(tag), self.least_guess_cost(symbols), is_chain)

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


def may_be_joined(lemma: str) -> bool:
    return JOINERS[0] in lemma or JOINERS[1] in lemma


def items_of(tag: Tag) -> tuple[str, ...]:
    """Return a tag's part of speech, if it has one, and its features."""
    return (tag.pos, *tag.features) if tag.pos else tag.features


def _is_all_letters(text: str) -> bool:
    """Return whether each character is a letter or a combining mark."""
    return all(unicodedata.category(character).startswith(("L", "M")) for character in text)
