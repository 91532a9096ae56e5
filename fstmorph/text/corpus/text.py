"""Text with slots: `{lemma}`, `{lemma:constraint}` or `{this/that}`, with `{{` and `}}` for braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fstmorph.runtime.errors import InputError, Place

DOUBLED_BRACES = ("{{", "}}")
MARKUP = re.compile(r"\{\{|\}\}|\{(?P<content>[^{}]*)\}|\{")  # a doubled brace, a slot, or a brace left open
SINGLE_SLASH = re.compile(r"(?<!/)/(?!/)")
# By format, a line that gives a corpus away: any word of CoNLL-U, and a slot of a sentence table.
CORPUS_ROWS = {
    "conllu": re.compile(r"\d+(?:\t[^\t]+){9}"),
    "tsv": re.compile(r"_\t[^\t]+\t[^\t]+"),
}


@dataclass(frozen=True, slots=True)
class TypedSlot:
    """A slot as it was typed. `place` is where the constraint starts, or the lemma if there is no constraint."""

    lemma: str
    constraint: str
    place: Place

    @property
    def lemmas(self) -> list[str]:
        """The lemmas to choose from, which slashes part.

        A slash belongs to the lemma if it is doubled, as in `km//h`, or has no letter on one side, as in `24/7`.
        """
        alternatives = [part.strip().replace("//", "/") for part in SINGLE_SLASH.split(self.lemma)]
        if all(map(_has_letter, alternatives)):
            return list(dict.fromkeys(alternatives))
        return [self.lemma]


def _has_letter(text: str) -> bool:
    return any(map(str.isalpha, text))


def split_slots(line: str, place: Place) -> Iterator[str | TypedSlot]:
    """Split a line into stretches of plain text, possibly empty, with a slot between each two.

    Raises:
        InputError: A brace is left open, or a slot has no lemma.
    """
    plain: list[str] = []
    position = 0
    for markup in MARKUP.finditer(line):
        plain.append(line[position : markup.start()])
        position = markup.end()
        if markup[0] in DOUBLED_BRACES:
            plain.append(line[markup.start()])
            continue
        yield "".join(plain)
        plain = []
        brace = replace(place, column=markup.start() + 1, text=line)
        if markup["content"] is None:
            raise InputError("this brace is left open. Close the slot with }, or write {{ for a brace.", brace)
        yield _parse_slot(markup["content"], brace)
    yield "".join(plain) + line[position:]


def _parse_slot(content: str, brace: Place) -> TypedSlot:
    """Read what stands between a slot's braces. The constraint follows the last colon, but `{:}` is a lemma."""
    lemma, colon, constraint = content.rpartition(":")
    if not colon or content.strip() == ":":
        lemma = content
        constraint = ""
    if not lemma.strip():
        raise InputError("this slot has no lemma. Write one, as in {cat}, or write {{}} for braces.", brace)
    column = brace.column + len("{")
    if constraint:
        column += len(lemma) + len(":")
    return TypedSlot(" ".join(lemma.split()), constraint, replace(brace, column=column))


def refuse_columns(line: str, place: Place) -> None:
    """Raise an `InputError` if a line looks like a row of a corpus.

    This is for input that is text only by default: a corpus would pass through with its slots unfilled.
    """
    for format, row in CORPUS_ROWS.items():
        if row.fullmatch(line):
            raise InputError(f"this looks like {format}. Use --format {format}, or --input-format txt for text.", place)
