"""The `check` command, which finds the words that don't agree."""

from enum import StrEnum
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.options import Column, Device, Encoding, ModelFolder, column_of
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING

FOUND_STATUS = 3  # apart from that of an error, and that of a wrong option


class FindingFormat(StrEnum):
    TXT = "txt"
    JSONL = "jsonl"


def check(
    text: Annotated[str | None, typer.Argument(metavar="TEXT")] = None,
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    fix: Annotated[bool, typer.Option("--fix", help="Print the corrected text, line for line.")] = False,
    fail: Annotated[bool, typer.Option("--fail", help=f"End with status {FOUND_STATUS} if anything is found.")] = False,
    format: Annotated[
        FindingFormat | None, typer.Option(case_sensitive=False, help="The findings' format, if no ending gives it.")
    ] = None,
    column: Column = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Find the words that don't agree, each with its place, its correction and the reason.

    Where it isn't sure, it says nothing. Each line, or each cell of a column, is checked on its own.
    """
    from fstmorph.cli.jobs.checking import Checking

    if fix and format:
        raise InputError("--fix prints the text, and --format is for findings. Give one of them.")
    job = Checking(
        folder=model,
        device=device,
        encoding=encoding,
        keeps_going=keep_going,
        fixes=fix,
        format=format.value if format else None,
        column=column_of(column),
    )
    tally = streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)
    if fail and (tally.counts["found"] or tally.counts["corrected"]):
        raise typer.Exit(FOUND_STATUS)
