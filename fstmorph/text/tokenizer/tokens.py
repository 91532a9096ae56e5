"""Tokens of running text, one at a time and in bulk, and how they become sentences."""

from itertools import accumulate, pairwise
from typing import NamedTuple

from fstmorph.text.sentence import MultiwordToken, Sentence, Word
from fstmorph.text.tags import NO_TAG
from fstmorph.text.tokenizer.scanner import Kind


class Token(NamedTuple):
    """A token of running text.

    Attributes:
        form: The token as written.
        start: The offset of its first character in the text.
        kind: What it is to its sentence, such as a stop or an abbreviation.
        space: The white space after it.
        words: Its words if it has several, as `del` has `di` and `il`. Otherwise this is empty.
    """

    form: str
    start: int
    kind: Kind
    space: str
    words: tuple[str, ...] = ()

    @property
    def span(self) -> tuple[int, int]:
        """The token's start and stop in the text."""
        return self.start, self.start + len(self.form)


class Columns(NamedTuple):
    """Many tokens, with a list for each field of `Token`. That is several times faster than an object for each."""

    forms: list[str]
    starts: list[int]
    kinds: list[Kind]
    spaces: list[str]
    words: list[tuple[str, ...]]

    def part(self, start: int, stop: int) -> "Columns":
        """Return a slice of the tokens."""
        return Columns._make(column[start:stop] for column in self)

    def as_sentence(self, space_before: str = "", starts_paragraph: bool = False) -> Sentence:
        """Return the tokens as one typed sentence, whose words have their offsets."""
        words: list[Word] = []
        multiword_tokens = []
        for form, start, space, parts in zip(self.forms, self.starts, self.spaces, self.words, strict=True):
            if parts:
                multiword_tokens.append(MultiwordToken(len(words), len(words) + len(parts), form))
                words += _words_of_multiword_token(form, start, space, parts)
            else:
                words.append(Word(form, "", NO_TAG, space, (), start, start + len(form)))  # by position, for speed
        return Sentence(
            tuple(words), space_before, tuple(multiword_tokens), typed=True, starts_paragraph=starts_paragraph
        )


def _words_of_multiword_token(form: str, start: int, space: str, parts: tuple[str, ...]) -> list[Word]:
    """Return a token's words. If they spell it, each has its own offsets, and otherwise each has the token's."""
    if "".join(parts) == form:
        spans = list(pairwise(accumulate(map(len, parts), initial=start)))
        space_between = ""
    else:
        spans = [(start, start + len(form))] * len(parts)
        space_between = " "
    spaces = [space_between] * (len(parts) - 1) + [space]
    return [
        Word(part, space_after=space_after, start=word_start, end=word_end)
        for part, space_after, (word_start, word_end) in zip(parts, spaces, spans, strict=True)
    ]
