"""Cutting a table into pieces: of sentences if it has a word on each row, and of rows if it has a column of text."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.pieces import MOST_CHARACTERS, Bad, Piece, cut_into_pieces, pieces_of
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import BYTE_ORDER_MARK, check_line, lines_of
from fstmorph.text.corpus import Format, table
from fstmorph.text.corpus.cells import is_csv
from fstmorph.text.corpus.opening import take_opening
from fstmorph.text.corpus.record import NumberedLine
from fstmorph.text.corpus.text_column import find_text_table, holds_text, take_opening_of_named
from fstmorph.text.corpus.text_table import Row, TextTable, whole_rows
from fstmorph.text.corpus.value_table import find_table_with, take_opening_with


class RowPiece(NamedTuple):
    """Some whole rows of a table with a column of text.

    Attributes:
        name: The input's name, for messages.
        sources: Each row as it came, with the number of its first line.
        formats: What the job reads and writes.
        layout: How the table is laid out.
    """

    name: str
    sources: list[NumberedLine]
    formats: Formats
    layout: TextTable

    def rows(self, encoding: str) -> Iterator[Row | Bad]:
        """Yield each row, or a `Bad` where one can't be read."""
        for number, source in self.sources:
            place = Place(self.name, number)
            try:
                row = self.layout.read(source, place, encoding)
            except InputError as error:
                yield Bad(source, error)
            else:
                yield row

    def with_text(self, row: Row, text: str) -> str:
        """Write a row of the output's table, with new text if it is a row of data."""
        return self.layout.write(row, text, self.formats.separator_for(self.layout.separator))

    def with_new_cell(self, row: Row, cell: str) -> str:
        """Write a row of the output's table, with one more column."""
        return self.layout.extended(row, cell, self.formats.separator_for(self.layout.separator))

    def unchanged(self, row: Row) -> str:
        """Return a row whose text is bad, to be passed through. In a table, it is written as the other rows are."""
        return self.with_text(row, self.layout.text_of(row)) if self.formats.writes == Format.TSV else row.source


def pieces_or_rows(feed: Feed, formats: Formats, is_lenient: bool) -> Iterator[Piece | RowPiece | None]:
    """Yield the input in pieces as `pieces_of` does, but a table as what its first lines show it to be."""
    if formats.reads != Format.TSV:
        yield from pieces_of(feed, formats, is_lenient)
        return
    column = formats.column
    take = take_opening if column is None else partial(take_opening_of_named, name=column)
    opening, blocks = _opening(feed.blocks(is_lenient), take)
    if not opening:
        return
    layout = _layout(opening, feed, formats)
    if isinstance(layout, TextTable) and formats.writes == Format.TXT:
        formats = replace(formats, writes=Format.TSV)  # text stays in its column, so that the other columns aren't lost
    if feed.has_byte_order_mark and _stays_csv(layout.separator, formats):
        feed.output_prefix = BYTE_ORDER_MARK  # without it, Excel doesn't read CSV as UTF-8
    if isinstance(layout, table.Layout):
        yield from cut_into_pieces(blocks, Piece(feed.name, 1, [], formats, layout), is_lenient)
        return
    yield from _row_pieces(blocks, feed, formats, layout)


def rows_with_columns(
    blocks: Iterator[str | None], feed: Feed, formats: Formats, names: Sequence[str]
) -> Iterator[RowPiece | None]:
    """Yield a table in pieces, given the names of columns that its header must have."""
    opening, blocks = _opening(blocks, lambda lines: take_opening_with(lines, names))
    if not opening:
        return
    for number, line in opening:  # a wrong encoding would hide the header
        check_line(line, Place(feed.name, number), feed.encoding)
    layout = find_table_with(opening, feed.name, names)
    if feed.has_byte_order_mark and _stays_csv(layout.separator, formats):
        feed.output_prefix = BYTE_ORDER_MARK
    yield from _row_pieces(blocks, feed, formats, layout)


def _row_pieces(
    blocks: Iterator[str | None], feed: Feed, formats: Formats, layout: TextTable
) -> Iterator[RowPiece | None]:
    for sources in _batches(whole_rows(_numbered_lines(blocks), layout.separator)):
        yield None if sources is None else RowPiece(feed.name, sources, formats, layout)


def _stays_csv(separator: str, formats: Formats) -> bool:
    """Tell whether a table that came with this separator is both read and written as CSV."""
    return formats.writes == Format.TSV and is_csv(separator) and is_csv(formats.separator_for(separator))


def _opening(
    blocks: Iterator[str | None], take: Callable[[Iterator[NumberedLine]], list[NumberedLine]]
) -> tuple[list[NumberedLine], Iterator[str | None]]:
    """Return the lines that show a table's layout, and all the blocks from the start. A pause doesn't hurry this."""
    taken = []

    def recorded_blocks() -> Iterator[str]:
        for block in filter(None, blocks):
            taken.append(block)
            yield block

    opening = take(filter(None, _numbered_lines(recorded_blocks())))
    return opening, chain(taken, blocks)


def _layout(opening: list[NumberedLine], feed: Feed, formats: Formats) -> table.Layout | TextTable:
    try:
        if formats.column is not None or holds_text(opening, feed.name):
            return find_text_table(opening, feed.name, formats.column)
        if formats.needs_text:
            problem = "no column of this table looks like running text. Name one with --column."
            raise InputError(f"{problem} To take whole lines as text, pipe the file in.", Place(feed.name))
        return table.Layout.of(opening, feed.name)
    except InputError:
        for number, line in opening:  # a wrong encoding is the likelier cause
            check_line(line, Place(feed.name, number), feed.encoding)
        raise


def _numbered_lines(blocks: Iterator[str | None]) -> Iterator[NumberedLine | None]:
    """Yield each line with its number, and None where the input pauses."""
    next_number = 1
    for block in blocks:
        if block is None:
            yield None
        else:
            lines = lines_of(block)
            yield from enumerate(lines, next_number)
            next_number += len(lines)


def _batches(rows: Iterator[NumberedLine | None]) -> Iterator[list[NumberedLine] | None]:
    """Group rows into lists the size of a piece of text. At a pause, yield the rows so far, and then None."""
    batch = []
    size = 0
    try:
        for row in rows:
            if row is not None:
                _, source = row
                batch.append(row)
                size += len(source)
            if batch and (row is None or size >= MOST_CHARACTERS[Format.TXT]):
                yield batch
                batch = []
                size = 0
            if row is None:
                yield None
    except InputError:  # what came whole before a broken end is still answered
        yield batch
        raise
    yield batch
