"""Machines from OpenFst, Thrax and Pynini, whose labels are numbers: bytes, code points or generated symbols."""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
import pywrapfst

from fstmorph.fst.arcs import Arcs
from fstmorph.fst.openfst import Fst, from_fst
from fstmorph.grammar.calculus.labels import EPS, FIRST_CHARACTER
from fstmorph.grammar.calculus.net import Net, graph, has, relabeled
from fstmorph.grammar.calculus.operators import lower, minus, star, upper
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import imported, label_of
from fstmorph.grammar.project import LabelType
from fstmorph.runtime.errors import GrammarError, Place

FIRST_GENERATED = 0xF0000
EDGES = {0xF8FE: "[BOS]", 0xF8FF: "[EOS]"}
MAX_CHARACTERS = 30_000  # past this a byte machine takes any character, and stays over bytes


def from_openfst(compilation: Compilation, fst: Fst, generated: Mapping[int, str], place: Place) -> Net:
    """`generated` has the names of bracketed symbols. A symbol table on the machine names all its labels."""
    tables = [fst.input_symbols(), fst.output_symbols()]
    if has(fst, pywrapfst.ERROR) or not fst.verify():
        raise GrammarError("this FST is malformed, or the result of an operation that failed. Build it again.", place)
    names = [dict(iter(table)) if table is not None else None for table in tables]
    standard = fst if fst.arc_type() == "standard" else pywrapfst.arcmap(fst, map_type="to_std")
    arcs = from_fst(pywrapfst.convert(standard, "vector"))
    if None in names and has(fst, pywrapfst.ACCEPTOR):
        names = [names[0] or names[1]] * 2
    if all(own is None or _is_byte_table(own) for own in names):
        listed = {label: name for own in names if own for label, name in own.items() if label >= FIRST_GENERATED}
        return from_numbers(compilation, arcs, {**generated, **listed}, place)
    sides, is_openfst = [], all(own is None or own.get(0) != "@_EPSILON_SYMBOL_@" for own in names)
    for side, own in zip(arcs[1:3], names, strict=True):
        used, inverse = np.unique(side, return_inverse=True)
        labels = [
            label_of(compilation.labels, own[number], is_openfst)
            if own and number
            else _label(compilation, number, generated, place)
            for number in used.tolist()
        ]
        sides.append(np.array(labels, np.int32)[inverse])
    unused = (
        label_of(compilation.labels, name, is_openfst) for own in names if own for number, name in own.items() if number
    )
    return imported(relabeled(arcs, *sides), unused)


def _is_byte_table(names: Mapping[int, str]) -> bool:
    """Thrax and older Pynini attach one that only spells out the numbers."""
    return names.get(0x61) == "a" and names.get(0xC3, "").lower() == "<0xc3>"


def from_numbers(compilation: Compilation, arcs: Arcs, generated: Mapping[int, str], place: Place) -> Net:
    used = np.union1d(arcs.inputs, arcs.outputs)
    labels = np.array([_label(compilation, number, generated, place) for number in used.tolist()], np.int32)
    net = imported(relabeled(arcs, *(labels[np.searchsorted(used, side)] for side in arcs[1:3])))
    high = {number for number in used.tolist() if 0x80 <= number < FIRST_GENERATED and number not in EDGES}
    stated = compilation.project.labels
    if stated == LabelType.UTF8 or not high or max(high) > 0xFF:
        return net
    sides = [upper(net), lower(net)]
    spellings = {own for side in sides for own, _ in zip(_multibyte(side.arcs), range(MAX_CHARACTERS), strict=False)}
    if len(spellings) < MAX_CHARACTERS:
        speller = _speller(compilation, net, spellings)
        if all(minus(side, lower(speller)).is_empty for side in sides):
            fst = pywrapfst.compose(
                pywrapfst.compose(speller.fst, net.fst).arcsort("olabel"), speller.fst.copy().invert()
            )
            return Net.from_arcs(from_fst(fst))
    if (
        stated == LabelType.BYTES
        or high <= {byte for own in spellings for byte in own}
        or len(spellings) >= MAX_CHARACTERS
    ):
        compilation.reads_bytes = True
    return net


def _label(compilation: Compilation, number: int, generated: Mapping[int, str], place: Place) -> int:
    if number in generated and number:
        name = generated[number]
        return compilation.labels[name if name.startswith("[") and name.endswith("]") else f"[{name}]"]
    if number >= FIRST_GENERATED or 0xD800 <= number <= 0xDFFF:
        compilation.warn(
            "the names of its bracketed symbols are missing, so they are spelled by number. "
            "Compile with Thrax's --save_symbols, or give the Pynini module itself.",
            place,
        )
        return compilation.labels[f"[{number}]"]
    return compilation.labels[EDGES.get(number) or chr(number)] if number else EPS


def _multibyte(arcs: Arcs) -> Iterator[bytes]:
    """The UTF-8 spellings of characters past ASCII that lie on some path."""
    onward: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    high = (arcs.inputs >= FIRST_CHARACTER + 0x80) & (arcs.inputs <= FIRST_CHARACTER + 0xFF)
    for source, label, target in zip(
        *(column[high].tolist() for column in (arcs.sources(), arcs.inputs, arcs.targets)), strict=True
    ):
        onward[source].append((label - FIRST_CHARACTER, target))
    pending = [(b"", set(onward))]
    while pending:
        start, states = pending.pop()
        if len(start) > 1 and (start[0] < 0xE0 or len(start) == 3 + (start[0] >= 0xF0)):
            if start.decode(errors="ignore"):
                yield start
            continue
        reached: defaultdict[int, set[int]] = defaultdict(set)
        for byte, target in (step for state in states for step in onward.get(state, ())):
            if byte < 0xC0 if start else 0xC2 <= byte <= 0xF4:
                reached[byte].add(target)
        pending += [(start + bytes([byte]), targets) for byte, targets in reached.items()]


def _speller(compilation: Compilation, net: Net, spellings: set[bytes]) -> Net:
    """From characters to their bytes."""
    arcs = [(0, label, label, 1) for label in net.sigma if not 0x80 <= label - FIRST_CHARACTER <= 0xFF]
    spare = 2
    for spelling in sorted(spellings):
        states = [0, *range(spare, spare := spare + len(spelling) - 1), 1]
        reads = [compilation.labels[spelling.decode()], EPS, EPS, EPS]
        arcs += zip(states, reads, (FIRST_CHARACTER + byte for byte in spelling), states[1:], strict=False)
    return star(Net(graph(arcs, [1])))
