"""A UniMorph table, compiled, and as examples to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from fstmorph.grammar.project import Project
from fstmorph.grammar.row_sample import RowSample, Sampling
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.text.corpus import Corpus
from fstmorph.text.sentence import Sentence, Word
from fstmorph.text.tags import Tag
from fstmorph.training.compiling import compiled_model
from fstmorph.training.corpora import path_of

MOST_ROWS = 50_000  # that are learned from; it bounds the time that training takes


class CompiledTable(NamedTuple):
    """A table's model, and its rows if they were asked for, each as a sentence of one word."""

    model: Model
    rows: list[Sentence]
    has_all_rows: bool


def compile_table(table: PathLike | Sequence[PathLike], encoding: str, seed: int, with_rows: bool) -> CompiledTable:
    """Compile one or more tables. The rows to learn from are picked in the same pass."""
    project = replace(_project(table, encoding), sampling=Sampling(seed, MOST_ROWS) if with_rows else None)
    model, compiled = compiled_model(project)
    if compiled.row_sample is None:
        return CompiledTable(model, [], has_all_rows=False)
    return CompiledTable(model, _sentences(compiled.row_sample), compiled.row_sample.is_whole())


def read_rows(table: Corpus, encoding: str, seed: int) -> list[Sentence]:
    """Return the rows of a dev table, which isn't compiled."""
    from fstmorph.grammar.compilation import Compilation  # these import Pynini
    from fstmorph.grammar.table import rows_of

    paths = table if isinstance(table, list | tuple) else [table]
    if not all(map(path_of, paths)):
        raise InputError("the dev set of a table is a table too. Give its file.")
    project = _project([path_of(path) for path in paths], encoding)
    silent = Compilation(project, report=lambda _: None, announce=lambda *_: None)
    sample = RowSample(Sampling(seed, MOST_ROWS))
    for path in project.sources:
        for _, lemma, form, tag in rows_of(silent, path):
            sample.add(lemma, form, tag)
    return _sentences(sample)


def _project(table: PathLike | Sequence[PathLike], encoding: str) -> Project:
    return Project.open(table, tables_only=True, encoding=None if encoding == DEFAULT_ENCODING else encoding)


def _sentences(sample: RowSample) -> list[Sentence]:
    return [Sentence((Word(row.form, row.lemma, Tag.parse(row.tag)),)) for row in sample.rows()]
