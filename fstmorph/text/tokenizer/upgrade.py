"""The tokenizer of model format 1, which read a few named characters and four classes, as a `Scanner`."""

import unicodedata
from itertools import groupby

import numpy as np

from fstmorph.fst import Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.text.tokenizer.scanner import Action, Kind, Scanner

ASSIGNED = (range(0x32400), range(0xE0000, 0xE0200))


def from_version_1(old: Transducer) -> Scanner:
    """Of a state's several cuts the least applied. Its stops were any run of . ! and ?"""
    labels, arcs = old.symbols.labels, old.arcs
    sources = arcs.sources()
    stop = arcs.targets[(sources == 0) & (arcs.inputs == labels["!"])][0]
    rows: dict[tuple[int, int], tuple[int, int]] = {}
    for source, read, written, target in np.stack([sources, arcs.inputs, arcs.outputs, arcs.targets], 1).tolist():
        cut = 0 if read else int(old.symbols.names[written][5:-1])
        if (source, read) not in rows or cut < rows[source, read][0]:
            rows[source, read] = cut, target
    written_by = {
        key: "" if key[1] else str(Action(Kind.STOP if key[0] == stop else Kind.TOKEN, cut))
        for key, (cut, _) in rows.items()
    }
    symbols = Symbols([*old.symbols.names, *written_by.values(), "<space>"])
    table = [
        (source, symbols.labels[old.symbols.names[read]], symbols.labels[written_by[source, read]], target)
        for (source, read), (_, target) in rows.items()
    ]
    sources, inputs, outputs, targets = np.array(table).T
    runs = [
        (next(points), name)
        for block in ASSIGNED
        for name, points in groupby([*block, block.stop], lambda point: _name(chr(point), old.symbols))
    ]
    transducer = Transducer(symbols, Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(table)), arcs.finals))
    return Scanner(
        transducer, np.array([start for start, _ in runs]), np.array([symbols.labels[name] for _, name in runs])
    )


def _name(character: str, symbols: Symbols) -> str:
    if character.isspace():
        return "<space>"
    if (folded := character.lower().replace("’", "'")) in symbols.labels:
        return folded
    category = unicodedata.category(character)
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":
        return "<mark>"
    return {"L": "<letter>", "N": "<digit>"}.get(category[0], "<other>")
