"""Tokenizing and analyzing a whole file, and writing the sentences in each format."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import TextIO

from fstmorph.corpus import Format, Record, read_records, table, treebank
from fstmorph.corpus.text import refuse_columns
from fstmorph.decoding import CHUNK_WORDS, chunks
from fstmorph.errors import Place
from fstmorph.files import Source, name_of, read_lines
from fstmorph.model import Model
from fstmorph.sentence import Sentence
from fstmorph.streams import Formats
from fstmorph.tokenizer import Tokenizer


def records_of(
    tokenizer: Tokenizer, source: Source, formats: Formats, encoding: str, by_line: bool, at_once: bool
) -> Iterator[Record]:
    """With `at_once`, each line is a text of its own."""
    if formats.reads.has_columns:
        return (
            replace(record, sentence=_with_forms(record.sentence))
            for record in read_records(source, formats.reads, encoding)
        )

    def pieces() -> Iterator[str]:
        for number, line in read_lines(source, encoding, in_pieces=True):
            if formats.assumed_text:
                refuse_columns(line, Place(name_of(source), number))
            yield line

    texts = ([piece] for piece in pieces()) if at_once else [pieces()]
    return (Record(sentence) for text in texts for sentence in tokenizer.sentences(text, by_line=by_line))


def _with_forms(sentence: Sentence) -> Sentence:
    """Here `_` is an underscore, and no slot."""
    return replace(sentence, words=tuple(replace(word, form=word.form or "_") for word in sentence.words))


def write_records(
    records: Iterator[Record], model: Model | None, output: TextIO, formats: Formats, at_once: bool
) -> None:
    """Without a model, the words get no analyses."""
    number = 0
    for chunk in chunks(((record, record.sentence) for record in records), 1 if at_once else CHUNK_WORDS):
        sentences = [sentence for _, sentence in chunk]
        for (record, _), sentence in zip(
            chunk, model.analyzer.analyzed(sentences) if model else sentences, strict=True
        ):
            number += bool(sentence.words)
            output.write(_render(record, sentence, number, formats, model is not None))


def _render(record: Record, sentence: Sentence, number: int, formats: Formats, is_analyzed: bool) -> str:
    if formats.reads == formats.writes == Format.CONLLU:
        return treebank.annotated(record, sentence)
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
