"""Sentence tables: form, lemma and tag on a line, and a blank line after each sentence.

People make them in spreadsheets, so a table may have a title, a header, further columns that the header names,
comments, and another separator than the tab.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.text.corpus.cells import (
    OTHER_SEPARATORS,
    SPACE,
    TAB,
    has_content,
    join_cells,
    may_have_formula,
    separator_of,
    split_cells,
)
from fstmorph.text.corpus.opening import (
    NO_VALUE,
    SLOT,
    TAG_SHAPE,
    is_running_text,
    is_text_row,
    is_word_row,
    take_opening,
)
from fstmorph.text.corpus.record import (
    CONLLU_COLUMNS,
    TABLE_COLUMNS,
    NumberedLine,
    Record,
    make_word,
    place_of,
    sentence_blocks,
    split_line_end,
    too_long,
    wrong_columns,
)
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag

FORM, LEMMA, TAG = range(TABLE_COLUMNS)
HEADINGS = {"form": FORM, "word": FORM, "token": FORM, "text": FORM, "lemma": LEMMA}  # the column that each names
POS_HEADINGS = ("pos", "upos")
FEATURE_HEADINGS = ("feats", "features")
TAG_HEADINGS = ("tag", "tags", *POS_HEADINGS, *FEATURE_HEADINGS)
SPARE_SPACE = lazy_pattern(r"\s{2,}|\t")  # inside a form or a lemma, this counts as one space

NAME_THE_COLUMN = "For text in a column, use --column. To inflect lines of text, use --input-format txt."


class Layout(NamedTuple):
    """How a file lays out its table.

    Attributes:
        separator: What parts the columns.
        width: The number of columns, which is over three if a header names further ones.
        top: The number of lines up to the header's end, or 0 if there is no header.
    """

    separator: str = TAB
    width: int = TABLE_COLUMNS
    top: int = 0

    @staticmethod
    def of(opening: Sequence[NumberedLine], source: str) -> "Layout":
        """Work out the layout from the lines that `take_opening` took. `source` names the file in messages.

        Raises:
            InputError: The header has other columns than a sentence table, or the rows have running text.
        """
        separator = _separator([line for _, line in opening])
        rows = {number: split_cells(line, separator) for number, line in opening if has_content(line)}
        header_line = _header_line(rows)
        if header_line:
            _check_header(rows[header_line], Place(source, header_line))
            return Layout(separator, width=max(TABLE_COLUMNS, len(rows[header_line])), top=header_line)
        data = {number: cells for number, cells in rows.items() if not _is_comment(cells, separator)}
        text_lines = [number for number, cells in data.items() if len(cells) != CONLLU_COLUMNS and is_text_row(cells)]
        if 2 * len(text_lines) > len(data):
            problem = "this is no sentence table, which has one word's form, lemma and tag on each row."
            raise InputError(f"{problem} {NAME_THE_COLUMN}", Place(source, text_lines[0]))
        _refuse_possible_title(data, source)
        return Layout(separator)

    def is_blank(self, line: str) -> bool:
        """Tell whether all of a line's cells are empty, so that it ends a sentence."""
        return not any(split_cells(line, self.separator))

    def has_word(self, line: str) -> bool:
        """Tell whether a line is meant as a word."""
        return self.is_word(split_cells(line, self.separator))

    def is_word(self, cells: Sequence[str]) -> bool:
        """Tell whether a row is meant as a word. It isn't if it is blank, a comment, or the header once more."""
        if not any(cells) or _is_comment(cells, self.separator):
            return False
        return not (self.top and _names_form_and_lemma(cells))


def is_sentence_table(opening: Sequence[NumberedLine]) -> bool:
    """Tell whether a table's first lines have the header of a sentence table, or mostly words."""
    lines = [line for _, line in opening if has_content(line)]
    separator = _separator(lines)
    rows = [split_cells(line, separator) for line in lines]
    return any(map(_names_form_and_lemma, rows)) or 2 * sum(map(is_word_row, rows)) > len(rows)


def _separator(lines: Sequence[str]) -> str:
    """Return what parts the header's cells, or else guess it from the rows."""
    for line in lines:
        for separator in (TAB, *OTHER_SEPARATORS):
            cells = split_cells(line, separator)
            # A title may speak of forms and lemmas too, so between spaces they must come first.
            if _names_form_and_lemma(cells[: LEMMA + 1] if separator == SPACE else cells):
                return separator
    return separator_of([line for line in lines if not line.startswith("# ")], is_word_row)


def _heading(cell: str) -> str:
    return cell.lstrip("# ").lower()


def _names_form_and_lemma(cells: Sequence[str]) -> bool:
    columns = [HEADINGS.get(_heading(cell)) for cell in cells]
    return FORM in columns and LEMMA in columns


def _header_line(rows: Mapping[int, list[str]]) -> int:
    """Return the number of the line that names the columns, or 0 if a word comes first."""
    for number, cells in rows.items():
        if _names_form_and_lemma(cells):
            return number
        if all(cells) and is_word_row(cells) and TAG_SHAPE.fullmatch(cells[TAG]):
            break
    full_rows = {number: cells for number, cells in rows.items() if len(cells) >= TABLE_COLUMNS and any(cells[LEMMA:])}
    for number, cells in full_rows.items():
        if _is_unknown_header(cells, [later for line, later in full_rows.items() if line > number]):
            return number
        if is_word_row(cells):
            break
    return 0


def _is_unknown_header(cells: Sequence[str], later_rows: Sequence[Sequence[str]]) -> bool:
    """Tell whether a row names the columns in other words than ours, as `Wort Grundform Merkmale` does.

    It has a name where all later rows have a tag, and a lemma that is no lemma of its form.
    """
    form, lemma, tag = cells[:TABLE_COLUMNS]
    if form in NO_VALUE or lemma in NO_VALUE or form.lower() == lemma.lower():
        return False
    if _heading(tag) in TAG_HEADINGS:
        return True
    if TAG_SHAPE.fullmatch(tag) or not later_rows or not all(TAG_SHAPE.fullmatch(row[TAG]) for row in later_rows):
        return False
    return lemma[0].isupper() or "lemma" in (_heading(form), _heading(lemma))


def _check_header(cells: Sequence[str], place: Place) -> None:
    """Raise an `InputError` if a header puts form, lemma or tag in another column than it is read from."""
    headings = [_heading(cell) for cell in cells]
    is_misplaced = any(HEADINGS.get(heading) == LEMMA for heading in [headings[FORM], *headings[TAG:]])
    if _names_form_and_lemma(cells) and HEADINGS.get(headings[FORM]) != FORM:
        is_misplaced = True
    further = headings[TABLE_COLUMNS:]
    if further and headings[TAG] not in TAG_HEADINGS and any(heading in TAG_HEADINGS for heading in further):
        is_misplaced = True
    if is_misplaced:
        raise InputError("a sentence table's columns are form, lemma and tag. Put them in that order.", place)
    if further and headings[TAG] in POS_HEADINGS and any(heading in FEATURE_HEADINGS for heading in further):
        problem = "a sentence table has the whole tag in its third column. Join the two, as in NOUN|Number=Plur."
        raise InputError(problem, place)


def _refuse_possible_title(rows: Mapping[int, list[str]], source: str) -> None:
    """Raise an `InputError` if a table with no header starts with several words in one cell, and then a blank line."""
    if len(rows) < 2:
        return
    first_line, second_line, *_ = rows
    form, *others = rows[first_line]
    if is_running_text(form) and not any(others) and second_line > first_line + 1:
        problem = "this may be a title or a word. Put a header below a title, or give a word _ for its lemma."
        raise InputError(problem, Place(source, first_line))


def _is_comment(cells: Sequence[str], separator: str) -> bool:
    """Tell whether a row is a comment. The words `#` and `#hashtag` come with a lemma and a tag."""
    if not cells[FORM].startswith("#"):
        return False
    if separator == SPACE:
        return cells[FORM] == "#" and not (len(cells) >= TABLE_COLUMNS and cells[LEMMA] in ("#", "_"))
    return len(cells) == 1 or cells[FORM].startswith("# ")


def read(lines: Iterable[NumberedLine], source: str) -> Iterator[Record]:
    """Yield a record for any title and header, and then one for each sentence."""
    lines = iter(lines)
    opening = take_opening(lines)
    layout = Layout.of(opening, source)
    if layout.top:
        yield header_record([line for _, line in opening[: layout.top]], layout)
    body = chain(opening[layout.top :], lines)
    for block in sentence_blocks(body, source, layout.is_blank):
        yield parse(block, source, layout)


def header_record(lines: Sequence[str], layout: Layout) -> Record:
    """Return the lines of a title and a header as a record with no words."""
    return Record(Sentence(()), tuple(lines), separator=layout.separator)


def parse(block: list[NumberedLine], source: str, layout: Layout) -> Record:
    """Read one sentence from its lines, of which only the last may be blank."""
    words = []
    word_rows = []
    for row, (number, line) in enumerate(block):
        cells = split_cells(line, layout.separator)
        if not layout.is_word(cells):
            continue
        if len(cells) < TABLE_COLUMNS or any(cells[layout.width :]):
            raise _wrong_row(line, len(cells), layout.separator, Place(source, number))
        if problem := _why_no_word(cells):
            raise InputError(problem, Place(source, number))
        form, lemma = (SPARE_SPACE.sub(" ", cell) or "_" for cell in cells[:TAG])
        words.append(make_word(form, lemma, Tag.parse(cells[TAG])))
        word_rows.append(row)
    place = place_of(block, source)
    if len(words) > MAX_SENTENCE_WORDS:
        raise too_long(place)
    return Record(
        Sentence(tuple(words), place=place),
        lines=tuple(line for _, line in block),
        word_rows=tuple(word_rows),
        separator=layout.separator,
    )


def _why_no_word(cells: Sequence[str]) -> str:
    """Say why a row of the right width can't be taken as a word. For a good row, return an empty string."""
    form, lemma = cells[:TAG]
    if not (form or lemma):
        return "the row has neither form nor lemma. Give one, or delete it."
    if lemma.lower() == "lemma" and _names_form_and_lemma(cells):
        return "this header comes after other rows. Delete it, or what is above it."
    if form.startswith("#") and form != "#" and lemma not in NO_VALUE and not lemma.startswith("#"):
        return f"{shorten(form)} may be a word or a comment. Start a word's lemma with # too, or put a space after #."
    for cell in (form, lemma):
        if " " in cell and SLOT.search(cell):
            return f"{shorten(cell)} is text with a slot, but this table has a word on each row. {NAME_THE_COLUMN}"
    return ""


def _wrong_row(line: str, cell_count: int, separator: str, place: Place) -> InputError:
    """Return the error for a row with too few or too many cells."""
    if separator == TAB:
        return wrong_columns(line, TABLE_COLUMNS, place)
    problem = f"expected {TABLE_COLUMNS} columns parted by {separator!r}, as in the first rows, but found {cell_count}."
    return InputError(f"{problem} Save the file with tabs, and delete any title line.", place)


def filled(record: Record, sentence: Sentence, separator: str) -> str:
    """Return the record's lines, parted by `separator`, with the slots' forms and tags taken from `sentence`."""
    new_cells = {}
    for index in record.sentence.slots:
        word = sentence.words[index]
        cells = {FORM: word.form}
        if word.tag != record.sentence.words[index].tag:
            cells[TAG] = str(word.tag)
        new_cells[record.word_rows[index]] = cells
    return _rewritten(record, new_cells, separator)


def annotated(record: Record, sentence: Sentence, separator: str) -> str:
    """Return the record's lines, parted by `separator`, with all lemmas and tags taken from `sentence`."""
    new_cells = {}
    for row, word in zip(record.word_rows, sentence.words, strict=True):
        new_cells[row] = {LEMMA: word.lemma or "_", TAG: str(word.tag)}
    return _rewritten(record, new_cells, separator)


def _rewritten(record: Record, new_cells: Mapping[int, Mapping[int, str]], separator: str) -> str:
    """Return the record's lines with new cells, which are given by row and column. Other lines change if they must."""
    lines = list(record.lines)
    for row, line in enumerate(lines):
        if row in new_cells or separator != record.separator or may_have_formula(line, separator):
            body, line_end = split_line_end(line)
            lines[row] = _with_cells(body, new_cells.get(row, {}), record.separator, separator) + line_end
    return "".join(lines)


def _with_cells(line: str, new_cells: Mapping[int, str], old_separator: str, separator: str) -> str:
    def replaced(cells: list[str]) -> list[str]:
        return [new_cells.get(column, cell) for column, cell in enumerate(cells)]

    cells = replaced(split_cells(line, old_separator))
    if old_separator == separator == TAB:
        # The other cells keep their spaces and quotes, unless they would then be read in another way.
        as_came = TAB.join(replaced(line.split(TAB)))
        if split_cells(as_came, TAB) == cells:
            return as_came
    return join_cells(cells, separator)


def serialize(sentence: Sentence, separator: str = TAB) -> str:
    """Write a sentence that came in another format as a new table."""
    lines = []
    for start, stop in sentence.spans:
        lines += [_word_line(word, separator) for word in sentence.words[start:stop]]
        lines.append("\n")
    return "".join(lines)


def _word_line(word: Word, separator: str) -> str:
    return join_cells([word.form, word.lemma or "_", str(word.tag)], separator) + "\n"
