"""Tokenizing text that comes in pieces, in bounded memory.

Two things must wait for the next piece: the last characters, which may be the start of a longer token, and the
tokens of the last sentence, whose end depends on what follows.
"""

from typing import NamedTuple

from fstmorph.runtime.kernels import Ints
from fstmorph.runtime.limits import MAX_TOKEN_CHARACTERS
from fstmorph.text.tokenizer.spans import NO_TOKENS, Passage, Spans
from fstmorph.text.tokenizer.splitting import PARAGRAPH, Ends, Progress, Splitter, gap_of

UNSETTLED_TAIL = 64  # the last characters of a piece, which always wait; a safe margin over the longest lookahead


class SettledTokens(NamedTuple):
    """Tokens that no further text can change. There may be none."""

    space_before: str
    tokens: Spans
    is_last: bool  # whether the text ends or pauses after them


def settled_length(text: str, token_starts: Ints) -> int:
    """Return how much of an unfinished text is tokenized for good.

    That is up to a space well before its end, or else to a token's start. If neither lies within the length of the
    longest token, it is all of the text, and the last token is cut there.
    """
    latest = len(text) - UNSETTLED_TAIL
    candidates = range(latest, max(0, latest - MAX_TOKEN_CHARACTERS), -1)
    for position in candidates:
        if text[position].isspace():
            return position
    for start in reversed(token_starts.tolist()):
        if start in candidates:
            return int(start)
    return len(text)


class SentenceBuffer:
    """Holds the tokens of the open sentence until its end is known. With `by_line`, any line break ends it."""

    def __init__(self, splitter: Splitter, by_line: bool) -> None:
        self._splitter = splitter
        self._by_line = by_line
        self._progress = Progress()
        self._tokens = NO_TOKENS
        self._loose_spaces: list[str] = []  # white space that has come since the last token
        self._space_before = ""  # before the open sentence, if no earlier sentence could take it
        self._gap_before = ""  # all that parts the open sentence from the one before, even across a pause

    def add(self, settled: SettledTokens) -> Passage | None:
        """Take more tokens, and return the sentences that they complete, if any."""
        self._loose_spaces.append(settled.space_before)
        closes_sentence = settled.is_last and len(self._tokens.rows)
        if not (len(settled.tokens.rows) or closes_sentence):
            return None
        self._append(settled.tokens)
        ends = self._splitter.ends(self._tokens, self._progress, settled.is_last, self._by_line)
        return self._take_passage(ends) if ends.counts else None

    def _append(self, tokens: Spans) -> None:
        """Add the loose white space, and then the tokens, to the open sentence."""
        space = "".join(self._loose_spaces)
        self._loose_spaces = []
        if len(self._tokens.rows):
            self._tokens = self._tokens.followed_by(space, tokens)
            return
        self._tokens = tokens
        self._space_before = space
        self._progress.line_start = tokens.offset - len(space)
        if self._gap_before:
            self._gap_before += space

    def _take_passage(self, ends: Ends) -> Passage:
        """Remove the sentences that end there, and return them."""
        stop = ends.counts[-1]
        starts_paragraph = [gap_of(self._gap_before) == PARAGRAPH, *ends.end_paragraphs[:-1]]
        passage = Passage(self._tokens.part(0, stop), ends.counts, starts_paragraph, self._space_before)
        self._gap_before = self._tokens.space_after(stop - 1)
        self._tokens = self._tokens.part(stop, len(self._tokens.rows))
        self._space_before = ""
        return passage
