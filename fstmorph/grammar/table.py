"""UniMorph tables: a lemma, a form and a tag on each line.

The whole tag becomes one symbol, so the row `cat  cats  N;PL` maps the symbols `c a t +N;PL` to `c a t s`.
Tables are taken as people save them. The first lines show the separator, and whether there is a title or a header.
"""

import re
from array import array
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fstmorph.grammar.calculus.labels import EPS, character_labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.row_sample import RowSample
from fstmorph.runtime.errors import GrammarError, Place, shorten
from fstmorph.runtime.limits import MAX_TABLE_TAGS, MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus.cells import SPACE, TAB, separator_of, split_cells
from fstmorph.text.tags import Tag

LEMMA_HEADING = re.compile(r"lemma(s|ta)?|lexeme|headword|(base|citation).?(form)?")
FORM_HEADING = re.compile(r"(word|surface|inflected)?.?forms?|word|surface|inflect(ed|ion)|target")
TAG_HEADING = re.compile(r".*(tags?|tagset|feat(ure)?s?|bundle)|msd|morph\w*|analysis|unimorph")
TAG_LIKE = re.compile(r"[0-9]*[A-Z][A-Z0-9.]*|\S+(\s*[|;]\s*\S+)+;?|\S+=\S+")  # `V.PTCP`, `n;pl` or `Number=Plur`
BLANK = ',; \t"\xa0'  # a line of nothing else is a spreadsheet's empty row
TOP_LINES = 50  # how many lines the layout is judged from; a judgement
ROW_WIDTH = 3  # a lemma, a form and a tag


class _Columns(NamedTuple):
    """Which cell of a row holds each part."""

    lemma: int
    form: int
    tag: int


class _Layout(NamedTuple):
    """How a table is written."""

    separator: str
    lines_to_skip: int  # the titles and the header, not counting blank lines
    columns: _Columns | None = None  # with no header, the order is lemma, form, tag
    width: int = ROW_WIDTH  # a header may name further columns, which are ignored


class _PackedWords:
    """Words end to end, as a list of a million strings would take many times the memory."""

    def __init__(self) -> None:
        self._text = bytearray()
        self._lengths = array("i")

    def add(self, word: str) -> None:
        word = normalize(word)
        self._text += word.encode()
        self._lengths.append(len(word))

    def strings(self) -> Strings:
        return character_labels(self._text.decode()), np.array(self._lengths)


def compile_tables(compilation: Compilation, paths: Sequence[Path]) -> Net:
    """Return the minimal network that maps each row's lemma and tag to its form."""
    compilation.announce("the table", Place(str(paths[0])))
    lemmas = _PackedWords()
    forms = _PackedWords()
    tag_labels = array("i")
    labels_by_tag: dict[Tag, int] = {}  # `N;PL` and `PL;N` are one tag, whose symbol has the first spelling
    labels_by_cell: dict[str, int] = {}
    if compilation.project.sampling:
        compilation.row_sample = RowSample(compilation.project.sampling)
    for path in paths:
        for number, lemma, form, tag_cell in rows_of(compilation, path):
            if compilation.row_sample:
                compilation.row_sample.add(lemma, form, tag_cell)
            if tag_cell not in labels_by_cell:
                tag = parse_tag(tag_cell)
                if tag not in labels_by_tag:
                    labels_by_tag[tag] = compilation.labels[f"+{tag}"]
                if len(labels_by_tag) > MAX_TABLE_TAGS:
                    problem = f"the table has over {MAX_TABLE_TAGS:,} tags. Check the order of its columns."
                    raise GrammarError(problem, Place(str(path), number))
                labels_by_cell[tag_cell] = labels_by_tag[tag]
            lemmas.add(lemma)
            forms.add(form)
            tag_labels.append(labels_by_cell[tag_cell])
    no_prefixes = np.full(len(tag_labels), EPS, np.int32)
    return Net.from_arcs(word_graph(lemmas.strings(), forms.strings(), no_prefixes, np.array(tag_labels)))


def parse_tag(cell: str) -> Tag:
    """Parse a table's tag. UniMorph's features are capitals, so `n;pl` is read as `N;PL`."""
    if cell.islower() and "=" not in cell:
        cell = cell.upper()
    return Tag.parse(cell)


def rows_of(compilation: Compilation, path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Yield each row's line number, lemma, form and tag, in a plain tuple as there may be millions.

    Rows with no form are left out, with a notice. A malformed row is an error, and so is a table with no rows.
    """
    lines = ((number, line) for number, line in compilation.lines_of(path) if line.strip(BLANK))
    top = list(islice(lines, TOP_LINES))
    separator, lines_to_skip, columns, width = _find_layout([line for _, line in top], path)
    has_rows = False
    lines_without_form = []
    for number, line in chain(top[lines_to_skip:], lines):
        cells = _split_row(line, separator, width)
        if len(cells) < ROW_WIDTH or (len(cells) > width and any(cells[width:])):
            if line.startswith("#"):
                continue
            raise _wrong_width_error(cells, separator, Place(str(path), number, 1, line))
        if columns:
            lemma, form, tag = (cells[column] if column < len(cells) else "" for column in columns)
        else:
            lemma, form, tag = cells[:ROW_WIDTH]
        if max(len(lemma), len(form), len(tag)) > MAX_WORD_CHARACTERS:
            problem = f"a cell has over {MAX_WORD_CHARACTERS:,} characters. Shorten it."
            raise GrammarError(problem, Place(str(path), number))
        if not (lemma and tag):
            problem = f"the row has no {'tag' if lemma else 'lemma'}. Fill it in, or delete the row."
            raise GrammarError(problem, Place(str(path), number, 1, line))
        if not form:
            lines_without_form.append(number)
            continue
        if lemma.lower() in ("lemma", "form") and _header_columns(cells):
            continue  # tables that were joined end to end repeat their header
        has_rows = True
        yield number, lemma, form, tag

    if lines_without_form:
        notice = f"{len(lines_without_form):,} row(s) with no form are left out. This is the first."
        compilation.notice(notice, Place(str(path), lines_without_form[0]))
    if not has_rows:
        problem = "the table has no rows. Each is a lemma, a form and a tag, parted by tabs."
        raise GrammarError(problem, Place(str(path)))


def _split_row(line: str, separator: str, width: int) -> list[str]:
    """Split a row into cells. In `cat;cats;N;PL`, the semicolons after the second belong to the tag."""
    cells = split_cells(line, separator)
    if separator == ";" and width == ROW_WIDTH and len(cells) > ROW_WIDTH:
        lemma, form, *features = cells
        return [lemma, form, ";".join(feature for feature in features if feature)]
    return cells


def _find_layout(lines: Sequence[str], path: Path) -> _Layout:
    """Work out a table's layout from its first lines that aren't blank."""
    separator = separator_of(lines, lambda cells: _looks_like_row(cells) or _header_columns(cells) is not None)
    rows = [split_cells(line, separator) for line in lines]
    for index, cells in enumerate(rows):
        if columns := _header_columns(cells):
            return _Layout(separator, lines_to_skip=index + 1, columns=columns, width=len(cells))
        if _looks_like_row(cells):
            break
    _check_tag_is_third(rows, path)
    for index, (line, cells) in enumerate(zip(lines, rows, strict=True)):
        if not _is_title(line, cells):
            return _Layout(separator, lines_to_skip=index)
    return _Layout(separator, lines_to_skip=0)  # what seem to be titles alone are rows with the wrong separator


def _looks_like_row(cells: list[str]) -> bool:
    if len(cells) < ROW_WIDTH:
        return False
    lemma, form, tag = cells[:ROW_WIDTH]
    return bool(TAG_LIKE.fullmatch(tag) and lemma and form)


def _is_title(line: str, cells: list[str]) -> bool:
    """Return whether a line fills only one cell, and isn't a row that was typed with spaces either."""
    filled = [cell for cell in cells if cell]
    return len(filled) == 1 and not _looks_like_row(line.split())


def _header_columns(cells: list[str]) -> _Columns | None:
    """Return the columns that these cells name, or None if they are no header."""
    names = [cell.lower().lstrip("# ") for cell in cells]
    lemma = _first_match(LEMMA_HEADING, names)
    form = _first_match(FORM_HEADING, names)
    tag = _first_match(TAG_HEADING, names)
    if lemma is None or form is None:
        return None
    if tag is None and len(cells) == ROW_WIDTH:  # it is the column that is left, whatever its name
        tag = min(set(range(ROW_WIDTH)) - {lemma, form})
    if tag is None or len({lemma, form, tag}) < ROW_WIDTH:
        return None
    return _Columns(lemma, form, tag)


def _first_match(heading: re.Pattern[str], names: list[str]) -> int | None:
    return next((index for index, name in enumerate(names) if heading.fullmatch(name)), None)


def _check_tag_is_third(rows: Sequence[list[str]], path: Path) -> None:
    """Refuse a table with no header in which most rows have a tag's semicolons in an earlier column."""

    def rows_with_semicolon(column: int) -> int:
        return sum(column < len(cells) and ";" in cells[column] for cells in rows)

    in_earlier_column = max(rows_with_semicolon(0), rows_with_semicolon(1))
    if in_earlier_column > max(rows_with_semicolon(2), len(rows) / 2):
        problem = "the tag isn't in the third column. Order them lemma, form, tag, or name them in a header."
        raise GrammarError(problem, Place(str(path)))


def _wrong_width_error(cells: list[str], separator: str, place: Place) -> GrammarError:
    separator_name = {TAB: "tabs", SPACE: "spaces"}.get(separator) or shorten(separator)
    problem = f"expected a lemma, a form and a tag parted by {separator_name}, but found {len(cells)} cell(s)."
    advice = "Name further columns in a header." if len(cells) > ROW_WIDTH else "Check its separators."
    return GrammarError(f"{problem} {advice}", place)
