"""Tokenizing text that comes in pieces, in bounded memory.

Two things must wait for the next piece: the last characters, which may be the start of a longer token, and the
tokens of the last sentence, whose end depends on what follows.
"""

from collections.abc import Sequence
from typing import NamedTuple

from fstmorph.runtime.limits import MAX_TOKEN_CHARACTERS
from fstmorph.text.tokenizer.splitting import PARAGRAPH, Progress, Splitter, gap_of
from fstmorph.text.tokenizer.tokens import Columns, Passage

UNSETTLED_TAIL = 64  # the last characters of a piece, which always wait; a safe margin over the longest lookahead


class SettledTokens(NamedTuple):
    """Tokens that no further text can change. There may be none."""

    space_before: str
    tokens: Columns
    is_last: bool  # whether the text ends or pauses after them


def settled_length(text: str, token_starts: Sequence[int], offset: int) -> int:
    """Return how much of an unfinished text is tokenized for good.

    That is up to a space well before its end, or else to a token's start. If neither lies within the length of the
    longest token, it is all of the text, and the last token is cut there.

    Args:
        text: What has come since the last settled token.
        token_starts: Where its tokens start, counted from the start of all text.
        offset: Where `text` starts, counted in the same way.
    """
    latest = len(text) - UNSETTLED_TAIL
    candidates = range(latest, max(0, latest - MAX_TOKEN_CHARACTERS), -1)
    for position in candidates:
        if text[position].isspace():
            return position
    for start in reversed(token_starts):
        if start - offset in candidates:
            return start - offset
    return len(text)


class SentenceBuffer:
    """Holds the tokens of the open sentence until its end is known. With `by_line`, any line break ends it."""

    def __init__(self, splitter: Splitter, by_line: bool) -> None:
        self._splitter = splitter
        self._by_line = by_line
        self._progress = Progress()
        self._tokens = Columns([], [], [], [], [])
        self._loose_spaces: list[str] = []  # white space that has come since the last token
        self._space_before = ""  # before the open sentence, if no earlier sentence could take it
        self._gap_before = ""  # all that parts the open sentence from the one before, even across a pause

    def add(self, settled: SettledTokens) -> Passage | None:
        """Take more tokens, and return the sentences that they complete, if any."""
        self._loose_spaces.append(settled.space_before)
        closes_sentence = settled.is_last and bool(self._tokens.forms)
        if not (settled.tokens.forms or closes_sentence):
            return None
        self._append(settled.tokens)
        ends = self._splitter.ends(self._tokens, self._progress, settled.is_last, self._by_line)
        return self._take_passage(ends) if ends else None

    def _append(self, tokens: Columns) -> None:
        """Add the loose white space, and then the tokens, to the open sentence."""
        space = "".join(self._loose_spaces)
        self._loose_spaces = []
        if self._tokens.forms:
            self._tokens.spaces[-1] += space
        else:
            self._space_before = space
            self._progress.line_start = tokens.starts[0] - len(space)
            if self._gap_before:
                self._gap_before += space
        self._tokens = self._tokens.followed_by(tokens)

    def _take_passage(self, ends: list[int]) -> Passage:
        """Remove the sentences that end at these indices, and return them."""
        gaps_after = [self._tokens.spaces[end - 1] for end in ends]
        gaps_before = [self._gap_before, *gaps_after[:-1]]
        # Most gaps are one space, which needs no closer look.
        starts_paragraph = [gap != " " and gap_of(gap) == PARAGRAPH for gap in gaps_before]
        passage = Passage(self._tokens.part(0, ends[-1]), ends, starts_paragraph, self._space_before)
        self._tokens = self._tokens.part(ends[-1], None)
        self._space_before = ""
        self._gap_before = gaps_after[-1]
        return passage
