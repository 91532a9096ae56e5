"""The `inflect` command, which fills slots."""

from pathlib import Path
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.options import WORD_FORMATS, Column, Device, Encoding, LanguageModel, ModelFolder, Settings, column_of
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING
from fstmorph.runtime.limits import MAX_NBEST
from fstmorph.text.corpus import Format


def inflect(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="Text with slots.")] = None,
    model: ModelFolder = None,
    settings: Settings = None,
    values: Annotated[
        list[Path] | None,
        typer.Option(metavar="FILE", help="Fill the text once for each row of this CSV, TSV or JSON Lines file."),
    ] = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on a guessed form, or on a choice that context leaves open.")
    ] = False,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    nbest: Annotated[
        int | None, typer.Option(min=1, max=MAX_NBEST, metavar="N", help="List the N best, with probabilities.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, metavar=WORD_FORMATS, help="If the files' endings don't say.")
    ] = None,
    input_format: Annotated[
        Format | None,
        typer.Option(case_sensitive=False, metavar="[txt|conllu|tsv]", help="The input's format, where it differs."),
    ] = None,
    column: Column = None,
    lm: LanguageModel = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Fill each slot with the form that its context asks for.

    In text a slot is {lemma} or {lemma:constraint}, and {$name} is a value, as in
    '{$n} {file} {be:Tense=Past} deleted.' In CoNLL-U and sentence tables a slot is a word with a
    lemma, and _ for its form.
    """
    from fstmorph.cli.jobs.inflecting import Inflecting
    from fstmorph.cli.jobs.value_rows import FillingRows

    if values:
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
