"""Reading a list of words: one on each line, or a table's first column."""

from pathlib import Path

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.text.corpus.cells import SPACE, TAB, has_content, separator_of, split_cells

HEADINGS = ("lemma", "lemmas", "lemmata")
HEADER_LINES = 3  # a header is among the first this many lines; a judgement
SAMPLE_LINES = 50  # the separator is guessed from this many; a judgement


def read_words(path: Path, encoding: str) -> list[str]:
    """Return the distinct words of a file, in order. A header is left out, with any title above it."""
    lines = [line for _, line in read_lines(path, encoding) if has_content(line)]
    separator = _separator(lines[:SAMPLE_LINES])
    first_column = [split_cells(line, separator)[0] for line in lines]
    words = list(dict.fromkeys(cell for cell in _below_header(first_column) if cell))
    if not words:
        raise InputError("the file has no words. Put one on each line.", Place(str(path)))
    return words


def _separator(lines: list[str]) -> str:
    """Guess what parts the columns. It is never a space, since an entry such as `ice cream` may have one."""
    if any(TAB in line for line in lines):
        return TAB
    separator = separator_of(lines, lambda cells: len(cells) > 1)
    return TAB if separator == SPACE else separator


def _below_header(column: list[str]) -> list[str]:
    for index, cell in enumerate(column[:HEADER_LINES]):
        if cell.lower() in HEADINGS:
            return column[index + 1 :]
    return column
