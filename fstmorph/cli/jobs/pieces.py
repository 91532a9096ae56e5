"""Cutting lines into pieces of whole sentences, and reading the sentences of one piece."""

from collections.abc import Callable, Iterator
from itertools import chain, compress, count, pairwise
from operator import gt
from typing import NamedTuple, TypeVar

from fstmorph.cli.jobs.feed import Feed, lines_of
from fstmorph.cli.jobs.formats import Formats
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line, has_bad_bytes
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_SENTENCE_LINES
from fstmorph.text.corpus import Format, Record, table, treebank
from fstmorph.text.corpus.record import too_long
from fstmorph.text.sentence import Sentence

# About 10,000 words in each format, which batch well. Columns are measured in lines too, since their width varies.
MOST_CHARACTERS = {Format.TXT: 60_000, Format.CONLLU: 1_000_000, Format.TSV: 1_000_000}
MOST_LINES = 12_000
_Read = TypeVar("_Read")


class Bad(NamedTuple):
    """A sentence that can't be done, as it came."""

    text: str
    error: InputError


class Piece(NamedTuple):
    name: str
    number: int  # of the first line
    lines: list[str]
    formats: Formats
    layout: table.Layout = table.Layout()
    sentences_before: int = 0  # counted only where a table becomes CoNLL-U, which numbers them

    def sentences(self, encoding: str, read: Callable[[list[str], Place], _Read]) -> Iterator[_Read | Bad]:
        """What `read` makes of the lines of each, which come after a table's header."""
        lines = self.lines
        is_clean = max(map(len, lines), default=0) <= MAX_LINE_CHARACTERS and not has_bad_bytes("".join(lines))
        stops = compress(count(self._top + 1), map(self._ends_sentence, lines[self._top :]))
        for start, stop in pairwise(dict.fromkeys([self._top, *stops, len(lines)])):
            try:
                for at in () if is_clean else range(start, stop):
                    check_line(lines[at], Place(self.name, self.number + at), encoding)
                if stop - start > MAX_SENTENCE_LINES:
                    raise too_long(Place(self.name, self.number + start))
                yield read(lines[start:stop], Place(self.name, self.number + start))
            except InputError as error:
                yield Bad("".join(lines[start:stop]), error)

    def records(self, encoding: str) -> Iterator[Record | Bad]:
        """Of CoNLL-U or a table."""
        if self.formats.reads == Format.CONLLU:
            return self.sentences(encoding, treebank.parse)

        def read(lines: list[str], place: Place) -> Record:
            return table.parse(list(enumerate(lines, place.line)), self.name, self.layout)

        header = [Record(Sentence(()), tuple(self.lines[: self._top]))] * bool(self._top)
        return chain(header, self.sentences(encoding, read))

    @property
    def _top(self) -> int:
        return self.layout.top if self.number == 1 else 0

    @property
    def _ends_sentence(self) -> Callable[[str], bool]:
        return {Format.CONLLU: str.isspace, Format.TSV: self.layout.is_blank}.get(self.formats.reads, bool)

    def parted(self, searched: int) -> tuple["Piece", "Piece"]:
        """After its last whole sentence. The first `searched` lines are known to end none."""
        ends, least = self._ends_sentence, max(searched, self._top)
        cut = next((at for at in range(len(self.lines), least, -1) if ends(self.lines[at - 1])), 0)
        whole, rest = (
            self._replace(lines=self.lines[:cut]),
            self._replace(number=self.number + cut, lines=self.lines[cut:]),
        )
        if (self.formats.reads, self.formats.writes) == (Format.TSV, Format.CONLLU):
            blanks = [True, *map(ends, whole.lines[self._top :])]
            rest = rest._replace(sentences_before=self.sentences_before + sum(map(gt, blanks, blanks[1:])))
        return whole, rest


def pieces_of(feed: Feed, formats: Formats, is_lenient: bool) -> Iterator[Piece | None]:
    """None follows what came before a pause. Unless it is lenient, a line or sentence past its limit is the last."""
    rest, size, searched = Piece(feed.name, 1, [], formats), 0, 0
    try:
        for block in feed.blocks(is_lenient):
            rest.lines.extend(lines_of(block or ""))
            size += len(block or "")
            if block is None or size >= MOST_CHARACTERS[formats.reads] or len(rest.lines) >= MOST_LINES + searched:
                whole, rest = _with_layout(rest).parted(searched)
                size, searched = 0, len(rest.lines)
                yield from [whole] * bool(whole.lines) + [None] * (block is None)
            if searched > MAX_SENTENCE_LINES and not is_lenient:
                break
    except InputError:  # what came whole before a broken end is still answered
        if (whole := _with_layout(rest).parted(searched)[0]).lines:
            yield whole
        raise
    if rest.lines:
        yield _with_layout(rest)


def _with_layout(piece: Piece) -> Piece:
    if piece.number > 1 or piece.formats.reads != Format.TSV:
        return piece
    return piece._replace(layout=table.Layout.of(enumerate(piece.lines, 1), piece.name))
