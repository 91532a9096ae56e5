"""Baum and Welch's EM: an HMM from text whose words each have a few possible tags (Merialdo 1994).

A *type* is a distinct word, and an *entry* is a type with one of its tags: `fish` has one as a noun and one as a verb.

The sentences are one chain, with a position before, between and after them that has only the boundary tag.
The boundary is the last tag, the last type and the last entry.
"""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.frozen import frozen
from fstmorph.runtime.kernels import Floats, Ints, offsets, ranges

CHUNK_WORDS = 10_000  # the chain is cut at the first boundary past this many words, which bounds the memory


@frozen(slots=True)
class Expected:
    """Counts expected under the parameters before, and the text's log likelihood under those."""

    pairs: Floats  # [tags + 1, tags + 1], of a tag and the next
    entries: Floats  # [entries]
    log_likelihood: float


class _Chunk(NamedTuple):
    """A piece of the text, scored."""

    trellis: Trellis
    entries: Ints  # of each node
    sources: Ints  # the node that each edge leaves
    targets: Ints  # the node that each edge enters


class Estimation:
    """EM on one text.

    Attributes:
        starts: Where each type's entries start.
        tags: Each entry's tag.
    """

    def __init__(self, sentences: Sequence[Sequence[int]], options: Sequence[Sequence[int]], tag_count: int) -> None:
        """Take sentences that are lists of types, and in `options` each type's possible tags."""
        boundary_tag = tag_count
        boundary_type = len(options)
        self._state_count = tag_count + 1
        self._entry_counts = np.array([*map(len, options), 1])  # of each type
        self.starts = offsets(self._entry_counts)
        self.tags = np.array([*chain.from_iterable(options), boundary_tag])

        chunks = [[boundary_type]]
        for sentence in sentences:
            if len(chunks[-1]) > CHUNK_WORDS:
                chunks.append([boundary_type])
            chunks[-1] += [*sentence, boundary_type]
        self._chunk_types = [np.array(chunk) for chunk in chunks]

    def steps(self, shares: Floats) -> Iterator[Expected]:
        """Yield the counts after each iteration, without end. No iteration lowers the likelihood.

        `shares` is a first p(tag | word) for each entry but the boundary. At first, no tag depends on the one before.
        """
        type_counts = np.bincount(np.concatenate(self._chunk_types), minlength=len(self._entry_counts))
        entries = np.repeat(type_counts, self._entry_counts) * np.append(shares, 1)
        tag_counts = np.bincount(self.tags, entries, self._state_count)
        expected = Expected(np.tile(tag_counts, (self._state_count, 1)), entries, -np.inf)
        while True:
            expected = self._reestimated(expected)
            yield expected

    def best_entries(self, expected: Expected) -> Ints:
        """Return, for each word of the text, its entry on the Viterbi path."""
        paths = []
        for chunk in self._scored_chunks(expected):
            nodes, _ = chunk.trellis.viterbi()
            paths.append(chunk.entries[nodes])
        entries: Ints = np.concatenate(paths)
        boundary_entry = len(self.tags) - 1
        return entries[entries < boundary_entry]

    def _reestimated(self, before: Expected) -> Expected:
        """Run one iteration: return the counts that are expected under the HMM of the counts before."""
        pair_counts = np.zeros(self._state_count**2)
        entry_counts = np.zeros(len(self.tags))
        log_likelihood = 0.0
        for trellis, entries, sources, targets in self._scored_chunks(before):
            onward = trellis.nodes + trellis.backward - trellis.log_partition
            edge_marginals = np.exp(trellis.forward[sources] + trellis.edges + onward[targets])
            edge_pairs = self.tags[entries[sources]] * self._state_count + self.tags[entries[targets]]
            pair_counts += np.bincount(edge_pairs, edge_marginals, len(pair_counts))
            entry_counts += np.bincount(entries, trellis.marginals(), len(entry_counts))
            log_likelihood += trellis.log_partition
        return Expected(pair_counts.reshape(self._state_count, -1), entry_counts, log_likelihood)

    def _scored_chunks(self, counts: Expected) -> Iterator[_Chunk]:
        """Yield each chunk's trellis under the HMM whose probabilities are the relative frequencies of these counts."""
        tiny = np.finfo(float).tiny  # keeps the logarithm of 0 finite
        transitions = np.log(counts.pairs + tiny) - np.log(counts.pairs.sum(1, keepdims=True) + tiny)
        emissions = np.log(counts.entries + tiny) - np.log(np.bincount(self.tags, counts.entries) + tiny)[self.tags]
        for types in self._chunk_types:
            sizes = self._entry_counts[types]
            entries = ranges(self.starts[types], sizes)
            # For each node but the last position's: how many nodes the next position has, and the first of them.
            next_sizes = np.repeat(sizes[1:], sizes[:-1])
            next_starts = np.repeat(offsets(sizes)[1:-1], sizes[:-1])
            sources = np.repeat(np.arange(len(next_sizes)), next_sizes)
            targets = ranges(next_starts, next_sizes)
            tags = self.tags[entries]
            trellis = Trellis(sizes, emissions[entries], transitions[tags[sources], tags[targets]])
            yield _Chunk(trellis, entries, sources, targets)
