"""CoNLL-U, versions 1 and 2.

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
from fstmorph.text.corpus.record import Record, blocks, too_long, wrong_columns
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import Tag

ID, FORM, LEMMA, UPOS, FEATS, HEAD, DEPREL, MISC = 0, 1, 2, 3, 5, 6, 7, 9
COLUMNS = len(DEFAULT_FIELDS)
NEAREST_TAG_MARK = "NearestTag=Yes"
SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def read(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Record]:
    return (parse([line for _, line in block], Place(source, block[0][0])) for block in blocks(lines, source))


class Rows(NamedTuple):
    """A checked sentence, before any words are made of it. `cells[i]` is word i's line, `lines[rows[i]]`."""

    lines: list[str]
    rows: list[int]
    cells: list[list[str]]
    tokens: list[tuple[MultiwordToken, str]]  # with the space after each

    def annotated(self, analyses: Iterator[tuple[str, tuple[str, str]]]) -> str:
        """The lines, each word's with the next lemma, UPOS and FEATS."""
        lines = self.lines
        for row, (lemma, columns) in zip(self.rows, analyses, strict=False):
            cells = lines[row].split("\t", FEATS + 1)
            cells[LEMMA], (cells[UPOS], cells[FEATS]) = lemma or "_", columns
            lines[row] = "\t".join(cells)
        return "".join(lines)


def rows_of(lines: list[str], start: Place) -> Rows:
    found, last = Rows(lines, [], [], []), start
    _, rows, words, tokens = found
    for row, line in enumerate(lines):
        cells = line.split("\t")
        if (
            len(cells) == COLUMNS
            and cells[ID] == str(len(rows) + 1)
            and all(cells)
            and " " not in line
            and cells[MISC][0] > " "
        ):
            rows.append(row)
            words.append(cells)
        elif line[0] != "#" and not line.isspace():
            cells = _cells(line, place := Place(start.source, start.line + row))
            first, kind, stop = _checked_id(cells[ID], len(rows), place)
            if kind == "-":
                if stop <= first or (tokens and tokens[-1][0].stop >= first):
                    problem = f"the range {cells[ID]} must cover two or more words that no other range does."
                    raise InputError(problem, place)
                tokens.append((MultiwordToken(first - 1, stop, cells[FORM]), _space_after(cells[MISC])))
                last = place
            elif not kind:
                rows.append(row)
                words.append(cells)
    if len(rows) > MAX_SENTENCE_WORDS:
        raise too_long(start)
    if tokens and (stop := tokens[-1][0].stop) > len(rows):
        raise InputError(f"the range ends at word {stop}, but the sentence has {len(rows)}. Shorten it.", last)
    return found


def parse(lines: list[str], start: Place) -> Record:
    _, rows, cells, tokens = rows_of(lines, start)
    words = [
        make_word(
            own[FORM],
            own[LEMMA],
            Tag.from_columns(own[UPOS], own[FEATS]),
            _space_after(own[MISC]),
            int(own[HEAD][:9]) - 1 if own[HEAD].isdecimal() else None,
            own[DEPREL],
        )
        for own in cells
    ]
    for token, space_after in tokens:
        _space_inside(words, token, space_after)
    written = tuple(token for token, _ in tokens if not any(w.is_slot for w in words[token.start : token.stop]))
    is_new = any(line.startswith(("# newpar", "# newdoc")) for line in lines if line[0] == "#")
    return Record(Sentence(tuple(words), "", written, place=start, starts_paragraph=is_new), tuple(lines), tuple(rows))


def make_word(
    form: str, lemma: str, tag: Tag, space_after: str = " ", head: int | None = None, relation: str = ""
) -> Word:
    """`_` for the form makes a slot, but for form and lemma both it is a literal underscore."""
    form, lemma = (form, "") if lemma == "_" else (form * (form != "_"), lemma)
    return Word(form, lemma, tag, space_after, (), None, None, head, relation)


def _cells(line: str, place: Place) -> list[str]:
    cells = [cell.strip(" ") for cell in line.rstrip("\r\n").split("\t")]
    if len(cells) < COLUMNS or any(cells[COLUMNS:]):
        raise wrong_columns(line, COLUMNS, place)
    if "" in cells[:COLUMNS]:
        raise InputError(f"the {DEFAULT_FIELDS[cells.index('')].upper()} column is empty. Write _ for none.", place)
    return cells


def _checked_id(cell: str, words: int, place: Place) -> tuple[int, str, int]:
    first, kind, last = _parse_id(cell, place)
    if first != words + (kind != "."):
        remedy = "Put a blank line between sentences." if first == 1 else "Number the words 1, 2, 3 in order."
        raise InputError(f"ID {cell} is out of place: word {words + 1} comes next. {remedy}", place)
    return first, kind, last


def _parse_id(cell: str, place: Place) -> tuple[int, str, int]:
    try:
        value = parse_id_value(cell[:20])
    except ParseException:
        value = None
    if value is None:
        raise InputError(
            f"{shorten(cell)} isn't an ID such as 1, 1-2 or 1.1. If this line is a header, start it with #.", place
        )
    return (value, "", value) if isinstance(value, int) else value


@lru_cache(1024)
def _space_after(misc: str) -> str:
    return (
        "" if "SpaceAfter" in misc and (parse_dict_value(misc.rstrip("\r\n")) or {}).get("SpaceAfter") == "No" else " "
    )


def _space_inside(words: list[Word], token: MultiwordToken, space_after: str) -> None:
    """Words that spell their token, as `do` and `n't` do, are written without a space."""
    joined = "".join(word.form for word in words[token.start : token.stop]) == token.form
    for index in range(token.start, token.stop):
        inner = "" if joined else " "
        words[index] = replace(words[index], space_after=space_after if index == token.stop - 1 else inner)


def patch(record: Record, sentence: Sentence, marked: Collection[int]) -> str:
    """The record's own lines, with the slots' forms and tags taken from `sentence`."""

    def fill(index: int, line: str) -> str:
        word, cells = sentence.words[index], line.split("\t")
        cells[FORM] = word.form
        if word.tag != record.sentence.words[index].tag:
            cells[UPOS], cells[FEATS] = word.tag.columns()
        if index in marked:
            cells[MISC] = NEAREST_TAG_MARK if cells[MISC].strip() == "_" else f"{cells[MISC]}|{NEAREST_TAG_MARK}"
        return "\t".join(cells)

    return record.rewritten(fill)


def serialize(sentence: Sentence, marked: Collection[int] = (), number: int | None = None) -> str:
    """New CoNLL-U, for a sentence that came in another format. One with a `number` keeps all its spacing."""
    return "".join(_serialize_span(sentence, start, stop, marked, number) for start, stop in sentence.spans)


def _serialize_span(sentence: Sentence, start: int, stop: int, marked: Collection[int], number: int | None) -> str:
    rows, text, index = [], [], start
    for form, space, words in sentence.tokens(start, stop):
        misc = [NEAREST_TAG_MARK] * (index in marked)
        if number and index == 0 and sentence.space_before:
            misc.append(f"SpacesBefore={_escaped(sentence.space_before)}")
        if not space and (number or index + len(words) < len(sentence.words)):
            misc.append("SpaceAfter=No")
        elif number and space != " ":
            misc.append(f"SpacesAfter={_escaped(space)}")
        if len(words) > 1:
            rows.append((f"{index - start + 1}-{index - start + len(words)}", form, *"_______", "|".join(misc) or "_"))
        for index, word in enumerate(words, index + 1):  # noqa: B020
            (upos, feats), own = word.tag.columns(), "|".join(misc) * (len(words) == 1)
            rows.append((str(index - start), word.form, word.lemma or "_", upos, "_", feats, *"___", own or "_"))
        text.append(form + " " * bool(space))
    comments = [*["newpar"] * sentence.starts_paragraph, f"sent_id = {number}"] if number else []
    lines = [*(f"# {comment}" for comment in (*comments, f"text = {''.join(text).strip()}")), *map("\t".join, rows)]
    return "\n".join(lines) + "\n\n"


def _escaped(space: str) -> str:
    return "".join(SPACE_ESCAPES.get(own) or f"\\u{ord(own):04X}" for own in space)
