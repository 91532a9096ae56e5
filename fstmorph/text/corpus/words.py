"""A list of words: one on each line, or a table's first column."""

from pathlib import Path

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import read_lines
from fstmorph.text.corpus.cells import SPACE, TAB, separator_of, split_cells

HEADERS = ("lemma", "lemmas", "lemmata")


def read_words(path: Path, encoding: str) -> list[str]:
    """A header in the first lines is left out, with any title above it."""
    lines = [line for _, line in read_lines(path, encoding) if line.strip(",; \t\r\n")]
    separator = (
        TAB if any(TAB in line for line in lines[:50]) else separator_of(lines[:50], lambda cells: len(cells) > 1)
    )
    words = [split_cells(line, TAB if separator == SPACE else separator)[0] for line in lines]
    header = next((index for index, word in enumerate(words[:3]) if word.lower() in HEADERS), -1)
    if not (words := list(dict.fromkeys(filter(None, words[header + 1 :])))):
        raise InputError("the file has no words. Put one on each line.", Place(str(path)))
    return words
