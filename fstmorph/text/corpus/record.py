"""A sentence together with the lines that it was read from, so that they can be written back untouched."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.limits import MAX_SENTENCE_LINES, MAX_SENTENCE_WORDS
from fstmorph.text.sentence import Sentence

Block = list[tuple[int, str]]


@dataclass(frozen=True, slots=True)
class Record:
    """`rows[i]` is the index in `lines` of word i. Spare blank lines and headers are records with no words."""

    sentence: Sentence
    lines: tuple[str, ...] = ()
    rows: tuple[int, ...] = ()
    separator: str = "\t"

    def rewritten(self, edit: Callable[[int, str], str]) -> str:
        """The lines, with `edit(index, line)` in place of the slots'. Line ends are kept."""
        lines = list(self.lines)
        for index in self.sentence.slots:
            line = lines[self.rows[index]]
            body = line.rstrip("\r\n")
            lines[self.rows[index]] = edit(index, body) + line[len(body) :]
        return "".join(lines)


def blocks(
    lines: Iterable[tuple[int, str]], source: str, is_blank: Callable[[str], bool] = str.isspace
) -> Iterator[Block]:
    """Runs of lines, each with the blank line that ends it."""
    block: Block = []
    for number, line in lines:
        block.append((number, line))
        if is_blank(line):
            yield block
            block = []
        elif len(block) > MAX_SENTENCE_LINES:
            raise too_long(Place(source, block[0][0]))
    if block:
        yield block


def too_long(place: Place) -> InputError:
    return InputError(
        f"the sentence has over {MAX_SENTENCE_WORDS:,} words. Put a blank line after each sentence.", place
    )


def wrong_columns(line: str, wanted: int, place: Place) -> InputError:
    """Name the likeliest reason why a line hasn't the columns of its format."""
    body = line.strip()
    found = len(line.split("\t"))
    separators = {"commas": body.count(",") + 1, "semicolons": body.count(";") + 1, "spaces": len(body.split())}
    separator = next((name for name, count in separators.items() if count == wanted), None)
    if found == 1 and separator and wanted > 3:  # a table's reader has tried them
        remedy = f"If {separator} part the columns, save the file with tabs."
    elif found == 1:
        remedy = "Part them with tabs, and delete any title line. To inflect text, use --input-format txt."
    elif found == 10:
        remedy = "If this is CoNLL-U, end the file's name in .conllu or use --input-format conllu."
    elif found == 3:
        remedy = "If this is a sentence table, end the file's name in .tsv or use --input-format tsv."
    else:
        remedy = "Give each column one tab-separated value, with _ for none."
    return InputError(f"expected {wanted} columns, found {found}. {remedy}", place)
