"""`lattice`, `draw` and `export`: a model's machines, shown or handed to other tools."""

from pathlib import Path
from typing import Annotated

import typer

from fstmorph.cli.options import (
    Device,
    Encoding,
    InputFile,
    LanguageModel,
    ModelFolder,
    OutputFile,
    source_of,
    target_of,
)
from fstmorph.exporting.target import Target
from fstmorph.runtime.errors import InputError, Place, shorten
from fstmorph.runtime.files import DEFAULT_ENCODING, name_of, read_lines, writing


def lattice(
    text: Annotated[str | None, typer.Argument(metavar="TEXT", help="One line of text with slots.")] = None,
    model: ModelFolder = None,
    input_file: InputFile = None,
    output_file: OutputFile = None,
    draw: Annotated[Path | None, typer.Option(metavar="FILE", help="A picture: .svg, .png, .pdf or .dot.")] = None,
    analyze: Annotated[bool, typer.Option("--analyze", help="Show each word's lemmas and tags instead.")] = False,
    least: Annotated[float, typer.Option(min=0, max=1, metavar="P", help="Leave out choices less likely.")] = 0.01,
    lm: LanguageModel = None,
    encoding: Encoding = DEFAULT_ENCODING,
    device: Device = "cpu",
) -> None:
    """List each slot's choices: position, lemma, form, tag, probability and source. Or draw them."""
    from fstmorph.lattice.tables import choices_at
    from fstmorph.pipeline.model import load

    source, loaded = source_of(None if text is None else [text], input_file), load(model, device=device, lm=lm)
    lines = ((number, line.strip()) for number, line in read_lines(source, encoding) if line.strip())
    number, line = next(lines, (0, ""))
    if not line or next(lines, None):
        raise InputError("a lattice is of one line of text. For many, use `export --lattices`.", Place(name_of(source)))
    built = (
        loaded.analysis_lattice(line) if analyze else loaded.lattice(loaded.parse(line, Place(name_of(source), number)))
    )
    if draw:
        built.draw(draw, least)
    if output_file or not draw:
        with writing(target_of(output_file)) as output:
            for at in built.slots:
                for rank, (position, lemma, form, tag, probability, tier) in enumerate(choices_at(built, at)):
                    if probability >= least or not rank:
                        output.write(f"{position}\t{lemma}\t{form}\t{tag}\t{probability:.3f}\t{tier}\n")


def draw(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE", help="An .svg, .png, .pdf or .dot file.")],
    grammar: Annotated[list[Path] | None, typer.Argument(metavar="[GRAMMAR]...", help="Compile and draw this.")] = None,
    model: ModelFolder = None,
    word: Annotated[str | None, typer.Option(metavar="TEXT", help="Draw only this lemma's or form's paths.")] = None,
    which: Annotated[str | None, typer.Option(metavar="NAME", help="A transducer, as `info` names it.")] = None,
) -> None:
    """Draw a grammar's transducer, or one of a model's."""
    from fstmorph.pipeline.model import load
    from fstmorph.training.compiling import compile

    if grammar and model:
        raise InputError("there is both a grammar and --model. Give one of them.")
    is_model = grammar and (grammar[0] / "manifest.json").is_file()
    transducers = (load(grammar[0] if grammar else model) if is_model or not grammar else compile(grammar)).transducers
    if which and which not in transducers:
        raise InputError(f"there is no transducer {shorten(which)}. The model has {', '.join(transducers)}.")
    chosen = [transducers[which]] if which else [own for name, own in transducers.items() if name != "tokenizer"]
    parts = (own if word is None else own.part(word) for own in chosen)
    if (found := next(filter(None, parts), None)) is None:
        raise InputError(f"no path has {shorten(word or '')} on either side. Try it with `fstmorph lookup`.")
    found.draw(output)


def export(
    target: Annotated[Target, typer.Option("--for", case_sensitive=False, help="The tool that will run the files.")],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FOLDER", help="Where the files go.")],
    model: ModelFolder = None,
    alphabet: Annotated[str, typer.Option(metavar="TEXT", help="More characters that unseen words may have.")] = "",
    lemmas: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Spell out the forms of these lemmas, one on each line.")
    ] = None,
    lattices: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the lattices of these sentences, for openfst or kaldi.")
    ] = None,
    encoding: Encoding = DEFAULT_ENCODING,
) -> None:
    """Write the generator, analyzer and tokenizer for another tool, with the commands that use them."""
    from fstmorph.cli.jobs.inflecting import read_input
    from fstmorph.exporting import folder
    from fstmorph.pipeline.model import load
    from fstmorph.text.corpus.words import read_words

    loaded = load(model)
    sentences = read_input(loaded, lattices, encoding) if lattices else None
    words = read_words(lemmas, encoding) if lemmas else []
    folder.export(loaded, target, output, alphabet=alphabet, lemmas=words, lattices=sentences)
    typer.echo(f"Wrote {output}. Its {folder.README} has the commands, and what {target} can't hold.", err=True)
