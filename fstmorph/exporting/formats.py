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
from fstmorph.runtime.kernels import Floats, Ints
from fstmorph.runtime.texts import Texts

BINARY_EPSILON_NAME = "@_EPSILON_SYMBOL_@"  # in the binary files of foma and HFST
WEIGHT = "{:.9g}"  # nine digits tell any two float32 numbers apart

# The fields of foma's `##props##` line, before and after the counts.
FOMA_ARITY = 2  # a transducer, where an acceptor has 1
FOMA_PATH_COUNT = -3  # unknown
FOMA_PROPERTIES = "0 1 0 0 2 2"  # deterministic, pruned, minimized, epsilon-free, loop-free, complete; 2 is unknown
FOMA_NO_ARC = -1  # in place of the labels and the target, on the line of a state that has no arcs
FOMA_LAST_LINE = "-1 -1 -1 -1 -1\n"
FOMA_GZIP_LEVEL = 3  # a judgement: speed matters more than size

_Column = tuple[Sequence[str], Ints]  # its distinct values, and which of them each row has


def att(arcs: Arcs, names: Sequence[str], weighted: bool = True) -> bytes:
    """Return AT&T text: a line for each arc, and then one for each final state. `names` has each label's symbol."""
    # The text has no list of symbols, so one that must stay known gets an arc that leads nowhere.
    kept_known = np.array(_labels_to_keep_known(arcs, names), np.int32)
    zeros = np.zeros_like(kept_known)
    dead_end = len(arcs.finals)
    numbers = list(map(str, range(dead_end + 1)))
    arc_columns: list[_Column] = [
        (numbers, np.append(arcs.sources(), zeros)),
        (numbers, np.append(arcs.targets, zeros + dead_end)),
        (names, np.append(arcs.inputs, kept_known)),
        (names, np.append(arcs.outputs, kept_known)),
    ]
    final_states = np.flatnonzero(arcs.finals < np.inf)
    final_columns: list[_Column] = [(numbers, final_states)]
    if weighted:
        arc_columns.append(_weight_column(np.pad(arcs.weights, (0, len(kept_known)))))
        final_columns.append(_weight_column(arcs.finals[final_states]))
    return _lines(arc_columns, "\t") + _lines(final_columns, "\t")


def _weight_column(weights: Floats) -> _Column:
    distinct, rows = np.unique(weights, return_inverse=True)
    return [WEIGHT.format(weight) for weight in distinct.tolist()], rows


def _lines(columns: Sequence[_Column], separator: str) -> bytes:
    """Return a table as lines of UTF-8."""
    cells: list[str] = []
    numbers = np.empty((len(columns[0][1]), len(columns)), np.int64)  # of each row's cells
    for index, (values, rows) in enumerate(columns):
        ending = "\n" if index == len(columns) - 1 else separator
        numbers[:, index] = len(cells) + rows
        cells += [value + ending for value in values]
    return Texts.of(cells).encoded().take(numbers.ravel()).points.tobytes()


def _labels_to_keep_known(arcs: Arcs, names: Sequence[str]) -> list[int]:
    """Return the labels that are on no arc, if the machine has open symbols, which would otherwise match them."""
    if not (_uses_open_labels(arcs) and names[IDENTITY_LABEL] == IDENTITY):  # for OpenFst, they are ordinary labels
        return []
    used = np.union1d(arcs.inputs, arcs.outputs)
    return list(np.setdiff1d(range(len(SPECIAL), len(names)), used).tolist())


def _uses_open_labels(arcs: Arcs) -> bool:
    return any(label in arcs.inputs or label in arcs.outputs for label in (UNKNOWN_LABEL, IDENTITY_LABEL))


def foma_binary(transducer: Transducer, name: str) -> bytes:
    """Return a file like those of foma's `save stack`, which are gzipped text."""
    arcs = transducer.arcs
    names = transducer.symbols.names
    sigma = [*SPECIAL, *sorted(names[len(SPECIAL) :], key=str.encode)]  # foma wants its symbols sorted
    numbers = {symbol: number for number, symbol in enumerate(sigma)}
    columns = _foma_columns(arcs, np.array([numbers[symbol] for symbol in names]))
    is_final = (arcs.finals < np.inf).astype(int)

    line_count = len(columns[0]) + 1  # with FOMA_LAST_LINE
    counts = f"{len(arcs.inputs)} {len(arcs.finals)} {line_count} {is_final.sum()} {FOMA_PATH_COUNT}"
    parts = ["##foma-net 1.0##\n", "##props##\n", f"{FOMA_ARITY} {counts} {FOMA_PROPERTIES} {name}\n", "##sigma##\n"]
    is_open = _uses_open_labels(arcs)
    for symbol, number in numbers.items():
        if is_open or symbol not in (UNKNOWN, IDENTITY):
            parts.append(f"{number} {symbol or BINARY_EPSILON_NAME}\n")
    parts.append("##states##\n")
    digits = list(map(str, range(FOMA_NO_ARC, max(len(arcs.finals), len(sigma)))))
    lines = _lines([(digits, column - FOMA_NO_ARC) for column in (*columns, is_final[columns[0]])], " ")
    content = "".join(parts).encode() + lines + f"{FOMA_LAST_LINE}##end##\n".encode()
    return gzip.compress(content, FOMA_GZIP_LEVEL, mtime=0)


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
