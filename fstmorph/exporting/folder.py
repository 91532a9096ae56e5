"""`export`: a folder of files for another tool, with a README that has the commands."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from fstmorph.context.batching import chunks
from fstmorph.exporting.target import Target
from fstmorph.fst.openfst import import_pynini
from fstmorph.lattice import Lattice
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError, OutputError, Place
from fstmorph.runtime.files import PathLike, cannot_write, draft_beside
from fstmorph.text.sentence import Sentence

README, TITLE = "README.md", "# Exported by fstmorph for "
NO_INFLECTOR = "The neural inflector isn't finite-state. Its forms are here only for the lemmas of `export --lemmas`."
NO_SCORER = {
    **dict.fromkeys(
        ("crf", "paper"), "The scorer is a neural network, so these transducers take no context into account."
    ),
    "hmm": "The generator and the analyzer take no context into account. The HMM is exported for openfst and kaldi.",
}
NO_SEGMENTER = "It would list every way to segment text without spaces, so the tokenizer leaves that whole."


def export(
    model: Model,
    target: str,
    folder: PathLike,
    *,
    alphabet: str = "",
    lemmas: Iterable[str] = (),
    lattices: Iterable[str | Sentence | Lattice] | None = None,
) -> None:
    """Write the generator, analyzer and tokenizer for openfst, foma, hfst, lttoolbox or kaldi.

    `alphabet` has more characters for the guessers to copy, `lemmas` are listed with the forms that the model
    gives them, and `lattices` are sentences whose lattices are written too.
    """
    import_pynini()
    from fstmorph.exporting import lattices as writers
    from fstmorph.exporting import machines, tools

    if target.lower() not in list(Target):
        raise InputError(f"cannot export for {target!r}. Choose one of {', '.join(Target)}.")
    tool, lemmas = Target(target.lower()), [lemmas] if isinstance(lemmas, str) else list(lemmas)
    if lattices is not None and not tool.takes_lattices:
        raise InputError(f"{tool} has no format for lattices. Export them for openfst or kaldi.")
    machines.check(model, bool(lemmas))
    with _drafted(Path(folder)) as draft:
        more = tools.Usage([], [])
        if lattices is not None:
            write = writers.as_archives if tool == Target.OPENFST else writers.as_kaldi_text
            more = write(draft, _lattices(model, [lattices] if isinstance(lattices, str) else lattices))
        characters = machines.alphabet_of(model, alphabet + "".join(lemmas))
        built = machines.machines_of(model, tool, characters, lemmas)
        examples = machines.examples_of(model, built)
        if tool == Target.KALDI:
            built = {name: machines.in_bytes(transducer) for name, transducer in built.items()}
        usage = tools.WRITERS[tool](draft, built, examples)
        scorer = model.about.get("training", {}).get("scorer")
        if tool.takes_lattices and (hmm := model.parts.hmm):
            tagger = tools.for_tagger(draft, hmm, ["".join(examples["analyzer"]), "."])
            more = tools.Usage(tagger.commands + more.commands, tagger.limits + more.limits)
        limits = [*usage.limits, *more.limits, *([NO_SCORER[scorer]] if scorer in NO_SCORER else [])]
        limits += [NO_INFLECTOR] * (scorer in ("crf", "paper", "none"))
        limits += [NO_SEGMENTER] * bool(model.tokenizer.segmenter and not tool.takes_lattices)
        readme = _readme(model, tool, sorted(draft.iterdir()), usage.commands + more.commands, limits, characters)
        (draft / README).write_bytes(readme.encode())


def _lattices(model: Model, items: Iterable[str | Sentence | Lattice]) -> Iterator[Lattice]:
    def sentence_of(item: str | Sentence | Lattice) -> Sentence:
        return model.parse(item) if isinstance(item, str) else item.sentence if isinstance(item, Lattice) else item

    is_empty = True
    for chunk in chunks((item, sentence_of(item)) for item in items):
        made = model.parts.decoder.lattices([sentence for item, sentence in chunk if not isinstance(item, Lattice)])
        yield from (item if isinstance(item, Lattice) else next(made) for item, _ in chunk)
        is_empty = False
    if is_empty:
        raise InputError("there is no sentence to make a lattice of. Put one on each line.")


def _readme(
    model: Model, tool: Target, files: list[Path], commands: list[str], limits: list[str], characters: list[str]
) -> str:
    """Whatever comes from the model is indented, so that it stays text."""
    facts = [f"{key}: {model.about[key]}" for key in ("name", "credit", "license") if model.about.get(key)]
    shown = "".join(own if own.isprintable() else ascii(own)[1:-1] for own in characters)
    sections = {
        "Model": facts,
        "Files": [path.name for path in files],
        "Commands": commands,
        "Alphabet": textwrap.wrap(shown, 80, break_on_hyphens=False, drop_whitespace=False),
    }
    blocks = {title: textwrap.indent("\n".join(lines), "    ") for title, lines in sections.items()}
    blocks["Alphabet"] = (
        f"The tokenizer takes any other character for a letter.\n\n{blocks['Alphabet']}"
        if tool.is_open
        else f"`export --alphabet` adds to it.\n\n{blocks['Alphabet']}"
    )
    blocks = {**blocks, "Notes on this target": "\n".join(f"- {limit}" for limit in limits)}
    order = ("Model", "Files", "Commands", "Notes on this target", "Alphabet")
    return f"{TITLE}{tool}\n" + "".join(f"\n## {title}\n\n{blocks[title]}\n" for title in order if blocks[title])


@contextmanager
def _drafted(folder: Path) -> Iterator[Path]:
    """A hidden folder whose files become `folder`'s once all are written. Only an earlier export's are replaced."""
    draft = draft_beside(folder / README if folder.is_dir() else folder.absolute())
    try:
        old = _exported_files(folder)
        draft.mkdir(parents=True)
        yield draft
        if not folder.exists():
            draft.rename(folder)
            return
        new = [path.name for path in draft.iterdir()]
        if foreign := [name for name in new if name not in old and (folder / name).exists()]:
            raise OutputError(
                "this file is in the export's way. Move it, or choose a new folder.", Place(str(folder / foreign[0]))
            )
        for name in new:
            (draft / name).replace(folder / name)
        for name in old.difference(new):
            (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise cannot_write(folder, error) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _exported_files(folder: Path) -> set[str]:
    if not folder.exists() or not any(folder.iterdir()):
        return set()
    readme = (folder / README).read_text("utf-8", "replace") if (folder / README).is_file() else ""
    if not (
        readme.startswith(TITLE) and (listed := re.search(r"^## Files\n\n((?:    \w[\w.-]*\n)+)", readme, re.MULTILINE))
    ):
        raise OutputError(
            "the folder isn't empty, and isn't an earlier export. Choose a new folder.", Place(str(folder))
        )
    return {README, *listed[1].split()}
