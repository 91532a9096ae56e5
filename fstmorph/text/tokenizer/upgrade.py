"""Reading the tokenizer of model format 1 as a `Scanner`.

That transducer reads a few named characters, in small letters, and four classes for all others: `<letter>`,
`<digit>`, `<mark>` and `<other>`. Where a token may end, an arc that reads nothing writes a cut such as `<cut:-2>`.
"""

import unicodedata
from itertools import groupby
from typing import NamedTuple

import numpy as np

from fstmorph.fst import EPSILON_NAME, Symbols, Transducer
from fstmorph.fst.arcs import Arcs
from fstmorph.text.tokenizer.scanner import Action, Kind, Scanner

# The parts of Unicode that have letters, digits or marks. All between and after them is `<other>`.
ASSIGNED_BLOCKS = (range(0x32400), range(0xE0000, 0xE0200))
SPACE_CLASS = "<space>"  # format 1 has no symbol for white space, but a scanner needs a class for every character


class _Arc(NamedTuple):
    source: int
    input: str
    output: str
    target: int


def from_version_1(old: Transducer) -> Scanner:
    """Make a scanner that finds the same tokens as a tokenizer of format 1."""
    rows = _arcs_with_actions(old)
    symbols = Symbols([*old.symbols.names, *(arc.output for arc in rows), SPACE_CLASS])
    numbered = [(arc.source, symbols.labels[arc.input], symbols.labels[arc.output], arc.target) for arc in rows]
    sources, inputs, outputs, targets = np.array(numbered).T
    arcs = Arcs.sorted(sources, inputs, outputs, targets, np.zeros(len(rows)), old.arcs.finals)

    run_starts = []
    run_labels = []
    for block in ASSIGNED_BLOCKS:
        points = range(block.start, block.stop + 1)  # one more, which starts the run of `<other>` after the block
        for name, run in groupby(points, lambda point: _symbol_for(chr(point), old.symbols)):
            run_starts.append(next(run))
            run_labels.append(symbols.labels[name])
    return Scanner(Transducer(symbols, arcs), np.array(run_starts), np.array(run_labels))


def _arcs_with_actions(old: Transducer) -> list[_Arc]:
    """Return the arcs with an action in place of each cut. Of a state's several cuts, the least applies."""
    names = old.symbols.names
    arcs = old.arcs
    # Format 1 has no kinds of token. A stop is any run of . ! and ?, which all lead to the state that ! does.
    stop_state = arcs.targets[(arcs.sources() == 0) & (arcs.inputs == old.symbols.labels["!"])][0]
    columns = np.stack([arcs.sources(), arcs.inputs, arcs.outputs, arcs.targets], axis=1)
    kept: dict[tuple[int, str], _Arc] = {}  # by source and input
    least_cuts: dict[int, int] = {}  # by state
    for source, read, written, target in columns.tolist():
        if names[read] != EPSILON_NAME:
            kept.setdefault((source, names[read]), _Arc(source, names[read], EPSILON_NAME, target))
            continue
        cut = int(names[written].removeprefix("<cut:").removesuffix(">"))
        if source not in least_cuts or cut < least_cuts[source]:
            least_cuts[source] = cut
            action = Action(Kind.STOP if source == stop_state else Kind.TOKEN, cut)
            kept[source, EPSILON_NAME] = _Arc(source, EPSILON_NAME, str(action), target)
    return list(kept.values())


def _symbol_for(character: str, symbols: Symbols) -> str:
    """Return the symbol that format 1 reads a character as."""
    if character.isspace():
        return SPACE_CLASS
    folded = character.lower().replace("’", "'")
    if folded in symbols.labels:
        return folded
    category = unicodedata.category(character)
    if category[0] == "M" or category == "Cf" or "\U0001f3fb" <= character <= "\U0001f3ff":  # the last are skin tones
        return "<mark>"
    return {"L": "<letter>", "N": "<digit>"}.get(category[0], "<other>")
