"""The job of `lookup`. Its pieces stay whole texts, since a string for each line would cost more than looking it up."""

import threading
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed, line_ends
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad
from fstmorph.cli.jobs.tally import Tally
from fstmorph.morphology.listing import Listing
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line, has_bad_bytes, lines_of
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_WORD_CHARACTERS
from fstmorph.runtime.texts import LineCache

PIECE_CHARACTERS = 60_000  # about 10,000 words, as in the pieces of other jobs
# A learned guesser's answers are a hundred times their queries' size, and large ones leave holes in the heap.
GUESSED_PIECE_CHARACTERS = 12_000


class Lines(NamedTuple):
    """Whole lines of queries as one text, with the place of the first."""

    text: str
    start: Place


class _ThreadCache(threading.local):
    """A cache of answers for each thread, since threads can't share one, and a cluster's worker may have several."""

    def __init__(self, listing: Listing) -> None:
        self.lines = LineCache(listing.of)


@frozen(kw_only=True)
class LookingUp(Job):
    """Looks up the query on each line.

    Attributes:
        generates: Whether the queries are analyses, and not words.
        guesses: Whether to guess where the lexicon has no answer.
        with_weights: Whether each answer comes with its cost and its source.
    """

    generates: bool = False
    guesses: bool = True
    with_weights: bool = False

    @cached_property
    def _cache(self) -> _ThreadCache:
        return _ThreadCache(Listing(self.model.morphology, self.generates, self.guesses, self.with_weights))

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Lines | None]:
        size = GUESSED_PIECE_CHARACTERS if self.model.morphology.has_learned_guesser else PIECE_CHARACTERS
        pending = ""
        line_number = 1
        try:
            for block in feed.blocks(self.keeps_going):
                pending += block or ""
                is_pause = block is None
                while pending and (is_pause or len(pending) >= size):
                    length = _piece_length(pending, size)
                    text = pending[:length]
                    pending = pending[length:]
                    yield Lines(text, Place(feed.name, line_number))
                    line_number += line_ends(text)
                if is_pause:
                    yield None
        except InputError:  # what came whole before a broken end is still answered
            yield Lines(pending, Place(feed.name, line_number))
            raise
        yield Lines(pending, Place(feed.name, line_number))

    def run(self, piece: Lines, tally: Tally) -> Iterator[str | bytes]:
        if len(piece.text) <= MAX_LINE_CHARACTERS and not has_bad_bytes(piece.text):
            answers = self._cache.lines.answers(piece.text, MAX_WORD_CHARACTERS)
            if answers is not None:
                yield answers
                return
        yield from self._run_checking_each_line(piece, tally)

    def _run_checking_each_line(self, piece: Lines, tally: Tally) -> Iterator[str | bytes]:
        """Answer a piece that may have bad lines. Each of those is a miss."""
        good_lines: list[str] = []  # since the last bad one
        for line_number, line in enumerate(lines_of(piece.text), piece.start.line):
            place = Place(piece.start.source, line_number)
            try:
                check_line(line, place, self.encoding)
                self.model.checked(line.strip(), place)
            except InputError as error:
                yield self._answers(good_lines)
                yield self.passed(Bad(f"{line.strip()}\t+?\n\n", error), Formats(), tally)
                good_lines = []
            else:
                good_lines.append(line)
        yield self._answers(good_lines)

    def _answers(self, checked_lines: list[str]) -> bytes:
        text = "".join(checked_lines)
        return self._cache.lines.answers(text, longest=len(text)) or b""


def _piece_length(text: str, size: int) -> int:
    """Return the length of the text up to its first line feed past `size`, or its whole length if there is none."""
    line_feed = text.find("\n", size)
    return len(text) if line_feed < 0 else line_feed + 1
