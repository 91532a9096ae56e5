"""The commands that make, score and describe a model: `train`, `evaluate` and `info`."""

import json
from enum import StrEnum
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer

from fstmorph.cli.guarding import check_model_target, load_model, note_model
from fstmorph.cli.options import (
    Device,
    Encoding,
    LanguageModel,
    ModelFolder,
    ModelTarget,
    OutputFile,
    source_of,
    target_of,
)
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.files import DEFAULT_ENCODING, format_suffix, writing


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


InputFormat = Annotated[
    CorpusFormat | None,
    typer.Option(case_sensitive=False, help="The corpus's format, if its ending doesn't give it.  [default: conllu]"),
]
Report = Annotated[ReportFormat | None, typer.Option(case_sensitive=False, help="[default: table, or json for .json]")]


def train(
    context: typer.Context,
    output: ModelTarget,
    corpus: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[CORPUS]...",
            help="CoNLL-U, a table, a stream or a treebank's folder. Others follow the first.",
        ),
    ] = None,
    recipe: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A TOML file with these options. Those given here come first.")
    ] = None,
    data: Annotated[
        Path | None, typer.Option(metavar="FOLDER", help="Where a recipe's data is.  [default: beside the recipe]")
    ] = None,
    split_by: Annotated[
        str | None, typer.Option(metavar="COMMENT", help="The comment that names each sentence's corpus, in a pool.")
    ] = None,
    grammar: Annotated[
        list[Path] | None,
        typer.Option(
            "--grammar", metavar="GRAMMAR", help="A grammar, compiled or not, whose forms go ahead of guesses."
        ),
    ] = None,
    table: Annotated[
        list[Path] | None, typer.Option(metavar="UNIMORPH", help="A table of forms, likewise; or alone, to learn from.")
    ] = None,
    dev: Annotated[
        Path | None,
        typer.Option(
            metavar="CORPUS", help="Sets how parts are weighed.  [default: the folder's dev file, or a tenth]"
        ),
    ] = None,
    scorer: Annotated[
        ScorerKind, typer.Option(case_sensitive=False, help="With a grammar or table, hmm learns from plain text too.")
    ] = ScorerKind.CRF,
    preset: Annotated[
        str | None, typer.Option(metavar="paper", help="The configuration of Vylomova et al. 2019, as a reference.")
    ] = None,
    vectors: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Word vectors, in fastText's text format.")
    ] = None,
    text: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Raw text to learn from too. Repeat it for more files.")
    ] = None,
    teacher: Annotated[
        str | None, typer.Option(metavar="NAME", help="A masked language model, fine-tuned to label the text.")
    ] = None,
    language: Annotated[
        str | None,
        typer.Option(metavar="CODE", help="For counts and lists, such as de.  [default: the grammar's or treebank's]"),
    ] = None,
    tokens: Annotated[Path | None, typer.Option(metavar="FILE", help="Token rules to start from.")] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same model on one machine.")] = 0,
    device: Device = "cpu",
    epochs: Annotated[int | None, typer.Option(metavar="N", help="At most this many.  [default: by size]")] = None,
    name: Annotated[str, typer.Option(metavar="TEXT", help="A title for `info`.")] = "",
    credit: Annotated[str, typer.Option(metavar="TEXT", help="Where the data came from, for `info`.")] = "",
    license: Annotated[str, typer.Option(metavar="TEXT", help="The data's licence, for `info`.")] = "",
    input_format: Annotated[
        TrainingFormat | None,
        typer.Option("--format", "--input-format", case_sensitive=False, help="If the ending doesn't give it."),
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")] = False,
) -> None:
    """Learn a model from a corpus with lemmas, from a stream of Apertium or CG-3, or from a table of forms."""
    from fstmorph.training import train as training
    from fstmorph.training.dictionaries import write_table
    from fstmorph.training.recipe_file import Recipe, read_recipe

    check_model_target(output)
    if data and not recipe:
        raise InputError("--data says where a recipe's files are. Give the recipe too, with --recipe.")
    options: dict[str, Any] = {
        "corpus": source_of(None, corpus[0]) if corpus and len(corpus) == 1 else corpus or None,
        "dev": dev,
        "split_by": split_by,
        "grammar": grammar,
        "table": table,
        "language": language,
        "tokens": tokens,
        "vectors": vectors,
        "text": text,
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
        source = context.get_parameter_source("input_format" if key == "format" else key)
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
        typer.echo(f"Wrote {output} ({model.size / 1e6:.1f} MB).", err=True)
        if accuracy := model.about.get("training", {}).get("dev_accuracy"):
            typer.echo(f"On dev, {accuracy}% of the words with several readings get the right one.", err=True)
        if model.about.get("text", {}).get("used"):
            with_text, without = model.about["text"]["dev_tag_accuracy"].values()
            typer.echo(f"On dev, {with_text}% of hidden words get their tag; without the text, {without}%.", err=True)


def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="A corpus, or a treebank's folder for its test file.")],
    model: ModelFolder = None,
    output_file: OutputFile = None,
    hide: Annotated[str, typer.Option(metavar="each|all", help="Hide each word in turn, or all at once.")] = "each",
    sample: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Score N words, or N sentences for all.")
    ] = None,
    format: Report = None,
    input_format: InputFormat = None,
    lm: LanguageModel = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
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


def info(
    folder: Annotated[Path | None, typer.Argument(metavar="FOLDER", help="The same as --model.")] = None,
    model: ModelFolder = None,
    output_file: OutputFile = None,
    format: Report = None,
) -> None:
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
