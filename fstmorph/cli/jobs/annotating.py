"""The job of `tokenize` and `analyze`: sentences from running text or from a corpus, and how each format shows them."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from fstmorph.cli.jobs.feed import Feed
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.running_text import TextPiece, text_pieces
from fstmorph.cli.jobs.tally import Tally
from fstmorph.text.corpus import Format, Record, table, treebank
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tokenizer import Tokenizer


@dataclass(frozen=True, kw_only=True)
class Annotating(Job):
    """Splits text into sentences and words, and may analyze them.

    Attributes:
        analyzes: Whether the words get lemmas and tags.
        rules: A file of token rules to use in place of the model's.
        format: The output's format, if an option gives it.
        input_format: The input's, likewise.
        by_line: Whether every line break ends a sentence.
    """

    analyzes: bool
    rules: Path | None = None
    format: Format | None = None
    input_format: Format | None = None
    by_line: bool = False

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
        named = Format.of(target)
        if self.format:
            writes = self.format
        elif named and named != Format.TXT:
            writes = named
        else:
            writes = Format.CONLLU if self.analyzes else Format.TXT
        return replace(Formats.choose(source, "", None, self.input_format), writes=writes)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Any]:
        if formats.reads.has_columns:
            return super().pieces(feed, formats)
        return text_pieces(feed, formats, self._tokenizer, self.by_line, self.keeps_going)

    def run(self, piece: Piece | TextPiece, tally: Tally) -> Iterator[str]:
        if isinstance(piece, TextPiece):
            tally.add(piece.tally)
            return self._run_on_text(piece)
        if piece.formats.reads == piece.formats.writes == Format.CONLLU:
            return self._run_in_place(piece, tally)
        return self._run_on_records(piece, tally)

    def _run_on_text(self, piece: TextPiece) -> Iterator[str]:
        if piece.formats.writes == Format.TXT and not self.analyzes:
            yield piece.passage.lines()  # far faster than making an object of each word
            return
        sentences = self._analyzed(list(piece.passage.sentences()))
        for number, sentence in enumerate(sentences, piece.number):
            yield self._render(sentence, number, piece.formats)

    def _run_in_place(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """Analyze CoNLL-U from cells to cells. Making words and sentences of them would take as long as the network."""
        items = list(piece.sentences(self.encoding, treebank.rows_of))
        sentences = [item for item in items if not isinstance(item, Bad)]
        forms = [[cells[treebank.FORM] for cells in rows.cells] for rows in sentences]
        lemmas, tags = self.model.parts.analyzer.tagger.best(forms)
        # A hot path. The words share a few tag objects, whose ids hash without a call to Python code.
        tags_by_id = dict(zip(map(id, tags), tags, strict=True))
        columns_by_id = {tag_id: tag.columns() for tag_id, tag in tags_by_id.items()}
        analyses = zip(lemmas, map(columns_by_id.__getitem__, map(id, tags)), strict=True)
        for item in items:
            yield self.passed(item, piece.formats, tally) if isinstance(item, Bad) else item.annotated(analyses)

    def _run_on_records(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """Analyze a table, or CoNLL-U that is to be written in another format."""
        items = list(piece.records(self.encoding))
        sentences = self._analyzed([_without_slots(item.sentence) for item in items if isinstance(item, Record)])
        number = piece.sentences_before
        for item in items:
            if isinstance(item, Bad):
                number += 1
                yield self.passed(item, piece.formats, tally)
                continue
            sentence = next(sentences)
            if sentence.words:
                number += 1
                yield self._render(sentence, number, piece.formats)

    def _analyzed(self, sentences: list[Sentence]) -> Iterator[Sentence]:
        """Give the words their lemmas and tags, if this job analyzes."""
        return self.model.parts.analyzer.analyzed(sentences) if self.analyzes else iter(sentences)

    def _render(self, sentence: Sentence, number: int, formats: Formats) -> str:
        """Write a sentence in the output's format. `number` is its `sent_id` in CoNLL-U."""
        if formats.writes == Format.CONLLU:
            return treebank.serialize(sentence, number=number)
        if formats.writes == Format.TSV:
            return table.serialize(sentence)
        if formats.writes == Format.TXT:
            return " ".join(map(self._word_as_text, sentence)) + "\n"
        words = [self._word_as_json(word) for word in sentence]
        return json.dumps({"text": sentence.text.strip(), "words": words}, ensure_ascii=False) + "\n"

    def _word_as_text(self, word: Word) -> str:
        return f"{word.form}/{word.lemma}+{word.tag}" if self.analyzes else word.form

    def _word_as_json(self, word: Word) -> dict[str, object]:
        if self.analyzes:
            return {"form": word.form, "lemma": word.lemma, "tag": str(word.tag), "start": word.start, "end": word.end}
        return {"form": word.form, "start": word.start, "end": word.end}


def _without_slots(sentence: Sentence) -> Sentence:
    """Give each slot the form `_`, since in a corpus to be analyzed that is a real underscore."""
    if not sentence.slots:
        return sentence
    return replace(sentence, words=tuple(replace(word, form=word.form or "_") for word in sentence.words))
