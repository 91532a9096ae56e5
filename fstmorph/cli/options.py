"""The options that several commands share."""

import io
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import Source

WORD_FORMATS = "[txt|conllu|tsv|jsonl]"  # of a command that writes no stream

ModelFolder = Annotated[
    Path | None, typer.Option("--model", "-m", metavar="FOLDER", help="A model, or a shipped language.  [default: en]")
]
ModelTarget = Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the model goes.")]
InputFile = Annotated[Path | None, typer.Option("--input", "-i", metavar="FILE", help="Read this, not standard input.")]
OutputFile = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write this, not standard output.")
]
Encoding = Annotated[
    str, typer.Option(metavar="NAME", help="The input's encoding.  [default: UTF-8]", show_default=False)
]
Column = Annotated[
    list[str] | None,  # a list only so that `column_of` can refuse a second one
    typer.Option(metavar="NAME", help="The column of a CSV or TSV file that has the text, by its name or number."),
]
LanguageModel = Annotated[
    str | None,
    typer.Option("--lm", metavar="NAME", help="Rescore with a masked language model, from Hugging Face or a folder."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="NAME=VALUE", help="The value of {$NAME}. Repeat a name to make a list."),
]
Threshold = Annotated[
    float | None,
    typer.Option(metavar="P", help="In a stream, keep every reading with this probability, the likeliest first."),
]
Device = Annotated[str, typer.Option(metavar="NAME", help="Where the network runs: cpu, cuda, cuda:1, mps.")]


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
