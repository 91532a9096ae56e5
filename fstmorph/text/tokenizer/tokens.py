"""Tokens of running text, and sentences of them."""

from collections.abc import Iterable, Iterator
from itertools import accumulate, compress, count, pairwise
from operator import add
from typing import NamedTuple

from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import NO_TAG
from fstmorph.text.tokenizer.scanner import Kind


class Token(NamedTuple):
    """`words` is empty unless the token is several. `space` is the white space after it."""

    form: str
    start: int
    kind: Kind
    space: str
    words: tuple[str, ...] = ()


class Columns(NamedTuple):
    """Many tokens, field by field, which is several times faster than an object for each."""

    forms: list[str]
    starts: list[int]
    kinds: list[Kind]
    spaces: list[str]
    words: list[tuple[str, ...]]

    def part(self, start: int, stop: int | None) -> "Columns":
        return Columns._make(column[start:stop] for column in self)

    def plus(self, other: "Columns") -> "Columns":
        return Columns._make(map(add, self, other))

    def as_sentence(self, space_before: str = "", starts_paragraph: bool = False) -> Sentence:
        words: list[Word] = []
        multiword = []
        for form, start, space, parts in zip(self.forms, self.starts, self.spaces, self.words, strict=True):
            if parts:
                multiword.append(MultiwordToken(len(words), len(words) + len(parts), form))
                words += _words_of(form, start, space, parts)
            else:
                words.append(Word(form, "", NO_TAG, space, (), start, start + len(form)))
        return Sentence(tuple(words), space_before, tuple(multiword), typed=True, starts_paragraph=starts_paragraph)


class Passage(NamedTuple):
    """Whole sentences. `paragraphs` says of each whether it starts one."""

    tokens: Columns
    ends: list[int]
    paragraphs: list[bool]
    space_before: str

    def sentences(self) -> Iterator[Sentence]:
        for (start, stop), is_new in zip(pairwise([0, *self.ends]), self.paragraphs, strict=True):
            yield self.tokens.part(start, stop).as_sentence("" if start else self.space_before, is_new)

    def lines(self) -> str:
        """A sentence on each, with spaces between its words."""
        forms, words = list(self.tokens.forms), self.tokens.words
        for at in compress(count(), words):
            forms[at] = " ".join(words[at])
        return "".join([" ".join(forms[start:stop]) + "\n" for start, stop in pairwise([0, *self.ends])])


def _words_of(form: str, start: int, space: str, parts: tuple[str, ...]) -> Iterable[Word]:
    """Words that spell their token have offsets of their own, and others the whole token's."""
    is_spelled = "".join(parts) == form
    whole = [(start, start + len(form))] * len(parts)
    spans = pairwise(accumulate(map(len, parts), initial=start)) if is_spelled else whole
    spaces = [*["" if is_spelled else " "] * (len(parts) - 1), space]
    return (
        Word(own, space_after=after, start=left, end=right)
        for own, after, (left, right) in zip(parts, spaces, spans, strict=True)
    )
