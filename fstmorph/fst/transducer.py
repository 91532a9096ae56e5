"""A weighted transducer that owns its symbols, and runs without Pynini."""

import struct
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.errors import shorten
from fstmorph.fst import openfst
from fstmorph.fst.arcs import Arcs
from fstmorph.fst.symbols import Symbols
from fstmorph.fst.walk import fill_reach, walk
from fstmorph.kernels import Arrays, Bools, Ints


class TruncatedLookup(UserWarning):
    """A query has endless or very many answers, and only some are given."""


class Path(NamedTuple):
    """One answer at its least cost. `free` spells the free symbols that it took."""

    cost: float
    output: str
    free: str = ""


@dataclass(frozen=True, eq=False, repr=False)
class Transducer:
    symbols: Symbols
    arcs: Arcs

    def __post_init__(self) -> None:
        if not self.arcs.is_sound(len(self.symbols)):
            raise ValueError("the arcs refer to states or labels that don't exist")

    def __repr__(self) -> str:
        return f"<Transducer: {len(self.arcs.finals):,} states, {len(self.arcs.inputs):,} arcs>"

    def apply(self, query: str | Sequence[str]) -> list[Path]:
        """What the query maps to, cheapest first. A string is split into symbols by longest match."""
        symbols = self.symbols.segment(query) if isinstance(query, str) else query
        if any(len(symbol) != 1 and symbol not in self.symbols.multicharacter for symbol in symbols):
            return []
        return self._walk(symbols, np.zeros(0, np.bool_))

    def expand(self, query: Sequence[str], free: Iterable[str]) -> list[Path]:
        """Apply to the query with some of the `free` multi-character symbols put in: a lemma with each of its tags.

        A string is taken as characters, so text that spells a tag is still text.
        """
        return self._walk(query, self.symbols.mask(free)[: self.symbols.first_character])

    @cached_property
    def _reach(self) -> Ints:
        reach = np.empty((len(self.arcs.finals), 2), np.int32)
        fill_reach(self.arcs, self.symbols.first_character, reach)
        return reach

    def _walk(self, query: Sequence[str], free: Bools) -> list[Path]:
        labels = self.symbols.encode(query)
        letters, cuts, costs, truncated = walk(self.arcs, self._reach, labels, free, *self.symbols.spellings)
        if truncated:
            warnings.warn(f"{shorten(''.join(query))} has more answers than are given", TruncatedLookup, stacklevel=3)
        text = struct.pack(f"<{len(letters)}i", *letters).decode("utf-32-le", "surrogatepass")
        cheapest: dict[tuple[str, str], float] = {}
        for start, middle, stop, cost in zip(cuts[::2], cuts[1::2], cuts[2::2], costs, strict=False):
            key = text[middle:stop], text[start:middle]
            cheapest[key] = min(cost, cheapest.get(key, cost))
        return sorted(Path(cost, *key) for key, cost in cheapest.items())

    @cached_property
    def inverse(self) -> "Transducer":
        """The same pairs at the same costs, read from the output side."""
        arcs = self.arcs
        swapped = Arcs.sorted(arcs.sources(), arcs.outputs, arcs.inputs, arcs.targets, arcs.weights, arcs.finals)
        return Transducer(self.symbols, swapped)

    def to_fst(self) -> openfst.Fst:
        """A `pynini.Fst` with symbol tables. To OpenFst the unknown and identity symbols are ordinary labels."""
        table = openfst.symbol_table(self.symbols.names[1:])
        return openfst.to_fst(self.arcs).set_input_symbols(table).set_output_symbols(table)

    @staticmethod
    def from_fst(fst: openfst.Fst, symbols: Symbols) -> "Transducer":
        """Take over a `pynini.Fst` whose labels are those of `symbols`."""
        return Transducer(symbols, openfst.from_fst(fst))

    def to_arrays(self, name: str) -> Arrays:
        return {f"{name}.{field}": array for field, array in self.arcs._asdict().items()}

    @staticmethod
    def from_arrays(name: str, symbols: Iterable[str], arrays: Arrays) -> "Transducer":
        return Transducer(Symbols(symbols), Arcs(*(arrays[f"{name}.{field}"] for field in Arcs._fields)))
