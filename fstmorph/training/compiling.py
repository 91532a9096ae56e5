"""From a grammar to a model."""

from collections.abc import Sequence
from importlib import import_module
from typing import TYPE_CHECKING, Any

from fstmorph.grammar.process import compile_project
from fstmorph.grammar.project import Project
from fstmorph.runtime.files import PathLike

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
) -> "Model":
    """Compile a grammar file, several in the order that they apply, or a folder. A Pynini module is run.

    Likely mistakes are issued as `GrammarWarning`. An option takes the place of the same key in `grammar.toml`.
    `time_limit` is in seconds for each definition, and `memory_limit` in GB.
    """
    settings = {"dialect": dialect, "encoding": encoding, "entry": entry, "invert": invert}
    return model_of(Project.open(grammar, **settings, time_limit=time_limit, memory_limit=memory_limit))


def model_of(project: Project) -> "Model":
    def tokenizer() -> "Tokenizer":
        import_module("fstmorph.pipeline.model")
        from fstmorph.text.tokenizer import Tokenizer

        return Tokenizer.compile(project.tokens, project.encoding) if project.tokens else Tokenizer.compile()

    # The model's code and its tokenizer take as long as a small grammar, so they are made meanwhile.
    compiled = compile_project(project, meanwhile=tokenizer)
    from fstmorph.morphology.grammar import Grammar, Meaning
    from fstmorph.pipeline.model import Model

    meaning = Meaning(
        project.features, project.guess_cost, project.guess_symbols, compiled.is_table, compiled.reads_bytes
    )
    grammar = Grammar(compiled.transducer, meaning)
    facts: dict[str, Any] = {
        "name": project.name,
        "files": compiled.files,
        "credit": project.credit,
        "license": project.license,
    }
    about = {"name": project.name, "credit": project.credit, "license": project.license, grammar.source: facts}
    return Model.of_grammars(about, [grammar], tokenizer())
