"""From a path, an open file or a treebank's folder to sentences."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import cast

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, ending, name_of, read_lines
from fstmorph.text.corpus import table, treebank
from fstmorph.text.corpus.record import Record
from fstmorph.text.sentence import Sentence

Corpus = Source | Iterable[Sentence]


class Format(StrEnum):
    TXT = "txt"
    CONLLU = "conllu"
    TSV = "tsv"
    JSONL = "jsonl"

    @staticmethod
    def of(name: str) -> "Format | None":
        return next((known for known in Format if known == ending(name)), None)

    @staticmethod
    def of_input(name: str) -> "Format | None":
        return Format.TSV if ending(name) == "csv" else Format.of(name)

    @property
    def has_columns(self) -> bool:
        return self in (Format.CONLLU, Format.TSV)


def read_records(source: Source, format: str | None = None, encoding: str = DEFAULT_ENCODING) -> Iterator[Record]:
    """Stream an annotated file. It is CoNLL-U unless `format` or its name says `tsv`."""
    name = name_of(source)
    if format not in (None, Format.CONLLU, Format.TSV):
        raise InputError(f"a corpus needs lemmas and tags, so its format is conllu or tsv, not {format}.", Place(name))
    read = table.read if (format or Format.of_input(name)) == Format.TSV else treebank.read
    return read(read_lines(source, encoding), name)


def read_sentences(
    corpus: Corpus, *, part: str = "train", format: str | None = None, encoding: str = DEFAULT_ENCODING
) -> Iterator[Sentence]:
    """The sentences of a file, or of the `part` (train, dev or test) of a treebank's folder."""
    sources: list[Source]
    if isinstance(corpus, str | os.PathLike) and Path(corpus).is_dir():
        sources = list(treebank_files(Path(corpus), part))
        if not sources:
            problem = f"the folder has no .conllu or .tsv file with {part!r} in its name. Name the file itself."
            raise InputError(problem, Place(os.fspath(corpus)))
    elif isinstance(corpus, str | os.PathLike) or hasattr(corpus, "read"):
        sources = [cast(Source, corpus)]
    else:
        yield from _checked(corpus)
        return
    for source in sources:
        yield from (record.sentence for record in read_records(source, format, encoding) if record.sentence.words)


def _checked(items: Iterable[object]) -> Iterator[Sentence]:
    for item in items:
        if not isinstance(item, Sentence):
            raise TypeError(f"a corpus is a path, an open file or Sentence objects, not {type(item).__name__} items")
        if item.words:
            yield item


def refuse_slots(sentences: Sequence[Sentence], role: str) -> None:
    """For a corpus that must have its forms. A few slots are let through, as they are real underscores."""
    if sum(len(s.slots) for s in sentences) > 0.01 * sum(len(s.words) for s in sentences):
        unfilled = next(sentence for sentence in sentences if sentence.slots)
        raise InputError(f"{role} has slots, words with _ for their form. Give their forms.", unfilled.place)


def treebank_files(folder: Path, part: str) -> list[Path]:
    """Files named as in UD: `en_ewt-ud-train.conllu`, or `cs_pdt-ud-train-a.conllu` and its siblings."""
    found = {
        path.name.lower().removesuffix(".gz"): path  # in this order, a plain file replaces its gzipped copy
        for path in sorted(folder.iterdir(), reverse=True)
        if Format.of(path.name) in (Format.CONLLU, Format.TSV)
        and part in re.split(r"[^a-z]+", path.name.lower())
        and not path.name.startswith(".")
    }
    return sorted(found.values())
