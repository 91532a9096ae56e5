"""Writing the answers of `inflect` in each format."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fstmorph.cli.jobs.pieces import Piece
from fstmorph.cli.jobs.rendering import json_line, row_comments
from fstmorph.cli.jobs.tables import RowPiece
from fstmorph.lattice import Hypothesis
from fstmorph.messages.message import Message
from fstmorph.pipeline.model import Model
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format, Record, patching, table, treebank
from fstmorph.text.corpus.respelling import respelled
from fstmorph.text.corpus.text_table import Row
from fstmorph.text.sentence import ROOT, Sentence


class Question(NamedTuple):
    """A sentence that may have slots.

    Attributes:
        record: The sentence as it is written, and the lines that it came in.
        message: The same with its values, as it is decoded.
        row: The row that it is from, if it is the text of a table's cell.
    """

    record: Record
    message: Message
    row: Row | None = None

    @staticmethod
    def of_record(record: Record) -> "Question":
        return Question(record, Message.of(record.sentence))

    @staticmethod
    def of_message(message: Message, source: str, row: Row | None = None) -> "Question":
        return Question(Record(message.written, (source,)), message, row)


@frozen()
class AnswerWriter:
    """Writes the output for the questions of one piece. If `is_ranked`, all hypotheses are listed, and not the best."""

    piece: Piece | RowPiece
    model: Model
    is_ranked: bool

    def needs_answer(self, question: Question) -> bool:
        """Tell whether the output needs the model's hypotheses. If it doesn't, `copied` writes it."""
        formats = self.piece.formats
        sentence = question.record.sentence
        is_data = question.row.has_text if question.row else bool(sentence.words) or formats.reads == Format.TXT
        return is_data and (formats.reads != formats.writes or self.is_ranked or question.message.has_choices)

    def copied(self, question: Question) -> str:
        """Write a sentence with no slots in the format that it came in. Another format has no place for a header."""
        formats = self.piece.formats
        record = question.record
        if formats.reads != formats.writes:
            return ""
        if formats.writes == Format.TSV:
            return self._as_table(question, record.sentence)
        return record.sentence.text if formats.writes == Format.TXT else "".join(record.lines)

    def answered(self, question: Question, hypotheses: Sequence[Hypothesis]) -> str:
        """Write a question's hypotheses, of which the best comes first."""
        formats = self.piece.formats
        best = hypotheses[0]
        if formats.writes == Format.TSV:
            return self._as_table(question, best.sentence)
        if formats.writes == Format.JSONL:
            fields = self._as_json(question, best)
            if self.is_ranked:
                fields["nbest"] = [self._as_json(question, hypothesis) for hypothesis in hypotheses]
            if (other_cells := self._other_cells(question)) is not None:
                fields["row"] = other_cells
            return json_line(fields)
        if formats.writes == Format.CONLLU:
            if not self.is_ranked:
                return self._as_conllu(question, best)
            return "".join(
                patching.ranked(self._as_conllu(question, hypothesis), rank, hypothesis.probability)
                for rank, hypothesis in enumerate(hypotheses, 1)
            )
        if self.is_ranked:
            lines = [f"{hypothesis.probability:.4g}\t{self._line(question, hypothesis)}\n" for hypothesis in hypotheses]
            return "".join(lines) + "\n"
        return best.text if formats.reads == Format.TXT else self._line(question, best) + "\n"

    def _other_cells(self, question: Question) -> dict[str, str] | None:
        if question.row and isinstance(self.piece, RowPiece):
            return self.piece.layout.other_cells(question.row)
        return None

    def _line(self, question: Question, hypothesis: Hypothesis) -> str:
        """Return the text without its line end, or without the space after a corpus's last word."""
        if question.record.sentence.typed:
            return hypothesis.text.rstrip("\r\n")
        return respelled(question.record, hypothesis.sentence, self.model.tokenizer).text.rstrip(" ")

    def _as_table(self, question: Question, sentence: Sentence) -> str:
        formats = self.piece.formats
        if question.row and isinstance(self.piece, RowPiece):
            return self.piece.with_text(question.row, sentence.text)
        separator = formats.separator_for(question.record.separator)
        if formats.reads == Format.TSV:
            return table.filled(question.record, sentence, separator)
        return table.serialize(question.message.as_words(sentence), separator)

    def _as_conllu(self, question: Question, hypothesis: Hypothesis) -> str:
        """Write the answer into the CoNLL-U that it came in, or as new CoNLL-U whose `sent_id` is its line's number."""
        formats = self.piece.formats
        record = question.record
        if not record.sentence.words:
            return ""
        marked = {filling.position for filling in hypothesis.slots if filling.nearest}
        if formats.reads == Format.CONLLU:
            return patching.filled(record, respelled(record, hypothesis.sentence, self.model.tokenizer), marked)
        other_cells = self._other_cells(question)
        comments = [] if other_cells is None else row_comments(other_cells)
        sent_id = formats.sent_id(record.sentence.place.line)
        sentence = self._with_tags_and_trees(question, hypothesis)
        return treebank.serialize(sentence, sent_id, comments=comments, marked=marked)

    def _with_tags_and_trees(self, question: Question, hypothesis: Hypothesis) -> Sentence:
        """Return the sentence with the tag that each word had in the search, and parsed if the model has a parser."""
        sentence = question.message.as_words(hypothesis.sentence)
        words = [word.analyzed(word.lemma, tag) for word, tag in zip(sentence.words, hypothesis.tags, strict=True)]
        if parser := self.model.parts.parser:
            for start, stop in sentence.spans:
                for index, (head, relation) in enumerate(parser.parse(words[start:stop]), start):
                    word = words[index]
                    words[index] = word.parsed(word.lemma, word.tag, head if head == ROOT else start + head, relation)
        return replace(sentence, words=tuple(words))

    def _as_json(self, question: Question, hypothesis: Hypothesis) -> dict[str, object]:
        return json_fields(self._line(question, hypothesis), hypothesis)


def json_fields(text: str, hypothesis: Hypothesis) -> dict[str, object]:
    """Return what JSON Lines say of one answer."""
    slots = [
        {
            "position": filling.position,
            "lemma": filling.lemma,
            "form": filling.form,
            "tag": str(filling.tag),
            "source": filling.source,
            "nearest": filling.nearest,
        }
        for filling in hypothesis.slots
    ]
    return {"text": text, "probability": float(f"{hypothesis.probability:.9g}"), "slots": slots}
