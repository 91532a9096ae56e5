"""CoNLL-U, versions 1 and 2.

The `conllu` library parses IDs and attribute lists. It accepts broken sentences and loses some
comments, so the structure is checked here and output is patched into the original lines.
"""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELDS, parse_dict_value, parse_id_value

from fstmorph.corpus.record import Block, Record, blocks, too_long, wrong_columns
from fstmorph.errors import InputError, Place, shorten
from fstmorph.limits import MAX_SENTENCE_WORDS
from fstmorph.sentence import MultiwordToken, Sentence, Word
from fstmorph.tags import Tag

ID, FORM, LEMMA, UPOS, FEATS, HEAD, DEPREL, MISC = 0, 1, 2, 3, 5, 6, 7, 9
NEAREST_TAG_MARK = "NearestTag=Yes"
SPACE_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n"}


def read(lines: Iterable[tuple[int, str]], source: str) -> Iterator[Record]:
    return (_parse(block, source) for block in blocks(lines, source))


def _parse(block: Block, source: str) -> Record:
    words: list[Word] = []
    rows: list[int] = []
    tokens: list[tuple[MultiwordToken, str, Place]] = []
    for row, (number, line) in enumerate(block):
        if line.isspace() or line.startswith("#"):
            continue
        place = Place(source, number)
        cells = _cells(line, place)
        first, kind, last = _parse_id(cells[ID], place)
        expected = len(words) + (kind != ".")
        if first != expected:
            remedy = "Put a blank line between sentences." if first == 1 else "Number the words 1, 2, 3 in order."
            raise InputError(f"ID {cells[ID]} is out of place: word {len(words) + 1} comes next. {remedy}", place)
        space_after = "" if _has_no_space_after(cells[MISC]) else " "
        if kind == "-":
            if last <= first or (tokens and tokens[-1][0].stop >= first):
                raise InputError(f"the range {cells[ID]} must cover two or more words that no other range does.", place)
            tokens.append((MultiwordToken(first - 1, last, cells[FORM]), space_after, place))
        elif not kind:
            tag, head = (
                Tag.from_columns(cells[UPOS], cells[FEATS]),
                int(cells[HEAD][:9]) - 1 if cells[HEAD].isdecimal() else None,
            )
            words.append(make_word(cells[FORM], cells[LEMMA], tag, space_after, head, cells[DEPREL]))
            rows.append(row)
            if len(words) > MAX_SENTENCE_WORDS:
                raise too_long(Place(source, block[0][0]))
    for token, space_after, place in tokens:
        _space_inside(words, token, space_after, place)
    written = tuple(token for token, _, _ in tokens if not any(w.is_slot for w in words[token.start : token.stop]))
    is_new = any(line.startswith(("# newpar", "# newdoc")) for _, line in block)
    sentence = Sentence(tuple(words), "", written, place=Place(source, block[0][0]), starts_paragraph=is_new)
    return Record(sentence, tuple(line for _, line in block), tuple(rows))


def make_word(
    form: str, lemma: str, tag: Tag, space_after: str = " ", head: int | None = None, relation: str = ""
) -> Word:
    """`_` for the form makes a slot, but for form and lemma both it is a literal underscore."""
    form, lemma = (form, "") if lemma == "_" else (form * (form != "_"), lemma)
    return Word(form, lemma, tag, space_after, head=head, relation=relation)


def _cells(line: str, place: Place) -> list[str]:
    cells = [cell.strip(" ") for cell in line.rstrip("\r\n").split("\t")]
    if len(cells) < len(DEFAULT_FIELDS) or any(cells[len(DEFAULT_FIELDS) :]):
        raise wrong_columns(line, len(DEFAULT_FIELDS), place)
    if "" in cells[: len(DEFAULT_FIELDS)]:
        raise InputError(f"the {DEFAULT_FIELDS[cells.index('')].upper()} column is empty. Write _ for none.", place)
    return cells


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


def _has_no_space_after(misc: str) -> bool:
    return "SpaceAfter" in misc and (parse_dict_value(misc) or {}).get("SpaceAfter") == "No"


def _space_inside(words: list[Word], token: MultiwordToken, space_after: str, place: Place) -> None:
    """Words that spell their token, as `do` and `n't` do, are written without a space."""
    if token.stop > len(words):
        raise InputError(f"the range ends at word {token.stop}, but the sentence has {len(words)}. Shorten it.", place)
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


def annotated(record: Record, sentence: Sentence) -> str:
    """The record's own lines, with each word's lemma and tag taken from `sentence`."""

    def fill(index: int, line: str) -> str:
        word, cells = sentence.words[index], line.split("\t")
        cells[LEMMA], (cells[UPOS], cells[FEATS]) = word.lemma or "_", word.tag.columns()
        return "\t".join(cells)

    return record.rewritten(fill, range(len(sentence.words)))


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
