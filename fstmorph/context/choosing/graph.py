"""The nodes and edges of a CRF over readings. A node is one reading of one word of the text."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstmorph.context.choosing.cues import Encoded
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Bools, Floats, Ints, are_first, offsets, ranges


class Edges(NamedTuple):
    """The edges that matter: those within a sentence, between two words of which one has a choice."""

    numbers: Ints  # among all the edges of the trellis
    sources: Ints  # nodes
    targets: Ints
    total: int  # of all the edges

    def spread(self, scores: Floats) -> Floats:
        """Return a score for each edge of the trellis, given those of the edges that matter."""
        all_scores = np.zeros(self.total)
        all_scores[self.numbers] = scores
        return all_scores


@frozen(eq=False)
class Graph:
    """Some sentences, end to end.

    Attributes:
        encoded: Their distinct words.
        rows: Each word's row among those.
        lengths: The number of words in each sentence.
        sizes: The number of nodes at each word.
        readings: Each node's row in `encoded.readings`.
    """

    encoded: Encoded
    rows: Ints
    lengths: Ints
    sizes: Ints
    readings: Ints

    @staticmethod
    def of(encoded: Encoded, rows: Ints, lengths: Ints) -> "Graph":
        """Return the graph with a node for every reading. Of `encoded`, it keeps only the rows that are used."""
        used, rows = np.unique(rows, return_inverse=True)
        encoded = encoded.of_rows(used)
        sizes = np.diff(encoded.starts)[rows]
        return Graph(encoded, rows, lengths, sizes, ranges(encoded.starts[rows], sizes))

    @cached_property
    def owners(self) -> Ints:
        """The word of each node."""
        return np.arange(len(self.sizes)).repeat(self.sizes)

    @cached_property
    def rivals(self) -> Ints:
        """The nodes of the words that have a choice."""
        return np.flatnonzero(self.sizes[self.owners] > 1)

    def best(self, scores: Floats, most: int) -> Bools:
        """Return which nodes are among the best few of their word."""
        is_kept = np.ones(len(scores), np.bool_)
        if self.sizes.max() > most:
            order = np.lexsort((-scores, self.owners))
            is_kept[order] = are_first(self.owners, most)
        return is_kept

    def only(self, is_kept: Bools) -> "Graph":
        """Return the graph of some of the nodes. Each word must keep one."""
        sizes = np.bincount(self.owners[is_kept], minlength=len(self.sizes))
        return Graph(self.encoded, self.rows, self.lengths, sizes, self.readings[is_kept])

    @cached_property
    def edges(self) -> Edges:
        counts = self.sizes[:-1] * self.sizes[1:]
        matters = counts > 1
        matters[offsets(self.lengths)[1:-1] - 1] = False
        words = np.flatnonzero(matters)
        edge_starts = offsets(counts)
        numbers = ranges(edge_starts[words], counts[words])
        words = words.repeat(counts[words])
        before, after = np.divmod(numbers - edge_starts[words], self.sizes[words + 1])
        node_starts = offsets(self.sizes)
        return Edges(numbers, node_starts[words] + before, node_starts[words + 1] + after, int(edge_starts[-1]))
