"""The commands on a grammar's source files: `compile` and `test`."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fstmorph.cli.guarding import check_model_target, load_model
from fstmorph.cli.messages import shown_warnings
from fstmorph.cli.options import PATH, model_target_option, one_of
from fstmorph.grammar.project import MANIFEST as GRAMMAR_MANIFEST
from fstmorph.grammar.project import Dialect, Project
from fstmorph.runtime.errors import GrammarError, InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, format_suffix
from fstmorph.runtime.guard import note_output
from fstmorph.runtime.limits import COMPILE_GIGABYTES, STEP_SECONDS

if TYPE_CHECKING:
    from fstmorph.pipeline.model import Model

sources_argument = click.argument(
    "grammar", type=PATH, nargs=-1, required=True, help="A folder, a file, or several in the order that they apply."
)
dialect_option = click.option(
    "--dialect", type=one_of(Dialect), help="Whose reading counts where foma and hfst differ."
)
encoding_option = click.option("--encoding", metavar="NAME", help="The files' encoding.  [default: UTF-8]")
entry_option = click.option("--entry", metavar="NAME", help="The definition, variable or archive key to take.")
invert_option = click.option("--invert", is_flag=True, help="The grammar goes from forms to analyses.")
time_limit_option = click.option(
    "--time-limit", type=float, metavar="SECONDS", help=f"For each definition.  [default: {STEP_SECONDS:g}]"
)
memory_limit_option = click.option("--memory-limit", type=float, metavar="GB", help=f"[default: {COMPILE_GIGABYTES:g}]")
cache_option = click.option(
    "--cache/--no-cache", default=True, show_default=True, help="Reuse what hasn't changed since the last compile."
)
strict_option = click.option("--strict", is_flag=True, help="Show every warning, and fail if there is any.")


@click.command()
@sources_argument
@model_target_option
@dialect_option
@encoding_option
@entry_option
@invert_option
@time_limit_option
@memory_limit_option
@strict_option
@cache_option
def compile(
    grammar: Sequence[Path],
    output: Path,
    dialect: Dialect | None,
    encoding: str | None,
    entry: str | None,
    invert: bool,
    time_limit: float | None,
    memory_limit: float | None,
    strict: bool,
    cache: bool,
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
    click.echo(f"Wrote {output} ({len(arcs.finals):,} states, {len(arcs.inputs):,} arcs).", err=True)


@click.command("test")
@sources_argument
@click.option("--examples", type=PATH, multiple=True, metavar="FILE", help="Run these, not those of grammar.toml.")
@click.option(
    "--random", type=click.IntRange(1), metavar="N", help="Print so many random analyses with their forms instead."
)
@click.option("--seed", type=int, default=0, show_default=True, metavar="N", help="Of the random choice.")
@dialect_option
@encoding_option
@entry_option
@invert_option
@time_limit_option
@memory_limit_option
@strict_option
def run_examples(
    grammar: Sequence[Path],
    examples: Sequence[Path],
    random: int | None,
    seed: int,
    dialect: Dialect | None,
    encoding: str | None,
    entry: str | None,
    invert: bool,
    time_limit: float | None,
    memory_limit: float | None,
    strict: bool,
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
            click.echo(f"{analysis}\t{form}")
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
        click.echo(example.place.locate(problem))
    click.echo(f"{len(cases) - failures} of {len(cases)} examples pass.")
    if failures:
        sys.exit(1)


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
