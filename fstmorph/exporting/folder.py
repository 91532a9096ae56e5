"""`export`: a folder of files for another tool, with a README that has the commands."""

from collections.abc import Iterable
from pathlib import Path

from fstmorph.exporting.destination import drafted
from fstmorph.exporting.lattices import lattices_of, write_archives, write_kaldi_text
from fstmorph.exporting.readme import README, Usage, readme_text
from fstmorph.exporting.target import Target
from fstmorph.lattice import Lattice
from fstmorph.messages.message import Message
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.runtime.extras import require
from fstmorph.runtime.files import PathLike
from fstmorph.text.sentence import Sentence

__all__ = ["README", "export"]


def export(
    model: Model,
    target: str,
    folder: PathLike,
    *,
    alphabet: str = "",
    lemmas: Iterable[str] = (),
    lattices: Iterable[str | Sentence | Message | Lattice] | None = None,
    overwrite: bool = False,
) -> None:
    """Write a model's generator, analyzer and tokenizer as files for another finite-state tool.

    The folder also gets a `README.md` with the commands that use the files, and with what the tool can't hold.

    Args:
        model: A trained model or a compiled grammar.
        target: The tool: `openfst`, `foma`, `hfst`, `lttoolbox` or `kaldi`.
        folder: A new folder, an empty one, or an earlier export.
        alphabet: More characters that unseen words may have.
        lemmas: Lemmas whose likely forms are spelled out, ahead of all guesses. Only for a trained model.
        lattices: Sentences with slots, or lattices, to write as well. Only for `openfst` and `kaldi`.
        overwrite: Whether to replace files in an earlier export's folder that you have changed or put there.

    Raises:
        InputError: The target is unknown, an option doesn't suit it or the model, or a sentence is malformed.
        OutputError: The folder holds something else or can't be written, a file of yours would be lost, or the tool
            can't hold the model.
        DependencyError: The extra `compile` isn't installed.
    """
    # The modules that need Pynini are imported late, since it is optional, and clashes with HFST's Python package.
    require("compile")
    from fstmorph.exporting import machines

    tool = _target_named(target)
    lemmas = [lemmas] if isinstance(lemmas, str) else list(lemmas)
    if lattices is not None and not tool.takes_lattices:
        raise InputError(f"{tool} has no format for lattices. Export them for openfst or kaldi.")
    machines.check_exportable(model, has_lemmas=bool(lemmas))

    with drafted(Path(folder), overwrite) as draft:
        # Lattices go first, so that a malformed sentence is reported before the long work.
        lattice_usages = [] if lattices is None else [_write_lattices(draft, model, tool, lattices)]
        characters = machines.alphabet_of(model, alphabet + "".join(lemmas))
        usages = _write_machines(draft, model, tool, characters, lemmas) + lattice_usages
        file_names = sorted(path.name for path in draft.iterdir())
        (draft / README).write_bytes(readme_text(model, tool, file_names, usages, characters).encode())


def _target_named(name: str) -> Target:
    if name.lower() not in list(Target):
        raise InputError(f"cannot export for {name!r}. Choose one of {', '.join(Target)}.")
    return Target(name.lower())


def _write_lattices(
    folder: Path, model: Model, target: Target, items: Iterable[str | Sentence | Message | Lattice]
) -> Usage:
    lattices = lattices_of(model, [items] if isinstance(items, str) else items)
    if target == Target.OPENFST:
        return write_archives(folder, lattices)
    return write_kaldi_text(folder, lattices)


def _write_machines(folder: Path, model: Model, target: Target, alphabet: list[str], lemmas: list[str]) -> list[Usage]:
    """Write the generator, the analyzer and the tokenizer, and an HMM tagger if there is one that the target takes."""
    from fstmorph.exporting import machines, tools

    transducers = machines.machines_of(model, target, alphabet, lemmas)
    examples = machines.examples_of(model, transducers)
    if target == Target.KALDI:
        transducers = {name: machines.in_bytes(transducer) for name, transducer in transducers.items()}
    usages = [tools.WRITERS[target](folder, transducers, examples)]
    if target.takes_lattices and model.parts.hmm:
        example_words = ["".join(examples["analyzer"]), "."]
        usages.append(tools.write_tagger(folder, model.parts.hmm, example_words))
    return usages
