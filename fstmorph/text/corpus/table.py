"""Sentence tables: form, lemma and tag on a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.text.corpus.cells import TAB, join_cells, separator_of, split_cells
from fstmorph.text.corpus.record import Block, Record, blocks, too_long, wrong_columns
from fstmorph.text.corpus.treebank import make_word
from fstmorph.text.sentence import Sentence
from fstmorph.text.tags import Tag

COLUMNS = 3
HEADINGS = {"form": "form", "word": "form", "token": "form", "lemma": "lemma"}
MAX_TITLE_LINES = 20
TAG = re.compile(r"_?|[A-Z0-9.]+([|;].*)?|.*=.*")


class Layout(NamedTuple):
    """`width` is over three where a header names further columns. `top` counts the lines up to the header's end."""

    separator: str = TAB
    width: int = COLUMNS
    top: int = 0

    @staticmethod
    def of(lines: Iterable[tuple[int, str]], source: str) -> "Layout":
        first = _up_to_first_tab(iter(lines))
        separator = separator_of([line for _, line in first], _looks_like_row)
        for row, (number, line) in enumerate(first, 1):
            if _is_header(cells := split_cells(line, separator), Place(source, number)):
                return Layout(separator, max(COLUMNS, len(cells)), row)
            if all(cells) and _looks_like_row(cells):
                break
        return Layout(separator)

    def is_blank(self, line: str) -> bool:
        return not any(split_cells(line, self.separator))


def read(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Record]:
    lines = iter(lines)
    layout = Layout.of(first := _up_to_first_tab(lines), source)
    if layout.top:
        yield Record(Sentence(()), tuple(line for _, line in first[: layout.top]))
    for block in blocks(chain(first[layout.top :], lines), source, layout.is_blank):
        yield parse(block, source, layout)


def _up_to_first_tab(lines: Iterator[tuple[int, str]]) -> Block:
    top = []
    for number, line in lines:
        top.append((number, line))
        if TAB in line.strip() or len(top) > MAX_TITLE_LINES:
            break
    return top


def _looks_like_row(cells: list[str]) -> bool:
    """Three words of running text, or of a title, don't."""
    return len(cells) == COLUMNS and bool(TAG.fullmatch(cells[-1]))


def _is_header(cells: list[str], place: Place) -> bool:
    names = [HEADINGS.get(cell.lower()) for cell in cells]
    if "lemma" not in names or "form" not in names:
        return False
    if names[:2] != ["form", "lemma"]:
        raise InputError("a sentence table's columns are form, lemma and tag. Put them in that order.", place)
    return True


def parse(block: Block, source: str, layout: Layout) -> Record:
    words, (separator, width, _) = [], layout
    for number, line in block:
        if not any(cells := split_cells(line, separator)):
            continue
        if len(cells) < COLUMNS or any(cells[width:]):
            raise _wrong_row(line, len(cells), separator, Place(source, number))
        form, lemma, tag = cells[:COLUMNS]
        if not (form or lemma):
            raise InputError("the row has neither form nor lemma. Give one, or delete it.", Place(source, number))
        words.append(make_word(form or "_", lemma or "_", Tag.parse(tag)))
    place = Place(source, block[0][0])
    if len(words) > MAX_SENTENCE_WORDS:
        raise too_long(place)
    lines = tuple(line for _, line in block)
    return Record(Sentence(tuple(words), place=place), lines, tuple(range(len(words))), separator)


def _wrong_row(line: str, found: int, separator: str, place: Place) -> InputError:
    if separator == TAB:
        return wrong_columns(line, COLUMNS, place)
    problem = f"expected {COLUMNS} columns parted by {separator!r}, as in the first rows, but found {found}."
    return InputError(f"{problem} Save the file with tabs, and delete any title line.", place)


def patch(record: Record, sentence: Sentence) -> str:
    """The record's own lines, with the slots' forms and tags taken from `sentence`."""

    def fill(index: int, line: str) -> str:
        word = sentence.words[index]
        # Tabs are joined without quoting, so the other cells must keep the quotes that they came with.
        cells = line.split(TAB) if record.separator == TAB else split_cells(line, record.separator)
        cells[0] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[2] = str(word.tag)
        return join_cells(cells, record.separator)

    return record.rewritten(fill)


def serialize(sentence: Sentence) -> str:
    return "".join(
        "".join(f"{word.form}\t{word.lemma or '_'}\t{word.tag}\n" for word in sentence.words[start:stop]) + "\n"
        for start, stop in sentence.spans
    )
