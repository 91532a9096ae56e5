"""Converting between flat arrays and Pynini, which is imported only when needed.

Machines cross in OpenFst's binary vector format, since adding or reading arcs one by one from
Python is many times slower. After the header, each state is its final weight (float32), its number
of arcs (int64), and for each arc the input, output, weight and target (four bytes each).
"""

import struct
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from fstmorph.fst.arcs import Arcs
from fstmorph.runtime.extras import imported
from fstmorph.runtime.kernels import Ints

Fst = Any  # a pynini.Fst; Pynini is optional at run time

OPENFST_EPSILON_NAME = "<eps>"
# magic number, FST type and arc type (each after its length), version, flags, properties, start state, states, arcs
HEADER = struct.Struct("<ii6si8siiQqqq")
MAGIC = 2125659606  # every OpenFst file starts with it
FST_TYPE = b"vector"
ARC_TYPE = b"standard"
VERSION = 2  # of the vector format
NO_FLAGS = 0  # no symbol tables follow the header
EXPANDED_AND_MUTABLE = 3  # the properties that every vector FST has
START_STATE = 0  # of every machine that is written here

# The body is handled as words of four bytes. These are the fields of a state and of an arc, counted in words.
FINAL_WEIGHT = 0
ARC_COUNT = 1  # its low half; the high half is zero
STATE_WORDS = 3  # before the state's arcs
INPUT = 0  # an arc's input label
OUTPUT = 1  # its output label
WEIGHT = 2  # its weight
TARGET = 3  # the state that it leads to
ARC_WORDS = 4


def import_pynini() -> Any:
    """Return the module `pynini`, or raise a `DependencyError` that says how to install it."""
    return imported("pynini")


def to_fst(arcs: Arcs) -> Fst:
    """Return the arcs as a `pynini.Fst`, with the same labels and no symbol tables."""
    return import_pynini().Fst.read_from_string(to_bytes(arcs))


def to_bytes(arcs: Arcs) -> bytes:
    """Return the arcs as the contents of an OpenFst file."""
    state_count = len(arcs.finals)
    arc_count = len(arcs.inputs)
    words = np.zeros(STATE_WORDS * state_count + ARC_WORDS * arc_count, "<i4")

    state_positions = STATE_WORDS * np.arange(state_count) + ARC_WORDS * arcs.starts[:-1].astype(np.int64)
    words[state_positions + FINAL_WEIGHT] = arcs.finals.view(np.int32)
    words[state_positions + ARC_COUNT] = np.diff(arcs.starts)

    arc_positions = _arc_positions(arcs.sources())
    words[arc_positions + INPUT] = arcs.inputs
    words[arc_positions + OUTPUT] = arcs.outputs
    words[arc_positions + WEIGHT] = arcs.weights.view(np.int32)
    words[arc_positions + TARGET] = arcs.targets

    types = len(FST_TYPE), FST_TYPE, len(ARC_TYPE), ARC_TYPE
    header = HEADER.pack(MAGIC, *types, VERSION, NO_FLAGS, EXPANDED_AND_MUTABLE, START_STATE, state_count, arc_count)
    return header + words.tobytes()


def from_fst(fst: Fst) -> Arcs:
    """Return the arcs of a `pynini.Fst`, trimmed, with its labels as they are and its start state renumbered to 0."""
    if fst.arc_type() != "standard":
        raise ValueError(f"expected an FST with standard arcs, got {fst.arc_type()} arcs")
    fst = fst.copy().connect().set_input_symbols(None).set_output_symbols(None)
    if not fst.num_states():
        fst.set_start(fst.add_state())
    words = np.frombuffer(fst.write_to_string()[HEADER.size :], np.int32)
    state_positions = np.fromiter(_state_positions(words.data), np.int64, fst.num_states())
    sources = np.repeat(np.arange(fst.num_states()), words[state_positions + ARC_COUNT])
    arc_positions = _arc_positions(sources)

    # The start state and state 0 trade numbers, so this maps old numbers to new ones, and also new ones to old.
    renumbered = np.arange(fst.num_states())
    renumbered[START_STATE] = fst.start()
    renumbered[fst.start()] = START_STATE
    return Arcs.sorted(
        sources=renumbered[sources],
        inputs=words[arc_positions + INPUT],
        outputs=words[arc_positions + OUTPUT],
        targets=renumbered[words[arc_positions + TARGET]],
        weights=words[arc_positions + WEIGHT].view(np.float32),
        finals=words[state_positions + FINAL_WEIGHT].view(np.float32)[renumbered],
    )


def _arc_positions(sources: Ints) -> Ints:
    """Return the word at which each arc starts. Before it come the earlier arcs, and the states up to its source."""
    return STATE_WORDS * (sources + 1) + ARC_WORDS * np.arange(len(sources))


def _state_positions(words: memoryview) -> Iterator[int]:
    """Yield the word at which each state starts. The caller must stop after the last state."""
    position = 0
    while True:
        yield position
        position += STATE_WORDS + ARC_WORDS * words[position + ARC_COUNT]


def symbol_table(names: Iterable[str]) -> Any:
    """Return a `pynini.SymbolTable` in which label 0 is epsilon, and the names follow from 1.

    A name that looks like epsilon's, with or without backslashes before it, is escaped with one more backslash.
    """
    table = import_pynini().SymbolTable()
    table.add_symbol(OPENFST_EPSILON_NAME, 0)
    for label, name in enumerate(names, 1):
        table.add_symbol(f"\\{name}" if name.lstrip("\\") == OPENFST_EPSILON_NAME else name, label)
    return table


def plain_name(name: str) -> str:
    """Return a name from a symbol table without the escape that `symbol_table` may have added."""
    return name[1:] if name.startswith("\\") and name.lstrip("\\") == OPENFST_EPSILON_NAME else name
