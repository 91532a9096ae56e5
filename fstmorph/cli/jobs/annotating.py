"""`tokenize` and `analyze`: sentences from running text or from columns, and how each format shows them."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from fstmorph.cli.jobs.feed import Feed, line_ends, lines_of
from fstmorph.cli.jobs.formats import Formats
from fstmorph.cli.jobs.job import Job
from fstmorph.cli.jobs.pieces import Bad, Piece
from fstmorph.cli.jobs.tally import Tally
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import check_encoding, has_bad_bytes
from fstmorph.text.corpus import Format, Record, table, treebank
from fstmorph.text.corpus.text import refuse_columns
from fstmorph.text.sentence import Sentence
from fstmorph.text.tokenizer import Tokenizer
from fstmorph.text.tokenizer.tokens import Passage

PATIENCE = 0.2  # seconds that a line waits for the next, which may go on with its sentence


class Text(NamedTuple):
    """`number` is its first sentence's. The tally has what was wrong with its lines."""

    passage: Passage
    number: int
    formats: Formats
    tally: Tally


@dataclass(frozen=True, kw_only=True)
class Annotating(Job):
    is_analyzed: bool
    rules: Path | None = None
    format: Format | None = None
    input_format: Format | None = None
    by_line: bool = False

    @cached_property
    def _tokenizer(self) -> Tokenizer:
        return Tokenizer.compile(self.rules) if self.rules else self.model.tokenizer

    def prepare(self) -> None:
        _ = self.model.parts.analyzer if self.is_analyzed else self._tokenizer

    def identity(self) -> str:
        return super().identity() + "\n".join(self._tokenizer.rules if self.rules else ())

    def formats(self, source: str, target: str) -> Formats:
        named, usual = Format.of(target), Format.CONLLU if self.is_analyzed else Format.TXT
        writes = self.format or (usual if named in (None, Format.TXT) else named)
        return replace(Formats.choose(source, "", None, self.input_format), writes=writes or usual)

    def pieces(self, feed: Feed, formats: Formats) -> Iterator[Any]:
        if formats.reads.has_columns:
            yield from super().pieces(feed, formats)
            return
        number, tally = 1, Tally()
        for passage in self._tokenizer.passages(self._texts(feed, formats, tally), self.by_line):
            yield passage and Text(passage, number, formats, replace(tally))
            if passage:
                number, tally.counts, tally.problems = number + len(passage.ends), Counter(), []

    def _texts(self, feed: Feed, formats: Formats, tally: Tally) -> Iterator[str | None]:
        """A pause counts only at the end of a line. Before an error, what came so far is finished."""
        number, last, bad_line = 1, "\n", 0
        try:
            for text in feed.texts(PATIENCE):
                if not text:
                    yield from [None] * (text is None and last in "\r\n")
                    continue
                number -= last + text[0] == "\r\n"
                if "\t" in text or has_bad_bytes(text):
                    for at, line in enumerate(lines_of(text), number):
                        try:
                            check_encoding(line, Place(feed.name, at), self.encoding)
                            if formats.assumed_text and (at > number or last in "\r\n"):
                                refuse_columns(line, Place(feed.name, at))
                        except InputError as error:
                            if not self.keeps_going:
                                raise
                            if bad_line != (bad_line := at):
                                tally.add(Tally(Counter(passed=1), problems=[str(error)]))
                        yield line
                else:
                    yield text
                number, last = number + line_ends(text), text[-1]
        except InputError:
            yield None
            raise

    def run(self, piece: Piece | Text, tally: Tally) -> Iterator[str]:
        if isinstance(piece, Text):
            tally.add(piece.tally)
            return self._of_text(piece)
        if piece.formats.reads == piece.formats.writes == Format.CONLLU:
            return self._in_place(piece, tally)
        return self._converted(piece, tally)

    def _of_text(self, text: Text) -> Iterator[str]:
        if text.formats.writes == Format.TXT and not self.is_analyzed:
            return iter([text.passage.lines()])
        sentences = enumerate(self._analyzed(list(text.passage.sentences())), text.number)
        return (_render(sentence, number, text.formats, self.is_analyzed) for number, sentence in sentences)

    def _in_place(self, piece: Piece, tally: Tally) -> Iterator[str]:
        """From cells to cells: making words and sentences of them would take as long as the network."""
        items = list(piece.sentences(self.encoding, treebank.rows_of))
        forms = [[cells[treebank.FORM] for cells in item.cells] for item in items if not isinstance(item, Bad)]
        lemmas, tags = self.model.parts.analyzer.tagger.best(forms)
        columns = {key: tag.columns() for key, tag in dict(zip(map(id, tags), tags, strict=True)).items()}
        analyses = zip(lemmas, map(columns.__getitem__, map(id, tags)), strict=True)
        return (
            self.passed(item, piece.formats, tally) if isinstance(item, Bad) else item.annotated(analyses)
            for item in items
        )

    def _converted(self, piece: Piece, tally: Tally) -> Iterator[str]:
        items, number = list(piece.records(self.encoding)), piece.sentences_before
        sentences = self._analyzed([_with_forms(item.sentence) for item in items if isinstance(item, Record)])
        for item in items:
            if isinstance(item, Bad):
                number += 1
                yield self.passed(item, piece.formats, tally)
            else:
                number += bool(item.sentence.words)
                yield _render(next(sentences), number, piece.formats, self.is_analyzed)

    def _analyzed(self, sentences: list[Sentence]) -> Iterator[Sentence]:
        return self.model.parts.analyzer.analyzed(sentences) if self.is_analyzed else iter(sentences)


def _with_forms(sentence: Sentence) -> Sentence:
    """Here `_` is an underscore, and no slot."""
    if not sentence.slots:
        return sentence
    return replace(sentence, words=tuple(replace(word, form=word.form or "_") for word in sentence.words))


def _render(sentence: Sentence, number: int, formats: Formats, is_analyzed: bool) -> str:
    if not sentence.words:
        return ""
    if formats.writes == Format.CONLLU:
        return treebank.serialize(sentence, number=number)
    if formats.writes == Format.TSV:
        return table.serialize(sentence)
    if formats.writes == Format.TXT:
        return (
            " ".join(f"{word.form}/{word.lemma}+{word.tag}" if is_analyzed else word.form for word in sentence) + "\n"
        )
    words = [
        {
            "form": word.form,
            **({"lemma": word.lemma, "tag": str(word.tag)} if is_analyzed else {}),
            "start": word.start,
            "end": word.end,
        }
        for word in sentence
    ]
    return json.dumps({"text": sentence.text.strip(), "words": words}, ensure_ascii=False) + "\n"
