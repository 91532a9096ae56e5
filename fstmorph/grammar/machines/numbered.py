"""Machines from OpenFst, Thrax and Pynini, whose labels are numbers.

With a symbol table, the table names them. Without one, a number is a code point, a byte of UTF-8, or a symbol that the
tool generated for a bracketed name such as `[Pl]`. The file doesn't say whether it has bytes or code points, and
`utf8` judges that from the paths.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net, relabeled
from fstmorph.grammar.calculus.optimizing import has_properties
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import imported_net, label_of
from fstmorph.grammar.machines.utf8 import FIRST_HIGH_BYTE, LAST_BYTE, decode_bytes
from fstmorph.grammar.project import LabelType
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.runtime.errors import GrammarError, Place
from fstmorph.runtime.kernels import Ints

FIRST_GENERATED = 0xF0000  # Pynini and Thrax number bracketed symbols from here, in a private-use plane
STRING_EDGES = {0xF8FE: "[BOS]", 0xF8FF: "[EOS]"}  # their fixed numbers for the start and end of a string
SURROGATES = range(0xD800, 0xE000)  # these numbers are no characters

Names = Mapping[int, str]  # of symbols, by their numbers


def names_in(symbol_table: Any) -> Names | None:
    """Return the content of an OpenFst symbol table, or None if there is no table."""
    return None if symbol_table is None else dict(iter(symbol_table))


def from_openfst(compilation: Compilation, fst: Fst, generated: Names, place: Place) -> Net:
    """Return the network of an OpenFst machine of any arc type. `generated` has the names of bracketed symbols."""
    if has_properties(fst, pywrapfst.ERROR) or not fst.verify():
        raise GrammarError("this FST is malformed, or the result of an operation that failed. Build it again.", place)
    input_names = names_in(fst.input_symbols())
    output_names = names_in(fst.output_symbols())
    if (input_names is None or output_names is None) and has_properties(fst, pywrapfst.ACCEPTOR):
        input_names = output_names = input_names or output_names
    standard = fst if fst.arc_type() == "standard" else pywrapfst.arcmap(fst, map_type="to_std")
    arcs = from_fst(pywrapfst.convert(standard, "vector"))

    tables = [names for names in (input_names, output_names) if names is not None]
    if not all(map(_is_byte_table, tables)):
        return _from_tables(compilation, arcs, input_names or {}, output_names or {}, generated, place)
    all_generated = dict(generated)
    for names in tables:
        all_generated |= {number: name for number, name in names.items() if number >= FIRST_GENERATED}
    return from_numbers(compilation, arcs, all_generated, place)


def _is_byte_table(names: Names) -> bool:
    """Return whether a symbol table only spells out the bytes, as the one that Thrax and older Pynini attach does."""
    return names.get(ord("a")) == "a" and names.get(0xC3, "").lower() == "<0xc3>"


def _from_tables(
    compilation: Compilation, arcs: Arcs, input_names: Names, output_names: Names, generated: Names, place: Place
) -> Net:
    """Return the network of arcs whose numbers are named by symbol tables. One side's table may be empty."""
    is_from_hfst = "@_EPSILON_SYMBOL_@" in (input_names.get(0), output_names.get(0))

    def label(names: Names, number: int) -> int:
        if names and number != 0:
            return label_of(compilation.labels, names[number], is_openfst=not is_from_hfst)
        return _label_of_number(compilation, generated, place, number)

    inputs = _translated(arcs.inputs, partial(label, input_names))
    outputs = _translated(arcs.outputs, partial(label, output_names))
    alphabet = [label(input_names, number) for number in input_names]
    alphabet += [label(output_names, number) for number in output_names]
    return imported_net(relabeled(arcs, inputs, outputs), alphabet)


def from_numbers(compilation: Compilation, arcs: Arcs, generated: Names, place: Place) -> Net:
    """Return the network of arcs whose numbers are code points or bytes, or else symbols that `generated` names."""
    net = over_numbers(compilation, arcs, generated, place)
    numbers = np.concatenate([arcs.inputs, arcs.outputs])
    non_ascii = {number for number in np.unique(numbers).tolist() if FIRST_HIGH_BYTE <= number < FIRST_GENERATED}
    non_ascii -= STRING_EDGES.keys()
    if compilation.project.labels == LabelType.UTF8 or not non_ascii or max(non_ascii) > LAST_BYTE:
        return net
    return decode_bytes(compilation, net, non_ascii)


def over_numbers(compilation: Compilation, arcs: Arcs, generated: Names, place: Place) -> Net:
    """Return the network of numbered arcs, with each byte taken as a code point."""
    numbers = np.concatenate([arcs.inputs, arcs.outputs])
    inputs, outputs = np.split(_translated(numbers, partial(_label_of_number, compilation, generated, place)), 2)
    return imported_net(relabeled(arcs, inputs, outputs))


def _translated(numbers: Ints, label: Callable[[int], int]) -> Ints:
    """Return each number's label. `label` is called once for each distinct number, in rising order."""
    distinct, positions = np.unique(numbers, return_inverse=True)
    return np.array([label(number) for number in distinct.tolist()], np.int32)[positions]


def _label_of_number(compilation: Compilation, generated: Names, place: Place, number: int) -> int:
    """Return the label for a number that no symbol table names, taking it as a code point if it can be one."""
    if number == 0:
        return EPSILON_LABEL
    if number in generated:
        name = generated[number]
        is_bracketed = name.startswith("[") and name.endswith("]")
        return compilation.labels[name if is_bracketed else f"[{name}]"]
    if number >= FIRST_GENERATED or number in SURROGATES:
        problem = "the names of its bracketed symbols are missing, so they are spelled by number."
        compilation.warn(
            Kind.BRACKETED_SYMBOL,
            f"{problem} Compile with Thrax's --save_symbols, or give the Pynini module itself.",
            place,
        )
        return compilation.labels[f"[{number}]"]
    return compilation.labels[STRING_EDGES.get(number) or chr(number)]
