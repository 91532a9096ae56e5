"""`tokenize`, `analyze` and `reinflect`: commands on plain text."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fstmorph.cli.options import Device, Encoding, InputFile, ModelFolder, OutputFile, source_of, target_of
from fstmorph.corpus import Format
from fstmorph.errors import InputError, Place
from fstmorph.files import DEFAULT_ENCODING, name_of, read_lines, writing

if TYPE_CHECKING:
    from fstmorph.model import Model
    from fstmorph.tokenizer import Tokenizer

Text = Annotated[str | None, typer.Argument(metavar="TEXT")]
OutputFormat = Annotated[
    Format | None, typer.Option(case_sensitive=False, help="The output's format, if its ending doesn't give it.")
]
InputFormat = Annotated[
    Format | None, typer.Option(case_sensitive=False, metavar="[txt|conllu|tsv]", help="The input's, likewise.")
]
ByLine = Annotated[bool, typer.Option("--by-line", help="End a sentence at every line break, even of a wrapped line.")]


def tokenize(
    text: Text = None,
    model: ModelFolder = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
    rules: Annotated[Path | None, typer.Option(metavar="FILE", help="Token rules to use in place of a model.")] = None,
    format: OutputFormat = None,
    by_line: ByLine = False,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Print a sentence on each line, with spaces between its words."""
    from fstmorph.model import load
    from fstmorph.tokenizer import Tokenizer

    if rules and model:
        raise InputError("there are both --rules and --model. Give one of them.")
    tokenizer = Tokenizer.compile(rules) if rules else load(model).tokenizer
    _annotate(tokenizer, None, text, input_file, output_file, format, Format.TXT, by_line, encoding)


def analyze(
    text: Text = None,
    model: ModelFolder = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
    format: OutputFormat = None,
    input_format: InputFormat = None,
    by_line: ByLine = False,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
) -> None:
    """Give each word of a text, or of a CoNLL-U file, its lemma, part of speech and features. Prints CoNLL-U."""
    from fstmorph.model import load

    loaded = load(model, device=device)
    _annotate(loaded.tokenizer, loaded, text, input_file, output_file, format, input_format, by_line, encoding)


def _annotate(
    tokenizer: "Tokenizer",
    model: "Model | None",
    text: str | None,
    input_file: Path | None,
    output_file: Path | None,
    format: Format | None,
    input_format: Format | None,
    by_line: bool,
    encoding: str,
) -> None:
    from fstmorph.annotation import records_of, write_records
    from fstmorph.streams import Formats

    source, target = source_of(None if text is None else [text], input_file), target_of(output_file)
    chosen = Formats.choose(name_of(source), "", None, input_format or (None if text is None else Format.TXT))
    named = Format.of(str(target))
    writes = format or (
        Format.TXT if not model and named is None else Format.CONLLU if model and named in (None, Format.TXT) else named
    )
    formats = Formats(chosen.reads, writes or Format.CONLLU, chosen.assumed_text)
    typing = text is None and input_file is None and sys.stdin.isatty()
    with writing(target) as output:
        write_records(records_of(tokenizer, source, formats, encoding, by_line, typing), model, output, formats, typing)


def reinflect(
    arguments: Annotated[list[str], typer.Argument(metavar="[TEXT] WORD:FEATURES...")],
    model: ModelFolder = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
) -> None:
    """Change features of a word, and make the words that agree with it follow.

    As in: reinflect "The cat sleeps." cat:Number=Plur. WORD is a form or a lemma; cat#2 is its second occurrence.
    With --input, or with one argument and standard input, each line is changed on its own.
    """
    from fstmorph.model import load

    has_text = input_file is None and len(arguments) > 1
    if not has_text and input_file is None and ":" not in arguments[0]:
        raise InputError('give a text and a change, as in: reinflect "The cat sleeps." cat:Number=Plur')
    source, loaded = source_of(arguments[:has_text], input_file), load(model, device=device)
    with writing(target_of(output_file)) as output:
        for number, line in read_lines(source, encoding):
            try:
                output.write(loaded.reinflect(line, *arguments[has_text:]) if line.strip() else line)
            except InputError as error:
                raise type(error)(error.problem, error.place if has_text else Place(name_of(source), number)) from None
