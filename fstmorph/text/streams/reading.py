"""Cutting a stream into stretches of whole sentences.

A sentence ends after final punctuation, before an empty line, at a flush, and at the limit on its length. Where the
input pauses decides only when a stretch is given, and never where a sentence ends.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import Source, name_of, read_lines
from fstmorph.runtime.limits import MAX_RAW_SENTENCE_TOKENS
from fstmorph.text.streams.apertium import Apertium
from fstmorph.text.streams.cg import ConstraintGrammar
from fstmorph.text.streams.cohort import Cohort, Notation, Words

NOTATIONS: dict[str, Notation] = {"apertium": Apertium(), "cg": ConstraintGrammar()}
BLOCK_CHARACTERS = 1 << 16
STRETCH_WORDS = 10_000  # a stretch is cut once it has so many, which batch well
# In Apertium's stream a word has no line end of its own, and in CG-3's it does.
_LINE_END = r"(?:\r\n|\n|\r(?!\n))"
EMPTY_LINE = {
    "apertium": re.compile(rf"{_LINE_END}[ \t]*{_LINE_END}"),
    "cg": re.compile(rf"(?:^|{_LINE_END})[ \t]*{_LINE_END}"),
}
OTHER_FORMATS_WORD = {"apertium": re.compile(r'^"<.*>"', re.MULTILINE), "cg": re.compile(r"\^[^\s/$^]+/[^$^]+\$")}


class Stretch(NamedTuple):
    """Some whole sentences of a stream.

    Attributes:
        blanks: What stands before each cohort, and then what is passed on after the last.
        cohorts: The words.
        stops: The index after each sentence's last word.
    """

    blanks: list[str]
    cohorts: list[Cohort]
    stops: list[int]

    def sentences(self) -> list[list[Cohort]]:
        return [self.cohorts[start:stop] for start, stop in pairwise([0, *self.stops])]


def read_stream(source: Source, format: str, encoding: str) -> Iterator[list[Cohort]]:
    """Yield the sentences of a file."""
    texts = in_blocks(line for _, line in read_lines(source, encoding, in_pieces=True))
    for stretch in stretches(texts, format, name_of(source), encoding):
        if stretch:
            yield from stretch.sentences()


def in_blocks(texts: Iterable[str]) -> Iterator[str]:
    """Yield texts of any size in blocks that are read quickly, and in little memory."""
    pending: list[str] = []
    size = 0
    for text in texts:
        pending.append(text)
        size += len(text)
        if size >= BLOCK_CHARACTERS:
            joined = "".join(pending)
            yield from (joined[start : start + BLOCK_CHARACTERS] for start in range(0, size, BLOCK_CHARACTERS))
            pending = []
            size = 0
    yield "".join(pending)


def stretches(texts: Iterable[str | None], format: str, source: str, encoding: str) -> Iterator[Stretch | None]:
    """Yield a stream in stretches. At a pause or a flush, yield the whole sentences so far, and then None.

    Raises:
        InputError: The stream is malformed, or is in another format. The sentences before that have been yielded.
    """
    pending = _Pending(EMPTY_LINE[format])
    has_words = False
    try:
        for words in NOTATIONS[format].read(texts, source, encoding):
            if words and not has_words:
                has_words = bool(words.cohorts)
                _refuse_other_format(words.blanks[0] if has_words else words.flushed or "", format, source)
            if words:
                pending.add(words)
            if words and words.flushed is not None:
                yield pending.take_all(words.flushed)
                yield None
            elif pending.has_sentences and (words is None or pending.is_full):
                yield pending.take_sentences()
            if words is None:
                yield None
    except InputError:
        if pending.has_sentences:
            yield pending.take_sentences()
        raise


def _refuse_other_format(blank: str, format: str, source: str) -> None:
    """Raise an `InputError` if the text before the first word has a word of the other format."""
    if word := OTHER_FORMATS_WORD[format].search(blank):
        [other] = NOTATIONS.keys() - {format}
        problem = f"{shorten(word[0])} is a word of another format than {format}. Give --format {other}."
        raise InputError(problem, Place(source, 1 + blank.count("\n", 0, word.start())))


class _Pending:
    """The words that have been read and not yet given."""

    def __init__(self, empty_line: re.Pattern[str]) -> None:
        self._empty_line = empty_line
        self._blanks: list[str] = []
        self._cohorts: list[Cohort] = []
        self._stops: list[int] = []

    @property
    def has_sentences(self) -> bool:
        return bool(self._stops)

    @property
    def is_full(self) -> bool:
        return len(self._cohorts) >= STRETCH_WORDS

    def add(self, words: Words) -> None:
        start = self._stops[-1] if self._stops else 0  # of the sentence that is still open
        for index, (blank, cohort) in enumerate(zip(words.blanks, words.cohorts, strict=True), len(self._cohorts)):
            if blank not in ("", " ") and index > start and self._empty_line.search(blank):
                start = index
                self._stops.append(start)
            if cohort.ends_sentence or index + 1 - start == MAX_RAW_SENTENCE_TOKENS:
                start = index + 1
                self._stops.append(start)
        self._blanks += words.blanks
        self._cohorts += words.cohorts

    def take_sentences(self) -> Stretch:
        stop = self._stops[-1]
        stretch = Stretch([*self._blanks[:stop], ""], self._cohorts[:stop], self._stops)
        del self._blanks[:stop], self._cohorts[:stop]
        self._stops = []
        return stretch

    def take_all(self, last_blank: str) -> Stretch:
        if not self._cohorts:
            return Stretch([last_blank], [], [])
        if len(self._cohorts) not in self._stops[-1:]:
            self._stops.append(len(self._cohorts))
        stretch = self.take_sentences()
        stretch.blanks[-1] = last_blank
        return stretch
