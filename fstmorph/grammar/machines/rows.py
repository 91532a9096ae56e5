"""What the readers of machines share: collecting arcs line by line, naming symbols, and making a network of them.

The rows of a UniMorph table are read in `grammar/table.py`.
"""

from array import array
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.grammar.calculus.labels import EPSILON_LABEL, IDENTITY_LABEL, UNKNOWN_LABEL, Labels
from fstmorph.grammar.calculus.net import OPEN, Net, relabeled
from fstmorph.grammar.calculus.optimizing import fst_of_arcs, has_properties, optimized

HFST_ESCAPES = {"@_SPACE_@": " ", "@_TAB_@": "\t", "@_COLON_@": ":"}  # anywhere in a symbol
OPENFST_CHARACTERS = {"<space>": " ", "<newline>": "\n", "<return>": "\r", "<null>": "\0"}  # only as a whole symbol
OPENFST_NAMES = {character: name for name, character in OPENFST_CHARACTERS.items()}
# A symbol that really is spelled as one of these gets a backslash before it in a symbol table.
RESERVED_NAMES = {*OPENFST_CHARACTERS, "<eps>", "<epsilon>", "@0@"}


class NamedNet(NamedTuple):
    """One of a file's networks."""

    name: str  # "" if the format has no names
    net: Net


class ArcCollector:
    """Collects a machine's arcs and final states. States are numbered as they come, and the first is the start."""

    def __init__(self) -> None:
        self._state_numbers: dict[object, int] = {}
        self._arc_fields = array("i")  # the source, input, output and target of each arc in turn
        self._weights = array("f")
        self._final_weights: dict[int, float] = {}

    def add_state(self, name: object) -> int:
        """Return the number of the state that the file calls `name`, which is added if it is new."""
        return self._state_numbers.setdefault(name, len(self._state_numbers))

    def add_arc(self, source: object, target: object, input_label: int, output_label: int, weight: float = 0.0) -> None:
        self._arc_fields.extend((self.add_state(source), input_label, output_label, self.add_state(target)))
        self._weights.append(weight)

    def set_final(self, state: object, weight: float = 0.0) -> None:
        self._final_weights[self.add_state(state)] = weight

    def arcs(self) -> Arcs:
        """Return the machine so far. It has a start state even if nothing was added."""
        finals = np.full(max(1, len(self._state_numbers)), np.inf)
        finals[list(self._final_weights)] = list(self._final_weights.values())
        sources, inputs, outputs, targets = np.array(self._arc_fields, np.int32).reshape(-1, 4).T
        return Arcs.sorted(sources, inputs, outputs, targets, np.array(self._weights, np.float32), finals)


def imported_net(arcs: Arcs, alphabet: Iterable[int] = ()) -> Net:
    """Return the network of another tool's arcs. `alphabet` may add symbols that are on no arc.

    A machine with a cycle isn't determinized, since that would multiply a guesser's branches. Pass it through
    `minimized` before anything is done with it.
    """
    # IDENTITY on one side alone has nothing to copy, and means any unknown symbol.
    reads_identity = arcs.inputs == IDENTITY_LABEL
    writes_identity = arcs.outputs == IDENTITY_LABEL
    inputs = np.where(reads_identity & ~writes_identity, UNKNOWN_LABEL, arcs.inputs)
    outputs = np.where(writes_identity & ~reads_identity, UNKNOWN_LABEL, arcs.outputs)
    fst = fst_of_arcs(relabeled(arcs, inputs, outputs))
    fst = fst.rmepsilon().arcsort("ilabel") if has_properties(fst, pywrapfst.CYCLIC) else optimized(fst)
    used_labels = frozenset(np.union1d(inputs, outputs).tolist())
    return Net(fst, used_labels.union(alphabet) - OPEN - {EPSILON_LABEL}, used_labels & OPEN)


def minimized(net: Net) -> Net:
    """Return a deterministic and minimal copy of an imported network, as the operators expect."""
    return net.with_fst(net.fst.copy())


def label_of(labels: Labels, name: str, is_openfst: bool) -> int:
    """Return the label of a symbol as a file spells it. `is_openfst` says that names such as `<space>` are special."""
    for escape, character in HFST_ESCAPES.items():
        name = name.replace(escape, character)
    if is_openfst:
        if name in OPENFST_CHARACTERS:
            name = OPENFST_CHARACTERS[name]
        elif name.lstrip("\\") in RESERVED_NAMES:
            name = name.removeprefix("\\")
    return labels[name]


def openfst_name(symbol: str) -> str:
    """Return a symbol's spelling for a symbol table, whose columns any space parts. `label_of` reads it back."""
    if symbol.lstrip("\\") in RESERVED_NAMES:
        return f"\\{symbol}"
    return OPENFST_NAMES.get(symbol) or symbol.replace(" ", "@_SPACE_@").replace("\t", "@_TAB_@")
