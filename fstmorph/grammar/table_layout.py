"""How a UniMorph table is written: its separator, its title and header, and which column holds what.

A header that names the lemma, the form and the tag is believed. Any other table must have them in that order, and
its first rows are checked for that. So `mouse  mouse  mice`, which has a column for each form, is refused, and
`Lemma  Wortform  Merkmale` is told from the rows below it by having a word where they have tags.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

from fstmorph.grammar.table_cells import (
    EMPTY_TAG,
    FORM_HEADING,
    LEMMA_HEADING,
    POS_HEADING,
    ROW_WIDTH,
    TAG_HEADING,
    Cells,
    Likeness,
    first_heading,
    has_features,
    is_hashtag,
    is_plain_word,
    looks_like_row,
    shares_stem,
    tag_likeness,
)
from fstmorph.runtime.errors import GrammarError, InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, read_lines
from fstmorph.text.corpus.cells import SPACE, TAB, separator_of, split_cells

# These are judgements.
SNIFFED_LINES = 50  # that show whether a file with no known ending is a table
MOST_DISTINCT_SHARE = 0.8  # of a column's cells; with fewer distinct ones it repeats itself, as lemmas and tags do
LEAST_FORMS_PER_LEMMA = 1.5  # that show the lemmas to be in the second column

NAME_THE_COLUMNS = "name the columns in a header: lemma, form and tag"
TAG_ELSEWHERE = "the tag isn't in the third column. Order them lemma, form, tag, or name them in a header."


class ColumnIndices(NamedTuple):
    """Which cell of a row holds each part."""

    lemma: int = 0
    form: int = 1
    tag: int = 2


@dataclass(frozen=True, slots=True)
class UniMorphLayout:
    """How a table is written."""

    separator: str
    lines_to_skip: int = 0  # the titles and the header, not counting blank lines
    header: tuple[str, ...] = ()
    columns: ColumnIndices = ColumnIndices()  # noqa: RUF009 (a tuple is immutable)
    width: int = ROW_WIDTH  # a header may name further columns, which are ignored
    has_fourth_column: bool = False  # that no header names, as UniMorph's segmentations have
    has_known_features: bool = False  # in most of its tags
    assumption: str = ""  # what to tell the user about the header, if it was told only by its shape

    def split(self, line: str) -> list[str]:
        """Split a row into cells. A tag that isn't in quotes keeps its own separators, as in `cat;cats;N;PL`."""
        cells = split_cells(line, self.separator)
        if len(cells) <= self.width or self.separator == TAB:
            return cells
        start = self.columns.tag
        stop = start + 1
        if self.separator == ";" and ";" not in cells[start]:
            stop += len(cells) - self.width
        elif self.separator == "," and cells[start].count("(") > cells[start].count(")"):
            stop = 1 + max((index for index, cell in enumerate(cells) if index > start and ")" in cell), default=start)
        tag = self.separator.join(piece for piece in cells[start:stop] if piece)
        return [*cells[:start], tag, *cells[stop:]]

    def is_comment(self, cells: Sequence[str]) -> bool:
        """Tell whether a line starts with a `#` that isn't part of a word, as it is in `#MeToo  #MeToos  N;PL`."""
        if not (cells and cells[0].startswith("#")):
            return False
        if len(cells) <= max(self.columns) or cells[self.columns.tag].startswith("#"):
            return True
        if cells[0] == "#" and self.separator != SPACE and len(cells) == ROW_WIDTH and looks_like_row(cells):
            return False  # the sign itself is the lemma
        return not is_hashtag(cells[0], cells[self.columns.form or self.columns.lemma])

    def is_header(self, cells: Sequence[str]) -> bool:
        """Tell whether a line below the top repeats the header, or is one that names the same columns."""
        return _without_empty_end(cells) == self.header or _named_columns(cells) == self.columns

    def has_remark(self, cells: Sequence[str]) -> bool:
        """Tell whether a row has a fourth cell that is no part of its form or its tag, and nothing after that."""
        if self.separator == SPACE or self.width != ROW_WIDTH or any(cells[ROW_WIDTH + 1 :]):
            return False
        return self.has_fourth_column or (looks_like_row(cells) and not has_features(cells[ROW_WIDTH]))

    def cells_of(self, cells: Sequence[str]) -> Cells:
        """Return a row's lemma, form and tag. Those that it lacks are empty."""
        return Cells(*(cells[column] if column < len(cells) else "" for column in self.columns))


class _Row(NamedTuple):
    """A line near the top that fills a lemma, a form and a tag."""

    position: int  # among the lines that aren't blank
    cells: Cells
    further_cells: list[str]


def has_table_rows(path: Path, encoding: str = DEFAULT_ENCODING) -> bool:
    """Tell whether most of a file's first lines are two words and a tag, parted by tabs."""
    if not path.is_file():  # a pipe can be read only once
        return False
    try:
        lines = [line for _, line in islice(read_lines(path, encoding), SNIFFED_LINES)]
    except InputError:
        return False

    def is_row(cells: list[str]) -> bool:
        if len(cells) < ROW_WIDTH or not any(map(has_features, cells)):
            return False
        return not cells[0].isdigit() or shares_stem(cells[0], cells[1])  # AT&T text and CoNLL-U number their lines

    return _most(is_row(split_cells(line, TAB)) for line in lines if line.strip() and not line.startswith("#"))


def find_layout(top: Sequence[tuple[int, str]], path: Path) -> UniMorphLayout:
    """Work out a table's layout from the numbers and texts of its first lines that aren't blank.

    Raises:
        GrammarError: The columns aren't a lemma, a form and a tag, or the first line may be a header or a row.
    """
    lines = [line for _, line in top]
    layout = _with_named_header(UniMorphLayout(_find_separator(lines)), lines)
    rows = _full_rows(layout, lines)
    if not layout.header and rows and _is_header(rows[0].cells, [row.cells for row in rows[1:]]):
        layout = _with_other_header(layout, lines, rows[0])
        rows = _full_rows(layout, lines)
    if not layout.header:
        layout = replace(layout, lines_to_skip=_count_titles(layout, lines))
    if not rows:
        return layout

    names_all_three = not layout.assumption and first_heading(TAG_HEADING, layout.header) is not None
    if not names_all_three and (problem := _column_problem(rows)):
        raise GrammarError(problem, Place(str(path)))
    if not layout.header and _may_be_header(rows[0].cells, [row.cells for row in rows[1:]]):
        number, line = top[rows[0].position]
        problem = f"this line may be a header or a row. If it is a header, delete it. Otherwise {NAME_THE_COLUMNS}."
        raise GrammarError(problem, Place(str(path), number, 1, line))
    return replace(
        layout,
        has_fourth_column=layout.width == ROW_WIDTH and _most(any(row.further_cells) for row in rows),
        has_known_features=_most(tag_likeness(row.cells) == Likeness.FEATURES for row in rows),
    )


def _find_separator(lines: Sequence[str]) -> str:
    """Return the separator that gives rows with tags or, failing that, three cells."""
    lines = [line for line in lines if not line.lstrip().startswith("#")] or lines

    def is_row(cells: list[str]) -> bool:
        """Tell whether a line, cut into these cells, is a header or a row with a tag."""
        if not looks_like_row(cells):
            return _named_columns(cells) is not None
        # Cut at its semicolons, `cat cats N;PL;DEF` has three cells too, but the first is a row by itself.
        words = re.split(r"[\s;]+", cells[0])
        return not (len(words) >= ROW_WIDTH and words[-1].isupper() and has_features(words[ROW_WIDTH - 1]))

    separator = separator_of(lines, is_row)
    if separator == TAB and not any(TAB in line for line in lines):
        return separator_of(lines, lambda cells: len(cells) >= ROW_WIDTH)
    return separator


def _full_rows(layout: UniMorphLayout, lines: Sequence[str]) -> list[_Row]:
    """Return the lines below the header that fill all three cells, and are no comments or repeated headers."""
    rows = []
    for position in range(layout.lines_to_skip, len(lines)):
        cells = layout.split(lines[position])
        if _has_unquoted_space(layout, cells):
            continue  # it shows nothing of the layout, and is refused when it is read
        if all(layout.cells_of(cells)) and not (layout.is_comment(cells) or layout.is_header(cells)):
            rows.append(_Row(position, layout.cells_of(cells), cells[ROW_WIDTH:]))
    return rows


def _has_unquoted_space(layout: UniMorphLayout, cells: Sequence[str]) -> bool:
    """Tell whether a line is a row that spaces cut into too many cells, as `ugly more ugly ADJ;CMPR`."""
    if layout.separator != SPACE or layout.header or len(cells) <= ROW_WIDTH:
        return False
    return has_features(cells[-1]) and not is_plain_word(cells[-1]) and not looks_like_row(cells)


def _count_titles(layout: UniMorphLayout, lines: Sequence[str]) -> int:
    """Return how many of the first lines fill only one cell, and aren't rows that were typed with spaces either."""

    def is_title(line: str) -> bool:
        """Tell whether the line is a comment, or fills one cell without being a row that was typed with spaces."""
        cells = layout.split(line)
        is_remark = layout.is_comment(cells) and not looks_like_row(cells)
        words = line.split()
        is_spaced_row = looks_like_row(words) and (len(words) == ROW_WIDTH or not is_plain_word(words[ROW_WIDTH - 1]))
        return is_remark or (sum(map(bool, cells)) == 1 and not is_spaced_row)

    count = len(list(takewhile(is_title, lines)))
    return count if count < len(lines) else 0  # what seem to be titles alone are rows with the wrong separator


# Headers.


def _with_named_header(layout: UniMorphLayout, lines: Sequence[str]) -> UniMorphLayout:
    """Return the layout with the header that names a lemma and a form, if there is one above the first row."""
    for position, line in enumerate(lines):
        cells = split_cells(line, layout.separator)
        if columns := _named_columns(cells):
            return _with_header(layout, position, cells, columns)
        row = layout.cells_of(cells)
        if all(row) and not layout.is_comment(cells) and (looks_like_row(cells) or row.is_inflected):
            break
    return layout


def _with_other_header(layout: UniMorphLayout, lines: Sequence[str], header: _Row) -> UniMorphLayout:
    """Return the layout with a header that was told by its shape. Of its names, only that of the lemma may be known."""
    cells = split_cells(lines[header.position], layout.separator)
    columns = ColumnIndices(lemma=1, form=0) if first_heading(LEMMA_HEADING, cells) == 1 else ColumnIndices()
    order = "form, lemma" if columns.lemma else "lemma, form"
    assumption = f"this line is taken for a header, over the columns {order} and tag."
    return replace(_with_header(layout, header.position, cells, columns), assumption=assumption)


def _with_header(layout: UniMorphLayout, position: int, cells: Sequence[str], columns: ColumnIndices) -> UniMorphLayout:
    header = _without_empty_end(cells)
    # Empty cells that end each line count, unless they follow the tag, which takes any that are left over.
    width = len(header) if columns.tag == len(header) - 1 else len(cells)
    return replace(layout, lines_to_skip=position + 1, header=header, columns=columns, width=width)


def _without_empty_end(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(cells[: max((index + 1 for index, cell in enumerate(cells) if cell), default=0)])


def _named_columns(cells: Sequence[str]) -> ColumnIndices | None:
    """Return the columns that these cells name, or None if they don't name a lemma and a form."""
    lemma = first_heading(LEMMA_HEADING, cells)
    form = first_heading(FORM_HEADING, cells)
    tag = first_heading(TAG_HEADING, cells)
    if lemma is None or form is None:
        return None
    if tag is None and len(_without_empty_end(cells)) == ROW_WIDTH:  # it is the column that is left, whatever its name
        tag = min(set(range(ROW_WIDTH)) - {lemma, form})
    if tag is None or len({lemma, form, tag}) < ROW_WIDTH:
        return None
    return ColumnIndices(lemma, form, tag)


def has_known_heading(line: Cells) -> bool:
    """Tell whether one of a line's cells names its column, and the others aren't plainly those of a row."""
    if tag_likeness(line) == Likeness.FEATURES and not is_plain_word(line.tag):
        return False
    if first_heading(TAG_HEADING, [line.tag]) is not None:
        return True
    names_a_column = any(first_heading(heading, line) is not None for heading in (LEMMA_HEADING, FORM_HEADING))
    return (names_a_column or line.tag.lower() == POS_HEADING) and not line.is_inflected


def _is_header(first: Cells, others: Sequence[Cells]) -> bool:
    """Tell whether a table's first line is plainly a header: by its headings, or by a word above tags."""
    if has_known_heading(first) or first.are_numbered:
        return True
    is_above_tags = tag_likeness(first) == Likeness.WORD < _usual_likeness(others)
    return is_above_tags and not _is_row(first, others) and not _recurs(first, others)


def _is_row(first: Cells, others: Sequence[Cells]) -> bool:
    """Tell whether a first line with no known heading is plainly a row.

    It is if its form is regular, if its tag is a sign such as `_` or `.`, or if another row has that tag too.
    """
    is_sign = not any(map(str.isalnum, first.tag))
    return first.has_short_ending or is_sign or any(row.tag == first.tag and row != first for row in others)


def _may_be_header(first: Cells, others: Sequence[Cells]) -> bool:
    """Tell whether a first line that isn't plainly a header isn't plainly a row either."""
    if _is_row(first, others):
        return False
    likeness = tag_likeness(first)
    usual_likeness = _usual_likeness(others)
    if likeness == Likeness.WORD < usual_likeness:
        return True
    if first.is_inflected or _recurs(first, others):
        return False
    return likeness < usual_likeness or (likeness == Likeness.WORD and _most(row.is_inflected for row in others))


def _recurs(first: Cells, others: Sequence[Cells]) -> bool:
    return any(row.lemma == first.lemma or row.tag == first.tag for row in others)


def _usual_likeness(rows: Sequence[Cells]) -> Likeness:
    """Return the median of the rows' likeness to tags."""
    return sorted(map(tag_likeness, rows))[len(rows) // 2] if rows else Likeness.WORD


# Columns.


def _column_problem(rows: Sequence[_Row]) -> str:
    """Say why these rows aren't a lemma, a form and a tag, or return nothing if they are."""
    cells = [row.cells for row in rows]
    has_tags_further = _most(any(map(has_features, row.further_cells)) for row in rows)
    if not _has_tags(cells):
        has_tags_earlier = _most(has_features(row.lemma) or has_features(row.form) for row in cells)
        if has_tags_further or (has_tags_earlier and not rows[0].further_cells):
            return TAG_ELSEWHERE
        return (
            f"the third column holds no tags, but {shorten(cells[-1].tag)} and the like. If the table has a column for "
            f"each form, give each form a row instead, as in mouse, mice, N;PL. If they are tags, {NAME_THE_COLUMNS}."
        )
    if has_tags_further:
        return f"the tag seems to go on after the third column. Join its features by semicolons, or {NAME_THE_COLUMNS}."
    if _most(";" in row.lemma or ";" in row.form for row in cells):
        return TAG_ELSEWHERE
    if _has_lemmas_second(cells):
        return f"the forms seem to come before the lemmas. Swap the two, or {NAME_THE_COLUMNS}, in their order."
    return ""


def _has_tags(rows: Sequence[Cells]) -> bool:
    """Tell whether the tag column holds tags: ones that look it, or else words that are no forms of their lemmas.

    Where each form has a row, the lemmas or the tags come again and again. Where each has a column, neither do.
    """
    rows = [row for row in rows if row.tag != EMPTY_TAG]
    if not rows or _most(tag_likeness(row) >= Likeness.CODE for row in rows):
        return True
    words = [row.tag for row in rows if any(map(str.isalpha, row.tag))]
    if 2 * len(words) <= len(rows) or _most(shares_stem(row.lemma, row.tag) for row in rows):
        return False
    if _most(has_features(row.lemma) or has_features(row.form) for row in rows):
        return False
    return _repeats(words) or _repeats([row.lemma for row in rows])


def _has_lemmas_second(rows: Sequence[Cells]) -> bool:
    """Tell whether the second column has few distinct words, of which some are among the many of the first."""
    firsts = {row.lemma for row in rows}
    seconds = {row.form for row in rows}
    return len(firsts) >= LEAST_FORMS_PER_LEMMA * len(seconds) and not firsts.isdisjoint(seconds)


def _repeats(cells: Sequence[str]) -> bool:
    return len(set(cells)) <= MOST_DISTINCT_SHARE * len(cells)


def _most(answers: Iterable[bool]) -> bool:
    """Tell whether more than half of the answers are yes."""
    counts = Counter(answers)
    return counts[True] > counts[False]
