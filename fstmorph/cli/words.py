"""The commands on words out of context: `lookup` and `paradigm`."""

from collections.abc import Sequence
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.guarding import load_model
from fstmorph.cli.options import Encoding, ModelFolder, OutputFile, target_of
from fstmorph.runtime.errors import InputError, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, writing

COLUMN_GAP = 2  # spaces between the columns of a table on a terminal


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
) -> None:
    """List a lemma's forms: form, tag, probability given the tag, and source."""
    forms = load_model(model).paradigm(lemma, constraint)
    if forms.empty:
        condition = f" with {constraint}" if constraint else ""
        raise InputError(f"the grammar has no form of {shorten(lemma)}{condition}.")
    rows = [(form, tag, f"{probability:.2f}", source) for _, form, tag, probability, source in forms.to_numpy()]
    with writing(target_of(output_file)) as output:
        lines = _aligned(rows) if output.isatty() else ["\t".join(row) for row in rows]
        output.writelines(f"{line}\n" for line in lines)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    """Return a line for each row, with the columns lined up by spaces."""
    widths = [max(map(len, column)) + COLUMN_GAP for column in zip(*rows, strict=True)]
    return ["".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows]
