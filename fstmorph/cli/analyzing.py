"""The commands on text that has no slots: `tokenize`, `analyze` and `reinflect`."""

import sys
from collections.abc import Sequence
from pathlib import Path

import click

from fstmorph.cli import streaming
from fstmorph.cli.options import (
    PATH,
    WORD_FORMATS,
    column_of,
    column_option,
    device_option,
    encoding_option,
    model_folder_option,
    one_of,
    threshold_option,
)
from fstmorph.runtime.errors import InputError
from fstmorph.text.corpus import Format

text_argument = click.argument("text", required=False)
output_format_option = click.option(
    "--format", type=one_of(Format), help="The output's format, if its ending doesn't give it."
)
tokens_format_option = click.option(
    "--format", type=one_of(Format), metavar=WORD_FORMATS, help="If the output's ending doesn't say."
)
input_format_option = click.option(
    "--input-format", type=one_of(Format), metavar="[txt|conllu|tsv]", help="The input's, likewise."
)
by_line_option = click.option(
    "--by-line", is_flag=True, help="End a sentence at every line break, and answer each line at once."
)
parse_option = click.option(
    "--parse/--no-parse",
    default=None,
    help="Give CoNLL-U heads and relations. By default text gets them, and CoNLL-U input keeps what it has.",
)


@click.command()
@text_argument
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@click.option("--rules", type=PATH, metavar="FILE", help="Token rules to use in place of a model.")
@tokens_format_option
@column_option
@by_line_option
@encoding_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def tokenize(
    text: str | None,
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    rules: Path | None,
    format: Format | None,
    column: Sequence[str],
    by_line: bool,
    encoding: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
) -> None:
    """Print a sentence on each line, with spaces between its words."""
    from fstmorph.cli.jobs.annotating import Annotating

    if rules and model:
        raise InputError("there are both --rules and --model. Give one of them.")
    job = Annotating(
        folder=model,
        encoding=encoding,
        keeps_going=keep_going,
        analyzes=False,
        rules=rules,
        format=format,
        column=column_of(column),
        by_line=by_line or _is_typed(text, inputs),
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)


@click.command()
@text_argument
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@output_format_option
@input_format_option
@column_option
@by_line_option
@parse_option
@threshold_option
@encoding_option
@device_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def analyze(
    text: str | None,
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    format: Format | None,
    input_format: Format | None,
    column: Sequence[str],
    by_line: bool,
    parse: bool | None,
    threshold: float | None,
    encoding: str,
    device: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
) -> None:
    """Give each word its lemma, part of speech and features, and text its trees. Prints CoNLL-U."""
    from fstmorph.cli.jobs.annotating import Annotating

    job = Annotating(
        folder=model,
        device=device,
        encoding=encoding,
        keeps_going=keep_going,
        analyzes=True,
        format=format,
        input_format=input_format or (None if text is None else Format.TXT),
        parses=parse,
        threshold=threshold,
        column=column_of(column),
        by_line=by_line or _is_typed(text, inputs),
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)


@click.command()
@click.argument("arguments", nargs=-1, required=True, metavar="[TEXT] WORD:FEATURES...")
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@column_option
@encoding_option
@device_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def reinflect(
    arguments: Sequence[str],
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    column: Sequence[str],
    encoding: str,
    device: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
) -> None:
    """Change features of a word, and make the words that agree with it follow.

    As in: reinflect "The cat sleeps." cat:Number=Plur. WORD is a form or a lemma; cat#2 is its second occurrence.
    With --input, or with one argument and standard input, each line or cell is changed on its own.
    """
    from fstmorph.cli.jobs.reinflecting import Reinflecting

    if not inputs and len(arguments) > 1:
        texts = arguments[:1]
        changes = arguments[1:]
    elif inputs or ":" in arguments[0]:
        texts = []
        changes = arguments
    else:
        raise InputError('give a text and a change, as in: reinflect "The cat sleeps." cat:Number=Plur')
    job = Reinflecting(
        folder=model,
        device=device,
        encoding=encoding,
        keeps_going=keep_going,
        changes=changes,
        column=column_of(column),
        is_one_text=bool(texts),
    )
    streaming.run(job, texts, inputs, output, workers, scheduler, overwrite)


def _is_typed(text: str | None, inputs: Sequence[Path]) -> bool:
    """Tell whether the input is a terminal, where someone waits for the answer to each line."""
    return text is None and not inputs and sys.stdin.isatty()
