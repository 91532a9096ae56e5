"""Reading and writing CoNLL-U, versions 1 and 2.

The `conllu` library parses IDs and attribute lists. It accepts broken sentences and loses some
comments, so the structure is checked here, and `patching` writes output into the original lines.

New CoNLL-U is what UD's validator takes at level 2, and so its scorer too. They want a part of speech on each word and
a tree in each sentence. Where there is none, a word gets `X`, and the first word is the root with all others as its
`dep`. A comment such as `# placeholders = UPOS HEAD DEPREL` says so, and they are read back as nothing.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.limits import MAX_SENTENCE_WORDS
from fstmorph.runtime.patterns import lazy_pattern
from fstmorph.runtime.unicode import compose_accents
from fstmorph.text.corpus.record import (
    CONLLU_COLUMNS,
    NumberedLine,
    OpenToken,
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
SPACE_ESCAPES = str.maketrans({" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"})  # all that UDPipe has for spaces
RARE_SPACE_MARK = "RareSpace=Yes"  # in MISC after a space that has no escape, since a cell must not end in white space
REPEATED_SPACE = lazy_pattern(r"(?<=\s)\s")

PLACEHOLDERS_COMMENT = "# placeholders = "
NO_POS = "X"
NO_RELATION = "dep"
ROOT_RELATION = "root"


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
        placeholders: The names of the columns that a comment says have placeholders.
    """

    lines: list[str]
    word_rows: list[int]
    cells: list[list[str]]
    ranges: list[Range]
    placeholders: Sequence[str]

    @property
    def has_heads(self) -> bool:
        """Whether any word has a head or a relation."""
        return any(cells[HEAD] != "_" or cells[DEPREL] != "_" for cells in self.cells)

    @property
    def has_placeholder_tree(self) -> bool:
        """Whether a comment says that the tree is a placeholder, and nobody has put a real relation in it since."""
        return "HEAD" in self.placeholders and all(
            cells[DEPREL] in (ROOT_RELATION, NO_RELATION) for cells in self.cells
        )


def read(lines: Iterable[NumberedLine], source: str) -> Iterator[Record]:
    """Yield a record for each sentence. `source` names the file in messages."""
    for block in sentence_blocks(lines, source):
        yield parse([line for _, line in block], place_of(block, source))


def parse(lines: list[str], start: Place) -> Record:
    """Read one sentence from its lines. `start` is the place of the first."""
    rows = rows_of(lines, start)
    if rows.placeholders:
        _clear_placeholders(rows)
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
    open_tokens = []
    for token, space_after, place in rows.ranges:
        _set_spaces(words, token, space_after)
        if any(word.is_slot for word in words[token.start : token.stop]):
            open_tokens.append(OpenToken(token, place.line - start.line))
        else:
            tokens.append(token)
    starts_paragraph = any(line.startswith(PARAGRAPH_COMMENTS) for line in lines if line[0] == "#")
    sentence = Sentence(tuple(words), multiword_tokens=tuple(tokens), place=start, starts_paragraph=starts_paragraph)
    return Record(sentence, tuple(lines), tuple(rows.word_rows), open_tokens=tuple(open_tokens))


def _clear_placeholders(rows: Rows) -> None:
    """Put `_` in the cells that only have a placeholder, in place."""
    has_placeholder_tree = rows.has_placeholder_tree
    for cells in rows.cells:
        if "UPOS" in rows.placeholders and cells[UPOS] == NO_POS:
            cells[UPOS] = "_"
        if has_placeholder_tree:
            cells[HEAD] = "_"
            cells[DEPREL] = "_"


def rows_of(lines: list[str], start: Place) -> Rows:
    """Check the lines of one sentence, and split those of its words into cells. `start` is the place of the first.

    Raises:
        InputError: A line is malformed, the IDs are out of order, or the sentence is too long.
    """
    word_rows: list[int] = []
    word_cells: list[list[str]] = []
    ranges: list[Range] = []
    placeholders: Sequence[str] = ()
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
                if line.startswith(PLACEHOLDERS_COMMENT):
                    placeholders = line.removeprefix(PLACEHOLDERS_COMMENT).split()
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
    return Rows(lines, word_rows, word_cells, ranges, placeholders)


def _checked_cells(line: str, place: Place) -> list[str]:
    """Split a line into trimmed cells, and check that it has ten and that none of them is empty."""
    cells = [cell.strip(" ") for cell in line.rstrip("\r\n").split("\t")]
    if len(cells) < CONLLU_COLUMNS or any(cells[CONLLU_COLUMNS:]):
        raise wrong_columns(line, CONLLU_COLUMNS, place)
    if "" in cells[:CONLLU_COLUMNS]:
        from conllu.parser import DEFAULT_FIELDS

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
    from conllu.exceptions import ParseException
    from conllu.parser import parse_id_value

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
    from conllu.parser import parse_dict_value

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


def serialize(
    sentence: Sentence,
    sent_id: str = "",
    *,
    comments: Sequence[str] = (),
    marked: Collection[int] = (),
    keeps_spacing: bool = False,
) -> str:
    """Write a sentence that came in another format as new CoNLL-U, which the format wants in NFC.

    Args:
        sentence: The sentence, or a line that holds several.
        sent_id: Its ID, from which those of a line's later sentences are made.
        comments: Comments to come first, without their `#`.
        marked: The indices of the words that get `NearestTag=Yes`.
        keeps_spacing: Whether MISC records all white space, and not just where there is none.
    """
    lines = [f"# {comment}\n" for comment in comments]
    if sentence.starts_paragraph and sentence.words:
        lines.append("# newpar\n")
    for number, (start, stop) in enumerate(sentence.spans, 1):
        if sent_id:
            lines.append(f"# sent_id = {numbered_id(sent_id, number)}\n")
        lines += _span_lines(sentence, start, stop, marked, keeps_spacing)
    return compose_accents("".join(lines))


def numbered_id(sent_id: str, number: int) -> str:
    """Return the ID of a sentence that shares its line or row with others: `7`, and then `7-2`, `7-3` and so on."""
    return sent_id if number == 1 else f"{sent_id}-{number}"


def _span_lines(sentence: Sentence, start: int, stop: int, marked: Collection[int], keeps_spacing: bool) -> list[str]:
    """Write the words `start` to `stop - 1` as one sentence, from its `# text` to its blank line."""
    rows = []
    text = []
    index = start
    for form, space, words in sentence.tokens(start, stop):
        if keeps_spacing:
            spacing = _exact_spacing(sentence.space_before if index == 0 else "", space)
        elif not space and index + len(words) < len(sentence.words):
            spacing = ["SpaceAfter=No"]
        else:
            spacing = []
        if len(words) > 1:
            first_id = index - start + 1
            last_id = first_id + len(words) - 1
            rows.append(f"{first_id}-{last_id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{'|'.join(spacing) or '_'}\n")
            spacing = []
        for word in words:
            attributes = [NEAREST_TAG_MARK, *spacing] if index in marked else spacing
            rows.append(_word_line(word, index, start, "|".join(attributes) or "_"))
            index += 1
        text.append(f"{form} " if space else form)

    lacks_pos = not all(word.tag.pos for word in sentence.words[start:stop])
    comment = placeholders_comment(lacks_pos, lacks_tree=sentence.words[start].head is None)
    return [f"# text = {''.join(text).strip()}\n", comment, *rows, "\n"]


def placeholders_comment(lacks_pos: bool, lacks_tree: bool) -> str:
    """Return the line that says which columns have placeholders, or an empty string if none has."""
    columns = []
    if lacks_pos:
        columns.append("UPOS")
    if lacks_tree:
        columns += ["HEAD", "DEPREL"]
    return f"{PLACEHOLDERS_COMMENT}{' '.join(columns)}\n" if columns else ""


def _word_line(word: Word, index: int, start: int, misc: str) -> str:
    """Write a word's line. Its index, and its head's, become IDs in the sentence whose first word is at `start`."""
    upos, feats = word.tag.columns()
    if upos == "_":
        upos = NO_POS
    is_root = index == start if word.head is None else word.head < 0
    if is_root:
        attachment = f"0\t{ROOT_RELATION}"
    elif word.head is None:
        attachment = f"1\t{NO_RELATION}"
    else:
        attachment = f"{word.head - start + 1}\t{word.relation}"
    return f"{index - start + 1}\t{word.form}\t{word.lemma or '_'}\t{upos}\t_\t{feats}\t{attachment}\t_\t{misc}\n"


def _exact_spacing(space_before: str, space_after: str) -> list[str]:
    """Return the MISC attributes that record the white space around a token. One space after it needs none."""
    attributes = []
    if space_before:
        attributes.append(f"SpacesBefore={_escaped(space_before)}")
    if not space_after:
        attributes.append("SpaceAfter=No")
    elif space_after != " ":
        attributes.append(f"SpacesAfter={_escaped(space_after)}")
    if attributes and attributes[-1][-1].isspace():
        attributes.append(RARE_SPACE_MARK)
    return attributes


def _escaped(space: str) -> str:
    r"""Write white space as UDPipe does, which leaves a rare space, such as a no-break space, as it is.

    The validator refuses two of those in a row, so each after the first is written as in UD's treebanks: `\u00A0`.
    """
    escaped = space.translate(SPACE_ESCAPES)
    return REPEATED_SPACE.sub(lambda repeated: f"\\u{ord(repeated[0]):04X}", escaped)
