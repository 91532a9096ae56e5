"""One transducer as the bytes of each tool's files."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fstmorph.fst import EPSILON, IDENTITY, UNKNOWN, Transducer, openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import IDENTITY_LABEL, SPECIAL, UNKNOWN_LABEL

LINES_AT_ONCE = 100_000
HFST_EPSILON = "@_EPSILON_SYMBOL_@"


def att(arcs: Arcs, names: Sequence[str], weighted: bool = True) -> bytes:
    """AT&T text. Where the open symbols occur, each unused symbol gets an arc that leads nowhere, to keep it known."""
    used = np.union1d(arcs.inputs, arcs.outputs)
    is_open = np.isin([UNKNOWN_LABEL, IDENTITY_LABEL], used).any() and names[IDENTITY_LABEL] == IDENTITY
    unused = np.setdiff1d(range(len(SPECIAL), len(names)), used).tolist() if is_open else []
    column = "\t{:.9g}".format if weighted else lambda _: ""
    lines = [
        "".join(
            f"{source}\t{target}\t{names[read]}\t{names[written]}{column(cost)}\n"
            for source, read, written, target, cost in rows
        )
        for rows in _chunks(arcs.columns())
    ]
    lines += [f"0\t{len(arcs.finals)}\t{names[label]}\t{names[label]}{column(0)}\n" for label in unused]
    lines += [f"{state}{column(cost)}\n" for state, cost in enumerate(arcs.finals.tolist()) if cost < np.inf]
    return "".join(lines).encode()


def _chunks(columns: Sequence[np.ndarray]) -> Iterator[Iterator[tuple[Any, ...]]]:
    for start in range(0, len(columns[0]), LINES_AT_ONCE):
        yield zip(*(column[start : start + LINES_AT_ONCE].tolist() for column in columns), strict=True)


def foma_binary(transducer: Transducer, name: str) -> bytes:
    """As `save stack` writes it. A state without arcs has a line too, and foma wants its symbols sorted."""
    arcs, names = transducer.arcs, transducer.symbols.names
    sigma = [*SPECIAL, *sorted(names[len(SPECIAL) :], key=str.encode)]
    places = {own: place for place, own in enumerate(sigma)}
    numbers, used = np.array([places[own] for own in names]), set(np.union1d(arcs.inputs, arcs.outputs).tolist())
    bare, is_final = np.flatnonzero(np.diff(arcs.starts) == 0), (arcs.finals < np.inf).astype(int).tolist()
    added: tuple[Any, ...] = (bare, -1, -1, -1, 0)
    columns = (arcs.sources(), numbers[arcs.inputs], numbers[arcs.outputs], arcs.targets, arcs.weights)
    lines = [np.insert(column, arcs.starts[bare], more) for column, more in zip(columns, added, strict=True)]
    counts = f"{len(arcs.inputs)} {len(is_final)} {len(lines[0]) + 1} {sum(is_final)}"
    parts = [f"##foma-net 1.0##\n##props##\n2 {counts} -3 0 1 0 0 2 2 {name}\n##sigma##\n"]
    is_open = not used.isdisjoint((UNKNOWN_LABEL, IDENTITY_LABEL))
    parts += [
        f"{place} {own or HFST_EPSILON}\n"
        for place, own in enumerate(sigma)
        if is_open or own not in (UNKNOWN, IDENTITY)
    ]
    parts.append("##states##\n")
    parts += (
        "".join(f"{at} {read} {written} {to} {is_final[at]}\n" for at, read, written, to, _ in rows)
        for rows in _chunks(lines)
    )
    return gzip.compress("".join([*parts, "-1 -1 -1 -1 -1\n##end##\n"]).encode(), 3, mtime=0)


def symbol_table(names: Sequence[str]) -> Any:
    table = openfst.import_pynini().SymbolTable()
    for label, name in enumerate(names):
        table.add_symbol(name, label)
    return table


def with_symbols(arcs: Arcs, names: Sequence[str]) -> openfst.Fst:
    table = symbol_table(names)
    return openfst.to_fst(arcs).set_input_symbols(table).set_output_symbols(table)


def hfst_binary(transducer: Transducer, name: str) -> bytes:
    """A header, and then OpenFst's own format."""
    names = [HFST_EPSILON if own == EPSILON else own for own in transducer.symbols.names]
    header = f"version\0003.3\0type\0TROPICAL_OPENFST\0name\0{name}\0".encode()
    content: bytes = with_symbols(transducer.arcs, names).write_to_string()
    return b"HFST\0" + len(header).to_bytes(2, "little") + b"\0" + header + content


@contextmanager
def archive(path: Path) -> Iterator[Any]:
    """A FAR, to which `archive[key] = fst` adds. The keys must come in order."""
    pynini = openfst.import_pynini()
    try:
        with pynini.Far(str(path), "w") as writer:
            yield writer
    except (pynini.FstIOError, pynini.FstOpError) as error:
        raise OSError(0, f"OpenFst failed on {path.name}") from error
