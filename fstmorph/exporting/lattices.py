"""Sentences' lattices, as OpenFst archives or Kaldi text."""

import re
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from fstmorph.exporting import formats
from fstmorph.exporting.tools import Usage
from fstmorph.fst.openfst import from_fst, plain_name
from fstmorph.lattice import Lattice

KEY = "s{:09}"  # an archive's keys must be in order
KEYS = f"Sentence n has the key {KEY.format(1)[:-1]}n, padded with zeros."


def as_archives(folder: Path, lattices: Iterable[Lattice]) -> Usage:
    with ExitStack() as stack:
        tags, generators, surfaces = (
            stack.enter_context(formats.archive(folder / f"lattice-{name}.far"))
            for name in ("tags", "generators", "surfaces")
        )
        for number, lattice in enumerate(lattices, 1):
            key = KEY.format(number)
            tags[key], generators[key] = stages = lattice.tag_fst(), lattice.inflection_fst()
            surfaces[key] = stages[0] @ stages[1]
    first = KEY.format(1)
    commands = [
        f"farextract --keys={first} --filename_prefix={name}- lattice-{name}.far" for name in ("tags", "generators")
    ]
    return Usage(
        [*commands, f"fstcompose tags-{first} generators-{first} | fstshortestpath | fsttopsort | fstprint"], [KEYS]
    )


def as_kaldi_text(folder: Path, lattices: Iterable[Lattice]) -> Usage:
    """Arcs go from a tag's number to a word's. The graph cost is the scorer's, the acoustic cost the transducer's."""
    tables: dict[str, dict[str, int]] = {"tags": {"<eps>": 0}, "words": {"<eps>": 0}}
    with (folder / "lattices.txt").open("w", encoding="utf-8", newline="") as stream:
        for number, lattice in enumerate(lattices, 1):
            stream.write(f"{KEY.format(number)} \n{''.join(_lines(lattice, tables['tags'], tables['words']))}\n")
    for name, table in tables.items():
        (folder / f"lattice-{name}.txt").write_bytes("".join(f"{own} {table[own]}\n" for own in table).encode())
    command = "lattice-best-path --word-symbol-table=lattice-words.txt ark,t:lattices.txt ark,t:-"
    costs = "In lattices.txt, the graph cost is the scorer's and the acoustic cost is that of the form, given its tag."
    return Usage([command], [KEYS, costs, "In its tables, \\x20 is a space."])


def _lines(lattice: Lattice, tags: dict[str, int], words: dict[str, int]) -> list[str]:
    stages = lattice.tag_fst(), lattice.inflection_fst()
    nodes, forms = map(from_fst, stages)
    options: dict[int, list[tuple[int, float]]] = {}
    for node, form, cost in zip(forms.inputs.tolist(), forms.outputs.tolist(), forms.weights.tolist(), strict=True):
        options.setdefault(node, []).append((_number(words, plain_name(stages[1].output_symbols().find(form))), cost))
    numbers = {node: _number(tags, name.partition(":")[2]) for node, name in stages[0].input_symbols() if node}
    arcs = zip(*(column.tolist() for column in nodes.columns()), strict=True)
    return [
        *(
            f"{source}\t{target}\t{numbers[node]}\t{word}\t{weight:.9g},{cost:.9g}\n"
            for source, node, _, target, weight in arcs
            for word, cost in options[node]
        ),
        *(f"{state}\n" for state in np.flatnonzero(nodes.finals < np.inf)),
    ]


def _number(table: dict[str, int], name: str) -> int:
    """Kaldi parts columns by any space, and keeps <eps>, <s> and #0 for itself."""
    plain = re.sub(
        r"[\\\s\0]|^<(?=eps>$|/?s>$)|^#(?=\d+$)", lambda found: f"\\x{ord(found[0]):02x}", name, flags=re.ASCII
    )
    return table.setdefault(plain, len(table))
