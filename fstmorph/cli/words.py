"""The commands on words out of context: `lookup` and `paradigm`."""

from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.guarding import load_model
from fstmorph.cli.options import Encoding, ModelFolder, OutputFile, target_of
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, writing


def lookup(
    queries: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="Words, or analyses.")] = None,
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    generate: Annotated[bool, typer.Option("--generate", help="Go from analyses to words.")] = False,
    guess: Annotated[bool, typer.Option(help="Guess where the lexicon has no answer.")] = True,
    weights: Annotated[bool, typer.Option("--weights", help="Add each answer's cost and source.")] = False,
    encoding: Encoding = DEFAULT_ENCODING,
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Look up a word on each line, as flookup does.

    Each answer is a line of query, tab and result, best first. A miss is +?, and a blank line follows
    each query. An analysis looks like cat+NOUN|Number=Plur.
    """
    from fstmorph.cli.jobs.looking_up import LookingUp

    job = LookingUp(
        folder=model, encoding=encoding, keeps_going=keep_going, generates=generate, guesses=guess, with_weights=weights
    )
    streaming.run(job, queries, inputs, output, workers, scheduler, overwrite)


def paradigm(
    lemma: Annotated[str, typer.Argument(metavar="LEMMA")],
    constraint: Annotated[str, typer.Argument(metavar="[CONSTRAINT]", help="Such as VERB or Tense=Past.")] = "",
    model: ModelFolder = None,
    output_file: OutputFile = None,
    grid: Annotated[
        bool | None, typer.Option("--grid/--list", help="[default: a grid on a terminal]", show_default=False)
    ] = None,
) -> None:
    """Show a lemma's forms as a grid, or list them: form, tag, probability given the tag, and source."""
    loaded = load_model(model)
    forms = loaded.paradigm(lemma, constraint)
    if forms.empty:
        condition = f" with {constraint}" if constraint else ""
        if loaded.morphology.may_lack_forms(lemma.strip(), loaded.tagset.parse_constraint(constraint)):
            raise InputError(f"the search for a form of {shorten(lemma)}{condition} was cut off before it found one.")
        raise InputError(f"there is no form of {shorten(lemma)}{condition}.")
    with writing(target_of(output_file)) as output:
        if output.isatty() if grid is None else grid:
            output.write(forms.as_grid())
        else:
            for _, form, tag, probability, source in forms.to_numpy():
                output.write(f"{form}\t{tag}\t{probability:.2f}\t{source}\n")
