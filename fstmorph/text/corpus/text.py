"""Text with slots: `{lemma}`, `{lemma:constraint}`, `{this/that}` or `{$value}`, with `{{` and `}}` for braces."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.patterns import lazy_pattern

DOUBLED_BRACES = ("{{", "}}")
BRACES = lazy_pattern(r"\{\{|\}\}|\{(?P<content>[^{}]*)\}|\{")  # a doubled brace, a slot, or a brace left open
SINGLE_SLASH = lazy_pattern(r"(?<!/)/(?!/)")
VALUE = lazy_pattern(r"\$(?P<name>[^\W\d][\w-]*)")
# What a constraint may hold beside features. Its text runs to a separator, or to the next feature.
OPTION = lazy_pattern(r"(?<![^|;,\s])(?P<key>with|known)\s*=(?P<text>(?:(?!\s\w+=)[^|;,])*)", re.IGNORECASE)
# What stands before a brace that belongs to another language: `${amount}`, `#{name}`, `%{name}` or `\emph{cats}`.
OTHER_SYNTAX = lazy_pattern(r"(?:[$#%]|\\[A-Za-z]+\*?)\Z")
LONGEST_COMMAND = 40  # in characters, of a LaTeX command that is noticed

# The lines of a long string are decoded in passages. These sizes, in characters, keep each far below the limits.
SHORT_PASSAGE = 2_000  # a longer one ends where a sentence does
LONGEST_PASSAGE = 10_000

# By format, a line that gives a corpus away: any word of CoNLL-U, and a slot of a sentence table.
CORPUS_ROWS = {
    "conllu": lazy_pattern(r"\d+(?:\t[^\t]+){9}"),
    "tsv": lazy_pattern(r"_\t[^\t]+\t[^\t]+"),
}


class SlotOption(NamedTuple):
    """The text after `with=` or `known=`, and where that option starts."""

    text: str
    place: Place


@frozen(slots=True)
class TypedSlot:
    """A slot as it was typed.

    Attributes:
        lemma: What stands before the colon. In the slot of a value, that is `$` and the value's name.
        constraint: The features after the colon, without the options. It is None if there is no colon.
        brace: Where the slot opens.
        place: Where the constraint starts, or the lemma if there is no constraint.
        agrees_with: The option `with=`.
        known: The forms that `known=` vouches for.
    """

    lemma: str
    constraint: str | None
    brace: Place
    place: Place
    agrees_with: SlotOption | None = None
    known: tuple[str, ...] = ()

    @property
    def value_name(self) -> str | None:
        """The name of the value that fills the slot, or None if it has a lemma."""
        return value_name(self.lemma)

    @property
    def is_inflected(self) -> bool:
        """Whether its form is to be chosen. That of a value is only if the slot has a colon."""
        return not self.value_name or self.constraint is not None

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


def value_name(text: str) -> str | None:
    """Return `n` for `$n`, and None for text that names no value."""
    named = VALUE.fullmatch(text)
    return named["name"] if named else None


def escape(text: str) -> str:
    """Return the text with its braces doubled, so that nothing in it is read as a slot.

    The text is still read as words. To keep it from changing the grammar around it, give it as a value.
    """
    return text.replace("{", "{{").replace("}", "}}")


def passages(text: str, place: Place) -> Iterator[tuple[str, Place]]:
    """Cut a string into runs of whole lines, each with its place. A string of ordinary length stays whole."""
    lines = io.StringIO(text, newline="").readlines()
    if len(lines) <= 1:
        yield text, place
        return
    first_number = place.line or 1
    passage = ""
    for number, line in enumerate(lines, first_number):
        may_go_on = len(passage) < SHORT_PASSAGE or passage.rstrip()[-1:].isalnum()
        if passage and not (may_go_on and len(passage) + len(line) <= LONGEST_PASSAGE):
            yield passage, replace(place, line=first_number)
            first_number = number
            passage = ""
        passage += line
    yield passage, replace(place, line=first_number)


def split_slots(text: str, place: Place) -> Iterator[str | TypedSlot]:
    """Split text into stretches of plain text, possibly empty, with a slot between each two.

    Raises:
        InputError: A brace is left open or isn't meant as a slot, or a slot is malformed.
    """
    plain: list[str] = []
    position = 0
    for braces in BRACES.finditer(text):
        plain.append(text[position : braces.start()])
        position = braces.end()
        if braces[0] in DOUBLED_BRACES:
            plain.append(text[braces.start()])
            continue
        before = "".join(plain)
        yield before
        plain = []
        brace = _place_at(braces.start(), text, place)
        if braces["content"] is None:
            raise InputError("this brace is left open. Close the slot with }, or write {{ for a brace.", brace)
        slot = _parse_slot(braces["content"], brace)
        _refuse_other_syntax(slot, before)
        yield slot
    yield "".join(plain) + text[position:]


def _place_at(offset: int, text: str, place: Place) -> Place:
    """Return the place of a character. Only text that has a place with a line is counted in lines."""
    line_start = text.rfind("\n", 0, offset) + 1
    if not (place.line and line_start):
        return Place(place.source, place.line, offset + 1, text)
    return Place(place.source, place.line + text.count("\n", 0, offset), offset - line_start + 1, text[line_start:])


def _parse_slot(content: str, brace: Place) -> TypedSlot:
    """Read what stands between a slot's braces. The constraint follows the last colon, but `{:}` is a lemma."""
    lemma, colon, constraint = content.rpartition(":")
    if not colon or content.strip() == ":":
        lemma = content
        constraint = colon = ""
    if not lemma.strip():
        raise InputError("this slot has no lemma. Write one, as in {cat}, or write {{}} for braces.", brace)
    column = brace.column + len("{")
    if constraint:
        column += len(lemma) + len(":")
    place = replace(brace, column=column)
    lemma = " ".join(lemma.split())
    if lemma.startswith("$") and _has_letter(lemma) and not value_name(lemma):
        raise InputError(f"{shorten(lemma)} isn't the name of a value. Use letters, digits, _ and -.", brace)
    if "=" not in constraint:
        return TypedSlot(lemma, constraint if colon else None, brace, place)

    options: dict[str, SlotOption] = {}
    for match in OPTION.finditer(constraint):
        key = match["key"].lower()
        option = SlotOption(" ".join(match["text"].split()), replace(place, column=column + match.start()))
        if not option.text or key in options:
            raise InputError(f"give {key}= once, with a word after it, as in {{be:with=key}}.", option.place)
        options[key] = option
    features = OPTION.sub(lambda match: " " * len(match[0]), constraint)  # so that the features keep their columns
    known = tuple(map(str.strip, options["known"].text.split("/"))) if "known" in options else ()
    return TypedSlot(lemma, features, brace, place, options.get("with"), known)


def _refuse_other_syntax(slot: TypedSlot, before: str) -> None:
    """Raise an `InputError` for braces that are plainly another language's, as filling them would lose them."""
    if slot.constraint is not None or slot.value_name:
        return
    if slot.lemma.isdecimal() or OTHER_SYNTAX.search(before[-LONGEST_COMMAND:]):
        name = slot.lemma if value_name(f"${slot.lemma}") else "name"
        remedies = f"To keep the braces, write {{{{{slot.lemma}}}}}. For a value, write {{${name}}}."
        raise InputError(f"this doesn't look like a slot. {remedies} For a word, write {{{name}:}}.", slot.brace)


def refuse_columns(line: str, place: Place) -> None:
    """Raise an `InputError` if a line looks like a row of a corpus.

    This is for input that is text only by default: a corpus would pass through with its slots unfilled.
    """
    for format, row in CORPUS_ROWS.items():
        if row.fullmatch(line):
            raise InputError(f"this looks like {format}. Use --format {format}, or --input-format txt for text.", place)
