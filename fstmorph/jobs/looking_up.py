"""`lookup`. Its pieces stay whole texts, since a string for each line would cost more than looking it up."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.caching import Memo
from fstmorph.errors import InputError, Place
from fstmorph.files import check_line, has_bad_bytes
from fstmorph.jobs.feed import Feed, line_ends, lines_of
from fstmorph.jobs.formats import Formats
from fstmorph.jobs.job import Job
from fstmorph.jobs.pieces import Bad
from fstmorph.jobs.tally import Tally
from fstmorph.kernels import Ints, as_text
from fstmorph.limits import MAX_LINE_CHARACTERS, MAX_WORD_CHARACTERS
from fstmorph.morphology.listing import Listing
from fstmorph.texts import Texts

CACHED_CHARACTERS, ENTRY_CHARACTERS = 8_000_000, 150  # what an entry takes beside its text
PIECE_CHARACTERS = 120_000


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
    def _others(self) -> Memo[str, str]:
        return Memo(self._listing.of, CACHED_CHARACTERS, _size)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Lines | None]:
        text, number = "", 1
        try:
            for block in feed.blocks(self.keeps_going):
                text += block or ""
                if text and (block is None or len(text) >= PIECE_CHARACTERS):
                    yield Lines(text, Place(feed.name, number))
                    text, number = "", number + line_ends(text)
                if block is None:
                    yield None
        except InputError:  # what came whole before a broken end is still answered
            yield Lines(text, Place(feed.name, number))
            raise
        yield Lines(text, Place(feed.name, number))

    def run(self, piece: Lines, tally: Tally) -> Iterator[str]:
        (text, place), (queries, rows) = piece, Texts.of_lines(piece.text)
        is_short = queries.sizes.max(initial=0) <= MAX_WORD_CHARACTERS and len(text) <= MAX_LINE_CHARACTERS
        if is_short and not has_bad_bytes(text):
            yield self._answers(queries, rows)
            return
        lines, start = lines_of(text), 0
        for at, line in enumerate(lines):
            try:
                check_line(line, here := Place(place.source, place.line + at), self.encoding)
                self.model.checked(line.strip(), here)
            except InputError as error:
                yield self._answers(*Texts.of_lines("".join(lines[start:at])))
                yield self.passed(Bad(f"{line.strip()}\t+?\n\n", error), Formats(), tally)
                start = at + 1
        yield self._answers(*Texts.of_lines("".join(lines[start:])))

    def _answers(self, queries: Texts, rows: Ints) -> str:
        answers = self._listing.at_once(queries)
        places, left = np.arange(len(queries.sizes)), np.flatnonzero(answers.sizes == 0)
        if len(left):
            places[left] = len(places) + np.arange(len(left))
            answers = answers.plus(Texts.of(self._others.all(queries.take(left).strings())))
        return as_text(answers.take(places[rows]).points)


def _size(entries: Mapping[str, str]) -> int:
    return ENTRY_CHARACTERS * len(entries) + sum(map(len, entries.values()))
