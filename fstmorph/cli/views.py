"""The commands that show a model's machines or hand them to other tools: `lattice`, `draw` and `export`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

from fstmorph.cli.guarding import load_model
from fstmorph.cli.options import (
    PATH,
    device_option,
    encoding_option,
    input_file_option,
    language_model_option,
    model_folder_option,
    one_of,
    output_file_option,
    settings_option,
    source_of,
    target_of,
)
from fstmorph.exporting.target import Target
from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import Source, name_of, read_lines, writing

if TYPE_CHECKING:
    from fstmorph.fst import Transducer
    from fstmorph.lattice import Lattice


@click.command()
@click.argument("text", required=False, help="One line of text with slots.")
@model_folder_option
@settings_option
@input_file_option
@output_file_option
@click.option("--draw", type=PATH, metavar="FILE", help="A picture: .svg, .png, .pdf or .dot.")
@click.option("--analyze", is_flag=True, help="Show each word's lemmas and tags instead.")
@click.option(
    "--least",
    type=click.FloatRange(0, 1),
    default=0.01,
    show_default=True,
    metavar="P",
    help="Leave out choices less likely.",
)
@language_model_option
@encoding_option
@device_option
def lattice(
    text: str | None,
    model: Path | None,
    settings: Sequence[str],
    input_file: Path | None,
    output_file: Path | None,
    draw: Path | None,
    analyze: bool,
    least: float,
    lm: str | None,
    encoding: str,
    device: str,
) -> None:
    """List each slot's choices: position, lemma, form, tag, probability and source. Or draw them."""
    from fstmorph.cli.jobs.settings import values_of

    source = source_of(None if text is None else [text], input_file)
    loaded = load_model(model, device, lm)
    line, place = _only_line(source, encoding)
    if analyze:
        line_lattice = loaded.analysis_lattice(line)
    else:
        [line_lattice] = loaded.parts.composer.lattices([loaded.message(line, place, values_of(settings or ()))])
    if draw:
        line_lattice.draw(draw, least)
    if output_file or not draw:
        with writing(target_of(output_file)) as output:
            output.writelines(_choice_lines(line_lattice, least))


def _only_line(source: Source, encoding: str) -> tuple[str, Place]:
    """Return the input's one line that isn't blank, stripped, with its place."""
    lines = ((number, line.strip()) for number, line in read_lines(source, encoding) if line.strip())
    number, line = next(lines, (0, ""))
    if not line or next(lines, None):
        raise InputError("a lattice is of one line of text. For many, use `export --lattices`.", Place(name_of(source)))
    return line, Place(name_of(source), number)


def _choice_lines(line_lattice: "Lattice", least: float) -> Iterator[str]:
    """Yield a line for each slot's best choice, and for each other whose probability is at least `least`."""
    from fstmorph.lattice.tables import choices_at

    for position in line_lattice.slots:
        for rank, choice in enumerate(choices_at(line_lattice, position)):
            if rank == 0 or choice.probability >= least:
                cells = (
                    choice.position,
                    choice.lemma,
                    choice.form,
                    choice.tag,
                    f"{choice.probability:.3f}",
                    choice.source,
                )
                yield "\t".join(map(str, cells)) + "\n"


@click.command()
@click.option("--output", "-o", type=PATH, required=True, metavar="FILE", help="An .svg, .png, .pdf or .dot file.")
@click.argument("grammar", type=PATH, nargs=-1, help="Compile and draw this.")
@model_folder_option
@click.option("--word", metavar="TEXT", help="Draw only this lemma's or form's paths.")
@click.option("--which", metavar="NAME", help="A transducer, as `info` names it.")
def draw(output: Path, grammar: Sequence[Path], model: Path | None, word: str | None, which: str | None) -> None:
    """Draw a grammar's transducer, or one of a model's."""
    if grammar and model:
        raise InputError("there is both a grammar and --model. Give one of them.")
    transducers = _transducers_of(grammar, model)
    if not which:
        candidates = [transducer for name, transducer in transducers.items() if name not in ("tokenizer", "sounds")]
    elif which in transducers:
        candidates = [transducers[which]]
    else:
        raise InputError(f"there is no transducer {shorten(which)}. The model has {', '.join(transducers)}.")
    for transducer in candidates:
        part = transducer if word is None else transducer.part(word)
        if part is not None:
            part.draw(output)
            return
    raise InputError(f"no path has {shorten(word or '')} on either side. Try it with `fstmorph lookup`.")


def _transducers_of(grammar: Sequence[Path], model: Path | None) -> Mapping[str, "Transducer"]:
    """Return the transducers of a grammar or else of a model, by name. The grammar may be a compiled one's folder."""
    from fstmorph.grammar.project import Project
    from fstmorph.pipeline.manifest import MANIFEST
    from fstmorph.training.compiling import compiled_model

    if not grammar:
        return load_model(model).transducers
    if (grammar[0] / MANIFEST).is_file():
        return load_model(grammar[0]).transducers
    project = Project.open(grammar)
    compiled, _ = compiled_model(project)
    return compiled.transducers


@click.command()
@click.option("--for", "target", type=one_of(Target), required=True, help="The tool that will run the files.")
@click.option("--output", "-o", type=PATH, required=True, metavar="FOLDER", help="Where the files go.")
@model_folder_option
@click.option("--alphabet", default="", metavar="TEXT", help="More characters that unseen words may have.")
@click.option("--lemmas", type=PATH, metavar="FILE", help="Spell out the forms of these lemmas, one on each line.")
@click.option(
    "--lattices", type=PATH, metavar="FILE", help="Add the lattices of these sentences, for openfst or kaldi."
)
@encoding_option
@click.option("--overwrite", is_flag=True, help="In an earlier export, also replace files that you made or changed.")
def export(
    target: Target,
    output: Path,
    model: Path | None,
    alphabet: str,
    lemmas: Path | None,
    lattices: Path | None,
    encoding: str,
    overwrite: bool,
) -> None:
    """Write the generator, analyzer and tokenizer for another tool, with the commands that use them."""
    from fstmorph.cli.jobs.inflecting import read_input
    from fstmorph.exporting import folder
    from fstmorph.text.corpus.words import read_words

    loaded = load_model(model)
    sentences = read_input(loaded, lattices, encoding) if lattices else None
    words = read_words(lemmas, encoding) if lemmas else []
    folder.export(loaded, target, output, alphabet=alphabet, lemmas=words, lattices=sentences, overwrite=overwrite)
    click.echo(f"Wrote {output}. Its {folder.README} has the commands, and what {target} can't hold.", err=True)
