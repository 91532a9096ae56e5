"""The commands on a grammar's source files: `compile` and `test`."""

import math
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fstmorph.cli.guarding import check_model_target
from fstmorph.cli.messages import MAX_SHOWN, shown_warnings
from fstmorph.cli.options import ModelTarget
from fstmorph.grammar.project import Dialect, Project
from fstmorph.runtime.errors import GrammarError, Place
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
) -> None:
    """Compile a grammar into a model.

    \b
    .lexc                  lexicons; several are read as one
    .xfst .foma .script    xfst, foma and hfst scripts
    .twolc .twol           two-level rules, after their lexicon
    .py                    a Pynini module, which is run
    .tsv, or no ending     a UniMorph table
    .att .fst .far .bin    compiled machines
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
    dialect: DialectOption = None,
    encoding: Encoding = None,
    entry: Entry = None,
    invert: Invert = False,
    time_limit: TimeLimit = None,
    memory_limit: MemoryLimit = None,
    strict: Strict = False,
) -> None:
    """Compile a grammar, run its examples both ways, and show what differs.

    An example is a line of analysis, tab and form. A * before the form says that it must be rejected.
    """
    from fstmorph.pipeline.examples import differences, read_examples

    note_output(sys.stdout)
    project = Project.open(
        grammar,
        dialect=dialect,
        encoding=encoding,
        entry=entry,
        invert=invert or None,  # without the flag, grammar.toml decides
        time_limit=time_limit,
        memory_limit=memory_limit,
    )
    example_files = examples or project.examples
    cases = [case for path in example_files for case in read_examples(path, project.encoding)]
    if not cases:
        problem = 'there are no examples. Give --examples FILE, or put examples = "examples.tsv" in grammar.toml.'
        raise GrammarError(problem, Place(str(grammar[0])))
    failures = 0
    for example, problem in differences(_compiled(project, strict), cases):
        failures += 1
        typer.echo(example.place.locate(problem))
    typer.echo(f"{len(cases) - failures} of {len(cases)} examples pass.")
    if failures:
        raise typer.Exit(1)


def _compiled(project: Project, strict: bool) -> "Model":
    """Compile the project and show its warnings. If `strict`, show them all, and fail if there is any."""
    from fstmorph.training.compiling import compiled_model

    with shown_warnings(math.inf if strict else MAX_SHOWN) as counts:
        model, _ = compiled_model(project)
    if strict and counts["warning"]:
        raise GrammarError(f"there are {counts['warning']} warning(s), and --strict allows none.")
    return model
