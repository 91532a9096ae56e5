"""Reading and writing CoNLL-U, versions 1 and 2.

The `conllu` library parses IDs and attribute lists. It accepts broken sentences and loses some
comments, so the structure is checked here and output is patched into the original lines.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_dict_value, parse_id_value

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.text.corpus.record import (
    CONLLU_COLUMNS,
    NumberedLine,
    Record,
    make_word,
    place_of,
    sentence_blocks,
    too_long,
    wrong_columns,
)
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import Tag

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(CONLLU_COLUMNS)

# The kinds of line, by the mark in their ID: `1`, `1-2` and `1.1`.
WORD = ""
RANGE = "-"
EMPTY_NODE = "."

# Longer cells are cut, since `int` is slow on thousands of digits and then refuses them. No sentence needs as many.
MAX_ID_CHARACTERS = 20
MAX_HEAD_DIGITS = 9
CACHED_MISC_CELLS = 1024  # a bound on memory

NEAREST_TAG_MARK = "NearestTag=Yes"  # in MISC, for a slot whose tag the model has never seen
PARAGRAPH_COMMENTS = ("# newpar", "# newdoc")
SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


class _Id(NamedTuple):
    """An ID such as `1-2`, in its three parts. A word's has its number as both `first` and `last`."""

    first: int
    kind: str
    last: int


class Range(NamedTuple):
    """What the line of a multiword token says, and where it is."""

    token: MultiwordToken
    space_after: str
    place: Place


class Rows(NamedTuple):
    """A checked sentence, before any words are made of it.

    Attributes:
        lines: All its lines, as they came.
        word_rows: For each word, the index of its line in `lines`.
        cells: For each word, the cells of that line.
        ranges: Its multiword tokens.
    """

    lines: list[str]
    word_rows: list[int]
    cells: list[list[str]]
    ranges: list[Range]

    def annotated(self, analyses: Iterator[tuple[str, tuple[str, str]]]) -> str:
        """Return the sentence's text with new lemmas and tags.

        `analyses` yields a lemma and a pair of UPOS and FEATS. One is taken for each word, and the rest are left.
        """
        lines = list(self.lines)
        for row, (lemma, (upos, feats)) in zip(self.word_rows, analyses, strict=False):
            cells = lines[row].split("\t", FEATS + 1)
            cells[LEMMA] = lemma or "_"
            cells[UPOS] = upos
            cells[FEATS] = feats
            lines[row] = "\t".join(cells)
        return "".join(lines)


def read(lines: Iterable[NumberedLine], source: str) -> Iterator[Record]:
    """Yield a record for each sentence. `source` names the file in messages."""
    for block in sentence_blocks(lines, source):
        yield parse([line for _, line in block], place_of(block, source))


def parse(lines: list[str], start: Place) -> Record:
    """Read one sentence from its lines. `start` is the place of the first."""
    rows = rows_of(lines, start)
    words = [
        make_word(
            cells[FORM],
            cells[LEMMA],
            Tag.from_columns(cells[UPOS], cells[FEATS]),
            _space_after(cells[MISC]),
            int(cells[HEAD][:MAX_HEAD_DIGITS]) - 1 if cells[HEAD].isdecimal() else None,
            cells[DEPREL],
        )
        for cells in rows.cells
    ]
    tokens = []
    for token, space_after, _ in rows.ranges:
        _set_spaces(words, token, space_after)
        # A token that holds a slot can't be spelled until that is filled.
        if not any(word.is_slot for word in words[token.start : token.stop]):
            tokens.append(token)
    starts_paragraph = any(line.startswith(PARAGRAPH_COMMENTS) for line in lines if line[0] == "#")
    sentence = Sentence(tuple(words), multiword_tokens=tuple(tokens), place=start, starts_paragraph=starts_paragraph)
    return Record(sentence, tuple(lines), tuple(rows.word_rows))


def rows_of(lines: list[str], start: Place) -> Rows:
    """Check the lines of one sentence, and split those of its words into cells. `start` is the place of the first.

    Raises:
        InputError: A line is malformed, the IDs are out of order, or the sentence is too long.
    """
    word_rows: list[int] = []
    word_cells: list[list[str]] = []
    ranges: list[Range] = []
    for row, line in enumerate(lines):
        cells = line.split("\t")
        # Nearly every line is the next word, with nothing to trim or report. This test spares it the slow checks.
        is_plain_word = (
            len(cells) == CONLLU_COLUMNS
            and cells[ID] == str(len(word_rows) + 1)
            and all(cells)
            and " " not in line
            and cells[MISC][0] > " "  # the last cell has more than the line's end
        )
        if not is_plain_word:
            if line[0] == "#" or line.isspace():
                continue
            place = Place(start.source, start.line + row)
            cells = _checked_cells(line, place)
            line_id = _checked_id(cells[ID], len(word_rows), place)
            if line_id.kind == RANGE:
                ranges.append(_checked_range(line_id, cells, ranges, place))
            if line_id.kind != WORD:
                continue
        word_rows.append(row)
        word_cells.append(cells)

    word_count = len(word_rows)
    if word_count > MAX_SENTENCE_WORDS:
        raise too_long(start)
    if ranges and ranges[-1].token.stop > word_count:
        problem = f"the range ends at word {ranges[-1].token.stop}, but the sentence has {word_count}. Shorten it."
        raise InputError(problem, ranges[-1].place)
    return Rows(lines, word_rows, word_cells, ranges)


def _checked_cells(line: str, place: Place) -> list[str]:
    """Split a line into trimmed cells, and check that it has ten and that none of them is empty."""
    cells = [cell.strip(" ") for cell in line.rstrip("\r\n").split("\t")]
    if len(cells) < CONLLU_COLUMNS or any(cells[CONLLU_COLUMNS:]):
        raise wrong_columns(line, CONLLU_COLUMNS, place)
    if "" in cells[:CONLLU_COLUMNS]:
        column = DEFAULT_FIELDS[cells.index("")].upper()
        raise InputError(f"the {column} column is empty. Write _ for none.", place)
    return cells


def _checked_id(cell: str, words_before: int, place: Place) -> _Id:
    """Read an ID, and check that it comes in order. An empty node has the number of the word before it."""
    line_id = _parse_id(cell, place)
    expected = words_before if line_id.kind == EMPTY_NODE else words_before + 1
    if line_id.first != expected:
        remedy = "Put a blank line between sentences." if line_id.first == 1 else "Number the words 1, 2, 3 in order."
        raise InputError(f"ID {cell} is out of place: word {words_before + 1} comes next. {remedy}", place)
    return line_id


def _parse_id(cell: str, place: Place) -> _Id:
    try:
        value = parse_id_value(cell[:MAX_ID_CHARACTERS])
    except ParseException:
        value = None
    if value is None:
        problem = f"{shorten(cell)} isn't an ID such as 1, 1-2 or 1.1. If this line is a header, start it with #."
        raise InputError(problem, place)
    return _Id(value, WORD, value) if isinstance(value, int) else _Id(*value)


def _checked_range(line_id: _Id, cells: list[str], earlier: list[Range], place: Place) -> Range:
    """Read a multiword token's line, and check that it covers several words that the `earlier` ranges don't."""
    overlaps = bool(earlier) and earlier[-1].token.stop >= line_id.first
    if line_id.last <= line_id.first or overlaps:
        raise InputError(f"the range {cells[ID]} must cover two or more words that no other range does.", place)
    token = MultiwordToken(line_id.first - 1, line_id.last, cells[FORM])
    return Range(token, _space_after(cells[MISC]), place)


@lru_cache(CACHED_MISC_CELLS)
def _space_after(misc: str) -> str:
    """Return the space that follows a token: none if its MISC cell has `SpaceAfter=No`, and otherwise one."""
    if "SpaceAfter" not in misc:
        return " "
    attributes = parse_dict_value(misc.rstrip("\r\n")) or {}
    return "" if attributes.get("SpaceAfter") == "No" else " "


def _set_spaces(words: list[Word], token: MultiwordToken, space_after: str) -> None:
    """Set the space after each word of a multiword token, in place.

    Words that spell their token, as `do` and `n't` do, have none between them.
    """
    spells_token = "".join(word.form for word in words[token.start : token.stop]) == token.form
    last = token.stop - 1
    for index in range(token.start, last):
        words[index] = replace(words[index], space_after="" if spells_token else " ")
    words[last] = replace(words[last], space_after=space_after)


def patch(record: Record, sentence: Sentence, marked: Collection[int]) -> str:
    """Return the record's lines, with the slots' forms and tags taken from `sentence`.

    The slots whose indices are in `marked` get `NearestTag=Yes`.
    """

    def fill(index: int, line: str) -> str:
        word = sentence.words[index]
        cells = line.split("\t")
        cells[FORM] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[UPOS], cells[FEATS] = word.tag.columns()
        if index in marked:
            cells[MISC] = NEAREST_TAG_MARK if cells[MISC].strip() == "_" else f"{cells[MISC]}|{NEAREST_TAG_MARK}"
        return "\t".join(cells)

    return record.with_slots_filled(fill)


def serialize(sentence: Sentence, marked: Collection[int] = (), number: int | None = None) -> str:
    """Write a sentence that came in another format as new CoNLL-U.

    Args:
        sentence: The sentence, or a line that holds several.
        marked: The indices of the words that get `NearestTag=Yes`.
        number: The `sent_id`, for a sentence of running text. With it, paragraphs and all spacing are kept too.
    """
    return "".join(_serialize_span(sentence, start, stop, marked, number) for start, stop in sentence.spans)


def _serialize_span(sentence: Sentence, start: int, stop: int, marked: Collection[int], number: int | None) -> str:
    """Write the words `start` to `stop - 1` as one sentence of CoNLL-U."""
    rows = []
    text = []
    index = start
    for form, space, words in sentence.tokens(start, stop):
        attributes = [NEAREST_TAG_MARK] if index in marked else []
        if number:
            attributes += _exact_spacing(sentence.space_before if index == 0 else "", space)
        elif not space and index + len(words) < len(sentence.words):
            attributes.append("SpaceAfter=No")
        misc = "|".join(attributes) or "_"

        first_id = index - start + 1
        if len(words) == 1:
            rows.append(_word_line(first_id, words[0], misc))
        else:
            rows.append(f"{first_id}-{first_id + len(words) - 1}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n")
            rows += [_word_line(word_id, word, "_") for word_id, word in enumerate(words, first_id)]
        text.append(f"{form} " if space else form)
        index += len(words)

    comments = []
    if number:
        if sentence.starts_paragraph:
            comments.append("# newpar\n")
        comments.append(f"# sent_id = {number}\n")
    comments.append(f"# text = {''.join(text).strip()}\n")
    return "".join([*comments, *rows, "\n"])


def _word_line(word_id: int, word: Word, misc: str) -> str:
    upos, feats = word.tag.columns()
    return f"{word_id}\t{word.form}\t{word.lemma or '_'}\t{upos}\t_\t{feats}\t_\t_\t_\t{misc}\n"


def _exact_spacing(space_before: str, space_after: str) -> list[str]:
    """Return the MISC attributes that record the white space around a token. One space after it needs none."""
    attributes = []
    if space_before:
        attributes.append(f"SpacesBefore={_escaped(space_before)}")
    if not space_after:
        attributes.append("SpaceAfter=No")
    elif space_after != " ":
        attributes.append(f"SpacesAfter={_escaped(space_after)}")
    return attributes


def _escaped(space: str) -> str:
    return "".join(SPACE_ESCAPES.get(character) or f"\\u{ord(character):04X}" for character in space)
