"""Sentences' lattices, as OpenFst archives or Kaldi text."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from fstmorph.context.batching import chunks
from fstmorph.exporting import formats
from fstmorph.exporting.readme import Usage
from fstmorph.fst.openfst import OPENFST_EPSILON_NAME, from_fst, plain_name
from fstmorph.fst.symbols import EPSILON_LABEL
from fstmorph.lattice import Lattice
from fstmorph.messages.message import Message
from fstmorph.pipeline.model import Model
from fstmorph.runtime.errors import InputError
from fstmorph.text.sentence import Sentence

KEY = "s{:09}"  # padded, since an archive's keys must be in sorted order
KEYS_NOTE = "Sentence n has the key s00000000n, padded with zeros."

# What can't stand in a Kaldi symbol: any space, which parts columns; the backslash of our escapes; and the first
# character of the names that Kaldi keeps for itself, which are <eps>, <s>, </s>, #0, #1 and so on.
UNSAFE_FOR_KALDI = re.compile(r"[\\\s\0]|^<(?=eps>$|/?s>$)|^#(?=\d+$)", re.ASCII)


def lattices_of(model: Model, items: Iterable[str | Sentence | Message | Lattice]) -> Iterator[Lattice]:
    """Yield the lattice of each text or sentence, and each lattice as it is. There must be at least one."""
    is_empty = True
    for chunk in chunks(_with_sentence(model, item) for item in items):
        is_empty = False
        decoded = model.parts.composer.lattices([item for item, _ in chunk if isinstance(item, Message)])
        for item, _ in chunk:
            yield item if isinstance(item, Lattice) else next(decoded)
    if is_empty:
        raise InputError("there is no sentence to make a lattice of. Put one on each line.")


def _with_sentence(model: Model, item: str | Sentence | Message | Lattice) -> tuple[Message | Lattice, Sentence]:
    if isinstance(item, Lattice):
        return item, item.sentence
    if isinstance(item, str):
        item = model.message(item)
    message = item if isinstance(item, Message) else Message.of(item)
    return message, message.read


def write_archives(folder: Path, lattices: Iterable[Lattice]) -> Usage:
    """Write three OpenFst archives: the tag lattices, the transducers from their tags to forms, and both composed."""
    with (
        formats.archive(folder / "lattice-tags.far") as tags,
        formats.archive(folder / "lattice-generators.far") as generators,
        formats.archive(folder / "lattice-surfaces.far") as surfaces,
    ):
        for number, lattice in enumerate(lattices, 1):
            key = KEY.format(number)
            tag_fst = lattice.tag_fst()
            inflection_fst = lattice.inflection_fst()
            tags[key] = tag_fst
            generators[key] = inflection_fst
            surfaces[key] = tag_fst @ inflection_fst
    first_key = KEY.format(1)
    commands = [
        f"farextract --keys={first_key} --filename_prefix=tags- lattice-tags.far",
        f"farextract --keys={first_key} --filename_prefix=generators- lattice-generators.far",
        f"fstcompose tags-{first_key} generators-{first_key} | fstshortestpath | fsttopsort | fstprint",
    ]
    return Usage(commands, [KEYS_NOTE])


def write_kaldi_text(folder: Path, lattices: Iterable[Lattice]) -> Usage:
    """Write a Kaldi text archive, whose arcs go from a tag's number to a word's, and the tables of those numbers."""
    tags = _KaldiTable()
    words = _KaldiTable()
    with (folder / "lattices.txt").open("w", encoding="utf-8", newline="") as stream:
        for number, lattice in enumerate(lattices, 1):
            stream.write(f"{KEY.format(number)} \n")
            stream.writelines(_kaldi_lines(lattice, tags, words))
            stream.write("\n")
    (folder / "lattice-tags.txt").write_bytes(tags.to_bytes())
    (folder / "lattice-words.txt").write_bytes(words.to_bytes())
    notes = [
        KEYS_NOTE,
        "In lattices.txt, the graph cost is the scorer's and the acoustic cost is that of the form, given its tag.",
        "In its tables, \\x20 is a space.",
    ]
    return Usage(["lattice-best-path --word-symbol-table=lattice-words.txt ark,t:lattices.txt ark,t:-"], notes)


class _KaldiTable:
    """A symbol table that numbers each name on first use."""

    def __init__(self) -> None:
        self._numbers = {OPENFST_EPSILON_NAME: EPSILON_LABEL}

    def number(self, name: str) -> int:
        escaped = UNSAFE_FOR_KALDI.sub(lambda match: f"\\x{ord(match[0]):02x}", name)
        return self._numbers.setdefault(escaped, len(self._numbers))

    def to_bytes(self) -> bytes:
        return "".join(f"{name} {number}\n" for name, number in self._numbers.items()).encode()


def _kaldi_lines(lattice: Lattice, tags: _KaldiTable, words: _KaldiTable) -> Iterator[str]:
    """Yield a line for each arc of the tag lattice with each of its forms, and then one for each final state.

    A node is one word with one tag. Its symbol is `position:word+TAG`.
    """
    tag_fst = lattice.tag_fst()
    inflection_fst = lattice.inflection_fst()
    form_symbols = inflection_fst.output_symbols()
    _, nodes, form_labels, _, form_costs = (column.tolist() for column in from_fst(inflection_fst).columns())
    forms_by_node = defaultdict(list)
    for node, form_label, form_cost in zip(nodes, form_labels, form_costs, strict=True):
        word_number = words.number(plain_name(form_symbols.find(form_label)))
        forms_by_node[node].append((word_number, form_cost))

    tag_numbers = {}
    for node, symbol in tag_fst.input_symbols():
        if node != EPSILON_LABEL:
            _, _, word_and_tag = symbol.partition(":")
            tag_numbers[node] = tags.number(word_and_tag)

    tag_arcs = from_fst(tag_fst)
    for source, node, _, target, tag_cost in zip(*(column.tolist() for column in tag_arcs.columns()), strict=True):
        for word_number, form_cost in forms_by_node[node]:
            yield f"{source}\t{target}\t{tag_numbers[node]}\t{word_number}\t{tag_cost:.9g},{form_cost:.9g}\n"
    for state in np.flatnonzero(tag_arcs.finals < np.inf):
        yield f"{state}\n"
