"""One transducer as the bytes of each tool's files."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from fstmorph.fst import EPSILON_NAME, IDENTITY, UNKNOWN, Transducer, openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import IDENTITY_LABEL, SPECIAL, UNKNOWN_LABEL

LINES_AT_ONCE = 100_000  # bounds the memory that arcs take as Python objects
BINARY_EPSILON_NAME = "@_EPSILON_SYMBOL_@"  # in the binary files of foma and HFST
WEIGHT_COLUMN = "\t{:.9g}"  # nine digits tell any two float32 numbers apart

# The fields of foma's `##props##` line, before and after the counts.
FOMA_ARITY = 2  # a transducer, where an acceptor has 1
FOMA_PATH_COUNT = -3  # unknown
FOMA_PROPERTIES = "0 1 0 0 2 2"  # deterministic, pruned, minimized, epsilon-free, loop-free, complete; 2 is unknown
FOMA_NO_ARC = -1  # in place of the labels and the target, on the line of a state that has no arcs
FOMA_LAST_LINE = "-1 -1 -1 -1 -1\n"
FOMA_GZIP_LEVEL = 3  # a judgement: speed matters more than size


def att(arcs: Arcs, names: Sequence[str], weighted: bool = True) -> bytes:
    """Return AT&T text: a line for each arc, and then one for each final state. `names` has each label's symbol."""
    weight_column = WEIGHT_COLUMN.format if weighted else lambda _: ""
    parts = []
    for rows in _row_batches(arcs.columns()):
        lines = (
            f"{source}\t{target}\t{names[read]}\t{names[written]}{weight_column(cost)}\n"
            for source, read, written, target, cost in rows
        )
        parts.append("".join(lines))
    # The text has no list of symbols, so one that must stay known gets an arc that leads nowhere.
    dead_end = len(arcs.finals)
    for label in _labels_to_keep_known(arcs, names):
        parts.append(f"0\t{dead_end}\t{names[label]}\t{names[label]}{weight_column(0)}\n")
    parts += [f"{state}{weight_column(cost)}\n" for state, cost in enumerate(arcs.finals.tolist()) if cost < np.inf]
    return "".join(parts).encode()


def _labels_to_keep_known(arcs: Arcs, names: Sequence[str]) -> list[int]:
    """Return the labels that are on no arc, if the machine has open symbols, which would otherwise match them."""
    if not (_uses_open_labels(arcs) and names[IDENTITY_LABEL] == IDENTITY):  # for OpenFst, they are ordinary labels
        return []
    used = np.union1d(arcs.inputs, arcs.outputs)
    return list(np.setdiff1d(range(len(SPECIAL), len(names)), used).tolist())


def _uses_open_labels(arcs: Arcs) -> bool:
    return any(label in arcs.inputs or label in arcs.outputs for label in (UNKNOWN_LABEL, IDENTITY_LABEL))


def _row_batches(columns: Sequence[np.ndarray]) -> Iterator[Iterator[tuple[Any, ...]]]:
    """Yield the rows of some columns as Python numbers, LINES_AT_ONCE in each batch."""
    for start in range(0, len(columns[0]), LINES_AT_ONCE):
        yield zip(*(column[start : start + LINES_AT_ONCE].tolist() for column in columns), strict=True)


def foma_binary(transducer: Transducer, name: str) -> bytes:
    """Return a file like those of foma's `save stack`, which are gzipped text."""
    arcs = transducer.arcs
    names = transducer.symbols.names
    sigma = [*SPECIAL, *sorted(names[len(SPECIAL) :], key=str.encode)]  # foma wants its symbols sorted
    numbers = {symbol: number for number, symbol in enumerate(sigma)}
    columns = _foma_columns(arcs, np.array([numbers[symbol] for symbol in names]))
    is_final = (arcs.finals < np.inf).astype(int).tolist()

    line_count = len(columns[0]) + 1  # with FOMA_LAST_LINE
    counts = f"{len(arcs.inputs)} {len(arcs.finals)} {line_count} {sum(is_final)} {FOMA_PATH_COUNT}"
    parts = ["##foma-net 1.0##\n", "##props##\n", f"{FOMA_ARITY} {counts} {FOMA_PROPERTIES} {name}\n", "##sigma##\n"]
    is_open = _uses_open_labels(arcs)
    for symbol, number in numbers.items():
        if is_open or symbol not in (UNKNOWN, IDENTITY):
            parts.append(f"{number} {symbol or BINARY_EPSILON_NAME}\n")
    parts.append("##states##\n")
    for rows in _row_batches(columns):
        lines = (f"{source} {read} {written} {target} {is_final[source]}\n" for source, read, written, target in rows)
        parts.append("".join(lines))
    parts += [FOMA_LAST_LINE, "##end##\n"]
    return gzip.compress("".join(parts).encode(), FOMA_GZIP_LEVEL, mtime=0)


def _foma_columns(arcs: Arcs, foma_labels: np.ndarray) -> list[np.ndarray]:
    """Return the source, input, output and target of each line. A state that has no arcs gets a line too."""
    bare_states = np.flatnonzero(np.diff(arcs.starts) == 0)
    places = arcs.starts[bare_states]
    return [
        np.insert(arcs.sources(), places, bare_states),
        np.insert(foma_labels[arcs.inputs], places, FOMA_NO_ARC),
        np.insert(foma_labels[arcs.outputs], places, FOMA_NO_ARC),
        np.insert(arcs.targets, places, FOMA_NO_ARC),
    ]


def symbol_table(names: Sequence[str]) -> Any:
    """Return a `pynini.SymbolTable` of these names as they are, from label 0."""
    table = openfst.import_pynini().SymbolTable()
    for label, name in enumerate(names):
        table.add_symbol(name, label)
    return table


def symbol_table_text(names: Sequence[str]) -> bytes:
    """Return the same table as the text file that OpenFst's tools read."""
    return "".join(f"{name}\t{label}\n" for label, name in enumerate(names)).encode()


def with_symbols(arcs: Arcs, names: Sequence[str]) -> openfst.Fst:
    """Return the arcs as a `pynini.Fst` with a table of these names on both sides."""
    table = symbol_table(names)
    return openfst.to_fst(arcs).set_input_symbols(table).set_output_symbols(table)


def hfst_binary(transducer: Transducer, name: str) -> bytes:
    """Return an HFST file: a header of keys and values, each ended by a zero byte, and then an OpenFst file."""
    names = [BINARY_EPSILON_NAME if symbol == EPSILON_NAME else symbol for symbol in transducer.symbols.names]
    fields = {"version": "3.3", "type": "TROPICAL_OPENFST", "name": name}
    header = "".join(f"{key}\0{value}\0" for key, value in fields.items()).encode()
    content: bytes = with_symbols(transducer.arcs, names).write_to_string()
    return b"HFST\0" + len(header).to_bytes(2, "little") + b"\0" + header + content


@contextmanager
def archive(path: Path) -> Iterator[Any]:
    """Open a FAR for writing. `archive[key] = fst` adds a machine, and the keys must come in sorted order."""
    pynini = openfst.import_pynini()
    try:
        with pynini.Far(str(path), "w") as writer:
            yield writer
    except (pynini.FstIOError, pynini.FstOpError) as error:
        raise OSError(0, f"OpenFst failed on {path.name}") from error
