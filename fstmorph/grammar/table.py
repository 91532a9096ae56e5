"""UniMorph tables: a lemma, a form and a tag on each line.

The whole tag becomes one symbol, so the row `cat  cats  N;PL` maps the symbols `c a t +N;PL` to `c a t s`.
Tables are taken as people save them, in the layout that `table_layout.py` finds in their first lines.
"""

import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import chain
from operator import itemgetter
from pathlib import Path

import numpy as np

from fstmorph.grammar.calculus.labels import EPSILON_LABEL, character_labels
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.strings import Strings, word_graph
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.row_sample import RowSample
from fstmorph.grammar.table_cells import ROW_WIDTH, Cells, Likeness, looks_like_row, tag_likeness
from fstmorph.grammar.table_layout import UniMorphLayout, find_layout, has_known_heading
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place, shorten
from fstmorph.runtime.limits import MAX_TABLE_TAGS, MAX_WORD_CHARACTERS
from fstmorph.runtime.unicode import normalize
from fstmorph.text.corpus.cells import SPACE, TAB
from fstmorph.text.nesting import masked
from fstmorph.text.tags import Tag

BLANK = ',; \t"\xa0'  # a line of nothing else is a spreadsheet's empty row
TOP_LINES = 200  # how many lines the layout is judged from, not counting comments; a judgement
MOST_TOP_LINES = 10_000  # counting them; a bound on time
TRAILING_COMMENT = re.compile(r"\s#.*")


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
                tag = Tag.parse(tag_cell)
                if tag not in labels_by_tag:
                    labels_by_tag[tag] = compilation.labels[f"+{tag}"]
                if len(labels_by_tag) > MAX_TABLE_TAGS:
                    problem = f"the table has over {MAX_TABLE_TAGS:,} tags. Check the order of its columns."
                    raise GrammarError(problem, Place(str(path), number))
                labels_by_cell[tag_cell] = labels_by_tag[tag]
            lemmas.add(lemma)
            forms.add(form)
            tag_labels.append(labels_by_cell[tag_cell])
    no_prefixes = np.full(len(tag_labels), EPSILON_LABEL, np.int32)
    return Net.from_arcs(word_graph(lemmas.strings(), forms.strings(), no_prefixes, np.array(tag_labels)))


def rows_of(compilation: Compilation, path: Path) -> Iterator[tuple[int, str, str, str]]:
    """Yield each row's line number, lemma, form and tag, in a plain tuple as there may be millions.

    A malformed row is an error, and so is a table with no rows. What is left out gets a notice.
    """
    lines = ((number, line) for number, line in compilation.lines_of(path) if line.strip(BLANK))
    top = _take_top(lines)
    layout = find_layout(top, path)
    if layout.assumption:
        last_skipped_number, _ = top[layout.lines_to_skip - 1]
        compilation.notice(Kind.ASSUMED, layout.assumption, Place(str(path), last_skipped_number))
    reader = _RowReader(compilation, path, layout)
    yield from reader.rows(chain(top[layout.lines_to_skip :], lines))
    reader.finish()


def _take_top(lines: Iterator[tuple[int, str]]) -> list[tuple[int, str]]:
    """Take the lines that show the layout. A licence may stand above them."""
    top = []
    plain_count = 0
    for number, line in lines:
        top.append((number, line))
        plain_count += not line.startswith("#")
        if plain_count == TOP_LINES or len(top) == MOST_TOP_LINES:
            break
    return top


class _LeftOut(StrEnum):
    """What a table may hold that doesn't get into the transducer, as a notice says it after a count."""

    NO_FORM = "row(s) with no form are left out"
    COMMENTED = "row(s) that start with # are taken for comments"
    FURTHER_CELLS = "row(s) have more than a lemma, a form and a tag, and the rest is left out"


class _RowReader:
    """Reads the lines of one table below its header."""

    def __init__(self, compilation: Compilation, path: Path, layout: UniMorphLayout) -> None:
        self._compilation = compilation
        self._file_name = str(path)
        self._layout = layout
        self._tags_by_cell: dict[str, str] = {}  # each is checked once
        self._left_out: Counter[_LeftOut] = Counter()
        self._first_lines: dict[_LeftOut, int] = {}

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[tuple[int, str, str, str]]:
        """Yield each row's line number, lemma, form and tag. Skip comments, repeated headers and rows with no form."""
        layout = self._layout
        pick = itemgetter(*layout.columns)
        for number, line in lines:
            cells = layout.split(line)
            if "#" in line and layout.is_comment(cells):
                if looks_like_row(cells):
                    self._leave_out(_LeftOut.COMMENTED, number)
                continue
            if len(cells) != ROW_WIDTH or layout.width != ROW_WIDTH:
                cells = self._in_full_width(cells, number, line)
            lemma, form, tag_cell = pick(cells)
            if max(len(lemma), len(form), len(tag_cell)) > MAX_WORD_CHARACTERS:
                problem = f"a cell has over {MAX_WORD_CHARACTERS:,} characters. Shorten it."
                raise GrammarError(problem, Place(self._file_name, number))
            if not (lemma and tag_cell):
                problem = f"the row has no {'tag' if lemma else 'lemma'}. Fill it in, or delete the row."
                raise GrammarError(problem, self._place(number, line))
            if not form:
                self._leave_out(_LeftOut.NO_FORM, number)
                continue
            if tag_cell not in self._tags_by_cell:
                if layout.is_header(cells):
                    continue  # tables that were joined end to end repeat their header
                self._tags_by_cell[tag_cell] = self._checked_tag(
                    Cells(lemma, form, tag_cell), self._place(number, line)
                )
            yield number, lemma, form, self._tags_by_cell[tag_cell]

    def finish(self) -> None:
        """Give notice of what was left out, and refuse a table that had no rows."""
        for reason, count in self._left_out.items():
            first_place = Place(self._file_name, self._first_lines[reason])
            self._compilation.notice(Kind.SKIPPED, f"{count:,} {reason}. This is the first.", first_place)
        if not self._tags_by_cell:
            problem = "the table has no rows. Each is a lemma, a form and a tag, parted by tabs."
            raise GrammarError(problem, Place(self._file_name))

    def _in_full_width(self, cells: list[str], number: int, line: str) -> list[str]:
        """Return a row with a cell for each column. Refuse one with too few cells, or with more than a remark."""
        layout = self._layout
        if len(cells) < ROW_WIDTH or (any(cells[layout.width :]) and not layout.has_remark(cells)):
            separator = {TAB: "tabs", SPACE: "spaces"}.get(layout.separator) or shorten(layout.separator)
            problem = f"expected a lemma, a form and a tag parted by {separator}, but found {len(cells)} cell(s)."
            advice = "Name further columns in a header." if len(cells) > ROW_WIDTH else "Check its separators."
            if layout.separator == SPACE and len(cells) > ROW_WIDTH:
                advice = f"Put a cell of several words in quotes. {advice}"
            raise GrammarError(f"{problem} {advice}", self._place(number, line))
        if any(cell for column, cell in enumerate(cells) if column not in layout.columns):
            self._leave_out(_LeftOut.FURTHER_CELLS, number)
        return cells + [""] * (layout.width - len(cells))

    def _checked_tag(self, row: Cells, place: Place) -> str:
        """Return the tag in a row's cell, spelled as UniMorph does. Refuse what can't be a tag."""
        tag = TRAILING_COMMENT.sub("", row.tag).strip()
        if self._layout.has_known_features and tag_likeness(row) == Likeness.WORD and has_known_heading(row):
            problem = f"{shorten(tag)} isn't a tag like the others, so this line may be a header."
            raise GrammarError(f"{problem} Delete it, or give it a tag such as N;PL.", place)
        if "=" in tag:
            return tag
        if self._layout.has_fourth_column:  # UniMorph's segmentations part the features of morphemes by bars
            tag = tag.replace("|", ";")
        features = re.split("[|;]", masked(tag))
        if len(features) > 1 and any(len(feature.split()) > 1 for feature in features):
            raise GrammarError("a feature of the tag has a space in it. Part features by semicolons.", place)
        if tag.count("(") != tag.count(")"):
            self._compilation.warn(
                Kind.SLIP, "the tag's brackets don't pair up. Write a nested feature as NOM(3,SG).", place
            )
        return tag.upper() if tag.islower() else tag

    def _leave_out(self, reason: _LeftOut, number: int) -> None:
        self._left_out[reason] += 1
        self._first_lines.setdefault(reason, number)

    def _place(self, number: int, line: str) -> Place:
        return Place(self._file_name, number, 1, line)
