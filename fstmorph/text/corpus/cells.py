"""The cells of a table's line, parted by tabs or as spreadsheets and people also part them."""

import csv
import io
import re
from collections.abc import Callable, Sequence

TAB, SPACE = "\t", " "
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def separator_of(lines: Sequence[str], is_row: Callable[[list[str]], bool]) -> str:
    """A tab, unless tabs part none of these first lines and another separator makes rows of most of them."""
    rows = [line for line in lines if line.strip(",; \t\r\n")]
    if any(row.count(TAB) > 1 for row in rows):
        return TAB
    fitting = {other: sum(is_row(split_cells(row, other)) for row in rows) for other in (",", ";", SPACE)}
    best = max(fitting, key=fitting.__getitem__)
    return best if rows and 2 * fitting[best] >= len(rows) else TAB


def split_cells(line: str, separator: str) -> list[str]:
    line = line.rstrip("\r\n")
    if separator == SPACE:
        return line.split()
    if separator != TAB:
        try:
            return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
        except csv.Error:  # a cell past the library's limit
            return [line]
    cells = [cell.strip() for cell in line.split(TAB)]
    if '"' not in line:
        return cells
    # Spreadsheets quote every cell, or those with a quote or a separator. Any other quote belongs to the word.
    matches = [QUOTED.fullmatch(cell) for cell in cells]
    every = all(match or not cell for match, cell in zip(matches, cells, strict=True))
    return [
        match[1].replace('""', '"') if match and (every or set(match[1]) & set('",;')) else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def join_cells(cells: Sequence[str], separator: str) -> str:
    if separator in (TAB, SPACE):
        return separator.join(cells)
    line = io.StringIO()
    csv.writer(line, delimiter=separator, lineterminator="").writerow(cells)
    return line.getvalue()
