"""Reading the sentences of a corpus, which may be a path, an open file or a treebank's folder."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import cast

from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, format_suffix, name_of, read_lines
from fstmorph.text.corpus import table, treebank
from fstmorph.text.corpus.record import Record
from fstmorph.text.sentence import Sentence

Corpus = Source | Iterable[Sentence]

UNDERSCORE_SHARE = 0.01  # up to this share of a corpus's words may be real underscores; a judgement


class Format(StrEnum):
    """A file format, whose value is its usual ending."""

    TXT = "txt"
    CONLLU = "conllu"
    TSV = "tsv"
    JSONL = "jsonl"
    APERTIUM = "apertium"
    CG = "cg"

    @staticmethod
    def of(name: str) -> "Format | None":
        """Return the format that a file's name ends in, or None."""
        return next((format for format in Format if format == format_suffix(name)), None)

    @staticmethod
    def of_input(name: str) -> "Format | None":
        """Return the format of a file that is to be read. There `.csv` is a sentence table too."""
        return Format.TSV if format_suffix(name) == "csv" else Format.of(name)

    @property
    def has_columns(self) -> bool:
        """Whether the format has a line for each word, with columns for its lemma and tag."""
        return self in (Format.CONLLU, Format.TSV)

    @property
    def is_stream(self) -> bool:
        """Whether the format gives each word a list of readings."""
        return self in (Format.APERTIUM, Format.CG)


def read_records(source: Source, format: str | None = None, encoding: str = DEFAULT_ENCODING) -> Iterator[Record]:
    """Stream a file's sentences with their lines. It is CoNLL-U, unless `format` or its name says it is a table."""
    name = name_of(source)
    if format not in (None, Format.CONLLU, Format.TSV):
        raise InputError(f"a corpus needs lemmas and tags, so its format is conllu or tsv, not {format}.", Place(name))
    lines = read_lines(source, encoding)
    if (format or Format.of_input(name)) == Format.TSV:
        return table.read(lines, name)
    return treebank.read(lines, name)


def read_sentences(
    corpus: Corpus, *, part: str = "train", format: str | None = None, encoding: str = DEFAULT_ENCODING
) -> Iterator[Sentence]:
    """Stream the sentences of a CoNLL-U file, a sentence table or a treebank's folder.

    Args:
        corpus: A path, an open file or a folder. A path that ends in `.gz` is unzipped. `Sentence` objects are
            taken too, and passed on.
        part: Which files of a folder to read: those with `train`, `dev` or `test` in their name.
        format: `conllu` or `tsv`. By default a file is CoNLL-U, unless its name ends in `.tsv` or `.csv`.
        encoding: The encoding of the files. By default it is UTF-8, with or without a byte-order mark.

    Yields:
        Each sentence that has words. A word with a lemma, and `_` for its form, is a slot.

    Raises:
        InputError: A file is unreadable or malformed, or the folder has no file for `part`.
        TypeError: `corpus` holds something other than sentences.
    """
    if not (isinstance(corpus, str | os.PathLike) or hasattr(corpus, "read")):
        yield from _given_sentences(corpus)
        return
    for source in _files_of(cast(Source, corpus), part):
        for record in read_records(source, format, encoding):
            if record.sentence.words:
                yield record.sentence


def _files_of(source: Source, part: str) -> Sequence[Source]:
    """Return the files of one part if the source is a folder, and otherwise the source itself."""
    if not (isinstance(source, str | os.PathLike) and Path(source).is_dir()):
        return [source]
    paths = treebank_files(Path(source), part)
    if not paths:
        problem = f"the folder has no .conllu or .tsv file with {part!r} in its name. Name the file itself."
        raise InputError(problem, Place(os.fspath(source)))
    return paths


def _given_sentences(items: Iterable[object]) -> Iterator[Sentence]:
    """Check that each item is a sentence, and yield those that have words."""
    for item in items:
        if not isinstance(item, Sentence):
            raise TypeError(f"a corpus is a path, an open file or Sentence objects, not {type(item).__name__} items")
        if item.words:
            yield item


def refuse_slots(sentences: Sequence[Sentence], role: str) -> None:
    """Raise an `InputError` if a corpus that must have its forms has slots. `role` names it in the message.

    A few slots are let through, as they are real underscores.
    """
    slots = sum(len(sentence.slots) for sentence in sentences)
    words = sum(len(sentence.words) for sentence in sentences)
    if slots > UNDERSCORE_SHARE * words:
        unfilled = next(sentence for sentence in sentences if sentence.slots)
        raise InputError(f"{role} has slots, words with _ for their form. Give their forms.", unfilled.place)


def treebank_files(folder: Path, part: str) -> list[Path]:
    """Return the files of one part of a treebank, sorted.

    They are named as in UD: `en_ewt-ud-train.conllu`, or `cs_pdt-ud-train-a.conllu` and its siblings.
    """
    paths_by_name = {}
    for path in sorted(folder.iterdir(), reverse=True):  # in this order, a plain file replaces its gzipped copy
        name = path.name.lower()
        is_corpus = Format.of(name) in (Format.CONLLU, Format.TSV) and not name.startswith(".")
        if is_corpus and part in re.split(r"[^a-z]+", name):
            paths_by_name[name.removesuffix(".gz")] = path
    return sorted(paths_by_name.values())
