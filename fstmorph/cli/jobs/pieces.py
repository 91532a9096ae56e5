"""Cutting the input's lines into pieces of whole sentences, and reading the sentences of one piece.

Cutting only looks for the last line that ends a sentence, so it is quick. Reading is the slow part, and is done by
the worker that gets the piece.
"""

from collections.abc import Callable, Iterator
from itertools import compress, count, pairwise
from typing import NamedTuple, TypeVar

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line, has_bad_bytes, lines_of
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_LINES
from fstmorph.text.corpus import Format, Record, table, treebank
from fstmorph.text.corpus.record import too_long

# A piece is cut once it has this many characters, or this many new lines. That is about 10,000 words in each format,
# which batch well. Lines are counted too because the width of a word's line varies.
MOST_CHARACTERS = {Format.TXT: 60_000, Format.CONLLU: 1_000_000, Format.TSV: 1_000_000}
MOST_LINES = 12_000

_Read = TypeVar("_Read")


class Bad(NamedTuple):
    """A sentence that can't be done: its text as it came, and what is wrong with it."""

    text: str
    error: InputError


class Piece(NamedTuple):
    """Some whole sentences of the input, as lines that are still to be checked and read.

    Attributes:
        name: The input's name, for messages.
        number: The number of the first line.
        lines: The lines, with their line ends.
        formats: What the job reads and writes.
        layout: If the input is a sentence table, how it is laid out.
        sentences_before: How many sentences the earlier pieces have. They are counted only where a table becomes
            CoNLL-U, which numbers them.
    """

    name: str
    number: int
    lines: list[str]
    formats: Formats
    layout: table.Layout = table.Layout()
    sentences_before: int = 0

    def sentences(self, encoding: str, read: Callable[[list[str], Place], _Read]) -> Iterator[_Read | Bad]:
        """Yield what `read` makes of each sentence's lines and place, or a `Bad` where they can't be read.

        In text, each line counts as a sentence. A table's title and header are left out.
        """
        lines = self.lines
        is_clean = max(map(len, lines), default=0) <= MAX_LINE_CHARACTERS and not has_bad_bytes("".join(lines))
        for start, stop in self._sentence_spans():
            place = Place(self.name, self.number + start)
            try:
                if not is_clean:
                    for index in range(start, stop):
                        check_line(lines[index], Place(self.name, self.number + index), encoding)
                if stop - start > MAX_SENTENCE_LINES:
                    raise too_long(place)
                yield read(lines[start:stop], place)
            except InputError as error:
                yield Bad("".join(lines[start:stop]), error)

    def records(self, encoding: str) -> Iterator[Record | Bad]:
        """Yield the sentences of CoNLL-U or a table. A title and header come first, as a record with no words."""
        if self.formats.reads == Format.CONLLU:
            yield from self.sentences(encoding, treebank.parse)
            return
        if self._header_lines:
            yield table.header_record(self.lines[: self._header_lines], self.layout)
        yield from self.sentences(encoding, self._read_table)

    def parted(self, searched: int) -> tuple["Piece", "Piece"]:
        """Split the piece after its last whole sentence. The first `searched` lines are known to end none."""
        cut = self._last_sentence_stop(max(searched, self._header_lines))
        whole = self._replace(lines=self.lines[:cut])
        rest = self._replace(number=self.number + cut, lines=self.lines[cut:])
        if self.formats.reads == Format.TSV and self.formats.writes == Format.CONLLU:
            rest = rest._replace(sentences_before=self.sentences_before + whole._sentence_count())
        return whole, rest

    @property
    def _header_lines(self) -> int:
        """How many of the piece's lines are a table's title and header."""
        return self.layout.top if self.number == 1 else 0

    @property
    def _ends_sentence(self) -> Callable[[str], bool]:
        """The test of whether a line is the last of its sentence."""
        if self.formats.reads == Format.CONLLU:
            return str.isspace
        if self.formats.reads == Format.TSV:
            return self.layout.is_blank
        return bool  # every line of text does

    def _sentence_spans(self) -> Iterator[tuple[int, int]]:
        """Return the start and stop in `lines` of each sentence. The input's last one may lack its blank line."""
        first = self._header_lines
        # A hot path, so no Python loop goes over the lines.
        bounds = [first, *compress(count(first + 1), map(self._ends_sentence, self.lines[first:]))]
        if bounds[-1] != len(self.lines):
            bounds.append(len(self.lines))
        return pairwise(bounds)

    def _last_sentence_stop(self, start: int) -> int:
        """Return the index after the last line from `start` on that ends a sentence, or 0 if none does."""
        ends_sentence = self._ends_sentence
        for index in reversed(range(start, len(self.lines))):
            if ends_sentence(self.lines[index]):
                return index + 1
        return 0

    def _sentence_count(self) -> int:
        """Count the sentences of a table, leaving out spare blank lines and comments."""
        return sum(any(map(self.layout.has_word, self.lines[start:stop])) for start, stop in self._sentence_spans())

    def _read_table(self, lines: list[str], place: Place) -> Record:
        return table.parse(list(enumerate(lines, place.line)), self.name, self.layout)


def pieces_of(feed: Feed, formats: Formats, is_lenient: bool) -> Iterator[Piece | None]:
    """Yield text or CoNLL-U in pieces. Where it pauses, yield the whole sentences so far, and then None.

    Unless `is_lenient`, reading stops at a line or a sentence that is past its limit, since the job will stop there.
    """
    return cut_into_pieces(feed.blocks(is_lenient), Piece(feed.name, 1, [], formats), is_lenient)


def cut_into_pieces(blocks: Iterator[str | None], pending: Piece, is_lenient: bool) -> Iterator[Piece | None]:
    """Do what `pieces_of` does, given the blocks of the input and a first piece with no lines yet."""
    most_characters = MOST_CHARACTERS[pending.formats.reads]
    searched = 0  # how many of the pending lines are known to end no sentence
    new_characters = 0  # since the last cut
    try:
        for block in blocks:
            if block:
                pending.lines.extend(lines_of(block))
                new_characters += len(block)
            is_full = new_characters >= most_characters or len(pending.lines) - searched >= MOST_LINES
            if block is None or is_full:
                whole, pending = pending.parted(searched)
                searched = len(pending.lines)
                new_characters = 0
                if whole.lines:
                    yield whole
            if block is None:
                yield None
            if searched > MAX_SENTENCE_LINES and not is_lenient:
                break
    except InputError:  # what came whole before a broken end is still answered
        whole, _ = pending.parted(searched)
        if whole.lines:
            yield whole
        raise
    if pending.lines:
        yield pending
