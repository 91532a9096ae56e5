"""AT&T text, as foma, hfst, lttoolbox and OpenFst write it."""

import re
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from fstmorph.fst.symbols import EPSILON
from fstmorph.grammar.calculus.net import Net, relabeled
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.numbered import from_numbers
from fstmorph.grammar.machines.rows import Rows, imported, label_of
from fstmorph.grammar.weights import parse_weight
from fstmorph.runtime.errors import GrammarError, Place

# By how surely each means epsilon. Only the first kind that a file has is taken as such.
EPSILONS = (("@0@", "@_EPSILON_SYMBOL_@"), ("<eps>", "<epsilon>"), ("ε",))


def read_att(compilation: Compilation, path: Path) -> Iterator[Net]:
    """A line of dashes parts several networks."""
    rows, names, is_acceptor = Rows(), {EPSILON: 0}, _is_weighted_acceptor(compilation, path)
    for number, line in compilation.lines(path):
        if re.fullmatch(r"\s*-+\s*", line):
            yield _named(compilation, rows, list(names), Place(str(path)))
            rows, names = Rows(), {EPSILON: 0}
        elif line.strip():
            _add(rows, names, line, is_acceptor, Place(str(path), number, 1, line))
    yield _named(compilation, rows, list(names), Place(str(path)))


def _is_weighted_acceptor(compilation: Compilation, path: Path) -> bool:
    """As `fstprint --acceptor` writes one: a fourth column is always a number, and some line shows it is no label."""
    is_shown = False
    for cells in (line.split("\t" if "\t" in line.strip() else None) for _, line in compilation.lines(path)):
        if len(cells) > 4 or (len(cells) == 4 and not re.fullmatch(r"-?\d*\.?\d+(e[-+]?\d+)?", cells[3])):
            return False
        is_shown |= len(cells) == 3 or (len(cells) == 4 and not cells[3].isdecimal())
    return is_shown


def _add(rows: Rows, names: dict[str, int], line: str, is_acceptor: bool, place: Place) -> None:
    cells = [cell.strip(" ") or cell[:1] for cell in line.rstrip("\t").split("\t")] if "\t" in line else line.split()
    while cells[-1] == " " and len(cells) != 4:
        cells.pop()
    if is_acceptor and len(cells) == 4:
        cells.insert(2, cells[2])
    states = cells[: 1 if len(cells) < 3 else 2]
    if len(cells) > 5 or not all(cells) or not all(state.isdecimal() for state in states):
        problem = "an AT&T line is `source target input output [weight]` or `state [weight]`, parted by tabs."
        raise GrammarError(problem, place)
    if len(cells) in (2, 5) and cells[-1].lower() in ("infinity", "inf"):
        rows.state(cells[0])
        return
    weight = parse_weight(cells[-1], place) if len(cells) in (2, 5) else 0.0
    if len(cells) < 3:
        rows.final(cells[0], weight)
    else:
        read, written = (names.setdefault(name, len(names)) for name in (cells[2], cells[min(3, len(cells) - 1)]))
        rows.arc(cells[0], cells[1], read, written, weight)


def _named(compilation: Compilation, rows: Rows, names: list[str], place: Place) -> Net:
    arcs = rows.arcs()
    if all(name.isascii() and name.isdecimal() and len(name) < 10 for name in names[1:]) and any(
        len(name) > 1 for name in names
    ):
        compilation.notice(
            "every label is a number, so they are read as bytes or code points, with 0 for epsilon.", place
        )
        numbers = np.array([int(name or 0) for name in names])
        return from_numbers(compilation, relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs]), {}, place)
    epsilons = next((kind for kind in EPSILONS if set(kind) & set(names)), ())
    if epsilons == ("ε",):
        is_greek = any(re.search("[α-δζ-ω]", name) for name in names)
        reading = (
            "a Greek letter. Write epsilon as @0@, as `lt-print -H` does"
            if is_greek
            else "epsilon, as lttoolbox writes it"
        )
        compilation.warn(f"ε is read as {reading}.", place, is_notice=not is_greek)
        epsilons = () if is_greek else epsilons
    numbers = np.array(
        [0 if name in epsilons else label_of(compilation.labels, name, epsilons != EPSILONS[0]) for name in names]
    )
    return imported(relabeled(arcs, numbers[arcs.inputs], numbers[arcs.outputs]))
