"""The job of `tokenize` and `analyze`: sentences from running text or from a corpus, and how each format shows them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.rendering import json_line, passed_with_id, row_comments
from fstmorph.cli.jobs.running_text import TextPiece, text_pieces
from fstmorph.cli.jobs.tables import RowPiece, pieces_or_rows
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import format_suffix
from fstmorph.runtime.frozen import frozen
from fstmorph.text.corpus import Format, Record, patching, table, treebank
from fstmorph.text.corpus.cells import TAB
from fstmorph.text.corpus.record import TABLE_COLUMNS
from fstmorph.text.corpus.text_table import Row
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.text.tokenizer import Tokenizer

if TYPE_CHECKING:
    from fstmorph.context.agreement.parser import DependencyParser


@frozen(kw_only=True)
class Annotating(Job):
    """Splits text into sentences and words, and may analyze them.

    Attributes:
        analyzes: Whether the words get lemmas and tags.
        rules: A file of token rules to use in place of the model's.
        format: The output's format, if an option gives it.
        input_format: The input's, likewise.
        column: The name or number of a table's column with the text, if the user gave one.
        by_line: Whether every line break ends a sentence.
        parses: Whether CoNLL-U gets the parser's trees. With None it does, unless it came as CoNLL-U with no heads.
        threshold: The probability from which on a stream keeps a reading.
    """

    analyzes: bool
    rules: Path | None = None
    format: Format | None = None
    input_format: Format | None = None
    column: str | None = None
    by_line: bool = False
    parses: bool | None = None
    threshold: float | None = None

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.compile(self.rules) if self.rules else self.model.tokenizer

    def prepare(self) -> None:
        _ = self.model.parts.analyzer if self.analyzes else self._tokenizer

    def identity(self) -> str:
        rule_lines = self._tokenizer.rules if self.rules else ()
        return super().identity() + "\n".join(rule_lines)

    def formats(self, source: str, target: str) -> Formats:
        """Choose the formats. `--format` is the output's alone, and `analyze` writes CoNLL-U even to a `.txt` file."""
        if self.analyzes:
            formats = replace(
                Formats.choose(source, target, None, self.input_format, self.column), writes=Format.CONLLU
            )
        else:
            formats = Formats.for_text(source, target, self.column)
        named = Format.of(target)
        if self.format:
            formats = replace(formats, writes=self.format)
        elif named and named != Format.TXT:
            formats = replace(formats, writes=named)
        if not self.analyzes:
            formats = formats.without_streams()
        if self.threshold is not None and not formats.writes.is_stream:
            raise InputError("--threshold is for a stream. Add --format apertium or --format cg.")
        # One of many outputs has no name yet, and will have its input's.
        if self.format == Format.TSV and format_suffix(target or source) != "csv":
            return replace(formats, separator=TAB)
        return formats

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Piece | RowPiece | TextPiece | None]:
        if formats.reads.has_columns:
            return pieces_or_rows(feed, formats, self.keeps_going)
        return text_pieces(feed, formats, self._tokenizer, self.by_line, self.keeps_going)

    def run(self, piece: Piece | RowPiece | TextPiece, tally: Tally) -> Iterator[str]:
        if isinstance(piece, TextPiece):
            tally.add(piece.tally)
            return self._run_on_text(piece)
        if isinstance(piece, RowPiece):
            piece.formats.without_streams()
            return self._run_on_rows(piece, tally)
        if piece.formats.writes.is_stream:
            return self._run_to_stream(piece, tally)
        if piece.formats.reads == piece.formats.writes == Format.CONLLU:
            return self._run_in_place(piece, tally)
        return self._run_on_records(piece, tally)

    def _run_on_text(self, piece: TextPiece) -> Iterator[str]:
        if piece.formats.writes == Format.TXT and not self.analyzes:
            yield piece.passage.lines()  # far faster than making an object of each word
            return
        if piece.formats.writes.is_stream:
            yield self._as_stream(piece.sentences(), piece.formats)
            return
        sentences = self._analyzed(piece.sentences(), piece.formats, is_text=True)
        for number, sentence in enumerate(sentences, piece.number):
            yield self._render(sentence, number, piece.formats)

    def _run_to_stream(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """Write the sentences of a corpus as a stream, each on a line of its own."""
        sentences: list[Sentence] = []
        for item in piece.records(self.encoding):
            if isinstance(item, Bad):
                yield self._as_stream(sentences, piece.formats)
                yield self.passed(item, piece.formats, tally)
                sentences = []
            elif item.sentence.words:
                *words, last = _without_slots(item.sentence).words
                sentences.append(replace(item.sentence, words=(*words, replace(last, space_after="\n"))))
        yield self._as_stream(sentences, piece.formats)

    def _as_stream(self, sentences: Sequence[Sentence], formats: Formats) -> str:
        from fstmorph.pipeline.disambiguating import Keeping

        return self.model.parts.as_stream(sentences, Keeping(formats.writes, self.threshold, shows_forms=True))

    def _run_on_rows(self, piece: RowPiece, tally: Tally) -> Iterator[str]:
        """Take each cell of the column as a text of its own, and analyze those of all the rows together."""
        rows = list(piece.rows(self.encoding))
        texts = ["" if isinstance(row, Bad) else piece.layout.text_of(row) for row in rows]
        # With a line end, since CoNLL-U must have a space between documents.
        split_texts = [list(self._tokenizer.sentences(f"{text}\n", by_line=self.by_line)) for text in texts]
        sentences = self._analyzed(
            [sentence for split_text in split_texts for sentence in split_text], piece.formats, is_text=True
        )
        for (number, _), row, split_text in zip(piece.sources, rows, split_texts, strict=True):
            if isinstance(row, Bad):
                yield passed_with_id(self, row, number, piece.formats, tally)
            else:
                yield self._render_row(row, list(islice(sentences, len(split_text))), piece)

    def _run_in_place(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """Analyze CoNLL-U from cells to cells. Making words and sentences of them would take as long as the network."""
        items = list(piece.sentences(self.encoding, treebank.rows_of))
        sentences = [item for item in items if not isinstance(item, Bad)]
        forms = [[cells[treebank.FORM] for cells in rows.cells] for rows in sentences]
        lemmas, tags = self.model.parts.analyzer.best(forms)
        # A hot path. The words share a few tag objects, whose ids hash without a call to Python code.
        tags_by_id = dict(zip(map(id, tags), tags, strict=True))
        columns_by_id = {tag_id: tag.columns() for tag_id, tag in tags_by_id.items()}
        analyses = zip(lemmas, map(columns_by_id.__getitem__, map(id, tags)), strict=True)
        trees = self._new_trees(sentences, forms, tags, piece.formats)
        for item in items:
            if isinstance(item, Bad):
                yield self.passed(item, piece.formats, tally)
            else:
                yield patching.annotated(item, analyses, next(trees))

    def _new_trees(
        self, sentences: list[treebank.Rows], forms: list[list[str]], tags: Sequence[Tag], formats: Formats
    ) -> Iterator[list[patching.Attachment]]:
        """Yield the parser's tree for each sentence of CoNLL-U that is to get one, and no tree for the others.

        A placeholder is replaced, and empty columns are filled on request. Any head that the user gave is kept.
        """
        start = 0
        for rows, sentence_forms in zip(sentences, forms, strict=True):
            stop = start + len(sentence_forms)
            is_wanted = rows.has_placeholder_tree or (self.parses and not rows.has_heads)
            if is_wanted and (parser := self._parser(formats)):
                heads, relations = parser.parse_all(sentence_forms, tags[start:stop], [len(sentence_forms)])
                yield list(zip(heads, relations, strict=True))
            else:
                yield []
            start = stop

    def _run_on_records(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """Analyze a sentence table, or CoNLL-U that is to be written in another format."""
        formats = piece.formats
        items = list(piece.records(self.encoding))
        records = [item for item in items if isinstance(item, Record)]
        sentences = self._analyzed([_without_slots(record.sentence) for record in records], formats)
        keeps_columns = formats.writes == Format.TSV and piece.layout.width > TABLE_COLUMNS
        number = piece.sentences_before
        for item in items:
            if isinstance(item, Bad):
                number += 1
                yield passed_with_id(self, item, number, formats, tally)
                continue
            sentence = next(sentences)
            if keeps_columns:
                yield table.annotated(item, sentence, formats.separator_for(item.separator))
            elif sentence.words:
                number += 1
                yield self._render(sentence, number, formats, item.separator)

    def _analyzed(self, sentences: list[Sentence], formats: Formats, is_text: bool = False) -> Iterator[Sentence]:
        """Give the words their lemmas and tags, and heads where they are shown, if this job analyzes."""
        if not self.analyzes:
            return iter(sentences)
        analyzer = self.model.parts.analyzer
        return (analyzer.analyzed_text if is_text else analyzer.analyzed)(sentences, self._parser(formats))

    def _parser(self, formats: Formats) -> "DependencyParser | None":
        """Return the model's parser, if it has one and the output is to show its trees."""
        if formats.writes != Format.CONLLU or self.parses is False:
            return None
        return self.model.parts.parser

    def _render(self, sentence: Sentence, number: int, formats: Formats, came_with: str = TAB) -> str:
        """Write a sentence in the output's format. `came_with` is the separator of the table that it was read from."""
        if formats.writes == Format.CONLLU:
            return treebank.serialize(sentence, formats.sent_id(number), keeps_spacing=True)
        if formats.writes == Format.TSV:
            return table.serialize(sentence, formats.separator_for(came_with))
        if formats.writes == Format.TXT:
            return self._as_text(sentence) + "\n"
        return json_line(self._as_json(sentence))

    def _render_row(self, row: Row, sentences: list[Sentence], piece: RowPiece) -> str:
        """Write the sentences of a row's text in the output's format, with the row's other cells."""
        if piece.formats.writes == Format.TSV:
            return piece.with_text(row, " ".join(map(self._as_text, sentences)))
        if not row.has_text:
            return ""
        other_cells = piece.layout.other_cells(row)
        if piece.formats.writes == Format.JSONL:
            shown = sentences or [Sentence(())]  # a row with no text still has its other cells
            return "".join(json_line(self._as_json(sentence) | {"row": other_cells}) for sentence in shown)
        row_id = piece.formats.sent_id(row.place.line)
        written = []
        for number, sentence in enumerate(sentences, 1):
            comments = row_comments(other_cells) if number == 1 else []
            sent_id = treebank.numbered_id(row_id, number)
            written.append(treebank.serialize(sentence, sent_id, comments=comments, keeps_spacing=True))
        return "".join(written)

    def _as_text(self, sentence: Sentence) -> str:
        if self.analyzes:
            return " ".join(f"{word.form}/{word.lemma}+{word.tag}" for word in sentence)
        return " ".join(word.form for word in sentence)

    def _as_json(self, sentence: Sentence) -> dict[str, object]:
        return {"text": sentence.text.strip(), "words": [self._word_as_json(word) for word in sentence]}

    def _word_as_json(self, word: Word) -> dict[str, object]:
        if self.analyzes:
            return {"form": word.form, "lemma": word.lemma, "tag": str(word.tag), "start": word.start, "end": word.end}
        return {"form": word.form, "start": word.start, "end": word.end}


def _without_slots(sentence: Sentence) -> Sentence:
    """Give each slot the form `_`, since in a corpus to be analyzed that is a real underscore."""
    if not sentence.slots:
        return sentence
    return replace(sentence, words=tuple(replace(word, form=word.form or "_") for word in sentence.words))
