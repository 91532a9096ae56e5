"""What CoNLL-U and sentence tables share: a line for each word, and a blank line after each sentence.

A sentence is kept together with the lines that it was read from, so that they can be written back untouched.
"""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_SENTENCE_LINES, MAX_SENTENCE_WORDS
from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import Tag

CONLLU_COLUMNS = 10
TABLE_COLUMNS = 3

NumberedLine = tuple[int, str]  # a line's number in its file, and its text with the line end


class OpenToken(NamedTuple):
    """A multiword token that can't be spelled until its slot is filled, and the index of its line in the record."""

    token: MultiwordToken
    row: int


@frozen(slots=True)
class Record:
    """A sentence and its lines. Spare blank lines and headers are records with no words.

    Attributes:
        sentence: What the lines say.
        lines: The lines as they came, with their line ends.
        word_rows: For each word, the index of its line in `lines`.
        separator: What parts the columns.
        open_tokens: The multiword tokens that hold a slot, and so aren't among those of `sentence`.
    """

    sentence: Sentence
    lines: tuple[str, ...] = ()
    word_rows: tuple[int, ...] = ()
    separator: str = "\t"
    open_tokens: tuple[OpenToken, ...] = ()


def split_line_end(line: str) -> tuple[str, str]:
    """Split a line into its text and its line end, which is empty if it has none."""
    body = line.rstrip("\r\n")
    return body, line[len(body) :]


def sentence_blocks(
    lines: Iterable[NumberedLine], source: str, is_blank: Callable[[str], bool] = str.isspace
) -> Iterator[list[NumberedLine]]:
    """Yield the lines of each sentence, with the blank line that ends it. `source` names the file in messages."""
    block: list[NumberedLine] = []
    for number, line in lines:
        block.append((number, line))
        if is_blank(line):
            yield block
            block = []
        elif len(block) > MAX_SENTENCE_LINES:
            raise too_long(place_of(block, source))
    if block:
        yield block


def place_of(block: list[NumberedLine], source: str) -> Place:
    """Return the place of a block's first line."""
    number, _ = block[0]
    return Place(source, number)


def make_word(
    form: str, lemma: str, tag: Tag, space_after: str = " ", head: int | None = None, relation: str = ""
) -> Word:
    """Make a word of a line's cells.

    `_` for the form makes a slot, but `_` for form and lemma both is a literal underscore.
    """
    if lemma == "_":
        lemma = ""
    elif form == "_":
        form = ""
    return Word(form, lemma, tag, space_after, (), None, None, head, relation)  # by position, which is faster


def too_long(place: Place) -> InputError:
    """Return the error for a sentence past the limit."""
    problem = f"the sentence has over {MAX_SENTENCE_WORDS:,} words. Put a blank line after each sentence."
    return InputError(problem, place)


def wrong_columns(line: str, wanted: int, place: Place) -> InputError:
    """Return the error for a line that hasn't the columns of its format. It names the likeliest reason."""
    columns = len(line.split("\t"))
    if columns == 1:
        remedy = _remedy_for_no_tabs(line.strip(), wanted)
    elif columns == CONLLU_COLUMNS:
        remedy = "If this is CoNLL-U, end the file's name in .conllu or use --input-format conllu."
    elif columns == TABLE_COLUMNS:
        remedy = "If this is a sentence table, end the file's name in .tsv or use --input-format tsv."
    else:
        remedy = "Give each column one tab-separated value, with _ for none."
    return InputError(f"expected {wanted} columns, found {columns}. {remedy}", place)


def _remedy_for_no_tabs(line: str, wanted: int) -> str:
    if wanted > TABLE_COLUMNS:  # a table's reader has tried the other separators already
        cell_counts = {"commas": line.count(",") + 1, "semicolons": line.count(";") + 1, "spaces": len(line.split())}
        for separators, count in cell_counts.items():
            if count == wanted:
                return f"If {separators} part the columns, save the file with tabs."
    return "Part them with tabs, and delete any title line. To inflect text, use --input-format txt."
