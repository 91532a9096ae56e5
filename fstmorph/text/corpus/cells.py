"""The cells of a table's line, parted by tabs, or by commas, semicolons or spaces as spreadsheets and people do.

A spreadsheet that opens CSV runs a cell such as `=1+1` as a formula. So between commas or semicolons such a cell is
written with an apostrophe before it, and that is taken off again when it is read.
"""

import csv
import io
import re
from collections.abc import Callable, Sequence

from fstmorph.runtime.patterns import lazy_pattern

TAB = "\t"
SPACE = " "
COMMA = ","
OTHER_SEPARATORS = (COMMA, ";", SPACE)  # of two that fit a table equally well, the earlier is taken
QUOTED_CELL = lazy_pattern(r'"(?P<content>(?:[^"]|"")*+)"')
NEEDING_QUOTES = frozenset('",;\t\r\n')
# Between spaces, quotes make one cell of several words. Around one word they belong to it, and `"` is a word too.
SPACED_CELL = lazy_pattern(r'"(?!")(?P<words>(?:[^"\s]|"")++(?:\s+(?:[^"\s]|"")++)++)"(?!\S)|\S+')

TEXT_MARK = "'"
# A cell that looks marked already gets a further mark, so that it too is read back as it was.
FORMULA = lazy_pattern(r"'*+\s*+[=+\-@].", re.DOTALL)
FORMULA_IN_LINE = lazy_pattern(r'(?:^|[,;])[\s"]*+[=+\-@]')
NUMBER = lazy_pattern(r"\s*[+-]?[\d.,]+(?:[eE][+-]?\d+)?%?")


def has_content(line: str) -> bool:
    """Tell whether a line has anything but separators, which is all that a spreadsheet writes for an empty row."""
    return bool(line.strip(",; \t\r\n"))


def is_csv(separator: str) -> bool:
    """Tell whether a table with this separator is CSV, which spreadsheets open directly."""
    return separator not in (TAB, SPACE)


def separator_of(lines: Sequence[str], is_row: Callable[[list[str]], bool]) -> str:
    """Guess what parts a table's columns from its first lines.

    That is a tab, unless no line has two tabs and another separator makes rows of at least half of the lines.

    Args:
        lines: The first lines of the table.
        is_row: Tells whether some cells look like a row of the kind of table that is expected.
    """
    rows = [line for line in lines if has_content(line)]
    if not rows or any(row.count(TAB) > 1 for row in rows):
        return TAB

    def fitting_rows(separator: str) -> int:
        return sum(is_row(split_cells(row, separator)) for row in rows)

    best = max(OTHER_SEPARATORS, key=fitting_rows)
    return best if 2 * fitting_rows(best) >= len(rows) else TAB


def split_cells(line: str, separator: str) -> list[str]:
    """Split a line into its cells, without the space around them or a spreadsheet's quotes."""
    line = line.rstrip("\r\n")
    if separator == SPACE:
        return _split_at_spaces(line) if '"' in line else line.split()
    if separator == TAB:
        cells = [cell.strip() for cell in line.split(TAB)]
        return unquoted_between_tabs(cells) if '"' in line else cells
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell past the library's limit
        return [line]
    return [without_text_mark(cell.strip()) for cell in cells]


def _split_at_spaces(line: str) -> list[str]:
    return [cell["words"].replace('""', '"') if cell["words"] else cell[0] for cell in SPACED_CELL.finditer(line)]


def unquoted_between_tabs(cells: list[str]) -> list[str]:
    """Remove the quotes that a spreadsheet put around tab-separated cells.

    They quote every cell but numbers, or those with a quote, a separator or a line break. Any other quote is text.
    """
    all_are_quoted = all(QUOTED_CELL.fullmatch(cell) for cell in cells if cell and not NUMBER.fullmatch(cell))
    unquoted = []
    for cell in cells:
        match = QUOTED_CELL.fullmatch(cell)
        if match and (all_are_quoted or NEEDING_QUOTES.intersection(match["content"])):
            unquoted.append(match["content"].replace('""', '"'))
        else:
            unquoted.append(cell)
    return unquoted


def join_cells(cells: Sequence[str], separator: str) -> str:
    """Join cells into a line with no line end, so that `split_cells` gives them back."""
    if separator == TAB:
        line = TAB.join(cells)
        would_lose_quotes = '"' in line and unquoted_between_tabs(list(cells)) != list(cells)
        return TAB.join(map(quoted, cells)) if would_lose_quotes else line
    if separator == SPACE:
        return SPACE.join(quoted(cell) if len(cell.split()) > 1 else cell for cell in cells)
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=separator, lineterminator="").writerow(map(as_text_in_spreadsheet, cells))
    return buffer.getvalue()


def quoted(cell: str) -> str:
    """Put a cell in quotes, and double those that it has."""
    return '"' + cell.replace('"', '""') + '"'


def may_have_formula(line: str, separator: str) -> bool:
    """Tell, without splitting it, whether a line of CSV may have a cell that needs `as_text_in_spreadsheet`."""
    return is_csv(separator) and bool(FORMULA_IN_LINE.search(line))


def as_text_in_spreadsheet(cell: str) -> str:
    """Mark a cell as text if a spreadsheet would run it. A number such as `-5`, and a lone sign, need no mark."""
    return TEXT_MARK + cell if _is_formula(cell) else cell


def without_text_mark(cell: str) -> str:
    """Undo `as_text_in_spreadsheet`."""
    return cell[1:] if cell.startswith(TEXT_MARK) and _is_formula(cell[1:]) else cell


def _is_formula(cell: str) -> bool:
    return bool(FORMULA.match(cell)) and not NUMBER.fullmatch(cell)
