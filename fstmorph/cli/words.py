"""`lookup` and `paradigm`: words out of context."""

from typing import Annotated

import typer

from fstmorph.cli import streaming as jobs
from fstmorph.cli.options import Encoding, ModelFolder, OutputFile, target_of
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, writing


def lookup(
    queries: Annotated[list[str] | None, typer.Argument(metavar="QUERY", help="Words, or analyses.")] = None,
    model: ModelFolder = None,
    inputs: jobs.Inputs = None,
    output: jobs.Output = None,
    generate: Annotated[bool, typer.Option("--generate", help="Go from analyses to words.")] = False,
    guess: Annotated[bool, typer.Option(help="Guess where the lexicon has no answer.")] = True,
    weights: Annotated[bool, typer.Option("--weights", help="Add each answer's cost and source.")] = False,
    encoding: Encoding = DEFAULT_ENCODING,
    workers: jobs.Workers = 1,
    scheduler: jobs.Scheduler = None,
    keep_going: jobs.KeepGoing = False,
) -> None:
    """Look up a word on each line, as flookup does.

    Each answer is a line of query, tab and result, best first. A miss is +?, and a blank line follows
    each query. An analysis looks like cat+NOUN|Number=Plur.
    """
    from fstmorph.cli.jobs.looking_up import LookingUp

    job = LookingUp(
        folder=model, encoding=encoding, keeps_going=keep_going, generates=generate, guesses=guess, with_weights=weights
    )
    jobs.run(job, queries, inputs, output, workers, scheduler)


def paradigm(
    lemma: Annotated[str, typer.Argument(metavar="LEMMA")],
    constraint: Annotated[str, typer.Argument(metavar="[CONSTRAINT]", help="Such as VERB or Tense=Past.")] = "",
    model: ModelFolder = None,
    output_file: OutputFile = None,
) -> None:
    """List a lemma's forms: form, tag, probability given the tag, and source."""
    from fstmorph.pipeline.model import load

    frame = load(model).paradigm(lemma, constraint)
    if frame.empty:
        raise InputError(f"the grammar has no form of {shorten(lemma)}{constraint and ' with '}{constraint}.")
    rows = [(form, tag, f"{probability:.2f}", source) for _, form, tag, probability, source in frame.to_numpy()]
    with writing(target_of(output_file)) as output:
        widths = [max(map(len, column)) + 2 for column in zip(*rows, strict=True)]
        for row in rows:
            aligned = "".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()
            output.write((aligned if output.isatty() else "\t".join(row)) + "\n")
