"""The job of `inflect`: filling the slots of each sentence."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from fstmorph.cli.jobs.answers import AnswerWriter, Question
from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job, placed
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.rendering import passed_with_id
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.context.batching import check_sentence
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, Place
from fstmorph.text.corpus import Format, Record
from fstmorph.text.corpus.text import refuse_columns
from fstmorph.text.corpus.text_table import Row
from fstmorph.text.sentence import Sentence

NO_PLACE_FOR_NBEST = "a table has no place for alternatives. With --nbest, write conllu or jsonl, or txt from text."


@dataclass(frozen=True, kw_only=True)
class Inflecting(Job):
    """Fills the slots of text or of a corpus.

    Attributes:
        format: The format that `--format` gives, if any.
        input_format: The input's format, if an option gives it.
        column: The name or number of a table's column with the text, if the user gave one.
        nbest: How many answers to list for each sentence, with their probabilities. None gives just the best.
    """

    format: Format | None = None
    input_format: Format | None = None
    column: str | None = None
    nbest: int | None = None

    def prepare(self) -> None:
        _ = self.model.parts.decoder

    def formats(self, source: str, target: str) -> Formats:
        formats = Formats.choose(source, target, self.format, self.input_format, self.column)
        self._check_nbest(formats)
        return formats

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | None]:
        return pieces_or_rows(feed, formats, self.keeps_going)

    def run(self, piece: Piece | RowPiece, tally: Tally) -> Iterator[str]:
        formats = piece.formats
        self._check_nbest(formats)  # again, since a column of text stays in its table even when txt is asked for
        writer = AnswerWriter(piece, self.model, is_ranked=bool(self.nbest))
        items = [_checked(item, piece) for item in _questions(piece, self.model, self.encoding)]
        questions = [item for item in items if isinstance(item, Question)]
        waiting = deque(question.record.sentence for question in questions if writer.needs_answer(question))
        lattices = self.model.parts.decoder.lattices(list(waiting))
        for item in items:
            if isinstance(item, Bad):
                yield passed_with_id(self, item, item.error.place.line, formats, tally)
                continue
            if not writer.needs_answer(item):
                yield writer.copied(item)
                continue
            sentence = waiting.popleft()
            lattice = None
            try:
                lattice = next(lattices)
                hypotheses = lattice.nbest(self.nbest) if self.nbest else [lattice.answer()]
            except InputError as error:
                yield passed_with_id(self, _as_bad(item, piece, error), sentence.place.line, formats, tally)
                if lattice is None:  # the error ended the generator, so the rest need a new one
                    lattices = self.model.parts.decoder.lattices(list(waiting))
                continue
            for slot in lattice.slots.values():
                tally.add_slot(slot)
            yield writer.answered(item, hypotheses)

    def _check_nbest(self, formats: Formats) -> None:
        if self.nbest and formats.writes == Format.TSV:
            raise InputError(NO_PLACE_FOR_NBEST)


def read_input(model: Model, path: Path, encoding: str) -> Iterator[Sentence]:
    """Yield the sentences of a file in any format that `inflect` reads."""
    formats = Formats.choose(str(path), "", None, None)
    for piece in filter(None, pieces_or_rows(Feed(path, encoding), formats, is_lenient=False)):
        for item in _questions(piece, model, encoding):
            if isinstance(item, Bad):
                raise item.error
            if item.record.sentence.words:
                yield item.record.sentence


def _questions(piece: Piece | RowPiece, model: Model, encoding: str) -> Iterator[Question | Bad]:
    """Return the sentences of a corpus, or the lines or cells of text with their slots read."""
    if isinstance(piece, RowPiece):
        return (row if isinstance(row, Bad) else _question_of_row(row, piece, model) for row in piece.rows(encoding))
    if piece.formats.reads.has_columns:
        return (item if isinstance(item, Bad) else Question(item) for item in piece.records(encoding))

    def read_line(lines: list[str], place: Place) -> Question:
        [line] = lines
        if piece.formats.assumed_text:
            refuse_columns(line, place)
        return Question(Record(model.parse(line, place), (line,)))

    return piece.sentences(encoding, read_line)


def _question_of_row(row: Row, piece: RowPiece, model: Model) -> Question | Bad:
    try:
        piece.layout.refuse_other_slots(row)
        return Question(Record(model.parse(piece.layout.text_of(row), row.place), (row.source,)), row)
    except InputError as error:
        return placed(Bad(piece.unchanged(row), error), row.place)


def _checked(item: Question | Bad, piece: Piece | RowPiece) -> Question | Bad:
    """Turn a sentence that is past a limit into a `Bad`. Scored with the others, it would stop them too."""
    if isinstance(item, Question):
        try:
            check_sentence(item.record.sentence)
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
