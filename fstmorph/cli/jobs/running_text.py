"""Cutting running text into pieces for `tokenize` and `analyze`.

A sentence may be wrapped over lines, so only the tokenizer knows where one ends. The pieces are therefore tokens, not
lines, and the text is tokenized before it goes to a worker.
"""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed, line_ends, lines_of
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_encoding, has_bad_bytes
from fstmorph.text.corpus.text import refuse_columns
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.tokens import Passage

PATIENCE = 0.2  # seconds that a line waits for the next, which may go on with its sentence


class TextPiece(NamedTuple):
    """Some whole sentences of running text, tokenized.

    Attributes:
        passage: Their tokens.
        number: The number of the first sentence, counted from 1.
        formats: What the job reads and writes.
        tally: The bad lines that were let through since the piece before.
    """

    passage: Passage
    number: int
    formats: Formats
    tally: Tally


def text_pieces(
    feed: Feed, formats: Formats, tokenizer: Tokenizer, by_line: bool, is_lenient: bool
) -> Iterator[TextPiece | None]:
    """Yield the text in tokenized pieces, and None where it pauses. With `is_lenient`, bad lines are only counted."""
    text = _CheckedText(feed, formats, is_lenient)
    number = 1
    for passage in tokenizer.passages(text, by_line):
        if passage is None:
            yield None
        else:
            yield TextPiece(passage, number, formats, text.take_tally())
            number += len(passage.ends)


class _CheckedText:
    """The input's text, checked for bad bytes and for rows of a corpus. It comes in stretches that may end mid-line."""

    def __init__(self, feed: Feed, formats: Formats, is_lenient: bool) -> None:
        self._feed = feed
        self._refuses_columns = formats.assumed_text
        self._is_lenient = is_lenient
        self._tally = Tally()
        self._line_number = 1  # of the line that the next stretch starts in
        self._last_character = "\n"
        self._last_bad_line = 0  # a line that spans stretches is counted once

    def __iter__(self) -> Iterator[str | None]:
        """Yield the stretches, and None for a pause at the end of a line."""
        try:
            for text in self._feed.texts(PATIENCE):
                if text:
                    yield from self._checked(text)
                elif text is None and self._is_at_line_start:
                    yield None
        except InputError:
            yield None  # so that the sentences before the error are finished
            raise

    def take_tally(self) -> Tally:
        """Return the tally of the bad lines since the last call."""
        tally = self._tally
        self._tally = Tally()
        return tally

    @property
    def _is_at_line_start(self) -> bool:
        return self._last_character in "\r\n"

    def _checked(self, text: str) -> Iterator[str]:
        """Yield a stretch whole or, if it may have a bad line, line by line up to that."""
        if self._last_character == "\r" and text[0] == "\n":
            self._line_number -= 1  # the two halves of one line end
        if "\t" in text or has_bad_bytes(text):
            for index, line in enumerate(lines_of(text)):
                self._check_line(line, self._line_number + index, has_start=index > 0 or self._is_at_line_start)
                yield line
        else:
            yield text
        self._line_number += line_ends(text)
        self._last_character = text[-1]

    def _check_line(self, line: str, number: int, has_start: bool) -> None:
        """Refuse or count a bad line. Without `has_start`, this is the rest of a line from the stretch before."""
        place = Place(self._feed.name, number)
        try:
            check_encoding(line, place, self._feed.encoding)
            if self._refuses_columns and has_start:
                refuse_columns(line, place)
        except InputError as error:
            if not self._is_lenient:
                raise
            if number != self._last_bad_line:
                self._tally.add(Tally(Counter(passed=1), problems=[str(error)]))
            self._last_bad_line = number
