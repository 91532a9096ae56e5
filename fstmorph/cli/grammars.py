"""The commands on a grammar's source files: `compile` and `test`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fstmorph.cli.guarding import check_model_target, load_model
from fstmorph.cli.messages import shown_warnings
from fstmorph.cli.options import ModelTarget
from fstmorph.grammar.project import MANIFEST as GRAMMAR_MANIFEST
from fstmorph.grammar.project import Dialect, Project
from fstmorph.runtime.errors import GrammarError, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, format_suffix
from fstmorph.runtime.guard import note_output
from fstmorph.runtime.limits import COMPILE_GIGABYTES, STEP_SECONDS

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model

Sources = Annotated[
    list[Path], typer.Argument(metavar="GRAMMAR...", help="A folder, a file, or several in the order that they apply.")
]
DialectOption = Annotated[
    Dialect | None, typer.Option(case_sensitive=False, help="Whose reading counts where foma and hfst differ.")
]
Encoding = Annotated[str | None, typer.Option(metavar="NAME", help="The files' encoding.  [default: UTF-8]")]
Entry = Annotated[str | None, typer.Option(metavar="NAME", help="The definition, variable or archive key to take.")]
Invert = Annotated[bool, typer.Option("--invert", help="The grammar goes from forms to analyses.")]
TimeLimit = Annotated[
    float | None, typer.Option(metavar="SECONDS", help=f"For each definition.  [default: {STEP_SECONDS:g}]")
]
MemoryLimit = Annotated[float | None, typer.Option(metavar="GB", help=f"[default: {COMPILE_GIGABYTES:g}]")]
Cache = Annotated[bool, typer.Option("--cache/--no-cache", help="Reuse what hasn't changed since the last compile.")]
Strict = Annotated[bool, typer.Option("--strict", help="Show every warning, and fail if there is any.")]


def compile(
    grammar: Sources,
    output: ModelTarget,
    dialect: DialectOption = None,
    encoding: Encoding = None,
    entry: Entry = None,
    invert: Invert = False,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    strict: Strict = False,
    cache: Cache = True,
) -> None:
    """Compile a grammar into a model.

    \b
    .lexc .lexd            lexicons; several are read as one
    .dix                   a dictionary of lttoolbox
    .grm                   a Thrax grammar
    .xfst .foma .script    xfst, foma and hfst scripts
    .twolc .twol           two-level rules, after their lexicon
    .py                    a Pynini module, which is run
    .tsv, or no ending     a UniMorph table
    .att .fst .hfstol ...  compiled machines
    """
    check_model_target(output)
    project = Project.open(
        grammar,
        dialect=dialect,
        encoding=encoding,
        entry=entry,
        invert=invert or None,  # without the flag, grammar.toml decides
        time_limit=time_limit,
        memory_limit=memory_limit,
        uses_cache=cache,
    )
    model = _compiled(project, strict)
    model.save(output)
    arcs = model.morphology.grammars[0].transducer.arcs
    typer.echo(f"Wrote {output} ({len(arcs.finals):,} states, {len(arcs.inputs):,} arcs).", err=True)


def run_examples(
    grammar: Sources,
    examples: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Run these, not those of grammar.toml.")
    ] = None,
    random: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Print so many random analyses with their forms instead.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of the random choice.")] = 0,
    dialect: DialectOption = None,
    encoding: Encoding = None,
    entry: Entry = None,
    invert: Invert = False,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    strict: Strict = False,
) -> None:
    """Run the examples of a grammar or a compiled model both ways, and show what differs.

    An example is a line of analysis, tab and form. A * before the form says that it must be rejected.
    Giella's YAML files are read too.
    """
    from fstmorph.developing.examples import differences, read_examples
    from fstmorph.developing.random_pairs import random_pairs
    from fstmorph.developing.yaml_examples import YAML_ENDINGS, read_yaml_examples

    note_output(sys.stdout)
    example_files = [*(examples or ()), *(path for path in grammar[1:] if format_suffix(path.name) in YAML_ENDINGS)]
    sources = [path for path in grammar if path == grammar[0] or path not in example_files]
    project = None
    if not is_model(sources):
        options = {"dialect": dialect, "encoding": encoding, "entry": entry, "invert": invert or None}
        project = Project.open(sources, time_limit=time_limit, memory_limit=memory_limit, **options)

    def model() -> "Model":
        return _compiled(project, strict) if project else load_model(sources[0])

    if random:
        if not (compiled := model().morphology.grammars):
            raise InputError("this model holds no grammar to take pairs from.")
        for analysis, form in random_pairs(compiled[0], random, seed):
            typer.echo(f"{analysis}\t{form}")
        return
    cases = []
    for path in example_files or (project.examples if project else ()):
        read = read_yaml_examples if format_suffix(path.name) in YAML_ENDINGS else read_examples
        cases += read(path, project.encoding if project else encoding or DEFAULT_ENCODING)
    if not cases:
        problem = 'there are no examples. Give --examples FILE, or put examples = "examples.tsv" in grammar.toml.'
        raise GrammarError(problem, Place(str(grammar[0])))
    failures = 0
    for example, problem in differences(model(), cases):
        failures += 1
        typer.echo(example.place.locate(problem))
    typer.echo(f"{len(cases) - failures} of {len(cases)} examples pass.")
    if failures:
        raise typer.Exit(1)


def is_model(paths: Sequence[Path]) -> bool:
    """Return whether some arguments are a model's folder, and not a grammar's sources."""
    from fstmorph.pipeline.manifest import MANIFEST

    return len(paths) == 1 and (paths[0] / MANIFEST).is_file() and not (paths[0] / GRAMMAR_MANIFEST).is_file()


def model_at(path: Path) -> "Model":
    """Return the model in a folder, or compile the grammar that is there."""
    return load_model(path) if is_model([path]) else _compiled(Project.open(path), strict=False)


def _compiled(project: Project, strict: bool) -> "Model":
    """Compile the project and show its warnings. If `strict`, show them all, and fail if there is any."""
    from fstmorph.training.compiling import compiled_model

    with shown_warnings(shows_all=strict) as counts:
        model, _ = compiled_model(project)
    if strict and counts["warning"]:
        raise GrammarError(f"there are {counts['warning']} warning(s), and --strict allows none.")
    return model
