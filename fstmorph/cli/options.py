"""The options that several commands share."""

import io
import sys
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import click

from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING, Source

PATH = click.Path(path_type=Path)
one_of = partial(click.Choice, case_sensitive=False)  # of an enum's members, by their names
WORD_FORMATS = "[txt|conllu|tsv|jsonl]"  # of a command that writes no stream

model_folder_option = click.option(
    "--model", "-m", type=PATH, metavar="FOLDER", help="A model, or a shipped language.  [default: en]"
)
model_target_option = click.option(
    "--output", "-o", type=PATH, required=True, metavar="FOLDER", help="Where the model goes."
)
input_file_option = click.option(
    "--input", "-i", "input_file", type=PATH, metavar="FILE", help="Read this, not standard input."
)
output_file_option = click.option(
    "--output", "-o", "output_file", type=PATH, metavar="FILE", help="Write this, not standard output."
)
encoding_option = click.option(
    "--encoding", default=DEFAULT_ENCODING, metavar="NAME", help="The input's encoding.  [default: UTF-8]"
)
# It takes several only so that `column_of` can refuse a second one.
column_option = click.option(
    "--column",
    multiple=True,
    metavar="NAME",
    help="The column of a CSV or TSV file that has the text, by its name or number.",
)
language_model_option = click.option(
    "--lm", metavar="NAME", help="Rescore with a masked language model, from Hugging Face or a folder."
)
settings_option = click.option(
    "--set", "settings", multiple=True, metavar="NAME=VALUE", help="The value of {$NAME}. Repeat a name to make a list."
)
threshold_option = click.option(
    "--threshold",
    type=float,
    metavar="P",
    help="In a stream, keep every reading with this probability, the likeliest first.",
)
device_option = click.option(
    "--device", default="cpu", show_default=True, metavar="NAME", help="Where the network runs: cpu, cuda, cuda:1, mps."
)


def source_of(arguments: Sequence[str] | None, file: Path | None) -> Source:
    """Return what a command reads: its arguments, one to a line, or else the file, or else standard input."""
    if arguments and file:
        raise InputError("there is both an argument and --input. Give one of them.")
    if arguments:
        return io.StringIO("".join(f"{argument}\n" for argument in arguments), newline="")
    return sys.stdin.buffer if file is None or file == Path("-") else file


def column_of(columns: Sequence[str] | None) -> str | None:
    """Return the column that `--column` names. Several are refused, since all but one would be left as they are."""
    if columns and len(columns) > 1:
        raise InputError("--column takes one column. For another, run the command again on the output.")
    return columns[0] if columns else None


def target_of(file: Path | None) -> Path | None:
    """Return the file that a command writes, or None for standard output, which `-` names too."""
    return None if file == Path("-") else file
