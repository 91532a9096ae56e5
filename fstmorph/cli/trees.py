"""The commands under `trees`: parsing, tree transducers and translation."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path

import click

from fstmorph.cli import streaming
from fstmorph.cli.guarding import check_model_target, load_model, note_model
from fstmorph.cli.messages import tell
from fstmorph.cli.models import ReportFormat, as_json, report_option, wants_json
from fstmorph.cli.options import (
    PATH,
    encoding_option,
    input_file_option,
    model_target_option,
    one_of,
    output_file_option,
    source_of,
    target_of,
)
from fstmorph.runtime.errors import InputError, Place
from fstmorph.runtime.files import Source, name_of, read_lines, writing
from fstmorph.runtime.guard import note_output
from fstmorph.runtime.limits import MAX_NBEST


@click.group("trees")
def group() -> None:
    """Parse, transform and translate with tree automata."""


class LineFormat(StrEnum):
    TXT = "txt"
    JSONL = "jsonl"


text_argument = click.argument("text", required=False, help="One sentence.")
folder_option = click.option(
    "--model", "-m", type=PATH, required=True, metavar="FOLDER", help="The parser or translator."
)
inflector_option = click.option(
    "--inflector", type=PATH, metavar="FOLDER", help="Fills the slots.  [default: the English model]"
)
tokenized_option = click.option("--tokenized", is_flag=True, help="The words are parted by spaces already.")
marks_option = click.option("--marks/--no-marks", default=True, show_default=True, help="Mark unknown words.")
output_format_option = click.option("--format", type=one_of(LineFormat), help="[default: txt, or jsonl for .jsonl]")
tokens_option = click.option("--tokens", type=PATH, metavar="FILE", help="Token rules for the text that it will read.")
credit_option = click.option("--credit", default="", metavar="TEXT", help="Where the data came from, for `info`.")
license_option = click.option("--license", default="", metavar="TEXT", help="The data's licence, for `info`.")
states_option = click.option(
    "--state",
    "states",
    multiple=True,
    metavar="NAME",
    help="Where to start, once for each rule file.  [default: the first]",
)
quiet_option = click.option("--quiet", "-q", is_flag=True, help="Show no progress.")


@group.command()
@click.argument("treebank", type=PATH, help="Penn brackets, or a folder with a train file.")
@model_target_option
@click.option("--plain", is_flag=True, help="Learn no latent states.")
@click.option("--fragments", is_flag=True, help="Also learn the tree fragments that recur.")
@click.option("--rounds", type=int, metavar="N", help="Of splitting and merging.  [default: by size]")
@click.option(
    "--grammars",
    type=int,
    default=4,
    show_default=True,
    metavar="N",
    help="How many vote. Fewer are faster and less accurate.",
)
@tokens_option
@click.option(
    "--seed",
    type=int,
    default=0,
    show_default=True,
    metavar="N",
    help="The same seed gives the same parser on one machine.",
)
@credit_option
@license_option
@encoding_option
@quiet_option
def train(
    treebank: Path,
    output: Path,
    plain: bool,
    fragments: bool,
    rounds: int | None,
    grammars: int,
    tokens: Path | None,
    seed: int,
    credit: str,
    license: str,
    encoding: str,
    quiet: bool,
) -> None:
    """Learn a parser from a treebank."""
    from fstmorph import trees

    check_model_target(output)
    parser = trees.train_parser(
        source_of(None, treebank),
        plain=plain,
        fragments=fragments,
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
        click.echo(f"Wrote {output}.", err=True)


@group.command()
@folder_option
@text_argument
@streaming.inputs_option
@streaming.output_option
@tokenized_option
@marks_option
@output_format_option
@encoding_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def parse(
    model: Path,
    text: str | None,
    inputs: Sequence[Path],
    output: str | None,
    tokenized: bool,
    marks: bool,
    format: LineFormat | None,
    encoding: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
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


@group.command()
@click.argument("gold", type=PATH, help="Penn brackets, or a folder with a test file.")
@folder_option
@output_file_option
@report_option
@encoding_option
def evaluate(gold: Path, model: Path, output_file: Path | None, format: ReportFormat | None, encoding: str) -> None:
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


@group.command()
@click.option("--output", "-o", type=PATH, required=True, metavar="FILE", help="An .svg, .png, .pdf or .dot file.")
@click.argument("tree", required=False, help="In Penn brackets.")
@input_file_option
@encoding_option
def draw(output: Path, tree: str | None, input_file: Path | None, encoding: str) -> None:
    """Draw the first tree of the input."""
    from fstmorph.trees import read_trees

    source = source_of(None if tree is None else [tree], input_file)
    first_tree = next(read_trees(source, keep_all=True, encoding=encoding), None)
    if first_tree is None:
        raise InputError("there is no tree to draw.", Place(name_of(source)))
    first_tree.draw(output)


@group.command()
@click.argument("rules", type=PATH, help="A transducer's rule file.")
@click.argument("text", required=False, help="A tree, or with --model a sentence.")
@click.option("--then", "later_rules", type=PATH, multiple=True, metavar="RULES", help="Apply these rules next.")
@states_option
@click.option("--model", "-m", type=PATH, metavar="FOLDER", help="A parser, to read text.")
@inflector_option
@input_file_option
@output_file_option
@click.option("--trees", "as_trees", is_flag=True, help="Print trees with their slots, not text.")
@click.option("--nbest", type=click.IntRange(1, MAX_NBEST), metavar="N", help="List the N best, with weights.")
@encoding_option
def transform(
    rules: Path,
    text: str | None,
    later_rules: Sequence[Path],
    states: Sequence[str],
    model: Path | None,
    inflector: Path | None,
    input_file: Path | None,
    output_file: Path | None,
    as_trees: bool,
    nbest: int | None,
    encoding: str,
) -> None:
    """Apply a tree transducer to each tree, and inflect what comes out."""
    from fstmorph.trees import TreeTransducer, load_parser
    from fstmorph.trees.files import write_transformed

    transducers = [TreeTransducer.read(path, encoding) for path in (rules, *later_rules)]
    source = source_of(None if text is None else [text], input_file)
    note_model(model)
    parser = load_parser(model) if model else None
    inflecting_model = load_model(inflector)
    with writing(target_of(output_file)) as output:
        lines = read_lines(source, encoding)
        unmatched_count = write_transformed(
            transducers, states, lines, name_of(source), parser, inflecting_model, output, as_trees, nbest
        )
    if unmatched_count:
        tell(f"no rule fit {unmatched_count:,} of the trees, which stand unchanged after a star")


@group.command()
@click.argument("first", type=PATH, help="A transducer's rule file.")
@click.argument("second", type=PATH, help="The rules that read its outputs.")
@output_file_option
@states_option
@encoding_option
def compose(first: Path, second: Path, output_file: Path | None, states: Sequence[str], encoding: str) -> None:
    """Write one rule file that does what two do in turn."""
    from fstmorph.trees.transducers.transducer import TreeTransducer, start_states

    earlier, later = transducers = [TreeTransducer.read(path, encoding) for path in (first, second)]
    composed = earlier.compose(later, *start_states(transducers, states))
    with writing(target_of(output_file)) as output:
        output.write(str(composed))


@group.command()
@input_file_option
@output_file_option
@click.option("--trees", "of_trees", is_flag=True, help="The input is Penn brackets.")
@tokens_option
@encoding_option
def words(
    input_file: Path | None, output_file: Path | None, of_trees: bool, tokens: Path | None, encoding: str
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


@group.command()
@click.argument("source", type=PATH, help="A sentence on each line, with spaces between words.")
@click.argument("target_trees", type=PATH, metavar="TREES", help="The translations, in Penn brackets.")
@click.argument("alignments", type=PATH, help="Links such as 0-0 1-2, source first.")
@model_target_option
@click.option("--slots", is_flag=True, help="Translate into lemma slots, for the inflector.")
@inflector_option
@click.option("--mbot", is_flag=True, help="Also learn rules whose target is in several pieces.")
@click.option("--dev", type=(PATH, PATH), metavar="SOURCE REFERENCE", help="Texts to tune the weights on.")
@click.option("--rules", type=PATH, metavar="FILE", help="Also write the minimal rules.")
@tokens_option
@credit_option
@license_option
@encoding_option
@quiet_option
def extract(
    source: Path,
    target_trees: Path,
    alignments: Path,
    output: Path,
    slots: bool,
    inflector: Path | None,
    mbot: bool,
    dev: tuple[Path, Path] | None,
    rules: Path | None,
    tokens: Path | None,
    credit: str,
    license: str,
    encoding: str,
    quiet: bool,
) -> None:
    """Learn a translator from a parallel corpus with word alignments and target trees."""
    from fstmorph import trees
    from fstmorph.trees.files import read_line_pairs, write_rules

    check_model_target(output)
    pairs = list(trees.read_pairs(source, target_trees, alignments, encoding))
    dev_pairs = read_line_pairs(*dev, encoding) if dev else []
    with ExitStack() as stack:
        if rules:  # the file takes its place only once all inputs have been read
            write_rules(pairs, stack.enter_context(writing(rules)), mbot)
        translator = trees.train_translator(
            pairs,
            slots=slots,
            inflector=load_model(inflector) if inflector else None,
            mbot=mbot,
            dev=[(text, reference) for text, reference in dev_pairs if text],
            tokens=tokens,
            encoding=encoding,
            credit=credit,
            license=license,
            progress=not quiet,
        )
    translator.save(output)
    if not quiet:
        click.echo(f"Wrote {output}.", err=True)


@group.command()
@folder_option
@text_argument
@streaming.inputs_option
@streaming.output_option
@inflector_option
@click.option(
    "--inflect/--no-inflect", default=True, show_default=True, help="Fill the slots, if the translator makes any."
)
@tokenized_option
@marks_option
@output_format_option
@encoding_option
@streaming.workers_option
@streaming.scheduler_option
@streaming.keep_going_option
@streaming.overwrite_option
def translate(
    model: Path,
    text: str | None,
    inputs: Sequence[Path],
    output: str | None,
    inflector: Path | None,
    inflect: bool,
    tokenized: bool,
    marks: bool,
    format: LineFormat | None,
    encoding: str,
    workers: int,
    scheduler: str | None,
    keep_going: bool,
    overwrite: bool,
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


@group.command()
@click.argument("translations", type=PATH)
@click.argument("references", type=PATH)
@encoding_option
def bleu(translations: Path, references: Path, encoding: str) -> None:
    """Print sacreBLEU's score, with letter case aside, and its signature."""
    from fstmorph.trees.files import read_line_pairs
    from fstmorph.trees.translation.tuning import bleu_metric

    note_output(sys.stdout)
    metric = bleu_metric()(lowercase=True)
    translated_lines, reference_lines = zip(*read_line_pairs(translations, references, encoding), strict=True)
    score = metric.corpus_score(translated_lines, [reference_lines]).score
    click.echo(f"{score:.2f}\t{metric.get_signature()}")
