"""The job of `reinflect`, which changes each line, or each cell of a table's column, on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_line


@dataclass(frozen=True, kw_only=True)
class Reinflecting(Job):
    """Makes the same changes in each text.

    Attributes:
        changes: Each names a word and its new features, as in `cat:Number=Plur`.
        column: The name or number of a table's column with the text, if the user gave one.
        is_one_text: Whether the input is an argument. Its lines are changed as one text, and a message names none.
    """

    changes: Sequence[str]
    column: str | None = None
    is_one_text: bool = False

    def prepare(self) -> None:
        _ = self.model.parts.reinflector

    def formats(self, source: str, target: str) -> Formats:
        return Formats.for_text(source, target, self.column)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | None]:
        return pieces_or_rows(feed, formats, self.keeps_going)

    def run(self, piece: Piece | RowPiece, tally: Tally) -> Iterator[str]:
        results = self._changed_rows(piece) if isinstance(piece, RowPiece) else self._changed_lines(piece)
        for result in results:
            yield self.passed(result, piece.formats, tally) if isinstance(result, Bad) else result

    def _changed_lines(self, piece: Piece) -> Iterator[str | Bad]:
        for number, line in enumerate(["".join(piece.lines)] if self.is_one_text else piece.lines, piece.number):
            place = Place(piece.name, number)
            try:
                check_line(line, place, self.encoding)
                yield self._changed(line)
            except InputError as error:
                yield Bad(line, error) if self.is_one_text else placed(Bad(line, error), place)

    def _changed_rows(self, piece: RowPiece) -> Iterator[str | Bad]:
        for row in piece.rows(self.encoding):
            if isinstance(row, Bad):
                yield row
                continue
            try:
                yield piece.with_text(row, self._changed(piece.layout.text_of(row)))
            except InputError as error:
                yield placed(Bad(piece.unchanged(row), error), row.place)

    def _changed(self, text: str) -> str:
        return self.model.reinflect(text, *self.changes) if text.strip() else text
