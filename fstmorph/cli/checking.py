"""The `check` command, which finds the words that don't agree."""

import sys
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

import click

from fstmorph.cli import streaming
from fstmorph.cli.options import (
    column_of,
    column_option,
    device_option,
    encoding_option,
    model_folder_option,
    one_of,
)
from fstmorph.runtime.errors import InputError

FOUND_STATUS = 3  # apart from that of an error, and that of a wrong option


class FindingFormat(StrEnum):
    TXT = "txt"
    JSONL = "jsonl"


@click.command()
@click.argument("text", required=False)
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@click.option("--fix", is_flag=True, help="Print the corrected text, line for line.")
@click.option("--fail", is_flag=True, help=f"End with status {FOUND_STATUS} if anything is found.")
@click.option("--format", type=one_of(FindingFormat), help="The findings' format, if no ending gives it.")
@column_option
@encoding_option
@device_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def check(
    text: str | None,
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    fix: bool,
    fail: bool,
    format: FindingFormat | None,
    column: Sequence[str],
    encoding: str,
    device: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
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
        sys.exit(FOUND_STATUS)
