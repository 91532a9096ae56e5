"""Finding the header of a table of values, which is the first row that has a column for each value of a template."""

from collections.abc import Iterator, Sequence

from fstmorph.runtime.errors import InputError, Place, did_you_mean, shorten
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.opening import OPENING_LINES
from fstmorph.text.corpus.record import NumberedLine, split_line_end
from fstmorph.text.corpus.text_column import SEPARATORS
from fstmorph.text.corpus.text_table import TextTable, cell_values, written_cells

NOT_IN_A_NAME = lazy_pattern(r"[\s_$#-]+")


def column_key(name: str) -> str:
    """Return one spelling for a value's name and its column's heading: `first_name` and `First Name`."""
    return NOT_IN_A_NAME.sub("", name).casefold()


def take_opening_with(lines: Iterator[NumberedLine], names: Sequence[str]) -> list[NumberedLine]:
    """Take the lines up to the header."""
    opening = []
    for numbered in lines:
        opening.append(numbered)
        if len(opening) == OPENING_LINES or not min(
            (_missing(cells, names) for _, cells in _readings(numbered[1])), key=len
        ):
            break
    return opening


def find_table_with(opening: Sequence[NumberedLine], source: str, names: Sequence[str]) -> TextTable:
    """Return the layout of a table whose header has these names, or raise an `InputError` that says which it lacks."""
    headers = [(number, separator, cells) for number, line in opening for separator, cells in _readings(line)]
    number, separator, cells = min(
        headers, key=lambda header: (len(_missing(header[2], names)), header[0], -len(header[2]))
    )
    if missing := _missing(cells, names):
        advice = did_you_mean(missing[0], cells) or f" Name it in a header, or give it with --set {missing[0]}=..."
        raise InputError(f"no column is called {shorten(missing[0])}.{advice}", Place(source, number))
    keys = [column_key(cell) for cell in cells]
    for name in names:
        if keys.count(column_key(name)) > 1:
            raise InputError(f"several columns are called {shorten(name)}. Keep one.", Place(source, number))
    first = min(keys.index(column_key(name)) for name in names)
    return TextTable(separator, first, len(cells), tuple(cells), number)


def _readings(line: str) -> Iterator[tuple[str, list[str]]]:
    """Yield a line's cells as each separator would part them. A comma comes first, for a table of one column."""
    body, _ = split_line_end(line)
    for separator in sorted(SEPARATORS, key=lambda separator: separator != ","):
        yield separator, [cell.strip() for cell in cell_values(written_cells(body, separator), separator)]


def _missing(cells: Sequence[str], names: Sequence[str]) -> list[str]:
    keys = set(map(column_key, cells))
    return [name for name in names if column_key(name) not in keys]
