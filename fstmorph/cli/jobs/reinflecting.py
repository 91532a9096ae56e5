"""The job of `reinflect`, which changes each line on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line


@dataclass(frozen=True, kw_only=True)
class Reinflecting(Job):
    """Makes the same changes in each line.

    Attributes:
        changes: Each names a word and its new features, as in `cat:Number=Plur`.
        names_lines: Whether a message gives the line's number, which text from an argument has no need of.
    """

    changes: Sequence[str]
    names_lines: bool = True

    def prepare(self) -> None:
        _ = self.model.parts.analyzer

    def run(self, piece: Piece, tally: Tally) -> Iterator[str]:
        for number, line in enumerate(piece.lines, piece.number):
            place = Place(piece.name, number)
            try:
                check_line(line, place, self.encoding)
                changed = self.model.reinflect(line, *self.changes) if line.strip() else line
            except InputError as error:
                bad = Bad(line, error)
                changed = self.passed(placed(bad, place) if self.names_lines else bad, piece.formats, tally)
            yield changed
