"""hfst's optimized-lookup format, in which Giella's analyzers are handed out as `.hfstol` files.

After a header and the symbols come two tables. In the table of arcs, each state has a row with no symbol, which says if
it is final, and then its arcs. A state with many arcs is also in the index, whose row `state + 1 + symbol` points to
its first arc for that symbol. An arc's target is a row of either table.
"""

import struct

import numpy as np

from fstmorph.fst.arcs import ArcColumns
from fstmorph.grammar.calculus.labels import EPSILON_LABEL
from fstmorph.grammar.calculus.net import Net
from fstmorph.grammar.calculus.operators import joined_arcs
from fstmorph.grammar.compilation import Compilation
from fstmorph.grammar.machines.rows import imported_net
from fstmorph.runtime.errors import GrammarError, Place

# The numbers of symbols, of the index's rows and of the arcs' rows, and whether there are weights. The rest is skipped.
HEADER = struct.Struct("<2xHII8xI32x")
INDEX_ROW = np.dtype([("symbol", "<u2"), ("target", "<u4")])
ARC_FIELDS = [("input", "<u2"), ("output", "<u2"), ("target", "<u4")]
NO_SYMBOL = 0xFFFF
NO_TARGET = 0xFFFFFFFF
FIRST_ARC_ROW = 2**31  # a target from here on is a row in the table of arcs
IS_FINAL = 1  # the target in the first row of a final state


def read_optimized_lookup(compilation: Compilation, body: bytes, place: Place) -> Net:
    """Return the network of what follows hfst's own header."""
    try:
        symbol_count, index_size, arc_count, is_weighted = HEADER.unpack_from(body)
        *names, tables = body[HEADER.size :].split(b"\0", symbol_count)
        labels = np.array([EPSILON_LABEL, *compilation.labels.of(name.decode() for name in names[1:])], np.int32)
        index = np.frombuffer(tables, INDEX_ROW, index_size)
        arc_row = np.dtype([*ARC_FIELDS, ("weight", "<f4")] if is_weighted else ARC_FIELDS)
        return _network(labels, index, np.frombuffer(tables, arc_row, arc_count, index.nbytes), bool(is_weighted))
    except (struct.error, ValueError, IndexError):
        raise GrammarError("this optimized-lookup file is cut short or damaged. Write it again.", place) from None


def _network(labels: np.ndarray, index: np.ndarray, rows: np.ndarray, is_weighted: bool) -> Net:
    """Return the network of the two tables. Raise an `IndexError` or a `ValueError` if they don't fit together."""
    weights = rows["weight"] if is_weighted else np.zeros(len(rows), np.float32)
    is_arc = rows["input"] != NO_SYMBOL
    # State 0 is a new start. The index's states follow, and then one for each run of rows in the table of arcs.
    first_run = 1 + len(index)
    run_of_row = first_run + np.cumsum(~is_arc)
    finals = np.full(first_run + np.count_nonzero(~is_arc) + 1, np.inf, np.float32)
    is_final = ~is_arc & (rows["target"] == IS_FINAL)
    finals[run_of_row[is_final]] = weights[is_final]

    state_of_index_row = np.arange(1, first_run)
    pointers = np.flatnonzero(index["symbol"] != NO_SYMBOL)
    owners = pointers - 1 - index["symbol"][pointers]
    state_of_index_row[owners] = run_of_row[index["target"][pointers].astype(np.int64) - FIRST_ARC_ROW]
    is_final = (index["symbol"] == NO_SYMBOL) & (index["target"] != NO_TARGET)
    finals[state_of_index_row[is_final]] = index["target"][is_final].view("<f4") if is_weighted else 0

    targets = rows["target"][is_arc].astype(np.int64)
    is_indexed = targets < FIRST_ARC_ROW
    targets[is_indexed] = state_of_index_row[targets[is_indexed]]
    targets[~is_indexed] = run_of_row[targets[~is_indexed] - FIRST_ARC_ROW]
    if np.isnan(finals).any() or not np.isfinite(weights[is_arc]).all():
        raise ValueError("a weight is no number")
    arcs = ArcColumns(
        run_of_row[is_arc], labels[rows["input"][is_arc]], labels[rows["output"][is_arc]], targets, weights[is_arc]
    )
    zero = np.zeros(1, np.int32)
    start = ArcColumns(zero, zero, zero, state_of_index_row[[0]], np.zeros(1))
    return imported_net(joined_arcs([start, arcs], finals), labels.tolist())
