"""The job of `check`, which looks at each line, or each cell of a table's column, on its own."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from typing import NamedTuple

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.rendering import json_line
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.messages.checking import Finding, corrected
from fstmorph.messages.message import Message
from fstmorph.pipeline.batches import results_or_errors
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format
from fstmorph.text.corpus.text_table import Row


class _Text(NamedTuple):
    message: Message
    row: Row | None = None


@frozen(kw_only=True)
class Checking(Job):
    """Lists the findings, or writes the text with their corrections.

    Attributes:
        fixes: Whether the output is the corrected text.
        format: The findings' format, if an option gives it.
        column: The name or number of a table's column with the text, if the user gave one.
    """

    fixes: bool = False
    format: str | None = None
    column: str | None = None

    def prepare(self) -> None:
        _ = self.model.parts.checker

    def formats(self, source: str, target: str) -> Formats:
        formats = Formats.for_text(source, target, self.column)
        is_json = not self.fixes and (self.format or Format.of(target)) == Format.JSONL
        return replace(formats, writes=Format.JSONL) if is_json else formats

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | None]:
        pieces = pieces_or_rows(feed, formats, self.keeps_going)
        for piece in pieces:
            if not self.fixes:
                feed.output_prefix = ""  # findings are no table, and take no byte-order mark
            yield piece

    def run(self, piece: Piece | RowPiece, tally: Tally) -> Iterator[str]:
        texts = list(self._texts(piece))
        messages = [text.message for text in texts if isinstance(text, _Text)]
        all_findings = iter(results_or_errors(self.model.parts.checker.findings, messages))
        for text in texts:
            if isinstance(text, Bad):
                yield self._passed(text, piece, tally)
                continue
            findings = next(all_findings)
            if isinstance(findings, InputError):
                as_it_came = piece.unchanged(text.row) if text.row and isinstance(piece, RowPiece) else None
                yield self._passed(Bad(as_it_came or text.message.written.text, findings), piece, tally)
                continue
            tally.counts["corrected" if self.fixes else "found"] += len(findings)
            if not self.fixes:
                yield _listed(findings, text.message.read.place, piece.formats)
            elif text.row and isinstance(piece, RowPiece):
                yield piece.with_text(text.row, corrected(text.message.written.text, findings))
            else:
                yield corrected(text.message.written.text, findings)

    def _passed(self, bad: Bad, piece: Piece | RowPiece, tally: Tally) -> str:
        passed = self.passed(bad, replace(piece.formats, writes=piece.formats.reads), tally)
        return passed if self.fixes else ""

    def _texts(self, piece: Piece | RowPiece) -> Iterator[_Text | Bad]:
        drafter = self.model.parts.drafter
        if isinstance(piece, Piece):
            yield from piece.sentences(
                self.encoding, lambda lines, place: _Text(drafter.finished_text(lines[0], place))
            )
            return
        for row in piece.rows(self.encoding):
            if isinstance(row, Bad):
                yield row
                continue
            try:
                yield _Text(drafter.finished_text(piece.layout.text_of(row), row.place), row)
            except InputError as error:
                yield placed(Bad(piece.unchanged(row), error), row.place)


def _listed(findings: Sequence[Finding], place: Place, formats: Formats) -> str:
    """Write the findings of one text, each on a line as editors know them from compilers, or as JSON."""
    if formats.writes == Format.JSONL:
        return "".join(json_line({"line": place.line, **asdict(finding)}) for finding in findings)
    where = f"{place.source}:{place.line}" if place.source else str(place.line)
    return "".join(f"{where}:{one.start + 1}: {one.text} -> {one.correction}. {one.reason}\n" for one in findings)
