"""Finding the separator, the header and the column of text in a table's first lines.

The user gives the column's name or number. Without either, a table is read only if one column plainly has the text.
What could be read in two ways is refused, with the option that settles it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import format_suffix
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.cells import COMMA, TAB
from fstmorph.text.corpus.opening import OPENING_LINES, SLOT, is_running_text, is_text_row
from fstmorph.text.corpus.record import CONLLU_COLUMNS, NumberedLine, split_line_end
from fstmorph.text.corpus.table import is_sentence_table
from fstmorph.text.corpus.text_table import TextTable, cell_values, is_comment, whole_rows, written_cells

SEPARATORS = (TAB, COMMA, ";", "|")  # of two that fit a table equally well, the earlier is taken
TEXT_HEADINGS = ("text", "texts", "sentence", "sentences", "message", "messages", "template", "templates")
HEADING = lazy_pattern(r"#?|#? ?[^\W\d][\w.:/()-]*(?: [\w.:/()-]+){0,2}(?<!\.)")  # up to three words, and no sentence
COLUMN_NUMBER = lazy_pattern(r"[0-9]{1,9}")
SHOWN_COLUMNS = 10  # in a message


class _Row(NamedTuple):
    """A row that isn't blank."""

    line: int
    cells: list[str]  # without the space around them
    is_spaced: bool  # whether a space follows each separator, as it follows a comma in a sentence

    @property
    def filled(self) -> int:
        return sum(map(bool, self.cells))


class _Grid(NamedTuple):
    """A table's first rows that aren't comments, and how they are parted."""

    separator: str
    width: int
    rows: list[_Row]


def take_opening_of_named(lines: Iterator[NumberedLine], name: str) -> list[NumberedLine]:
    """Take the lines that show the layout if the user gives a column. A header with its name shows all."""
    opening = []
    for numbered in lines:
        opening.append(numbered)
        if len(opening) == OPENING_LINES or (not COLUMN_NUMBER.fullmatch(name) and _header_with([numbered], name)):
            break
    return opening


def holds_text(opening: Sequence[NumberedLine], source: str) -> bool:
    """Tell whether a table has running text, and not a word on each row. `source` is the file's name."""
    if is_sentence_table(opening):
        return False
    grid = _grid(opening, source)
    if grid.width == 1 and format_suffix(source) not in ("csv", "tsv"):
        return False  # only an option calls it a table, and that is more likely a slip
    if grid.width == CONLLU_COLUMNS and grid.rows[0].cells[0] in ("1", "1-2"):
        return False
    header = _header(grid)
    if header and any(_heading(cell) in TEXT_HEADINGS for cell in header.cells):
        return True
    rows = [row.cells for row in _rows_below(header, grid)]
    has_slot = any(SLOT.search(cell) for cells in rows for cell in cells)
    return has_slot or 2 * sum(map(is_text_row, rows)) > len(rows)


def find_text_table(opening: Sequence[NumberedLine], source: str, column: str | None) -> TextTable:
    """Work out a table's layout from its first lines. `column` is the name or number that the user gave, if any.

    Raises:
        InputError: There is no such column, or it is unclear which has the text or whether there is a header.
    """
    if column is not None and not COLUMN_NUMBER.fullmatch(column):
        return _table_with_name(opening, source, column)
    grid = _grid(opening, source)
    header = _header(grid)
    if column is None:
        index = _guessed_column(grid, header, source)
    else:
        index = int(column) - 1
        if index < 0 or (grid.rows and index >= grid.width):
            problem = f"there is no column {column}: they are counted from 1, and this table has {grid.width}."
            raise InputError(problem, Place(source))
    if header:
        return TextTable(grid.separator, index, grid.width, tuple(header.cells), header.line, is_guessed=column is None)
    _refuse_possible_header(grid, index, source)
    return TextTable(grid.separator, index, grid.width, is_guessed=column is None)


def _rows(opening: Sequence[NumberedLine], separator: str) -> list[_Row]:
    rows = []
    for number, source in filter(None, whole_rows(opening, separator)):
        body, _ = split_line_end(source)
        # In a slot, such as `{be:Tense=Past|Person=3}`, these marks part features.
        written = written_cells(body, separator) if separator in SLOT.sub("", body) else [body]
        cells = [cell.strip() for cell in cell_values(written, separator)]
        if any(cells):
            rows.append(_Row(number, cells, is_spaced=all(cell.startswith(" ") for cell in written[1:])))
    return rows


def _heading(cell: str) -> str:
    return cell.lstrip("# ").casefold()


# When the user names the column.


def _table_with_name(opening: Sequence[NumberedLine], source: str, name: str) -> TextTable:
    """Return the layout whose header has this name. Letter case counts only where two names differ by it alone."""
    separator, header = _header_with(opening, name) or _lone_header(opening, source, name)
    columns = [column for column, cell in enumerate(header.cells) if cell == name.strip()]
    columns = columns or [column for column, cell in enumerate(header.cells) if _heading(cell) == _heading(name)]
    if len(columns) > 1:
        numbers = " or ".join(str(column + 1) for column in columns)
        problem = f"several columns are called {shorten(name)}. Give the number of one: {numbers}."
        raise InputError(problem, Place(source, header.line))
    return TextTable(separator, columns[0], len(header.cells), tuple(header.cells), header.line)


def _header_with(opening: Sequence[NumberedLine], name: str) -> tuple[str, _Row] | None:
    """Return the separator and the first row that has this name among others, or None."""
    for numbered in opening:
        for separator in SEPARATORS:
            for row in _rows([numbered], separator):
                # A title may be padded with empty cells. A header's first is empty above the rows' numbers.
                is_wide = row.filled > 1 or not row.cells[0]
                if is_wide and _heading(name) in map(_heading, row.cells):
                    return separator, row
    return None


def _lone_header(opening: Sequence[NumberedLine], source: str, name: str) -> tuple[str, _Row]:
    """Return the separator and the header of a table whose only column has this name."""
    separator = _usual_separator(source)
    for row in _rows(opening, separator):
        if _heading(row.cells[0]) == _heading(name):
            return separator, row
    grid = _grid(opening, source)
    first = _header(grid) or _first_full_row(grid)
    problem = f"no column is called {shorten(name)}"
    if first is None:
        raise InputError(f"{problem}, as the table is empty.", Place(source))
    names = ", ".join(map(shorten, first.cells[:SHOWN_COLUMNS]))
    problem += f". This row has {names}. Give a name from the header, or a number."
    raise InputError(problem, Place(source, first.line))


# When the layout must be guessed.


def _usual_separator(source: str) -> str:
    return COMMA if format_suffix(source) == "csv" else TAB


def _grid(opening: Sequence[NumberedLine], source: str) -> _Grid:
    """Part the rows by the separator that gives most of them one width. If none does, there is just one column."""
    best = None
    best_fit = (0, 0)
    for separator in SEPARATORS:
        rows = _without_comments(_rows(opening, separator))
        parted = [row for row in rows if len(row.cells) > 1]
        if not parted or (separator != TAB and _is_prose(parted)):
            continue
        width, row_count = Counter(len(row.cells) for row in parted).most_common(1)[0]
        below_title = [row for row in rows if row.line >= parted[0].line]
        # A tab is seldom part of a text. Other marks are, mostly with a space after them.
        fit = (len(opening) + 1 if separator == TAB else row_count, sum(not row.is_spaced for row in parted))
        if 2 * len(parted) >= len(below_title) and fit > best_fit:
            best = _Grid(separator, width, rows)
            best_fit = fit
    if best:
        return _as_wide_as_header(best)
    separator = _usual_separator(source)
    rows = [row._replace(cells=[" ".join(row.cells)]) for row in _without_comments(_rows(opening, separator))]
    return _Grid(separator, 1, rows)


def _without_comments(rows: list[_Row]) -> list[_Row]:
    """Leave out the comments, but keep a header that is written as one."""
    width = max((len(row.cells) for row in rows), default=1)
    return [row for row in rows if not is_comment(row.cells, width) or (row.filled > 1 and _has_text_heading(row))]


def _is_prose(rows: Sequence[_Row]) -> bool:
    """Tell whether these rows were parted at the punctuation of sentences, such as `Well, we do`."""
    if not all(row.is_spaced for row in rows):
        return False
    is_typed_table = _has_text_heading(rows[0]) or all(row.cells[0].isdecimal() for row in rows[-2:])
    return not is_typed_table


def _as_wide_as_header(grid: _Grid) -> _Grid:
    """Return the grid with its header's width, so that a row is at fault if an unquoted separator widens it."""
    for row in grid.rows:
        if row.filled > 1 and _has_text_heading(row):
            return grid._replace(width=len(row.cells))
    return grid


def _has_text_heading(row: _Row) -> bool:
    return all(map(HEADING.fullmatch, row.cells)) and any(_heading(cell) in TEXT_HEADINGS for cell in row.cells)


def _first_full_row(grid: _Grid) -> _Row | None:
    """Return the first row that is no title: it has the table's width, and more than its first cell is filled."""
    for row in grid.rows:
        if len(row.cells) >= grid.width and (grid.width == 1 or any(row.cells[1:])):
            return row
    return None


def _header(grid: _Grid) -> _Row | None:
    """Return the row that plainly names the columns: one name is usual for text, or stands above numbers."""
    first = _first_full_row(grid)
    if first is None or not all(map(HEADING.fullmatch, first.cells)):
        return None
    later = [row for row in _rows_below(first, grid) if len(row.cells) == len(first.cells)]
    for column, name in enumerate(first.cells):
        cells = [row.cells[column] for row in later]
        # `message` may also be a label, but then the cells below it are labels too.
        if _heading(name) in TEXT_HEADINGS and (grid.width == 1 or not cells or any(map(_has_text, cells))):
            return first
        if cells and not _has_digit(name) and all(_has_digit(cell) and not _has_text(cell) for cell in cells):
            return first
    return None


def _rows_below(header: _Row | None, grid: _Grid) -> list[_Row]:
    return [row for row in grid.rows if header is None or row.line > header.line]


def _has_digit(cell: str) -> bool:
    return any(map(str.isdecimal, cell))


def _has_text(cell: str) -> bool:
    return is_running_text(cell) or bool(SLOT.search(cell))


def _guessed_column(grid: _Grid, header: _Row | None, source: str) -> int:
    """Return the one column that has slots, or else a usual name for text, or else running text."""
    if grid.width == 1:
        return 0
    first = _first_full_row(grid)
    below_title = [row for row in _rows_below(header, grid) if first is None or row.line >= first.line]
    rows = [row.cells[: grid.width] for row in below_title if len(row.cells) >= grid.width]
    names = header.cells if header else []
    with_slots = {column for cells in rows for column, cell in enumerate(cells) if SLOT.search(cell)}
    with_name = {column for column, name in enumerate(names) if _heading(name) in TEXT_HEADINGS}
    with_text = {column for cells in rows for column, cell in enumerate(cells) if is_running_text(cell)}
    candidates = sorted(with_slots or with_name or with_text)
    if len(candidates) == 1:
        return candidates[0]
    shown = (candidates or range(grid.width))[:SHOWN_COLUMNS]
    choices = " or ".join(shorten(names[column]) if names and names[column] else str(column + 1) for column in shown)
    raise InputError(f"it is unclear which column has the text. Name one with --column: {choices}.", Place(source))


def _refuse_possible_header(grid: _Grid, column: int, source: str) -> None:
    """Raise an `InputError` if the first row has mere names, and one of them stands above a column of text."""
    first = _first_full_row(grid)
    if first is None or not all(map(HEADING.fullmatch, first.cells)):
        return
    name = first.cells[column]
    cells = [row.cells[column] for row in _rows_below(first, grid) if len(row.cells) > column]
    if name and not _has_text(name) and 2 * sum(map(_has_text, cells)) > len(cells):
        problem = f"this row may be a header. If so, use --column {shorten(name)}. If not, put a header above it."
        raise InputError(problem, Place(source, first.line))
