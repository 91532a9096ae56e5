"""The commands under `trees`: parsing, tree transducers and translation."""

import sys
from collections.abc import Iterator
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from fstmorph.cli import streaming
from fstmorph.cli.guarding import check_model_target, load_model, note_model
from fstmorph.cli.messages import tell
from fstmorph.cli.models import Report, as_json, wants_json
from fstmorph.cli.options import Encoding, InputFile, ModelTarget, OutputFile, source_of, target_of
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import DEFAULT_ENCODING, Source, name_of, read_lines, writing
from fstmorph.runtime.guard import note_output
from fstmorph.runtime.limits import MAX_NBEST

app = typer.Typer(
    no_args_is_help=True, rich_markup_mode=None, help="Parse, transform and translate with tree automata."
)


class LineFormat(StrEnum):
    TXT = "txt"
    JSONL = "jsonl"


Text = Annotated[str | None, typer.Argument(metavar="TEXT", help="One sentence.")]
Folder = Annotated[Path, typer.Option("--model", "-m", metavar="FOLDER", help="The parser or translator.")]
Inflector = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Fills the slots.  [default: the English model]")
]
Tokenized = Annotated[bool, typer.Option("--tokenized", help="The words are parted by spaces already.")]
Marks = Annotated[bool, typer.Option(help="Mark unknown words.")]
OutputFormat = Annotated[
    LineFormat | None, typer.Option(case_sensitive=False, help="[default: txt, or jsonl for .jsonl]")
]
Tokens = Annotated[Path | None, typer.Option(metavar="FILE", help="Token rules for the text that it will read.")]
Credit = Annotated[str, typer.Option(metavar="TEXT", help="Where the data came from, for `info`.")]
License = Annotated[str, typer.Option(metavar="TEXT", help="The data's licence, for `info`.")]
Quiet = Annotated[bool, typer.Option("--quiet", "-q", help="Show no progress.")]


@app.command()
def train(
    treebank: Annotated[Path, typer.Argument(metavar="TREEBANK", help="Penn brackets, or a folder with a train file.")],
    output: ModelTarget,
    plain: Annotated[
        bool, typer.Option("--plain", help="Just the treebank's productions, with no latent states.")
    ] = False,
    rounds: Annotated[
        int | None, typer.Option(metavar="N", help="Of splitting and merging.  [default: by size]")
    ] = None,
    grammars: Annotated[int, typer.Option(metavar="N", help="How many vote. Fewer are faster and less accurate.")] = 4,
    tokens: Tokens = None,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same parser on one machine.")] = 0,
    credit: Credit = "",
    license: License = "",
    encoding: Encoding = DEFAULT_ENCODING,
    quiet: Quiet = False,
) -> None:
    """Learn a parser from a treebank."""
    from fstmorph import trees

    check_model_target(output)
    parser = trees.train_parser(
        source_of(None, treebank),
        plain=plain,
        rounds=rounds,
        grammars=grammars,
        tokens=tokens,
        seed=seed,
        encoding=encoding,
        credit=credit,
        license=license,
        progress=not quiet,
    )
    parser.save(output)
    if not quiet:
        typer.echo(f"Wrote {output}.", err=True)


@app.command()
def parse(
    model: Folder,
    text: Text = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    tokenized: Tokenized = False,
    marks: Marks = True,
    format: OutputFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Print the tree of the sentence on each line, in Penn brackets."""
    from fstmorph.cli.jobs.trees import Parsing

    job = Parsing(
        folder=model,
        encoding=encoding,
        keeps_going=keep_going,
        is_tokenized=tokenized,
        marks=marks,
        as_json=format == LineFormat.JSONL,
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)


@app.command()
def evaluate(
    gold: Annotated[Path, typer.Argument(metavar="GOLD", help="Penn brackets, or a folder with a test file.")],
    model: Folder,
    output_file: OutputFile = None,
    format: Report = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Parse the words of gold trees, and give ParseEval's precision, recall and F1 in percent."""
    from fstmorph.trees import load_parser

    note_model(model)
    parser = load_parser(model)
    with writing(target_of(output_file)) as output:
        scores = parser.evaluate(source_of(None, gold), encoding=encoding, progress=True)
        if wants_json(format, output_file):
            output.write(as_json(scores))
        else:
            output.writelines(f"{name:11}{value}\n" for name, value in scores.items())


@app.command()
def draw(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png, .pdf or .dot file.")],
    tree: Annotated[str | None, typer.Argument(metavar="TREE", help="In Penn brackets.")] = None,
    input_file: InputFile = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Draw the first tree of the input."""
    from fstmorph.trees import read_trees

    source = source_of(None if tree is None else [tree], input_file)
    first_tree = next(read_trees(source, keep_all=True, encoding=encoding), None)
    if first_tree is None:
        raise InputError("there is no tree to draw.", Place(name_of(source)))
    first_tree.draw(output)


@app.command()
def transform(
    rules: Annotated[Path, typer.Argument(metavar="RULES", help="A transducer's rule file.")],
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="A tree, or with --model a sentence.")] = None,
    state: Annotated[
        str | None, typer.Option("--state", metavar="NAME", help="Where to start.  [default: the first]")
    ] = None,
    model: Annotated[
        Path | None, typer.Option("--model", "-m", metavar="FOLDER", help="A parser, to read text.")
    ] = None,
    inflector: Inflector = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
    as_trees: Annotated[bool, typer.Option("--trees", help="Print trees with their slots, not text.")] = False,
    nbest: Annotated[
        int | None, typer.Option(min=1, max=MAX_NBEST, metavar="N", help="List the N best, with weights.")
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Apply a tree transducer to each tree, and inflect what comes out."""
    from fstmorph.trees import TreeTransducer, load_parser
    from fstmorph.trees.files import write_transformed

    transducer = TreeTransducer.read(rules, encoding)
    source = source_of(None if text is None else [text], input_file)
    note_model(model)
    parser = load_parser(model) if model else None
    inflecting_model = load_model(inflector)
    with writing(target_of(output_file)) as output:
        lines = read_lines(source, encoding)
        unmatched_count = write_transformed(
            transducer, state, lines, name_of(source), parser, inflecting_model, output, as_trees, nbest
        )
    if unmatched_count:
        tell(f"no rule fit {unmatched_count:,} of the trees, which stand unchanged after a star")


@app.command()
def words(
    input_file: InputFile = None,
    output_file: OutputFile = None,
    of_trees: Annotated[bool, typer.Option("--trees", help="The input is Penn brackets.")] = False,
    tokens: Tokens = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Print the words of each line or tree, in small letters, for an aligner."""
    from fstmorph.text.tokenizer import Tokenizer
    from fstmorph.trees.translation.vocabulary import source_word

    source = source_of(None, input_file)
    if of_trees:
        sentences = _words_of_trees(source, encoding)
    else:
        tokenizer = Tokenizer.compile(tokens, encoding) if tokens else Tokenizer.compile()
        sentences = (tokenizer.words(line) for _, line in read_lines(source, encoding))
    with writing(target_of(output_file)) as output:
        output.writelines(source_word(" ".join(sentence)) + "\n" for sentence in sentences)


def _words_of_trees(source: Source, encoding: str) -> Iterator[list[str]]:
    """Yield the words of each sentence. If there are so many gaps that they may only part the trees, say so."""
    from fstmorph.trees.gaps import FEWEST_SPACED_TREES, trees_and_gaps

    tree_count = 0
    gap_count = 0
    for tree, _ in trees_and_gaps(read_lines(source, encoding), name_of(source)):
        if tree is None:
            gap_count += 1
            yield []
        else:
            tree_count += 1
            yield tree.words()
    if tree_count >= FEWEST_SPACED_TREES and gap_count >= tree_count - 1:
        tell(f"{gap_count:,} blank lines were kept as empty sentences. If they only part the trees, delete them.")


@app.command()
def extract(
    source: Annotated[
        Path, typer.Argument(metavar="SOURCE", help="A sentence on each line, with spaces between words.")
    ],
    target_trees: Annotated[Path, typer.Argument(metavar="TREES", help="The translations, in Penn brackets.")],
    alignments: Annotated[Path, typer.Argument(metavar="ALIGNMENTS", help="Links such as 0-0 1-2, source first.")],
    output: ModelTarget,
    slots: Annotated[bool, typer.Option("--slots", help="Translate into lemma slots, for the inflector.")] = False,
    inflector: Inflector = None,
    dev: Annotated[
        tuple[Path, Path] | None, typer.Option(metavar="SOURCE REFERENCE", help="Texts to tune the weights on.")
    ] = None,
    rules: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the minimal rules, as a transducer.")
    ] = None,
    tokens: Tokens = None,
    credit: Credit = "",
    license: License = "",
    encoding: Encoding = DEFAULT_ENCODING,
    quiet: Quiet = False,
) -> None:
    """Learn a translator from a parallel corpus with word alignments and target trees."""
    from fstmorph import trees
    from fstmorph.trees.files import read_line_pairs, write_rules

    check_model_target(output)
    pairs = list(trees.read_pairs(source, target_trees, alignments, encoding))
    dev_pairs = read_line_pairs(*dev, encoding) if dev else []
    with ExitStack() as stack:
        if rules:  # the file takes its place only once all inputs have been read
            write_rules(pairs, stack.enter_context(writing(rules)))
        translator = trees.train_translator(
            pairs,
            slots=slots,
            inflector=load_model(inflector) if inflector else None,
            dev=[(text, reference) for text, reference in dev_pairs if text],
            tokens=tokens,
            encoding=encoding,
            credit=credit,
            license=license,
            progress=not quiet,
        )
    translator.save(output)
    if not quiet:
        typer.echo(f"Wrote {output}.", err=True)


@app.command()
def translate(
    model: Folder,
    text: Text = None,
    inputs: streaming.Inputs = None,
    output: streaming.Output = None,
    inflector: Inflector = None,
    inflect: Annotated[bool, typer.Option(help="Fill the slots, if the translator makes any.")] = True,
    tokenized: Tokenized = False,
    marks: Marks = True,
    format: OutputFormat = None,
    encoding: Encoding = DEFAULT_ENCODING,
    workers: streaming.Workers = 1,
    scheduler: streaming.Scheduler = None,
    keep_going: streaming.KeepGoing = False,
    overwrite: streaming.Overwrite = False,
) -> None:
    """Translate the sentence on each line."""
    from fstmorph.cli.jobs.trees import Translating

    job = Translating(
        folder=model,
        encoding=encoding,
        keeps_going=keep_going,
        is_tokenized=tokenized,
        marks=marks,
        as_json=format == LineFormat.JSONL,
        inflector=inflector,
        inflects=inflect,
    )
    streaming.run(job, None if text is None else [text], inputs, output, workers, scheduler, overwrite)


@app.command()
def bleu(
    translations: Annotated[Path, typer.Argument(metavar="TRANSLATIONS")],
    references: Annotated[Path, typer.Argument(metavar="REFERENCES")],
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Print sacreBLEU's score, with letter case aside, and its signature."""
    from fstmorph.trees.files import read_line_pairs
    from fstmorph.trees.translation.tuning import bleu_metric

    note_output(sys.stdout)
    metric = bleu_metric()(lowercase=True)
    translated_lines, reference_lines = zip(*read_line_pairs(translations, references, encoding), strict=True)
    score = metric.corpus_score(translated_lines, [reference_lines]).score
    typer.echo(f"{score:.2f}\t{metric.get_signature()}")
