"""`inflect`."""

import sys
from typing import Annotated

import typer

from fstmorph.cli.options import (
    Device,
    Encoding,
    InputFile,
    LanguageModel,
    ModelFolder,
    OutputFile,
    source_of,
    target_of,
)
from fstmorph.corpus import Format
from fstmorph.files import DEFAULT_ENCODING, name_of, writing
from fstmorph.limits import MAX_NBEST


def inflect(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="Text with slots.")] = None,
    model: ModelFolder = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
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
    lm: LanguageModel = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
) -> None:
    """Fill each slot with the form that its context asks for.

    In text a slot is {lemma} or {lemma:constraint}, as in "two {cat} {be:Tense=Past} sitting". In
    CoNLL-U and sentence tables it is a word with a lemma, and _ for its form.
    """
    from fstmorph.model import load
    from fstmorph.streams import Formats, inflect_stream

    source, target = source_of(None if text is None else [text], input_file), target_of(output_file)
    formats = Formats.choose(
        name_of(source), str(target), format, input_format or (None if text is None else Format.TXT)
    )
    loaded = load(model, device=device, lm=lm)
    typing = text is None and input_file is None and sys.stdin.isatty()
    with writing(target) as output:
        tally = inflect_stream(loaded, source, output, formats, encoding, nbest, at_once=typing)
    for notice in tally.notices():
        typer.echo(f"fstmorph: {notice}", err=True)
