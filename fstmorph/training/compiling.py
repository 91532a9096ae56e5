"""`fstmorph.compile`: from a grammar's files to a model."""

import os
from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from fstmorph.grammar.compiled import Compiled
from fstmorph.grammar.process import compile_project
from fstmorph.grammar.project import Project
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING, PathLike
from fstmorph.runtime.unicode import normalize

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model
    from fstmorph.text.tokenizer import Tokenizer


def compile(
    grammar: PathLike | Sequence[PathLike],
    *,
    dialect: str | None = None,
    encoding: str | None = None,
    entry: str | None = None,
    invert: bool | None = None,
    time_limit: float | None = None,
    memory_limit: float | None = None,
    cache: bool = True,
) -> "Model":
    """Compile a grammar into a model that looks words up and fills constrained slots.

    Likely mistakes are issued as `GrammarWarning`. An option takes the place of the same key in `grammar.toml`.

    Args:
        grammar: A file, several in the order that they apply, or a folder. A Pynini module among them is run.
        dialect: `foma` or `hfst`, for the few things that they read differently.
        encoding: The encoding of the files.
        entry: Which definition or archive entry is the grammar, where there are several.
        invert: Whether the grammar maps forms to analyses, and not analyses to forms.
        time_limit: Seconds that each definition may take.
        memory_limit: Gigabytes that compiling may take.
        cache: Whether to reuse what hasn't changed since the grammar was last compiled, and keep it for the next time.

    Raises:
        GrammarError: The grammar is malformed, or outgrows a limit.
        DependencyError: The extra `compile` isn't installed.
    """
    project = Project.open(
        grammar,
        dialect=dialect,
        encoding=encoding,
        entry=entry,
        invert=invert,
        time_limit=time_limit,
        memory_limit=memory_limit,
        uses_cache=cache,
    )
    model, _ = compiled_model(project)
    return model


def model_of_grammar(grammar: "Model | PathLike | Sequence[PathLike]", encoding: str) -> "Model":
    """Return the model of a grammar that is given as a model, as a model's folder, or as source files."""
    from fstmorph.pipeline.manifest import MANIFEST
    from fstmorph.pipeline.model import Model, load

    if isinstance(grammar, list | tuple) and len(grammar) == 1:
        [grammar] = grammar
    if isinstance(grammar, str | os.PathLike) and Path(grammar, MANIFEST).is_file():
        grammar = load(grammar)
    if not isinstance(grammar, Model):
        return compile(grammar, encoding=None if encoding == DEFAULT_ENCODING else encoding)
    if not grammar.morphology.grammars:
        raise InputError("that model holds no grammar. Give a grammar's files, or what `compile` made of them.")
    return grammar


def compiled_model(project: Project) -> tuple["Model", Compiled]:
    """Compile a project, and return its model with all that the compiler sent back.

    The grammar compiles in another process. Importing the model's code and making its tokenizer take as long as
    a small grammar does, so this process does both meanwhile.
    """

    @cache
    def tokenizer() -> "Tokenizer":
        import_module("fstmorph.pipeline.model")
        from fstmorph.text.tokenizer import Tokenizer
        from fstmorph.training import default_tokenizer

        return Tokenizer.compile(project.tokens, project.encoding) if project.tokens else default_tokenizer.read()

    compiled = compile_project(project, meanwhile=tokenizer)
    return _model_of(project, compiled, tokenizer()), compiled


def _model_of(project: Project, compiled: Compiled, tokenizer: "Tokenizer") -> "Model":
    from fstmorph.morphology.grammar import Grammar
    from fstmorph.morphology.tag_symbols import Meaning
    from fstmorph.pipeline.model import Model
    from fstmorph.training.stated_rules import stated_rules

    meaning = Meaning(
        project.features,
        project.guess_cost,
        project.guess_symbols,
        compiled.is_table,
        compiled.reads_bytes,
        optional_accents=normalize(project.optional_accents),
    )
    grammar = Grammar(compiled.transducer, meaning)
    credits = {"credit": project.credit, "license": project.license}
    grammar_facts = {"name": project.name, "files": [path.name for path in compiled.files], **credits}
    about = {"name": project.name, **credits, grammar.source: grammar_facts}
    return Model.of_grammars(about, [grammar], tokenizer, stated_rules(project), compiled.stems)
