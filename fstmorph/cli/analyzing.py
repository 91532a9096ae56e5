"""The commands on text that has no slots: `tokenize`, `analyze` and `reinflect`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.options import WORD_FORMATS, Column, Device, Encoding, ModelFolder, Threshold, column_of
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING
from fstmorph.text.corpus import Format

Text = Annotated[str | None, typer.Argument(metavar="TEXT")]
OutputFormat = Annotated[
    Format | None, typer.Option(case_sensitive=False, help="The output's format, if its ending doesn't give it.")
]
TokensFormat = Annotated[
    Format | None, typer.Option(case_sensitive=False, metavar=WORD_FORMATS, help="If the output's ending doesn't say.")
]
InputFormat = Annotated[
    Format | None, typer.Option(case_sensitive=False, metavar="[txt|conllu|tsv]", help="The input's, likewise.")
]
ByLine = Annotated[
    bool, typer.Option("--by-line", help="End a sentence at every line break, and answer each line at once.")
]
Parse = Annotated[
    bool | None,
    typer.Option(
        "--parse/--no-parse",
        help="Give CoNLL-U heads and relations. By default text gets them, and CoNLL-U input keeps what it has.",
        show_default=False,
    ),
]


def tokenize(
    text: Text = None,
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="Token rules to use in place of a model.")] = None,
    format: TokensFormat = None,
    column: Column = None,
    by_line: ByLine = False,
    encoding: Encoding = DEFAULT_ENCODING,
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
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


def analyze(
    text: Text = None,
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    format: OutputFormat = None,
    input_format: InputFormat = None,
    column: Column = None,
    by_line: ByLine = False,
    parse: Parse = None,
    threshold: Threshold = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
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


def reinflect(
    arguments: Annotated[list[str], typer.Argument(metavar="[TEXT] WORD:FEATURES...")],
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    column: Column = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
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


def _is_typed(text: str | None, inputs: list[Path] | None) -> bool:
    """Tell whether the input is a terminal, where someone waits for the answer to each line."""
    return text is None and not inputs and sys.stdin.isatty()
