"""What a lookup asks of a transducer, and what it gets.

A plain lookup follows the paths that read the query. A request can also make some symbols free, which a path may read
without finding them in the query. With the tags free, the query `cat` gets both `cat` by `+Sg` and `cats` by `+Pl`.
"""

from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np

from fstmorph.runtime.kernels import Bools, Floats, Ints, as_text, offsets

# Answers to one query. A safety bound, which docs/formats.md states.
MAX_PATHS = 100_000

# The outcomes of a query, from best to worst.
COMPLETE = 0  # all its answers are given
CUT = 1  # a cycle was left that would give more answers
OVERFLOWED = 2  # a limit was reached

# The columns of `Answers.paths`. The first four are places in `Answers.letters`.
START = 0  # where the path's output starts
OUTPUT_STOP = 1  # where its output stops
FREE_STOP = 2  # where the free symbols that it took stop
STOP = 3  # where its echoed input stops
TAG = 4  # the label of its last multi-character symbol, or 0
PATH_COLUMNS = 5

_Item = TypeVar("_Item")


class Request(NamedTuple):
    """One or more queries, and which paths count as their answers."""

    query: Ints  # labels, of one query or of several end to end
    free: Bools = np.zeros(0, np.bool_)  # by label: arcs that may be taken without reading the query
    needs_free: bool = False  # a path must take a free arc; `free` then covers just the labels below the characters
    most_free: int = 2**31  # how many free arcs a path may take
    visits: int = 1  # how often a path may stand in one state, at one position and with the same flag settings
    echo: bool = False  # whether to spell each path's whole input
    most_paths: int = MAX_PATHS  # for each query
    most_work: int = 2**62  # for each query: the length of the path at each step, summed


class Answers(NamedTuple):
    """The distinct paths of some queries, each query's cheapest first.

    A path is spelled in three parts, with one letter of no meaning after each. Its row in `paths` says where they are:

        letters[START : OUTPUT_STOP]          its output
        letters[OUTPUT_STOP + 1 : FREE_STOP]  the free symbols that it took
        letters[FREE_STOP + 1 : STOP]         its whole input, if the request has `echo`

    The column `TAG` has the label of the last multi-character symbol that it read or wrote, or 0.
    """

    letters: Ints  # code points
    paths: Ints  # [paths, PATH_COLUMNS]
    costs: Floats  # [paths]
    bounds: Ints  # [queries + 1], into `paths`
    outcomes: Ints  # [queries]

    def outputs(self, less: Ints | int = 0) -> list[str]:
        """Return the output of each path, without its last `less` letters."""
        text = as_text(self.letters)
        starts = self.paths[:, START]
        stops = self.paths[:, OUTPUT_STOP] - less
        return [text[start:stop] for start, stop in zip(starts.tolist(), stops.tolist(), strict=True)]

    def only(self, kept: Bools) -> "Answers":
        """Return the answers to the same queries, with just the paths for which `kept` is true."""
        return self._replace(paths=self.paths[kept], costs=self.costs[kept], bounds=offsets(kept)[self.bounds])

    def by_query(self, items: list[_Item]) -> list[list[_Item]]:
        """Split a list with an item for each path into a list for each query."""
        return [items[start:stop] for start, stop in pairwise(self.bounds.tolist())]
