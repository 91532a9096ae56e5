"""The commands that make, score and describe a model: `train`, `evaluate` and `info`."""

import json
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click

from fstmorph.cli.guarding import check_model_target, load_model, note_model
from fstmorph.cli.options import (
    PATH,
    device_option,
    encoding_option,
    language_model_option,
    model_folder_option,
    model_target_option,
    one_of,
    output_file_option,
    source_of,
    target_of,
)
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import format_suffix, writing


class CorpusFormat(StrEnum):
    CONLLU = "conllu"
    TSV = "tsv"


class TrainingFormat(StrEnum):
    CONLLU = "conllu"
    TSV = "tsv"
    TXT = "txt"
    APERTIUM = "apertium"
    CG = "cg"


class ScorerKind(StrEnum):
    CRF = "crf"
    HMM = "hmm"


class ReportFormat(StrEnum):
    TABLE = "table"
    JSON = "json"


input_format_option = click.option(
    "--input-format",
    type=one_of(CorpusFormat),
    help="The corpus's format, if its ending doesn't give it.  [default: conllu]",
)
report_option = click.option("--format", type=one_of(ReportFormat), help="[default: table, or json for .json]")


@click.command()
@model_target_option
@click.argument(
    "corpus", type=PATH, nargs=-1, help="CoNLL-U, a table, a stream or a treebank's folder. Others follow the first."
)
@click.option(
    "--recipe", type=PATH, metavar="FILE", help="A TOML file with these options. Those given here come first."
)
@click.option("--data", type=PATH, metavar="FOLDER", help="Where a recipe's data is.  [default: beside the recipe]")
@click.option("--split-by", metavar="COMMENT", help="The comment that names each sentence's corpus, in a pool.")
@click.option(
    "--grammar",
    type=PATH,
    multiple=True,
    metavar="GRAMMAR",
    help="A grammar, compiled or not, whose forms go ahead of guesses.",
)
@click.option(
    "--table", type=PATH, multiple=True, metavar="UNIMORPH", help="A table of forms, likewise; or alone, to learn from."
)
@click.option(
    "--dev",
    type=PATH,
    metavar="CORPUS",
    help="Sets how parts are weighed.  [default: the folder's dev file, or a tenth]",
)
@click.option(
    "--scorer",
    type=one_of(ScorerKind),
    default="crf",
    show_default=True,
    help="With a grammar or table, hmm learns from plain text too.",
)
@click.option("--preset", metavar="paper", help="The configuration of Vylomova et al. 2019, as a reference.")
@click.option("--vectors", type=PATH, metavar="FILE", help="Word vectors, in fastText's text format.")
@click.option(
    "--text", type=PATH, multiple=True, metavar="FILE", help="Raw text to learn from too. Repeat it for more files."
)
@click.option("--teacher", metavar="NAME", help="A masked language model, fine-tuned to label the text.")
@click.option(
    "--language", metavar="CODE", help="For counts and lists, such as de.  [default: the grammar's or treebank's]"
)
@click.option("--tokens", type=PATH, metavar="FILE", help="Token rules to start from.")
@click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The same seed gives the same model on one machine.",
)
@device_option
@click.option("--epochs", type=int, metavar="N", help="At most this many.  [default: by size]")
@click.option("--name", default="", metavar="TEXT", help="A title for `info`.")
@click.option("--credit", default="", metavar="TEXT", help="Where the data came from, for `info`.")
@click.option("--license", default="", metavar="TEXT", help="The data's licence, for `info`.")
@click.option(
    "--format", "--input-format", "input_format", type=one_of(TrainingFormat), help="If the ending doesn't give it."
)
@encoding_option
@click.option("--quiet", "-q", is_flag=True, help="Show no progress.")
def train(
    output: Path,
    corpus: Sequence[Path],
    recipe: Path | None,
    data: Path | None,
    split_by: str | None,
    grammar: Sequence[Path],
    table: Sequence[Path],
    dev: Path | None,
    scorer: ScorerKind,
    preset: str | None,
    vectors: Path | None,
    text: Sequence[Path],
    teacher: str | None,
    language: str | None,
    tokens: Path | None,
    seed: int,
    device: str,
    epochs: int | None,
    name: str,
    credit: str,
    license: str,
    input_format: TrainingFormat | None,
    encoding: str,
    quiet: bool,
) -> None:
    """Learn a model from a corpus with lemmas, from a stream of Apertium or CG-3, or from a table of forms."""
    from fstmorph.training import train as training
    from fstmorph.training.dictionaries import write_table
    from fstmorph.training.recipe_file import Recipe, read_recipe

    check_model_target(output)
    if data and not recipe:
        raise InputError("--data says where a recipe's files are. Give the recipe too, with --recipe.")
    options: dict[str, Any] = {
        "corpus": source_of(None, corpus[0]) if len(corpus) == 1 else list(corpus) or None,
        "dev": dev,
        "split_by": split_by,
        "grammar": list(grammar) or None,
        "table": list(table) or None,
        "language": language,
        "tokens": tokens,
        "vectors": vectors,
        "text": list(text) or None,
        "teacher": teacher,
        "scorer": scorer.value,
        "preset": preset.lower() if preset else None,
        "seed": seed,
        "epochs": epochs,
        "format": input_format,
        "encoding": encoding,
        "name": name or output.resolve().name,
        "credit": credit,
        "license": license,
    }
    stated = read_recipe(recipe, data) if recipe else Recipe({}, [])
    for key, value in stated.arguments.items():
        source = click.get_current_context().get_parameter_source("input_format" if key == "format" else key)
        if source is None or source.name == "DEFAULT":
            options[key] = value
    for path in options["grammar"] or []:
        note_model(path)  # it may be a compiled one
    stages = output.resolve().with_name(f"{output.resolve().name}.stages")
    with TemporaryDirectory() as scratch:
        for number, dictionary in enumerate(stated.dictionaries, 1):
            converted = Path(scratch, f"dictionary-{number}.tsv")
            write_table(dictionary, options["text"] or [], options["encoding"], converted)
            options["table"] = [*(options["table"] or []), converted]
        model = training.train(**options, stages=stages, device=device, progress=not quiet)
    model.save(output)
    if not quiet:
        click.echo(f"Wrote {output} ({model.size / 1e6:.1f} MB).", err=True)
        if accuracy := model.about.get("training", {}).get("dev_accuracy"):
            click.echo(f"On dev, {accuracy}% of the words with several readings get the right one.", err=True)
        if model.about.get("text", {}).get("used"):
            with_text, without = model.about["text"]["dev_tag_accuracy"].values()
            click.echo(f"On dev, {with_text}% of hidden words get their tag; without the text, {without}%.", err=True)


@click.command()
@click.argument("gold", type=PATH, help="A corpus, or a treebank's folder for its test file.")
@model_folder_option
@output_file_option
@click.option(
    "--hide", default="each", show_default=True, metavar="each|all", help="Hide each word in turn, or all at once."
)
@click.option("--sample", type=click.IntRange(1), metavar="N", help="Score N words, or N sentences for all.")
@report_option
@input_format_option
@language_model_option
@encoding_option
@device_option
def evaluate(
    gold: Path,
    model: Path | None,
    output_file: Path | None,
    hide: str,
    sample: int | None,
    format: ReportFormat | None,
    input_format: CorpusFormat | None,
    lm: str | None,
    encoding: str,
    device: str,
) -> None:
    """Hide words, inflect their lemmas, and compare.

    \b
    form, tag      the percentage of forms, and of tags, that are exactly right
    copy           baseline: the lemma itself
    most_frequent  baseline: the lemma's commonest form in training
    gold_tag       forms right when the right tag is given
    top_10, recall the right form is among the ten best, or in the lattice at all
    """
    loaded = load_model(model, device, lm)
    with writing(target_of(output_file)) as output:
        scores = loaded.evaluate(
            source_of(None, gold), hide=hide, sample=sample, format=input_format, encoding=encoding, progress=True
        ).round(2)
        if wants_json(format, output_file):
            groups = scores.to_dict("index")
            overall = groups.pop("all")
            output.write(as_json({**overall, "groups": groups}))
        else:
            output.write(scores.rename_axis(None).to_string() + "\n")


@click.command()
@click.argument("folder", type=PATH, required=False, help="The same as --model.")
@model_folder_option
@output_file_option
@report_option
def info(folder: Path | None, model: Path | None, output_file: Path | None, format: ReportFormat | None) -> None:
    """Check a model's files, and describe it."""
    from fstmorph.pipeline.description import as_text, describe
    from fstmorph.pipeline.shipped import model_folder

    folder = model_folder(folder or model)
    note_model(folder)
    facts = describe(folder)
    with writing(target_of(output_file)) as output:
        output.write(as_json(facts) if wants_json(format, output_file) else as_text(facts))


def wants_json(format: ReportFormat | None, file: Path | None) -> bool:
    """Return whether a report is to be JSON: by `--format`, or else by the ending of its file."""
    if format:
        return format == ReportFormat.JSON
    return file is not None and format_suffix(file.name) == "json"


def as_json(report: object) -> str:
    return json.dumps(report, indent=2, ensure_ascii=False) + "\n"
