"""The `inflect` command, which fills slots."""

from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.options import Column, Device, Encoding, LanguageModel, ModelFolder, column_of
from fstmorph.runtime.files import DEFAULT_ENCODING
from fstmorph.runtime.limits import MAX_NBEST
from fstmorph.text.corpus import Format


def inflect(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="Text with slots.")] = None,
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    nbest: Annotated[
        int | None, typer.Option(min=1, max=MAX_NBEST, metavar="N", help="List the N best, with probabilities.")
    ] = None,
    format: Annotated[
        Format | None, typer.Option(case_sensitive=False, help="The format, if the files' endings don't give it.")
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

    In text a slot is {lemma} or {lemma:constraint}, as in "two {cat} {be:Tense=Past} sitting". In
    CoNLL-U and sentence tables it is a word with a lemma, and _ for its form.
    """
    from fstmorph.cli.jobs.inflecting import Inflecting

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
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)
