"""The commands that help with writing a grammar: `init`, `trace`, `coverage` and `diff`."""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fstmorph.cli import grammars
from fstmorph.cli.guarding import load_model
from fstmorph.cli.messages import tell
from fstmorph.cli.options import PATH, encoding_option, model_folder_option, output_file_option, target_of
from fstmorph.grammar.project import Dialect
from fstmorph.runtime.errors import FstmorphError, InputError
from fstmorph.runtime.files import Source, format_suffix, read_lines, writing
from fstmorph.runtime.guard import note_output

if TYPE_CHECKING:
    from fstmorph.developing.differences import Comparison

TROUBLE_STATUS = 2  # of `diff`, as 1 says that there is a difference


@click.command()
@click.argument("folder", type=PATH, required=False, default=Path())
def init(folder: Path) -> None:
    """Draft grammar.toml for an Apertium or Giella checkout or for other sources, or start a new grammar."""
    from fstmorph.developing.starting import start_project

    draft = start_project(folder)
    click.echo(f"Wrote {', '.join(draft.files)} for {draft.kind}. Next: fstmorph compile {folder} -o MODEL", err=True)


@click.command()
@grammars.sources_argument
@click.argument("query", help="A word, or an analysis.")
@click.option("--expect", metavar="TEXT", help="The analysis or form that it should give.")
@click.option("--generate/--analyze", default=None, help="[default: a query with tags is an analysis]")
@grammars.dialect_option
@grammars.encoding_option
@grammars.entry_option
@grammars.invert_option
@grammars.time_limit_option
@grammars.memory_limit_option
def trace(
    grammar: Sequence[Path],
    query: str,
    expect: str | None,
    generate: bool | None,
    dialect: Dialect | None,
    encoding: str | None,
    entry: str | None,
    invert: bool,
    time_limit: float | None,
    memory_limit: float | None,
) -> None:
    """Show a word or an analysis after each source and rule, or where it is lost. Then the status is 1."""
    from fstmorph.developing import tracing

    note_output(sys.stdout)
    if grammars.is_model(grammar):
        raise InputError("a compiled model has no rules or lines left to show. Give the grammar's sources.")
    options = {"dialect": dialect, "encoding": encoding, "entry": entry, "invert": invert or None}
    limits = {"time_limit": time_limit, "memory_limit": memory_limit}
    found = tracing.trace(grammar, query, expect=expect, generate=generate, **options, **limits)
    click.echo(str(found))
    if not found.answers:
        sys.exit(1)


@click.command()
@click.argument("texts", type=PATH, nargs=-1, metavar="[TEXT]...", help="[default: standard input]")
@model_folder_option
@output_file_option
@click.option(
    "--most", type=click.IntRange(0), default=20, show_default=True, metavar="N", help="How many unknown words to list."
)
@encoding_option
def coverage(texts: Sequence[Path], model: Path | None, output_file: Path | None, most: int, encoding: str) -> None:
    """Show how much of a text is analyzed, and the unknown words with the likeliest stem and class to add."""
    from fstmorph.developing.coverage import coverage_of
    from fstmorph.text.corpus import read_sentences

    loaded = grammars.model_at(model) if model and model.exists() else load_model(model)
    counts: Counter[str] = Counter()
    for path in texts or [Path("-")]:
        if format_suffix(path.name) in ("conllu", "conll"):
            sentences = iter(read_sentences(path, encoding=encoding))
        else:
            pieces = (piece for _, piece in read_lines(_source(path), encoding, in_pieces=True))
            sentences = loaded.tokenizer.sentences(pieces)
        for sentence in sentences:
            counts.update(word.form for word in sentence)
    with writing(target_of(output_file)) as file:
        file.write(f"{coverage_of(loaded, counts, most)}\n")


@click.command()
@click.argument("old", type=PATH, help="A model, or a grammar to compile.")
@click.argument("new", type=PATH)
@click.option("--words", "-i", type=PATH, metavar="FILE", help="Compare on these, one a line.")
@click.option("--generate", is_flag=True, help="Those are analyses, and not words.")
@click.option("--most", type=click.IntRange(1), metavar="N", help="[default: all of the words, or 20]")
@encoding_option
def diff(old: Path, new: Path, words: Path | None, generate: bool, most: int | None, encoding: str) -> None:
    """Show what two builds answer differently. The status is 0 if nothing, 1 if something, and 2 after an error."""
    from fstmorph.developing import differences

    try:
        note_output(sys.stdout)
        queries = (
            None
            if words is None
            else [line.strip() for _, line in read_lines(_source(words), encoding) if line.strip()]
        )
        if queries == []:
            raise InputError(f"{words} has no words. Check the file.")
        comparison = differences.diff(
            grammars.model_at(old), grammars.model_at(new), queries, generate=generate, most=most
        )
    except FstmorphError as error:
        tell(f"error: {error}")
        sys.exit(TROUBLE_STATUS)
    _show(comparison, has_words=words is not None)
    if comparison:
        sys.exit(1)


def _show(comparison: "Comparison", has_words: bool) -> None:
    for query, _, lost, gained in comparison.differences:
        for sign, answers in (("-", lost), ("+", gained)):
            for answer, cost in answers.items():
                click.echo(
                    f"{sign} {query}\t{answer}" + (f"\t{cost:.6g}" if answer in lost and answer in gained else "")
                )
    if count := len(comparison.differences):
        more = "" if comparison.is_complete else ", and more may"
        tell(f"{count:,} {'query differs' if count == 1 else 'queries differ'}{more}.")
    elif comparison.is_complete:
        tell("the answers to these words are the same." if has_words else "the answers are the same.")
    else:
        tell("no answer differs on the shortest paths that differ. Longer ones weren't tried; --words can.")


def _source(path: Path) -> Source:
    return sys.stdin.buffer if path == Path("-") else path
