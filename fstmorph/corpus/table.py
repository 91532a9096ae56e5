"""Sentence tables: form, lemma and tag on a line, and a blank line after each sentence."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from fstmorph.corpus.record import Block, Record, blocks, too_long, wrong_columns
from fstmorph.corpus.treebank import make_word
from fstmorph.errors import InputError, Place
from fstmorph.limits import MAX_SENTENCE_WORDS
from fstmorph.sentence import Sentence
from fstmorph.tags import Tag

COLUMNS = ("form", "lemma", "tag")
HEADINGS = {"form": "form", "word": "form", "token": "form", "lemma": "lemma"}
MAX_TITLE_LINES = 20
QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def read(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Record]:
    lines = iter(lines)
    top = _up_to_first_row(lines)
    if top and _is_header(top[-1][1], Place(source, top[-1][0])):
        yield Record(Sentence(()), tuple(line for _, line in top))
        top = []
    yield from (_parse(block, source) for block in blocks(chain(top, lines), source))


def _up_to_first_row(lines: Iterator[tuple[int, str]]) -> Block:
    top = []
    for number, line in lines:
        top.append((number, line))
        if "\t" in line.strip() or len(top) > MAX_TITLE_LINES:
            break
    return top


def _is_header(line: str, place: Place) -> bool:
    names = [HEADINGS.get(cell.lower()) for cell in _cells(line)[:3]]
    if "lemma" not in names or "form" not in names:
        return False
    if names[:2] != ["form", "lemma"]:
        raise InputError("a sentence table's columns are form, lemma and tag. Put them in that order.", place)
    return True


def _cells(line: str) -> list[str]:
    cells = [cell.strip(" \xa0") for cell in line.rstrip("\r\n").split("\t")]
    if '"' not in line:
        return cells
    # Spreadsheets quote every cell, or those with a quote or a separator. Any other quote belongs to the word.
    matches = [QUOTED.fullmatch(cell) for cell in cells]
    every = all(match or not cell for match, cell in zip(matches, cells, strict=True))
    return [
        match[1].replace('""', '"') if match and (every or set(match[1]) & set('",;')) else cell
        for match, cell in zip(matches, cells, strict=True)
    ]


def _parse(block: Block, source: str) -> Record:
    words = []
    for number, line in block:
        if line.isspace():
            continue
        cells = _cells(line)
        if len(cells) < len(COLUMNS) or any(cells[len(COLUMNS) :]):
            raise wrong_columns(line, len(COLUMNS), Place(source, number))
        form, lemma, tag = cells[: len(COLUMNS)]
        if not (form or lemma):
            raise InputError("the row has neither form nor lemma. Give one, or delete it.", Place(source, number))
        words.append(make_word(form or "_", lemma or "_", Tag.parse(tag)))
    place = Place(source, block[0][0])
    if len(words) > MAX_SENTENCE_WORDS:
        raise too_long(place)
    return Record(Sentence(tuple(words), place=place), tuple(line for _, line in block), tuple(range(len(words))))


def patch(record: Record, sentence: Sentence) -> str:
    """The record's own lines, with the slots' forms and tags taken from `sentence`."""

    def fill(index: int, cells: list[str]) -> None:
        word = sentence.words[index]
        cells[0] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[2] = str(word.tag)

    return record.rewritten(fill)


def serialize(sentence: Sentence) -> str:
    return "".join(
        "".join(f"{word.form}\t{word.lemma or '_'}\t{word.tag}\n" for word in sentence.words[start:stop]) + "\n"
        for start, stop in sentence.spans
    )
