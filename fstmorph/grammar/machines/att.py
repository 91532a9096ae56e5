"""AT&T text, as foma, hfst, lttoolbox and OpenFst write it.

The number of cells says what a line is, and the first state in the file is the start:

    state
    state weight
    source target symbol
    source target input output          (or `source target symbol weight`, in OpenFst's acceptors)
    source target input output weight

The tools differ in how they spell epsilon, and OpenFst may write numbers for symbols. So a machine's symbols are
given their meaning only when all of it has been read.
"""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from fstmorph.fst.symbols import EPSILON_NAME
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net, relabeled
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.numbered import from_numbers
from fstmorph.grammar.machines.rows import ArcCollector, imported_net, label_of
from fstmorph.grammar.warning_kinds import Kind
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place

XEROX_EPSILON_NAMES = ("@0@", "@_EPSILON_SYMBOL_@")  # foma's and hfst's
OPENFST_EPSILON_NAMES = ("<eps>", "<epsilon>")
LTTOOLBOX_EPSILON_NAME = "ε"
GREEK_BUT_EPSILON = re.compile("[α-δζ-ω]")
SECTION_BREAK = re.compile(r"\s*-+\s*")
NUMBER = re.compile(r"-?\d*\.?\d+(e[-+]?\d+)?")
MAX_LABEL_DIGITS = 9  # so that the number fits in OpenFst's 32 bits


def read_att(compilation: Compilation, path: Path) -> Iterator[Net]:
    """Yield the network of each section of a file. A line of dashes parts the sections."""
    is_acceptor = _is_weighted_acceptor(compilation, path)
    section = _Section()
    for number, line in compilation.lines_of(path):
        if SECTION_BREAK.fullmatch(line):
            yield section.to_net(compilation, Place(str(path)))
            section = _Section()
        elif line.strip():
            section.add_line(_split_cells(line, is_acceptor), Place(str(path), number, 1, line))
    yield section.to_net(compilation, Place(str(path)))


def _is_weighted_acceptor(compilation: Compilation, path: Path) -> bool:
    """Return whether a fourth cell is a weight, as `fstprint --acceptor` writes it.

    It must always be a number, and some line must show that it is no numbered output: by a fraction, or by lacking it.
    """
    has_evidence = False
    for _, line in compilation.lines_of(path):
        cells = line.split("\t") if "\t" in line.strip() else line.split()
        if len(cells) > 4 or (len(cells) == 4 and not NUMBER.fullmatch(cells[3])):
            return False
        if len(cells) == 3 or (len(cells) == 4 and not cells[3].isdecimal()):
            has_evidence = True
    return has_evidence


def _split_cells(line: str, is_acceptor: bool) -> list[str]:
    """Split a line at its tabs, or else at its spaces. An acceptor's weighted arc gets its symbol on both sides."""
    cells = _split_at_tabs(line) if "\t" in line else line.split()
    while cells[-1] == " " and len(cells) != 4:  # at the line's end it is padding, unless it is the output
        cells.pop()
    if is_acceptor and len(cells) == 4:
        source, target, symbol, weight = cells
        return [source, target, symbol, symbol, weight]
    return cells


def _split_at_tabs(line: str) -> list[str]:
    """Split a line into cells without their padding. A cell of spaces alone is the space symbol, as foma writes it."""
    return [cell.strip(" ") or cell[:1] for cell in line.rstrip("\t").split("\t")]


class _Section:
    """One machine's lines. Its arcs hold the indices of their symbols' names until `to_net` gives them labels."""

    def __init__(self) -> None:
        self._collector = ArcCollector()
        self._name_indices = {EPSILON_NAME: 0}

    def add_line(self, cells: list[str], place: Place) -> None:
        """Add the arc or final state on a line. One with an infinite weight isn't there, though its state is."""
        is_arc = len(cells) >= 3
        states = cells[:2] if is_arc else cells[:1]
        if len(cells) > 5 or not all(cells) or not all(state.isdecimal() for state in states):
            problem = "an AT&T line is `source target input output [weight]` or `state [weight]`, parted by tabs."
            raise GrammarError(problem, place)
        weight = 0.0
        if len(cells) in (2, 5):
            if cells[-1].lower() in ("infinity", "inf"):
                self._collector.add_state(states[0])
                return
            weight = parse_weight(cells[-1], place)
        if is_arc:
            source, target = states
            input_name = cells[2]
            output_name = cells[3] if len(cells) > 3 else input_name
            self._collector.add_arc(source, target, self._index_of(input_name), self._index_of(output_name), weight)
        else:
            self._collector.set_final(states[0], weight)

    def _index_of(self, name: str) -> int:
        return self._name_indices.setdefault(name, len(self._name_indices))

    def to_net(self, compilation: Compilation, place: Place) -> Net:
        """Return the machine as a network. If all its symbols are numbers, they are read as bytes or code points."""
        arcs = self._collector.arcs()
        names = list(self._name_indices)
        if _are_numbers(names[1:]):
            notice = "every label is a number, so they are read as bytes or code points, with 0 for epsilon."
            compilation.notice(Kind.ASSUMED, notice, place)
            numbers = np.array([0, *map(int, names[1:])])
            return from_numbers(compilation, relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs]), {}, place)
        epsilons = _epsilon_spellings(compilation, names, place)
        is_openfst = epsilons != XEROX_EPSILON_NAMES
        labels = np.array(
            [EPSILON_LABEL if name in epsilons else label_of(compilation.labels, name, is_openfst) for name in names]
        )
        return imported_net(relabeled(arcs, labels[arcs.inputs], labels[arcs.outputs]))


def _are_numbers(names: Sequence[str]) -> bool:
    """Return whether the names are OpenFst's numbers for symbols. Single digits alone are symbols themselves."""
    if not all(name.isascii() and name.isdecimal() and len(name) <= MAX_LABEL_DIGITS for name in names):
        return False
    return any(len(name) > 1 for name in names)


def _epsilon_spellings(compilation: Compilation, names: Sequence[str], place: Place) -> tuple[str, ...]:
    """Return the names that mean epsilon: the surest kind that the machine has. The other kinds are then symbols."""
    for spellings in (XEROX_EPSILON_NAMES, OPENFST_EPSILON_NAMES):
        if any(spelling in names for spelling in spellings):
            return spellings
    if LTTOOLBOX_EPSILON_NAME not in names:
        return ()
    if any(GREEK_BUT_EPSILON.search(name) for name in names):
        compilation.warn(
            Kind.ASSUMED, "ε is read as a Greek letter. Write epsilon as @0@, as `lt-print -H` does.", place
        )
        return ()
    compilation.notice(Kind.ASSUMED, "ε is read as epsilon, as lttoolbox writes it.", place)
    return (LTTOOLBOX_EPSILON_NAME,)
