"""Tables with running text in one column, such as `id,text,label`: reading a row, and writing it back with new text.

A quoted cell may hold line breaks, so a row may be several lines. The `csv` module isn't used, since the other cells
must come back as they were written, and since in tab-separated text a quote at the start of a cell is often just the
start of a quotation, which it would let swallow the rows that follow.
"""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.cells import (
    QUOTED_CELL,
    TAB,
    as_text_in_spreadsheet,
    quoted,
    unquoted_between_tabs,
    without_text_mark,
)
from fstmorph.text.corpus.opening import SLOT
from fstmorph.text.corpus.record import NumberedLine, split_line_end

LINE_BREAK = lazy_pattern(r"[\r\n]")
TAB_BEFORE_CLOSING_QUOTE = lazy_pattern(r'(?:[^"\t]|"")*+\t')


class Row(NamedTuple):
    """One row of a table, or a line of its title.

    Attributes:
        source: The row as it came, with its line end.
        written: Each cell as it came, with any quotes.
        cells: What each cell says.
        has_text: Whether this is data, and not a title, a header, a comment or a blank line.
        place: Where it starts.
    """

    source: str
    written: list[str]
    cells: list[str]
    has_text: bool
    place: Place


class TextTable(NamedTuple):
    """How a table with a column of text is laid out.

    Attributes:
        separator: What parts the columns.
        column: The index of the column with the text.
        width: The number of columns.
        header: The columns' names, or nothing if the table has no header.
        top: The number of the header's line, or 0.
        is_guessed: Whether the column was chosen by its content, and not by the user.
    """

    separator: str
    column: int
    width: int
    header: tuple[str, ...] = ()
    top: int = 0
    is_guessed: bool = False

    def read(self, source: str, place: Place, encoding: str) -> Row:
        """Read one of the rows that `whole_rows` gives.

        Raises:
            InputError: A quote is left open, the row has too many cells or too few, or `check_line` refuses it.
        """
        body, _ = split_line_end(source)
        written = written_cells(body, self.separator)
        if self.width == 1 and len(written) > 1:  # then nobody had a reason to quote the commas in the text
            written = [body]
        cells = cell_values(written, self.separator)
        has_text = place.line > self.top and self._is_data(cells)
        # A title or a comment that leaves a quote open has taken in the rows below it.
        if any(map(self._is_left_open if has_text else _has_bare_line_break, written)):
            problem = 'a cell starts with a quote that doesn\'t close it. Quote the whole cell, with "" for a quote.'
            raise InputError(problem, place)
        check_line(source, place, encoding)
        if has_text and (len(cells) <= self.column or any(cell.strip() for cell in cells[self.width :])):
            raise self._wrong_width(len(cells), place)
        return Row(source, written, cells, has_text, place)

    def text_of(self, row: Row) -> str:
        """Return the row's text, which is empty if the row isn't data."""
        return row.cells[self.column] if row.has_text else ""

    def other_cells(self, row: Row) -> dict[str, str]:
        """Return all but the text, by the columns' names. One with no name of its own goes by its number."""
        cells = {}
        for column, cell in enumerate(row.cells[: self.width]):
            if column != self.column:
                name = self.header[column] if self.header else ""
                cells[name if name and name not in cells else str(column + 1)] = cell
        return cells

    def refuse_other_slots(self, row: Row) -> None:
        """Raise an `InputError` if the column was guessed and another one has a slot, which would stay unfilled."""
        if self.is_guessed and row.has_text:
            for name, cell in self.other_cells(row).items():
                if SLOT.search(cell):
                    problem = f"column {name} has a slot too. Name the column to fill with --column."
                    raise InputError(problem, row.place)

    def write(self, row: Row, text: str, separator: str) -> str:
        """Return the row, parted by `separator`, with new text if it is data. Other cells change only if they must."""
        cells = []
        for column, (written, cell) in enumerate(zip(row.written, row.cells, strict=True)):
            new_cell = text if row.has_text and column == self.column else cell
            is_safe = separator == TAB or as_text_in_spreadsheet(cell) == cell or written.lstrip(' "').startswith("'")
            if separator != self.separator:
                cells.append(_written(new_cell, separator, wants_quotes='"' in new_cell))
            elif new_cell == cell and is_safe:
                cells.append(written)
            else:
                cells.append(_written(new_cell, separator, wants_quotes=written != cell and written.endswith('"')))
        _, line_end = split_line_end(row.source)
        return separator.join(cells) + line_end

    def extended(self, row: Row, cell: str, separator: str) -> str:
        """Return the row, parted by `separator`, with one more cell after the table's last column."""
        body, line_end = split_line_end(self.write(row, self.text_of(row), separator))
        padding = separator * (1 + max(0, self.width - len(row.cells)))
        return body + padding + _written(cell, separator, wants_quotes=False) + (line_end or "\n")

    def _is_data(self, cells: list[str]) -> bool:
        """Tell a row of data from a blank one, a comment, and the header once more, as in files that were joined."""
        if not any(cell.strip() for cell in cells):
            return False
        starts_with_text = self.column == 0 and len(cells) == self.width and any(cells[1:])
        if is_comment(cells, self.width) and not starts_with_text:
            return False
        return tuple(cell.strip() for cell in cells) != self.header

    def _is_left_open(self, written: str) -> bool:
        """Tell whether a cell's quote isn't closed. Where no other cell or line is taken in, it is just text."""
        may_take_in_cells = self.width > 1 and self.separator != TAB
        return _has_bare_line_break(written) or (may_take_in_cells and _ends_in_open_cell(written, self.separator))

    def _wrong_width(self, cell_count: int, place: Place) -> InputError:
        separators = "tabs" if self.separator == TAB else repr(self.separator)
        problem = f"expected {self.width} cells parted by {separators}, as in the first rows, but found {cell_count}."
        if cell_count > self.width:
            return InputError(f"{problem} Put quotes around a cell that has the separator in it.", place)
        return InputError(f"{problem} Quote a cell that has a line break, and put a header below a title.", place)


def _has_bare_line_break(written: str) -> bool:
    return bool(LINE_BREAK.search(written)) and not QUOTED_CELL.fullmatch(written.strip(" "))


def is_comment(cells: list[str], width: int) -> bool:
    """Tell whether a row is a comment. One that starts with a hashtag, or with an ID such as `#12`, is not."""
    return cells[0].startswith("# ") or (cells[0].startswith("#") and len(cells) == 1 < width)


def whole_rows(lines: Iterable[NumberedLine | None], separator: str) -> Iterator[NumberedLine | None]:
    """Join the lines of each row, and yield it with the number of its first. None, a pause, is passed on."""
    row_lines: list[str] = []  # of a row that has a quoted cell open
    first_number = 0
    size = 0
    for numbered in lines:
        if numbered is None:
            yield None
            continue
        number, line = numbered
        # A tab shows that this is the next row, and that the quote was part of the text.
        is_next_row = separator == TAB and TAB_BEFORE_CLOSING_QUOTE.match(line)
        if row_lines and (is_next_row or size > MAX_LINE_CHARACTERS):
            yield first_number, "".join(row_lines)
            row_lines = []
        if not row_lines:
            first_number = number
            size = 0
        is_open = _ends_in_open_cell(f'"{line}' if row_lines else line, separator)
        row_lines.append(line)
        size += len(line)
        if not is_open:
            yield first_number, "".join(row_lines)
            row_lines = []
    if row_lines:
        yield first_number, "".join(row_lines)


@cache
def _cell_pattern(separator: str) -> re.Pattern[str]:
    """Return the pattern of one cell: a quoted one, or one whose quote is still open at the end, or a plain one."""
    end = re.escape(separator)
    open_content = r'[^"\t]' if separator == TAB else r'[^"]'
    return re.compile(rf' *"(?:[^"]|"")*+" *(?={end}|[\r\n]*\Z)|(?P<open> *"(?:{open_content}|"")*+\Z)|[^{end}]*')


def _cell_matches(text: str, separator: str) -> Iterator[re.Match[str]]:
    """Yield each cell of a row."""
    position = 0
    while cell := _cell_pattern(separator).match(text, position):
        yield cell
        position = cell.end() + 1
        if not text.startswith(separator, cell.end()):
            return


def _ends_in_open_cell(text: str, separator: str) -> bool:
    return '"' in text and any(cell["open"] for cell in _cell_matches(text, separator))


def written_cells(body: str, separator: str) -> list[str]:
    """Split a row with no line end into its cells, as they are written."""
    if '"' not in body:
        return body.split(separator)
    return [cell[0] for cell in _cell_matches(body, separator)]


def cell_values(written: list[str], separator: str) -> list[str]:
    """Return what the cells say, without the quotes and marks that only protect them."""
    if separator == TAB:
        return unquoted_between_tabs(written)
    values = []
    for cell in written:
        quoted_cell = QUOTED_CELL.fullmatch(cell.strip(" "))
        values.append(without_text_mark(quoted_cell["content"].replace('""', '"') if quoted_cell else cell))
    return values


def _written(cell: str, separator: str, wants_quotes: bool) -> str:
    """Write a cell, with quotes if they are wanted or needed. Between tabs, a quote in the text needs none."""
    if separator != TAB:
        cell = as_text_in_spreadsheet(cell)
    needs_quotes = separator in cell or LINE_BREAK.search(cell) or ('"' in cell and separator != TAB)
    return quoted(cell) if wants_quotes or needs_quotes else cell
