"""The job of `inflect`: filling the slots of each sentence."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from fstmorph.cli.jobs.answers import AnswerWriter, Question
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.rendering import passed_with_id
from fstmorph.cli.jobs.settings import values_of
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.context.batching import check_sentence
from fstmorph.messages.message import Message
from fstmorph.messages.values import Values
from fstmorph.pipeline.filling import answers
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format
from fstmorph.text.corpus.text import passages, refuse_columns
from fstmorph.text.corpus.text_table import Row

NO_PLACE_FOR_NBEST = "a table has no place for alternatives. With --nbest, write conllu or jsonl, or txt from text."


@frozen(kw_only=True)
class Inflecting(Job):
    """Fills the slots of text or of a corpus.

    Attributes:
        format: The format that `--format` gives, if any.
        input_format: The input's format, if an option gives it.
        column: The name or number of a table's column with the text, if the user gave one.
        nbest: How many answers to list for each sentence, with their probabilities. None gives just the best.
        settings: The values that `--set` gives, each as `name=value`.
        is_strict: Whether a guess or an open choice is an error.
        is_one_text: Whether the input is an argument, whose sentences may go on from line to line.
    """

    format: Format | None = None
    input_format: Format | None = None
    column: str | None = None
    nbest: int | None = None
    settings: Sequence[str] = ()
    is_strict: bool = False
    is_one_text: bool = False

    @cached_property
    def values(self) -> Values:
        return values_of(self.settings)

    def prepare(self) -> None:
        _ = self.values, self.model.parts.composer

    def formats(self, source: str, target: str) -> Formats:
        formats = Formats.choose(source, target, self.format, self.input_format, self.column).without_streams()
        self._check_nbest(formats)
        return formats

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | None]:
        return pieces_or_rows(feed, formats, self.keeps_going)

    def run(self, piece: Piece | RowPiece, tally: Tally) -> Iterator[str]:
        formats = piece.formats
        self._check_nbest(formats)  # again, since a column of text stays in its table even when txt is asked for
        writer = AnswerWriter(piece, self.model, is_ranked=bool(self.nbest))
        questions = _questions(piece, self.model, self.encoding, self.values, self.is_one_text)
        items = [_checked(item, piece) for item in questions]
        asked = [item.message for item in items if isinstance(item, Question) and writer.needs_answer(item)]
        answered = answers(self.model.parts, asked, self.nbest, self.is_strict)
        for item in items:
            if isinstance(item, Bad):
                yield passed_with_id(self, item, item.error.place.line, formats, tally)
            elif not writer.needs_answer(item):
                yield writer.copied(item)
            elif isinstance(answer := next(answered), InputError):
                yield passed_with_id(self, _as_bad(item, piece, answer), item.message.read.place.line, formats, tally)
            else:
                for slot in answer.lattice.slots.values():
                    tally.add_slot(slot)
                yield writer.answered(item, answer.hypotheses)

    def _check_nbest(self, formats: Formats) -> None:
        if self.nbest and formats.writes == Format.TSV:
            raise InputError(NO_PLACE_FOR_NBEST)


def read_input(model: Model, path: Path, encoding: str) -> Iterator[Message]:
    """Yield the sentences of a file in any format that `inflect` reads."""
    formats = Formats.choose(str(path), "", None, None)
    for piece in filter(None, pieces_or_rows(Feed(path, encoding), formats, is_lenient=False)):
        for item in _questions(piece, model, encoding, {}, is_one_text=False):
            if isinstance(item, Bad):
                raise item.error
            if item.record.sentence.words:
                yield item.message


def _questions(
    piece: Piece | RowPiece, model: Model, encoding: str, values: Values, is_one_text: bool
) -> Iterator[Question | Bad]:
    """Return the sentences of a corpus, or the lines or cells of text with their slots read."""
    if isinstance(piece, RowPiece):
        rows = piece.rows(encoding)
        return (row if isinstance(row, Bad) else _question_of_row(row, piece, model, values) for row in rows)
    if piece.formats.reads.has_columns:
        return (item if isinstance(item, Bad) else Question.of_record(item) for item in piece.records(encoding))

    def read_line(lines: list[str], place: Place) -> Question:
        [line] = lines
        if piece.formats.assumed_text:
            refuse_columns(line, place)
        return Question.of_message(model.message(line, place, values), line)

    if not is_one_text:
        return piece.sentences(encoding, read_line)
    runs = passages("".join(piece.lines), Place(piece.name, piece.number))
    pieces = (piece._replace(number=place.line, lines=[text]) for text, place in runs)
    return (item for one in pieces for item in one.sentences(encoding, read_line))


def _question_of_row(row: Row, piece: RowPiece, model: Model, values: Values) -> Question | Bad:
    """Read the text in a row. A value that the command doesn't set is taken from the column of its name."""
    from fstmorph.cli.jobs.value_rows import values_in_row

    parts = model.parts
    try:
        piece.layout.refuse_other_slots(row)
        draft = parts.drafter.draft(piece.layout.text_of(row), row.place)
        parts.binder.refuse_mistyped_values(draft, values)
        in_row = values_in_row(piece.layout.other_cells(row), draft.names)
        return Question.of_message(parts.binder.bound(draft, {**in_row, **values}), row.source, row)
    except InputError as error:
        return placed(Bad(piece.unchanged(row), error), row.place)


def _checked(item: Question | Bad, piece: Piece | RowPiece) -> Question | Bad:
    """Turn a sentence that is past a limit into a `Bad`. Scored with the others, it would stop them too."""
    if isinstance(item, Question):
        try:
            check_sentence(item.message.read)
        except InputError as error:
            return _as_bad(item, piece, error)
    return item


def _as_bad(question: Question, piece: Piece | RowPiece, error: InputError) -> Bad:
    """Return a question that can't be answered as a bad sentence, with the text to pass through."""
    if question.row and isinstance(piece, RowPiece):
        text = piece.unchanged(question.row)
    else:
        text = "".join(question.record.lines)
    return placed(Bad(text, error), question.record.sentence.place)
