"""Sentence tables: form, lemma and tag on a line, and a blank line after each sentence.

People make them in spreadsheets, so a table may have a title, a header, further columns that the header names,
and another separator than the tab.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.text.corpus.cells import TAB, join_cells, separator_of, split_cells
from fstmorph.text.corpus.record import (
    TABLE_COLUMNS,
    NumberedLine,
    Record,
    make_word,
    place_of,
    sentence_blocks,
    too_long,
    wrong_columns,
)
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag

FORM, LEMMA, TAG = range(TABLE_COLUMNS)
HEADINGS = {"form": FORM, "word": FORM, "token": FORM, "lemma": LEMMA}  # the column that each heading names
MAX_TITLE_LINES = 20  # a header is looked for below at most this many lines; a judgement
TAG_SHAPE = re.compile(r"_?|[A-Z0-9.]+([|;].*)?|.*=.*")  # no tag, or one such as `N;PL` or `Number=Plur`


class Layout(NamedTuple):
    """How a file lays out its table.

    Attributes:
        separator: What parts the columns.
        width: The number of columns, which is over three if a header names further ones.
        top: The number of lines up to the header's end, or 0 if there is no header.
    """

    separator: str = TAB
    width: int = TABLE_COLUMNS
    top: int = 0

    @staticmethod
    def of(lines: Iterable[NumberedLine], source: str) -> "Layout":
        """Work out the layout from a file's first lines. `source` names the file in messages."""
        opening = _take_opening(iter(lines))
        separator = separator_of([line for _, line in opening], _looks_like_row)
        for lines_read, (number, line) in enumerate(opening, 1):
            cells = split_cells(line, separator)
            if _is_header(cells, Place(source, number)):
                return Layout(separator, width=max(TABLE_COLUMNS, len(cells)), top=lines_read)
            if all(cells) and _looks_like_row(cells):
                break
        return Layout(separator)

    def is_blank(self, line: str) -> bool:
        """Tell whether all of a line's cells are empty, so that it ends a sentence."""
        return not any(split_cells(line, self.separator))


def _take_opening(lines: Iterator[NumberedLine]) -> list[NumberedLine]:
    """Take the lines that show the layout: up to the first with a tab between cells, or the limit on titles."""
    opening = []
    for number, line in lines:
        opening.append((number, line))
        if TAB in line.strip() or len(opening) > MAX_TITLE_LINES:
            break
    return opening


def _looks_like_row(cells: list[str]) -> bool:
    """Tell whether there are three cells and the last is a tag, unlike three words of running text or of a title."""
    return len(cells) == TABLE_COLUMNS and bool(TAG_SHAPE.fullmatch(cells[TAG]))


def _is_header(cells: list[str], place: Place) -> bool:
    """Tell whether the cells name the columns. A header that has them in another order is an error."""
    columns = [HEADINGS.get(cell.lower()) for cell in cells]
    if FORM not in columns or LEMMA not in columns:
        return False
    if columns[:2] != [FORM, LEMMA]:
        raise InputError("a sentence table's columns are form, lemma and tag. Put them in that order.", place)
    return True


def read(lines: Iterable[NumberedLine], source: str) -> Iterator[Record]:
    """Yield a record for any title and header, and then one for each sentence."""
    lines = iter(lines)
    opening = _take_opening(lines)
    layout = Layout.of(opening, source)
    if layout.top:
        yield Record(Sentence(()), tuple(line for _, line in opening[: layout.top]))
    body = chain(opening[layout.top :], lines)
    for block in sentence_blocks(body, source, layout.is_blank):
        yield parse(block, source, layout)


def parse(block: list[NumberedLine], source: str, layout: Layout) -> Record:
    """Read one sentence from its lines, of which only the last may be blank."""
    words = []
    for number, line in block:
        cells = split_cells(line, layout.separator)
        if not any(cells):
            continue
        if len(cells) < TABLE_COLUMNS or any(cells[layout.width :]):
            raise _wrong_row(line, len(cells), layout.separator, Place(source, number))
        form, lemma, tag = cells[:TABLE_COLUMNS]
        if not (form or lemma):
            raise InputError("the row has neither form nor lemma. Give one, or delete it.", Place(source, number))
        words.append(make_word(form or "_", lemma or "_", Tag.parse(tag)))
    place = place_of(block, source)
    if len(words) > MAX_SENTENCE_WORDS:
        raise too_long(place)
    return Record(
        Sentence(tuple(words), place=place),
        lines=tuple(line for _, line in block),
        word_rows=tuple(range(len(words))),
        separator=layout.separator,
    )


def _wrong_row(line: str, cell_count: int, separator: str, place: Place) -> InputError:
    """Return the error for a row with too few or too many cells."""
    if separator == TAB:
        return wrong_columns(line, TABLE_COLUMNS, place)
    problem = f"expected {TABLE_COLUMNS} columns parted by {separator!r}, as in the first rows, but found {cell_count}."
    return InputError(f"{problem} Save the file with tabs, and delete any title line.", place)


def patch(record: Record, sentence: Sentence) -> str:
    """Return the record's lines, with the slots' forms and tags taken from `sentence`."""

    def fill(index: int, line: str) -> str:
        word = sentence.words[index]
        # Tabs are joined without quoting, so the other cells must keep the quotes that they came with.
        cells = line.split(TAB) if record.separator == TAB else split_cells(line, record.separator)
        cells[FORM] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[TAG] = str(word.tag)
        return join_cells(cells, record.separator)

    return record.with_slots_filled(fill)


def serialize(sentence: Sentence) -> str:
    """Write a sentence that came in another format as a new table, with tabs."""
    lines = []
    for start, stop in sentence.spans:
        lines += [f"{word.form}\t{word.lemma or '_'}\t{word.tag}\n" for word in sentence.words[start:stop]]
        lines.append("\n")
    return "".join(lines)
