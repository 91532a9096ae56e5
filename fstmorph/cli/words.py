"""The commands on words out of context: `lookup` and `paradigm`."""

from collections.abc import Sequence
from pathlib import Path

import click

from fstmorph.cli import streaming
from fstmorph.cli.guarding import load_model
from fstmorph.cli.options import encoding_option, model_folder_option, output_file_option, target_of
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.files import writing


@click.command()
@click.argument("queries", nargs=-1, metavar="[QUERY]...", help="Words, or analyses.")
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@click.option("--generate", is_flag=True, help="Go from analyses to words.")
@click.option("--guess/--no-guess", default=True, show_default=True, help="Guess where the lexicon has no answer.")
@click.option("--weights", is_flag=True, help="Add each answer's cost and source.")
@encoding_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def lookup(
    queries: Sequence[str],
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    generate: bool,
    guess: bool,
    weights: bool,
    encoding: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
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


@click.command()
@click.argument("lemma")
@click.argument("constraint", required=False, default="", help="Such as VERB or Tense=Past.")
@model_folder_option
@output_file_option
@click.option("--grid/--list", default=None, help="[default: a grid on a terminal]")
def paradigm(lemma: str, constraint: str, model: Path | None, output_file: Path | None, grid: bool | None) -> None:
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
