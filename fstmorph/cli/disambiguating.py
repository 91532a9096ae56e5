"""The commands that put a model behind someone's analyzer: `disambiguate` and `features`."""

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

import click

from fstmorph.cli import streaming
from fstmorph.cli.guarding import note_model
from fstmorph.cli.models import CorpusFormat, input_format_option
from fstmorph.cli.options import (
    PATH,
    device_option,
    encoding_option,
    model_folder_option,
    one_of,
    output_file_option,
    target_of,
    threshold_option,
)
from fstmorph.runtime.files import writing


class StreamFormat(StrEnum):
    APERTIUM = "apertium"
    CG = "cg"


@click.command()
@model_folder_option
@streaming.inputs_option
@streaming.output_option
@click.option("--format", type=one_of(StreamFormat), help="The stream's format, if the input's ending doesn't give it.")
@threshold_option
@click.option("--forms", "-p", is_flag=True, help="Keep the forms in Apertium's stream, as apertium-tagger -p does.")
@click.option("--null-flush", "-z", is_flag=True, help="Answer at each null character. That is always done.")
@encoding_option
@device_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.overwrite_option
def disambiguate(
    model: Path | None,
    inputs: Sequence[Path],
    output: str | None,
    format: StreamFormat | None,
    threshold: float | None,
    forms: bool,
    null_flush: bool,
    encoding: str,
    device: str,
    workers: int,
    scheduler: str | None,
    overwrite: bool,
) -> None:
    """Choose among the readings in a stream of Apertium or CG-3.

    It stands where apertium-tagger or vislcg3 does, or after them. All but the other readings passes unchanged.
    """
    from fstmorph.cli.jobs.disambiguating import Disambiguating

    job = Disambiguating(
        folder=model, device=device, encoding=encoding, format=format, threshold=threshold, shows_forms=forms
    )
    streaming.run(job, None, inputs, output, workers, scheduler, overwrite)


@click.command()
@click.argument("corpus", type=PATH, help="CoNLL-U, a sentence table or a treebank's folder.")
@click.option(
    "--grammar", type=PATH, multiple=True, required=True, metavar="GRAMMAR", help="A grammar, compiled or not."
)
@output_file_option
@input_format_option
@encoding_option
def features(
    corpus: Path, grammar: Sequence[Path], output_file: Path | None, input_format: CorpusFormat | None, encoding: str
) -> None:
    """Draft the [features] table of a grammar, from the words that it shares with a corpus."""
    from fstmorph.training.features_table import draft_features

    for path in grammar:
        note_model(path)  # it may be a compiled one
    table = draft_features(corpus, grammar=grammar, format=input_format, encoding=encoding)
    with writing(target_of(output_file)) as output:
        output.write(table)
