"""The cells of a table's line, parted by tabs, or by commas, semicolons or spaces as spreadsheets and people do."""

import csv
import io
import re
from collections.abc import Callable, Sequence

TAB = "\t"
SPACE = " "
OTHER_SEPARATORS = (",", ";", SPACE)  # of two that fit a table equally well, the earlier is taken
QUOTED_CELL = re.compile(r'"(?P<content>(?:[^"]|"")*)"')
NEEDING_QUOTES = frozenset('",;')


def has_content(line: str) -> bool:
    """Tell whether a line has anything but separators, which is all that a spreadsheet writes for an empty row."""
    return bool(line.strip(",; \t\r\n"))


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
        return line.split()
    if separator == TAB:
        cells = [cell.strip() for cell in line.split(TAB)]
        return _unquoted(cells) if '"' in line else cells
    try:
        cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:  # a cell past the library's limit
        return [line]
    return [cell.strip() for cell in cells]


def _unquoted(cells: list[str]) -> list[str]:
    """Remove the quotes that a spreadsheet put around tab-separated cells.

    Spreadsheets quote every cell, or those with a quote or a separator. Any other quote belongs to the word.
    """
    all_are_quoted = all(QUOTED_CELL.fullmatch(cell) for cell in cells if cell)
    unquoted = []
    for cell in cells:
        quoted = QUOTED_CELL.fullmatch(cell)
        if quoted and (all_are_quoted or NEEDING_QUOTES.intersection(quoted["content"])):
            unquoted.append(quoted["content"].replace('""', '"'))
        else:
            unquoted.append(cell)
    return unquoted


def join_cells(cells: Sequence[str], separator: str) -> str:
    """Join cells into a line with no line end. Between commas or semicolons, they are quoted where needed."""
    if separator in (TAB, SPACE):
        return separator.join(cells)
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(cells)
    return line.getvalue()
