"""The job of `inflect --values`: one template, filled once for each row of a table or each line of JSON Lines."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple

from fstmorph.cli.jobs.answers import json_fields
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece, cut_into_pieces
from fstmorph.cli.jobs.rendering import json_line
from fstmorph.cli.jobs.settings import values_of
from fstmorph.cli.jobs.tables import RowPiece, rows_with_columns
from fstmorph.cli.jobs.tally import Tally
from fstmorph.context.batching import check_sentence
from fstmorph.messages.message import Message
from fstmorph.messages.typed import Draft
from fstmorph.messages.values import Typed, Values, with_declared_features
from fstmorph.pipeline.filling import Answer, answers
from fstmorph.pipeline.rendering import Renderer
from fstmorph.runtime.errors import NOWHERE, InputError, Place
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format
from fstmorph.text.corpus.text_table import Row
from fstmorph.text.corpus.value_table import column_key

NEW_COLUMN = "message"  # its name in a table that is written
SURROGATE = re.compile("[\ud800-\udfff]")


def values_in_row(cells: Mapping[str, str], names: Sequence[str]) -> dict[str, Any]:
    """Return the values with these names, from a row's cells by their headings. An empty cell is a missing value."""
    names_by_key = {column_key(name): name for name in names}
    flat: dict[str, Any] = {}
    for heading, cell in cells.items():
        column, dot, feature = heading.partition(".")
        if name := names_by_key.get(column_key(column)):
            if dot:
                flat[f"{name}.{feature.strip()}"] = cell.strip()
            else:
                flat[name] = Typed(cell.strip()) if cell.strip() else None
    return with_declared_features(flat)


class _Source(NamedTuple):
    """The values of one message, as they came."""

    fields: Mapping[str, Any]  # none for a title, a header or a blank line
    place: Place
    row: Row | None = None


@frozen(kw_only=True)
class FillingRows(Job):
    """Renders one template. Its other attributes are those of `Inflecting`."""

    template: str
    format: Format | None = None
    nbest: int | None = None
    settings: Sequence[str] = ()
    is_strict: bool = False

    @cached_property
    def _draft(self) -> Draft:
        return self.model.parts.drafter.draft(self.template, NOWHERE)

    @cached_property
    def _renderer(self) -> Renderer:
        return Renderer(self.model.parts, self._draft, self.is_strict)

    @cached_property
    def _settings(self) -> Values:
        return values_of(self.settings)

    @cached_property
    def _needed(self) -> list[str]:
        return [name for name in self._draft.names if name not in self._settings]

    def prepare(self) -> None:
        if not self._needed:
            raise InputError("the text takes no value from the rows. Name a column in it, as in {$user}.")
        self.model.parts.binder.refuse_mistyped_values(self._draft, self._settings)
        _ = self.model.parts.composer

    def formats(self, source: str, target: str) -> Formats:
        writes = (
            self.format or (Format.TSV if Format.of_input(target) == Format.TSV else Format.of(target)) or Format.TXT
        )
        if writes == Format.CONLLU or writes.is_stream or (self.nbest and writes == Format.TSV):
            raise InputError("messages are written as txt, as jsonl or, without --nbest, into their table.")
        return replace(Formats.for_text(source, target, column=None), reads=Format.TXT, writes=writes)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | None]:
        """Read JSON Lines if the input is named so or starts as an object does, and else a table with a header."""
        blocks = feed.blocks(self.keeps_going)
        opening = []
        for block in filter(None, blocks):
            opening.append(block)
            if block.strip():
                break
        start = "".join(opening).lstrip()
        blocks = chain(opening, blocks)
        if start.startswith("["):
            raise InputError("this is one JSON list. Give JSON Lines, with an object on each line.", Place(feed.name))
        if not (start.startswith("{") or Format.of(feed.name) == Format.JSONL):
            return rows_with_columns(blocks, feed, formats, self._needed)
        if formats.writes == Format.TSV:
            raise InputError(
                "JSON Lines have no table to write the messages into. Write txt or jsonl.", Place(feed.name)
            )
        return cut_into_pieces(blocks, Piece(feed.name, 1, [], formats), self.keeps_going)

    def run(self, piece: Piece | RowPiece, tally: Tally) -> Iterator[str]:
        sources = list(self._sources(piece))
        rows = [self._values(source) if isinstance(source, _Source) and source.fields else None for source in sources]
        asked = [row for row in rows if isinstance(row, dict)]
        is_plain = not self.nbest and piece.formats.writes != Format.JSONL
        answered = self._renderer.texts(asked) if is_plain else self._answers(asked)
        for source, row in zip(sources, rows, strict=True):
            answer = next(answered) if isinstance(row, dict) else row
            if isinstance(source, Bad):
                yield self._failed(piece, _Source({}, source.error.place), source.error, tally)
            elif isinstance(answer, InputError):
                # The place in the template shows in the excerpt, and the row's is the one to look up.
                place = replace(answer.place, source=source.place.source, line=source.place.line)
                error = InputError(answer.problem + place.excerpt(), source.place)
                yield self._failed(piece, source, error, tally)
            elif answer is not None:
                yield self._written(piece, source, answer)
            elif source.row and isinstance(piece, RowPiece) and piece.formats.writes == Format.TSV:
                is_header = source.place.line == piece.layout.top
                yield piece.with_new_cell(source.row, NEW_COLUMN) if is_header else source.row.source

    def _sources(self, piece: Piece | RowPiece) -> Iterator[_Source | Bad]:
        if isinstance(piece, Piece):
            yield from piece.sentences(self.encoding, _read_object)
            return
        for row in piece.rows(self.encoding):
            if isinstance(row, Bad):
                yield row
            else:
                cells = row.cells + [""] * (len(piece.layout.header) - len(row.cells))
                yield _Source(
                    dict(zip(piece.layout.header, cells, strict=False)) if row.has_text else {}, row.place, row
                )

    def _values(self, source: _Source) -> dict[str, Any] | InputError:
        try:
            given = values_in_row(source.fields, self._needed) if source.row else with_declared_features(source.fields)
            self.model.parts.binder.refuse_mistyped_values(self._draft, source.fields)
        except InputError as error:
            return error
        return {**given, **self._settings}

    def _answers(self, rows: Sequence[Values]) -> Iterator[Answer | InputError]:
        """Yield each row's lattice and hypotheses, for output that has more than the text."""
        messages = list(map(self._message, rows))
        asked = [message for message in messages if isinstance(message, Message)]
        answered = answers(self.model.parts, asked, self.nbest, self.is_strict)
        return (next(answered) if isinstance(message, Message) else message for message in messages)

    def _message(self, values: Values) -> Message | InputError:
        try:
            message = self.model.parts.binder.bound(self._draft, values)
            check_sentence(message.read)
        except InputError as error:
            return error
        return message

    def _written(self, piece: Piece | RowPiece, source: _Source, answer: str | Answer) -> str:
        if isinstance(answer, str):
            if source.row and isinstance(piece, RowPiece) and piece.formats.writes == Format.TSV:
                return piece.with_new_cell(source.row, answer)
            return answer + "\n"
        if piece.formats.writes != Format.JSONL:
            return "".join(f"{one.probability:.4g}\t{one.text}\n" for one in answer.hypotheses) + "\n"
        fields = json_fields(answer.hypotheses[0].text, answer.hypotheses[0])
        if self.nbest:
            fields["nbest"] = [json_fields(hypothesis.text, hypothesis) for hypothesis in answer.hypotheses]
        return json_line({**fields, "row": source.fields})

    def _failed(self, piece: Piece | RowPiece, source: _Source, error: InputError, tally: Tally) -> str:
        """Raise a bad row's error or, if the job keeps going, count it and return an empty message in its place."""
        if not self.keeps_going:
            raise error
        tally.add_empty_message(error)
        if piece.formats.writes == Format.JSONL:
            return json_line({"text": "", "error": error.problem, "row": source.fields})
        if source.row and isinstance(piece, RowPiece) and piece.formats.writes == Format.TSV:
            return piece.with_new_cell(source.row, "")
        return "\n"


def _read_object(lines: list[str], place: Place) -> _Source:
    """Read one line of JSON Lines. A number keeps its digits, since `1.50` isn't written as `1.5` is."""
    [line] = lines
    if not line.strip():
        return _Source({}, place)
    try:
        fields = json.loads(line, parse_float=Decimal)
    except (ValueError, RecursionError):
        fields = None
    if not (fields and isinstance(fields, dict)) or SURROGATE.search(
        json.dumps(fields, ensure_ascii=False, default=str)
    ):
        raise InputError('this isn\'t a JSON object with values. Put one on each line, as in {"n": 3}.', place)
    return _Source(fields, place)
