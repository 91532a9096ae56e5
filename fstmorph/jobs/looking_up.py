"""`lookup` and `reinflect`, which answer line by line."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from fstmorph.caching import Memo
from fstmorph.errors import InputError, Place
from fstmorph.files import check_line
from fstmorph.jobs.job import Job, placed
from fstmorph.jobs.pieces import Bad, Piece
from fstmorph.jobs.tally import Tally
from fstmorph.limits import MAX_WORD_CHARACTERS
from fstmorph.morphology.listing import Listing

CACHED_CHARACTERS, ENTRY_CHARACTERS = 12_000_000, 150  # what an entry takes beside its text


@dataclass(frozen=True, kw_only=True)
class LookingUp(Job):
    generates: bool = False
    guesses: bool = True
    with_weights: bool = False

    @cached_property
    def _answers(self) -> Memo[str, str]:
        listing = Listing(self.model.morphology, self.generates, self.guesses, self.with_weights)
        return Memo(lambda lines: listing.of(list(map(str.strip, lines))), CACHED_CHARACTERS, _size)

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        start = 0
        if max(map(len, piece.lines)) > MAX_WORD_CHARACTERS or not piece.is_clean():
            for at, line in enumerate(piece.lines):
                try:
                    check_line(line, place := Place(piece.name, piece.number + at), self.encoding)
                    self.model.checked(line.strip(), place)
                except InputError as error:
                    yield "".join(self._answers.all(piece.lines[start:at]))
                    yield self.passed(Bad(f"{line.strip()}\t+?\n\n", error), piece, tally)
                    start = at + 1
        yield "".join(self._answers.all(piece.lines[start:]))


def _size(entries: Mapping[str, str]) -> int:
    return ENTRY_CHARACTERS * len(entries) + sum(map(len, entries.values()))


@dataclass(frozen=True, kw_only=True)
class Reinflecting(Job):
    changes: Sequence[str]
    names_lines: bool = True

    def prepare(self) -> None:
        _ = self.model.analyzer

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        for number, line in enumerate(piece.lines, piece.number):
            try:
                check_line(line, Place(piece.name, number), self.encoding)
                changed = self.model.reinflect(line, *self.changes) if line.strip() else line
            except InputError as error:
                bad = Bad(line, error)
                changed = self.passed(placed(bad, Place(piece.name, number)) if self.names_lines else bad, piece, tally)
            yield changed
