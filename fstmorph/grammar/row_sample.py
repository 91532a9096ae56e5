"""The rows that a model learns from, picked while a table is read for compiling.

A small table is taken whole. Of a large one, whole paradigms are taken, at random. Each lemma draws a lot from its
spelling and the seed, and those with the lowest lots stay, so one pass does, in bounded memory. A feature
that none of those lemmas has brings its first row along, so that a slot may still name it.
"""

from hashlib import blake2b
from typing import NamedTuple

from fstmorph.text.tags import Tag

LOT_BYTES = 8  # the size of a lot, which is a hash of the lemma; with 64 bits, two lemmas all but never tie


class Sampling(NamedTuple):
    """How rows are to be picked."""

    seed: int
    most_rows: int


class SampledRow(NamedTuple):
    lemma: str
    form: str
    tag: str  # as the table writes it


class RowSample:
    """Keeps about `most_rows` of the rows that it is given, in their order."""

    def __init__(self, sampling: Sampling) -> None:
        self._most_rows = sampling.most_rows
        self._salt = sampling.seed.to_bytes(LOT_BYTES)
        self._rows_with_lots: list[tuple[int, SampledRow]] = []
        self._highest_lot = 256**LOT_BYTES
        self._trim_at = 2 * self._most_rows
        self._given = 0
        self._first_rows: dict[str, SampledRow] = {}  # by tag

    def add(self, lemma: str, form: str, tag: str) -> None:
        """Take the table's next row, and keep it for now if its lemma's lot is low enough."""
        self._given += 1
        if tag not in self._first_rows:
            self._first_rows[tag] = SampledRow(lemma, form, tag)
        lot = int.from_bytes(blake2b(lemma.encode(), digest_size=LOT_BYTES, salt=self._salt).digest())
        if lot <= self._highest_lot:
            self._rows_with_lots.append((lot, SampledRow(lemma, form, tag)))
            if len(self._rows_with_lots) >= self._trim_at:
                self._trim()

    def rows(self) -> list[SampledRow]:
        """Return the rows that were kept."""
        self._trim()
        rows = [row for _, row in self._rows_with_lots]
        kept_parts = {part for tag in {row.tag for row in rows} for part in Tag.parse(tag).parts}
        for row in self._first_rows.values():
            if missing_parts := Tag.parse(row.tag).parts - kept_parts:
                rows.append(row)
                kept_parts |= missing_parts
        return rows

    def is_whole(self) -> bool:
        """Return whether every row was kept."""
        self._trim()
        return len(self._rows_with_lots) == self._given

    def _trim(self) -> None:
        """Drop the lemmas with the highest lots, until one more would leave too few rows."""
        if len(self._rows_with_lots) > self._most_rows:
            self._highest_lot = sorted(lot for lot, _ in self._rows_with_lots)[self._most_rows - 1]
            self._rows_with_lots = [(lot, row) for lot, row in self._rows_with_lots if lot <= self._highest_lot]
            self._trim_at = 2 * len(self._rows_with_lots)
