"""Text with slots: `{lemma}`, `{lemma:constraint}` or `{this/that}`, with `{{` and `}}` for braces."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from fstmorph.runtime.errors import InputError, Place

MARKUP = re.compile(r"\{\{|\}\}|\{([^{}]*)\}|\{")
CORPUS_ROWS = {"conllu": re.compile(r"\d+(?:\t[^\t]+){9}"), "tsv": re.compile(r"_\t[^\t]+\t[^\t]+")}


@dataclass(frozen=True, slots=True)
class TypedSlot:
    """`place` is where the constraint starts, or the lemma if there is none."""

    lemma: str
    constraint: str
    place: Place

    @property
    def lemmas(self) -> list[str]:
        """A slash parts alternatives, unless it is doubled, or has no letter on one side as in `24/7`."""
        parts = [part.strip().replace("//", "/") for part in re.split(r"(?<!/)/(?!/)", self.lemma)]
        return list(dict.fromkeys(parts)) if all(any(map(str.isalpha, part)) for part in parts) else [self.lemma]


def split_slots(line: str, place: Place) -> Iterator[str | TypedSlot]:
    """The line as stretches of plain text, possibly empty, with a slot between each two."""
    plain: list[str] = []
    position = 0
    for match in MARKUP.finditer(line):
        plain.append(line[position : match.start()])
        position = match.end()
        if match[0] in ("{{", "}}"):
            plain.append(match[0][0])
            continue
        yield "".join(plain)
        plain = []
        yield _slot(match[1], replace(place, column=match.start() + 1, text=line))
    yield "".join(plain) + line[position:]


def _slot(content: str | None, brace: Place) -> TypedSlot:
    if content is None:
        raise InputError("this brace is left open. Close the slot with }, or write {{ for a brace.", brace)
    lemma, _, constraint = content.rpartition(":")
    if ":" not in content or content.strip() == ":":
        lemma, constraint = content, ""
    if not lemma.strip():
        raise InputError("this slot has no lemma. Write one, as in {cat}, or write {{}} for braces.", brace)
    column = brace.column + 1 + (len(lemma) + 1 if constraint else 0)
    return TypedSlot(" ".join(lemma.split()), constraint, replace(brace, column=column))


def refuse_columns(line: str, place: Place) -> None:
    """For input that is text only by default: a corpus would pass through with its slots unfilled."""
    for format, row in CORPUS_ROWS.items():
        if row.fullmatch(line):
            raise InputError(f"this looks like {format}. Use --format {format}, or --input-format txt for text.", place)
