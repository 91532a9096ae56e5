"""Sentence tables: form, lemma and tag on a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from fstmorph.corpus.cells import TAB, join_cells, separator_of, split_cells
from fstmorph.corpus.record import Block, Record, blocks, too_long, wrong_columns
from fstmorph.corpus.treebank import make_word
from fstmorph.errors import InputError, Place
from fstmorph.limits import MAX_SENTENCE_WORDS
from fstmorph.sentence import Sentence
from fstmorph.tags import Tag

COLUMNS = 3
HEADINGS = {"form": "form", "word": "form", "token": "form", "lemma": "lemma"}
MAX_TITLE_LINES = 20
TAG = re.compile(r"_?|[A-Z0-9.]+([|;].*)?|.*=.*")


def read(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Record]:
    lines = iter(lines)
    top = _up_to_first_tab(lines)
    separator, width = separator_of([line for _, line in top], _looks_like_row), COLUMNS
    for row, (number, line) in enumerate(top, 1):
        if _is_header(cells := split_cells(line, separator), Place(source, number)):
            yield Record(Sentence(()), tuple(line for _, line in top[:row]))
            top, width = top[row:], max(width, len(cells))
            break
        if all(cells) and _looks_like_row(cells):
            break
    for block in blocks(chain(top, lines), source, lambda line: not any(split_cells(line, separator))):
        yield _parse(block, source, separator, width)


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


def _parse(block: Block, source: str, separator: str, width: int) -> Record:
    """`width` is over three where a header names further columns."""
    words = []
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
