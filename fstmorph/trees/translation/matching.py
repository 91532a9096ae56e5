"""Finding every way in which a rule's source side covers a span of a sentence.

A word of the source side covers that word, and a gap covers any run of words. So `GAP gam` matches `vau doko gam`
twice: over all three words, with two in the gap, and over the last two.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstmorph.runtime.kernels import Ints, as_int64, kernel
from fstmorph.trees.translation.extraction import MOST_GAPS
from fstmorph.trees.translation.frontier import LONGEST_SPAN, MOST_PIECES
from fstmorph.trees.translation.table import COPY, GLUE, SYMBOL_BITS, Table, gap_symbol, pieces_mark

UNKNOWN_WORD = -1  # the number of a source word that training never saw. No arc has it
MATCHES_PER_WORD = 400  # a first guess at the room. If it is too little, the search runs again with more

MATCH = np.dtype(
    [
        ("start", np.int64),
        ("stop", np.int64),
        ("cell", np.int64),  # the span and its number of pieces, as one number
        ("rule_start", np.int64),  # the rules with this source side, best first
        ("rule_stop", np.int64),
        ("gap_count", np.int64),
        ("gap_cells", np.int64, MOST_GAPS),  # the cell that each gap is filled from
    ]
)
Records = NDArray[np.void]
Record = Any  # one element of such an array. Writing to it changes the array
_GapCells = tuple[int, int, int]  # MOST_GAPS of them, since a kernel's tuples have a fixed length
NO_CELLS = (0, 0, 0)  # for a match that has no gaps yet

_gap_symbol = kernel(gap_symbol)
_pieces_mark = kernel(pieces_mark)


class _Path(NamedTuple):
    """The beginning of a source side, matched from some word up to `stop`."""

    state: int  # in the trie
    stop: int
    piece_count: int  # of the rules that it leads to
    gap_count: int
    gap_cells: _GapCells


def find_matches(table: Table, words: Ints) -> Records:
    """Return a sentence's MATCH records, by the length of their span and then by their cell."""
    matches = np.empty(MATCHES_PER_WORD * len(words), MATCH)
    count = _fill_matches(table.arcs, table.rule_starts, words, matches)
    if count > len(matches):
        matches = np.empty(count, MATCH)
        _fill_matches(table.arcs, table.rule_starts, words, matches)
    matches = matches[:count]
    return matches.take(np.lexsort((matches["cell"], matches["stop"] - matches["start"])))


@kernel
def _fill_matches(arcs: Ints, rule_starts: Ints, words: Ints, matches: Records) -> int:
    """Write as many matches as there is room for, and return how many there are.

    A word that no rule covers alone is copied. Glue joins the sentence's beginning to any span after it.
    """
    length = len(words)
    count = 0
    for start in range(length):
        furthest = min(length, start + LONGEST_SPAN)
        is_word_covered = False
        pending = [_Path(0, start, 1, 0, NO_CELLS)]
        for piece_count in range(2, MOST_PIECES + 1):
            after_mark = _next_state(arcs, 0, _pieces_mark(piece_count))
            if after_mark:
                pending.append(_Path(after_mark, start, piece_count, 0, NO_CELLS))
        while pending:
            state, stop, piece_count, gap_count, gap_cells = pending.pop()
            rules = as_int64(rule_starts[state]), as_int64(rule_starts[state + 1])
            if stop > start and rule_starts[state] < rule_starts[state + 1]:
                count = _add_match(matches, count, start, stop, piece_count, rules, gap_count, gap_cells)
                if stop == start + 1 and piece_count == 1:
                    is_word_covered = True
            if stop == furthest:
                continue
            for gap_pieces in range(1, MOST_PIECES + 1):
                after_gap = _next_state(arcs, state, _gap_symbol(gap_pieces))
                if not after_gap:
                    continue
                for gap_stop in range(stop + 1, furthest + 1):
                    cells = _with_cell(gap_cells, gap_count, cell_of(stop, gap_stop, gap_pieces))
                    pending.append(_Path(after_gap, gap_stop, piece_count, gap_count + 1, cells))
            after_word = _next_state(arcs, state, words[stop])
            if after_word:
                pending.append(_Path(after_word, stop + 1, piece_count, gap_count, gap_cells))
        if not is_word_covered:
            count = _add_match(matches, count, start, start + 1, 1, (COPY, COPY + 1), 0, NO_CELLS)
        if start > 0:
            for stop in range(start + 1, furthest + 1):
                cells = cell_of(0, start, 1), cell_of(start, stop, 1), 0
                count = _add_match(matches, count, 0, stop, 1, (GLUE, GLUE + 1), 2, cells)
    return count


@kernel
def _add_match(
    matches: Records,
    count: int,
    start: int,
    stop: int,
    piece_count: int,
    rules: tuple[int, int],
    gap_count: int,
    gap_cells: _GapCells,
) -> int:
    """Write a match after the first `count` if there is room, and return the new count."""
    if count < len(matches):
        match: Record = matches[count]
        match["start"] = start
        match["stop"] = stop
        match["cell"] = cell_of(start, stop, piece_count)
        match["rule_start"], match["rule_stop"] = rules
        match["gap_count"] = gap_count
        for gap in range(gap_count):
            match["gap_cells"][gap] = gap_cells[gap]
    return count + 1


@kernel
def cell_of(start: int, stop: int, piece_count: int) -> int:
    """Return the number of the cell for a span's translations in so many pieces. It counts by stop, then by start."""
    return (stop * (stop - 1) // 2 + start) * MOST_PIECES + piece_count - 1


@kernel
def _next_state(arcs: Ints, state: int, symbol: int) -> int:
    """Return the trie's state after a symbol, or 0 if there is no such arc."""
    key = state << SYMBOL_BITS | symbol
    arc = int(np.searchsorted(arcs, key))
    if arc < len(arcs) and arcs[arc] == key:
        return arc + 1
    return 0


@kernel
def _with_cell(gap_cells: _GapCells, gap_count: int, cell: int) -> _GapCells:
    """Return the first `gap_count` cells with one more after them."""
    first, second, _ = gap_cells
    if gap_count == 0:
        return cell, 0, 0
    if gap_count == 1:
        return first, cell, 0
    return first, second, cell
