"""Between flat arrays and Pynini, which is imported only when needed.

Machines cross in OpenFst's binary vector format, since adding or reading arcs one by one from
Python is many times slower. After the header, each state is its final weight (float32), its number
of arcs (int64), and for each arc the input, output, weight and target (four bytes each).
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.errors import DependencyError

Fst = Any  # a pynini.Fst; Pynini is optional at run time

EPSILON_NAME = "<eps>"
# magic number, FST type, arc type, version, flags, properties, start state, states, arcs
HEADER = struct.Struct("<ii6si8siiQqqq")
MAGIC = 2125659606
EXPANDED_AND_MUTABLE = 3
STATE_WORDS, ARC_WORDS = 3, 4


def import_pynini() -> Any:
    try:
        import pynini
    except ImportError:
        raise DependencyError("this needs Pynini. Install it with: conda install -c conda-forge pynini") from None
    return pynini


def to_fst(arcs: Arcs) -> Fst:
    return import_pynini().Fst.read_from_string(to_bytes(arcs))


def to_bytes(arcs: Arcs) -> bytes:
    states, count = len(arcs.finals), len(arcs.inputs)
    words = np.zeros(STATE_WORDS * states + ARC_WORDS * count, "<i4")
    state_at = STATE_WORDS * np.arange(states) + ARC_WORDS * arcs.starts[:-1].astype(np.int64)
    words[state_at], words[state_at + 1] = arcs.finals.view(np.int32), np.diff(arcs.starts)
    arc_at = STATE_WORDS * (arcs.sources() + 1) + ARC_WORDS * np.arange(count)
    for field, values in enumerate((arcs.inputs, arcs.outputs, arcs.weights.view(np.int32), arcs.targets)):
        words[arc_at + field] = values
    header = HEADER.pack(MAGIC, 6, b"vector", 8, b"standard", 2, 0, EXPANDED_AND_MUTABLE, 0, states, count)
    return header + words.tobytes()


def from_fst(fst: Fst) -> Arcs:
    """The machine with its labels as they are, trimmed, and with its start state renumbered to 0."""
    if fst.arc_type() != "standard":
        raise ValueError(f"expected an FST with standard arcs, got {fst.arc_type()} arcs")
    fst = fst.copy().connect().set_input_symbols(None).set_output_symbols(None)
    if not fst.num_states():
        fst.set_start(fst.add_state())
    words = np.frombuffer(fst.write_to_string()[HEADER.size :], np.int32)
    state_at = np.fromiter(_state_positions(words.data), np.int64, fst.num_states())
    sources = np.repeat(np.arange(len(state_at)), words[state_at + 1])
    arc_at = STATE_WORDS * (sources + 1) + ARC_WORDS * np.arange(len(sources))
    inputs, outputs, weights, targets = (words[arc_at + field] for field in range(ARC_WORDS))
    swap = np.arange(len(state_at))
    swap[[0, fst.start()]] = fst.start(), 0
    finals = words[state_at].view(np.float32)[swap]
    return Arcs.sorted(swap[sources], inputs, outputs, swap[targets], weights.view(np.float32), finals)


def _state_positions(words: memoryview) -> Iterator[int]:
    position = 0
    while True:
        yield position
        position += STATE_WORDS + ARC_WORDS * words[position + 1]


def symbol_table(names: Iterable[str]) -> Any:
    """Label 0 is epsilon, and the names follow from 1."""
    table = import_pynini().SymbolTable()
    table.add_symbol(EPSILON_NAME, 0)
    for label, name in enumerate(names, 1):
        table.add_symbol(f"\\{name}" if name.lstrip("\\") == EPSILON_NAME else name, label)
    return table


def plain_name(name: str) -> str:
    """Undo `symbol_table`'s escape."""
    return name[1:] if name.startswith("\\") and name.lstrip("\\") == EPSILON_NAME else name
