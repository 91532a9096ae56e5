"""What a lookup asks of a transducer, and what it gets."""

from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, as_text, offsets

MAX_PATHS = 100_000
CUT, OVERFLOWED = 1, 2  # a cycle with answers was left; a limit was reached
START, OUTPUT_STOP, FREE_STOP, STOP, TAG = range(5)
_Item = TypeVar("_Item")


class Request(NamedTuple):
    query: Ints  # labels, of one query or of several end to end
    free: Bools = np.zeros(0, np.bool_)  # by label: arcs that may be taken without reading the query
    needs_free: bool = False  # a path must take one; `free` then covers just the labels below the characters
    most_free: int = 2**31
    visits: int = 1  # how often a path may stand in one state, at one position and with the same flag settings
    echo: bool = False  # whether to spell each path's whole input
    most_paths: int = MAX_PATHS


class Answers(NamedTuple):
    """The distinct paths of some queries, each query's cheapest first.

    A path's letters are its output, its free symbols and its input, with one letter of no meaning after each.
    `TAG` is the label of the last multi-character symbol that it read or wrote.
    """

    letters: Ints
    paths: Ints  # [paths, 5]
    costs: Floats
    bounds: Ints  # [queries + 1], into `paths`
    outcomes: Ints  # [queries]

    def outputs(self, less: Ints | int = 0) -> list[str]:
        """Of each path, without its last `less` letters."""
        text, starts, stops = as_text(self.letters), self.paths[:, START], self.paths[:, OUTPUT_STOP] - less
        return [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]

    def only(self, kept: Bools) -> "Answers":
        return self._replace(paths=self.paths[kept], costs=self.costs[kept], bounds=offsets(kept)[self.bounds])

    def by_query(self, items: list[_Item]) -> list[list[_Item]]:
        return [items[start:stop] for start, stop in pairwise(self.bounds.tolist())]
