"""The job of `reinflect`, which changes each line, or each cell of a table's column, on its own."""

from collections.abc import Iterator, Sequence
from functools import partial

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.pipeline import revising
from fstmorph.pipeline.batches import results_or_errors
from fstmorph.runtime.errors import InputError, Place, value_or_error
from fstmorph.runtime.files import check_line
from fstmorph.runtime.frozen import frozen


@frozen(kw_only=True)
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
        lines = ["".join(piece.lines)] if self.is_one_text else piece.lines
        places = [Place(piece.name, piece.number + index) for index in range(len(lines))]
        texts = [value_or_error(self._checked, line, place) for line, place in zip(lines, places, strict=True)]
        changed = self._changed([text for text in texts if isinstance(text, str)])
        for line, place, text in zip(lines, places, texts, strict=True):
            result = next(changed) if isinstance(text, str) else text
            if isinstance(result, InputError):
                yield Bad(line, result) if self.is_one_text else placed(Bad(line, result), place)
            else:
                yield result

    def _checked(self, line: str, place: Place) -> str:
        check_line(line, place, self.encoding)
        return line

    def _changed_rows(self, piece: RowPiece) -> Iterator[str | Bad]:
        rows = list(piece.rows(self.encoding))
        changed = self._changed([piece.layout.text_of(row) for row in rows if not isinstance(row, Bad)])
        for row in rows:
            if isinstance(row, Bad):
                yield row
            elif isinstance(result := next(changed), InputError):
                yield placed(Bad(piece.unchanged(row), result), row.place)
            else:
                yield piece.with_text(row, result)

    def _changed(self, texts: Sequence[str]) -> Iterator[str | InputError]:
        """Yield each text after the changes, or else its error. A blank one stays as it is."""
        change = partial(revising.changed, self.model.parts, self.changes)
        changed = iter(results_or_errors(change, [text for text in texts if text.strip()]))
        return (next(changed) if text.strip() else text for text in texts)
