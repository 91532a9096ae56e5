"""The commands that put a model behind someone's analyzer: `disambiguate` and `features`."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.guarding import note_model
from fstmorph.cli.models import InputFormat
from fstmorph.cli.options import Device, Encoding, ModelFolder, OutputFile, Threshold, target_of
from fstmorph.runtime.files import DEFAULT_ENCODING, writing


class StreamFormat(StrEnum):
    APERTIUM = "apertium"
    CG = "cg"


def disambiguate(
    model: ModelFolder = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    format: Annotated[
        StreamFormat | None,
        typer.Option(case_sensitive=False, help="The stream's format, if the input's ending doesn't give it."),
    ] = None,
    threshold: Threshold = None,
    forms: Annotated[
        bool, typer.Option("--forms", "-p", help="Keep the forms in Apertium's stream, as apertium-tagger -p does.")
    ] = False,
    null_flush: Annotated[
        bool, typer.Option("--null-flush", "-z", help="Answer at each null character. That is always done.")
    ] = False,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Choose among the readings in a stream of Apertium or CG-3.

    It stands where apertium-tagger or vislcg3 does, or after them. All but the other readings passes unchanged.
    """
    from fstmorph.cli.jobs.disambiguating import Disambiguating

    job = Disambiguating(
        folder=model, device=device, encoding=encoding, format=format, threshold=threshold, shows_forms=forms
    )
    streaming.run(job, None, inputs, output, workers, scheduler, overwrite)


def features(
    corpus: Annotated[Path, typer.Argument(metavar="CORPUS", help="CoNLL-U, a sentence table or a treebank's folder.")],
    grammar: Annotated[list[Path], typer.Option("--grammar", metavar="GRAMMAR", help="A grammar, compiled or not.")],
    output_file: OutputFile = None,
    input_format: InputFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Draft the [features] table of a grammar, from the words that it shares with a corpus."""
    from fstmorph.training.features_table import draft_features

    for path in grammar:
        note_model(path)  # it may be a compiled one
    table = draft_features(corpus, grammar=grammar, format=input_format, encoding=encoding)
    with writing(target_of(output_file)) as output:
        output.write(table)
