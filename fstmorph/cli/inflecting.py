"""The `inflect` command, which fills slots."""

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
    language_model_option,
    model_folder_option,
    one_of,
    settings_option,
)
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.limits import MAX_NBEST
from fstmorph.text.corpus import Format


@click.command()
@click.argument("text", required=False, help="Text with slots.")
@model_folder_option
@settings_option
@click.option(
    "--values",
    type=PATH,
    multiple=True,
    metavar="FILE",
    help="Fill the text once for each row of this CSV, TSV or JSON Lines file.",
)
@click.option("--strict", is_flag=True, help="Fail on a guessed form, or on a choice that context leaves open.")
@streaming.inputs_option
@streaming.output_option
@click.option("--nbest", type=click.IntRange(1, MAX_NBEST), metavar="N", help="List the N best, with probabilities.")
@click.option("--format", type=one_of(Format), metavar=WORD_FORMATS, help="If the files' endings don't say.")
@click.option(
    "--input-format", type=one_of(Format), metavar="[txt|conllu|tsv]", help="The input's format, where it differs."
)
@column_option
@language_model_option
@encoding_option
@device_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def inflect(
    text: str | None,
    model: Path | None,
    settings: Sequence[str],
    values: Sequence[Path],
    strict: bool,
    inputs: Sequence[Path],
    output: str | None,
    nbest: int | None,
    format: Format | None,
    input_format: Format | None,
    column: Sequence[str],
    lm: str | None,
    encoding: str,
    device: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
) -> None:
    """Fill each slot with the form that its context asks for.

    In text a slot is {lemma} or {lemma:constraint}, and {$name} is a value, as in
    '{$n} {file} {be:Tense=Past} deleted.' In CoNLL-U and sentence tables a slot is a word with a
    lemma, and _ for its form.
    """
    from fstmorph.cli.jobs.inflecting import Inflecting

    if values:
        from fstmorph.cli.jobs.value_rows import FillingRows

        if text is None or inputs or column or input_format:
            raise InputError("--values fills one text, given as an argument. Leave out the options for other input.")
        rows_job = FillingRows(
            folder=model,
            device=device,
            lm=lm,
            encoding=encoding,
            keeps_going=keep_going,
            template=text,
            format=format,
            nbest=nbest,
            settings=settings or (),
            is_strict=strict,
        )
        streaming.run(rows_job, None, values, output, workers, scheduler, overwrite)
        return
    job = Inflecting(
        folder=model,
        device=device,
        lm=lm,
        encoding=encoding,
        keeps_going=keep_going,
        format=format,
        input_format=input_format or (None if text is None else Format.TXT),
        column=column_of(column),
        nbest=nbest,
        settings=settings or (),
        is_strict=strict,
        is_one_text=text is not None,
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)
