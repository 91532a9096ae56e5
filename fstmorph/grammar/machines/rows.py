"""Collecting a network's arcs from the lines of a file."""

from array import array
from collections.abc import Iterable

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import EPS, IDENTITY_LABEL, UNKNOWN_LABEL, Labels
from fstmorph.grammar.calculus.net import OPEN, Net, has, machine, optimized, relabeled

ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}
NAMED = {"<space>": " ", "<newline>": "\n", "<return>": "\r", "<null>": "\0"}
RESERVED = {*NAMED, "<eps>", "<epsilon>", "@0@"}


class Rows:
    """States are numbered as they come, and the first is the start."""

    def __init__(self) -> None:
        self._states: dict[object, int] = {}
        self._numbers, self._weights = array("i"), array("f")
        self._finals: dict[int, float] = {}

    def state(self, name: object) -> int:
        return self._states.setdefault(name, len(self._states))

    def arc(self, source: object, target: object, read: int, written: int, weight: float = 0.0) -> None:
        self._numbers.extend((self.state(source), read, written, self.state(target)))
        self._weights.append(weight)

    def final(self, state: object, weight: float = 0.0) -> None:
        self._finals[self.state(state)] = weight

    def arcs(self) -> Arcs:
        finals = np.full(max(1, len(self._states)), np.inf)
        finals[list(self._finals)] = list(self._finals.values())
        sources, inputs, outputs, targets = np.array(self._numbers, np.int32).reshape(-1, 4).T
        return Arcs.sorted(sources, inputs, outputs, targets, np.array(self._weights, np.float32), finals)


def imported(arcs: Arcs, alphabet: Iterable[int] = ()) -> Net:
    """`alphabet` may add symbols that are on no arc."""
    lone = (arcs.inputs == IDENTITY_LABEL) != (arcs.outputs == IDENTITY_LABEL)
    inputs, outputs = (np.where(lone & (side == IDENTITY_LABEL), UNKNOWN_LABEL, side) for side in arcs[1:3])
    fst, used = machine(relabeled(arcs, inputs, outputs)), frozenset(np.union1d(inputs, outputs).tolist())
    # Determinizing a guesser's branches would multiply them. It waits until something is done with the network.
    fst = fst.rmepsilon().arcsort("ilabel") if has(fst, pywrapfst.CYCLIC) else optimized(fst)
    return Net(fst, used.union(alphabet) - OPEN - {EPS}, used & OPEN)


def label_of(labels: Labels, name: str, is_openfst: bool) -> int:
    for escape, character in ESCAPES.items():
        name = name.replace(escape, character)
    is_escaped = name[:1] == "\\" and name.lstrip("\\") in RESERVED
    return labels[NAMED.get(name, name[is_escaped:]) if is_openfst else name]


def openfst_name(symbol: str) -> str:
    """For a symbol table, whose columns any space parts. `label_of` reads it back."""
    if symbol.lstrip("\\") in RESERVED:
        return f"\\{symbol}"
    names = {character: name for name, character in NAMED.items()}
    return names.get(symbol) or symbol.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@")
