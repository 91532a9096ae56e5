"""A function's results for the pieces of a long text, with no string made of a piece that has been seen before."""

from collections.abc import Callable

import numpy as np

from fstmorph.runtime.hashing import find_slot, mixed_in_kernel
from fstmorph.runtime.kernels import Ints, code_points, kernel

MOST_SLOTS = 1 << 19  # a judgement, which trades the speed on long texts against memory


class SpanMemo:
    """Remembers a row of integers for each piece, by a 64-bit hash. When it is full, it starts again.

    `row_of` gets a piece that is new, and returns its row as the bytes of `width` 64-bit integers. Threads can't
    share a memo.
    """

    def __init__(self, row_of: Callable[[str], bytes], width: int) -> None:
        self._row_of = row_of
        self._count = 0
        self._keys = np.zeros(0, np.int64)
        self._rows = np.zeros((0, width), np.int64)  # by slot

    def rows(self, text: str, starts: Ints, stops: Ints) -> Ints:
        """Return the row of each `text[start:stop]`."""
        if 2 * (self._count + len(starts)) >= len(self._keys):
            self._start_again(len(starts))
        slots = np.empty(len(starts), np.int64)
        new = np.empty(len(starts), np.int64)
        new = new[: _find_slots(code_points(text), starts, stops, self._keys, slots, new)]
        self._count += len(new)
        pieces = [text[start:stop] for start, stop in zip(starts[new].tolist(), stops[new].tolist(), strict=True)]
        new_rows = np.frombuffer(b"".join(map(self._row_of, pieces)), np.int64)
        self._rows[slots[new]] = new_rows.reshape(len(new), self._rows.shape[1])
        rows = np.empty((len(slots), self._rows.shape[1]), np.int64)
        _take_rows(self._rows, slots, rows)
        return rows

    def _start_again(self, piece_count: int) -> None:
        """Make an empty table. The first is small, since most texts are."""
        size = max(2 << piece_count.bit_length(), MOST_SLOTS if self._count else 0)
        self._count = 0
        if size == len(self._keys):  # a new table would take its memory beside the old one
            self._keys[:] = 0
            return
        self._keys = np.zeros(size, np.int64)
        self._rows = np.zeros((size, self._rows.shape[1]), np.int64)


@kernel
def _find_slots(points: Ints, starts: Ints, stops: Ints, keys: Ints, slots: Ints, new: Ints) -> int:
    """Write each piece's slot. The pieces that had none are written to `new`, and their count is returned."""
    piece_keys = np.empty(len(starts), np.int64)
    for piece in range(len(starts)):
        key = mixed_in_kernel(0, 0)  # not 0, which marks a free slot
        for position in range(starts[piece], stops[piece]):
            key = mixed_in_kernel(key, points[np.uint64(position)])
        piece_keys[piece] = key

    new_count = 0
    for piece in range(len(starts)):  # in so short a loop, the processor fetches many slots at once
        slot = find_slot(keys, piece_keys[piece])
        slots[piece] = slot
        if not keys[slot]:
            keys[slot] = piece_keys[piece]
            new[new_count] = piece
            new_count += 1
    return new_count


@kernel
def _take_rows(table: Ints, slots: Ints, rows: Ints) -> None:
    """Do what numpy's `take` does, which calls `memmove` for each row and so waits for each one to be fetched."""
    for column in range(table.shape[1]):
        for piece in range(len(slots)):
            rows[piece, column] = table[np.uint64(slots[piece]), column]
