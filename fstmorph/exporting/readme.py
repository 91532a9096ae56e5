"""An export's README: its files, the commands that use them, and what the target can't hold."""

import textwrap
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from fstmorph.exporting.target import Target
from fstmorph.pipeline.model import Model

README = "README.md"
TITLE = "# Exported by fstmorph for "  # and the target's name
CREDITS = ("name", "credit", "license")  # what it repeats of `Model.about`
ALPHABET_WIDTH = 80  # characters on a line

NEURAL_SCORER = "The scorer is a neural network, so these transducers take no context into account."
HMM_SCORER = "The generator and the analyzer take no context into account. The HMM is exported for openfst and kaldi."
NO_INFLECTOR = "The neural inflector isn't finite-state. Its forms are here only for the lemmas of `export --lemmas`."
NO_SEGMENTER = "It would list every way to segment text without spaces, so the tokenizer leaves that whole."
OPEN_ALPHABET = "The tokenizer takes any other character for a letter."
CLOSED_ALPHABET = "`export --alphabet` adds to it."


class Usage(NamedTuple):
    """What the README says of some files."""

    commands: list[str]  # for a shell in the export's folder
    notes: list[str]


def readme_text(
    model: Model, target: Target, file_names: Sequence[str], usages: Sequence[Usage], alphabet: Sequence[str]
) -> str:
    """Return the README as Markdown. Whatever comes from the model is in a code block, so that it stays text."""
    notes = [note for usage in usages for note in usage.notes] + _notes_on_model(model, target)
    sections = {
        "Model": _code_block(f"{key}: {model.about[key]}" for key in CREDITS if model.about.get(key)),
        "Files": _code_block(file_names),
        "Commands": _code_block(command for usage in usages for command in usage.commands),
        "Notes on this target": "\n".join(f"- {note}" for note in notes),
        "Alphabet": _alphabet_section(target, alphabet),
    }
    body = "".join(f"\n## {heading}\n\n{text}\n" for heading, text in sections.items() if text)
    return f"{TITLE}{target}\n{body}"


def _notes_on_model(model: Model, target: Target) -> list[str]:
    """Return a note on each part of the model that the exported transducers lack."""
    notes = []
    if model.parts.hmm:
        notes.append(HMM_SCORER)
    elif model.parts.learned is not None:
        if model.scorer.sees_context:
            notes.append(NEURAL_SCORER)
        notes.append(NO_INFLECTOR)
    if model.tokenizer.segmenter and not target.takes_lattices:
        notes.append(NO_SEGMENTER)
    return notes


def _alphabet_section(target: Target, alphabet: Sequence[str]) -> str:
    remark = OPEN_ALPHABET if target.is_open else CLOSED_ALPHABET
    shown = "".join(map(_visible, alphabet))
    lines = textwrap.wrap(shown, ALPHABET_WIDTH, break_on_hyphens=False, drop_whitespace=False)
    return f"{remark}\n\n{_code_block(lines)}"


def _visible(character: str) -> str:
    """Return the character, or Python's escape for it if it doesn't print."""
    return character if character.isprintable() else ascii(character).strip("'")


def _code_block(lines: Iterable[str]) -> str:
    return textwrap.indent("\n".join(lines), "    ")
