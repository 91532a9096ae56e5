"""A line of a lexd file, as a row of tokens."""

from typing import NamedTuple

import regex

from fstmorph.grammar.source import SourceText
from fstmorph.runtime.errors import GrammarError, Place

SPACE = " "  # the token for any run of white space
BLANK = r"[^\S\x85\xa0\u2007\u202f]"  # as in lexd, a no-break space is a letter
WORD_PART = rf"(?:(?:(?!{BLANK})[^#\\])++|\\.)"
CONTENT = regex.compile(rf"{BLANK}*+(?P<content>(?:{BLANK}*+{WORD_PART})*+)(?P<backslash>{BLANK}*\\$)?")
# A symbol is a letter with its marks. A mark after a space, a colon or a backslash starts a symbol of its own.
TOKEN = regex.compile(rf"{BLANK}+|:|\\\X|\X")
PLAIN_WORD = r"[!-\[\]-~\xa1-\u02ff\u0370-\u0482\u048a-\u052f]+"  # Latin, Greek or Cyrillic, with no mark or backslash
PLAIN = regex.compile(rf"{PLAIN_WORD}(?: {PLAIN_WORD})*")
IS_BLANK = regex.compile(BLANK).match


class LineStart(NamedTuple):
    """Where a line's first token is."""

    source: SourceText
    offset: int

    def place(self) -> Place:
        return self.source.place(self.offset)


class Line:
    """The tokens of a line, without its comment and the spaces around it, and a position among them.

    Attributes:
        text: The tokens, joined.
    """

    def __init__(self, source: SourceText, offset: int, text: str) -> None:
        match = CONTENT.match(text)
        assert match is not None, "the pattern also matches the empty string"
        if match["backslash"]:
            problem = "this backslash escapes nothing. Write \\\\ for the character."
            raise GrammarError(problem, source.place(offset + match.end() - 1))
        self.start = LineStart(source, offset + match.start("content"))
        self.text: str = match["content"]
        self.position = 0
        if PLAIN.fullmatch(self.text):  # as most lines are: each character is a token
            self._written = self.tokens = list(self.text)
        else:
            self._written = TOKEN.findall(self.text)
            self.tokens = [SPACE if IS_BLANK(token) else token for token in self._written]
            self.text = "".join(self.tokens)

    @property
    def next(self) -> str:
        """The token that comes next, or "" at the end."""
        return self.tokens[self.position] if self.position < len(self.tokens) else ""

    def takes(self, sign: str) -> bool:
        """Go past this sign if it comes next, and say whether it did."""
        is_next = self.next == sign
        self.position += is_next
        return is_next

    def take_until(self, signs: frozenset[str]) -> str:
        """Go on to the next of these signs, or to the end, and return the text that was passed."""
        start = self.position
        while self.next and self.next not in signs:
            self.position += 1
        return "".join(self.tokens[start : self.position])

    def place(self, position: int | None = None) -> Place:
        """Return the place of a token, by default the next."""
        before = self._written[: self.position if position is None else position]
        return self.start.source.place(self.start.offset + sum(map(len, before)))

    def error(self, problem: str, position: int | None = None) -> GrammarError:
        return GrammarError(problem, self.place(position))
