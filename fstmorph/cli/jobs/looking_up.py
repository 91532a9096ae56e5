"""`lookup`. Its pieces stay whole texts, since a string for each line would cost more than looking it up."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed, line_ends, lines_of
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad
from fstmorph.cli.jobs.tally import Tally
from fstmorph.morphology.listing import Listing
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line, has_bad_bytes
from fstmorph.runtime.limits import MAX_LINE_CHARACTERS, MAX_WORD_CHARACTERS
from fstmorph.runtime.texts import LineCache

# A learned guesser's answers are a hundred times their queries' size, and large ones leave holes in the heap.
PIECE_CHARACTERS, GUESSED_CHARACTERS = 60_000, 12_000


class Lines(NamedTuple):
    text: str
    start: Place


@dataclass(frozen=True, kw_only=True)
class LookingUp(Job):
    generates: bool = False
    guesses: bool = True
    with_weights: bool = False

    @cached_property
    def _listing(self) -> Listing:
        return Listing(self.model.morphology, self.generates, self.guesses, self.with_weights)

    @cached_property
    def _caches(self) -> threading.local:
        return threading.local()

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Lines | None]:
        text, number = "", 1
        size = GUESSED_CHARACTERS if self.model.morphology.has_learned_guesser else PIECE_CHARACTERS
        try:
            for block in feed.blocks(self.keeps_going):
                text += block or ""
                while text and (block is None or len(text) >= size):
                    cut = text.find("\n", size) + 1 or len(text)
                    yield Lines(text[:cut], Place(feed.name, number))
                    text, number = text[cut:], number + line_ends(text[:cut])
                if block is None:
                    yield None
        except InputError:  # what came whole before a broken end is still answered
            yield Lines(text, Place(feed.name, number))
            raise
        yield Lines(text, Place(feed.name, number))

    def run(self, piece: Lines, tally: Tally) -> Iterator[str]:
        (text, place), own = piece, vars(self._caches)
        cache = own.get("cache") or own.setdefault("cache", LineCache(self._listing.of))
        is_clean = len(text) <= MAX_LINE_CHARACTERS and not has_bad_bytes(text)
        if is_clean and (answers := cache.answers(text, MAX_WORD_CHARACTERS)) is not None:
            yield answers
            return
        lines, start = lines_of(text), 0
        for at, line in enumerate(lines):
            try:
                check_line(line, here := Place(place.source, place.line + at), self.encoding)
                self.model.checked(line.strip(), here)
            except InputError as error:
                yield cache.answers("".join(lines[start:at]), len(text)) or ""
                yield self.passed(Bad(f"{line.strip()}\t+?\n\n", error), Formats(), tally)
                start = at + 1
        yield cache.answers("".join(lines[start:]), len(text)) or ""
