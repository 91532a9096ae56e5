"""Baum and Welch's EM: an HMM from text whose words each have a few possible tags (Merialdo 1994).

The sentences are one chain, with a position between each two that has only the edge tag.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from fstmorph.lattice.trellis import Trellis
from fstmorph.runtime.kernels import Floats, Ints, offsets, ranges

CHUNK_WORDS = 10_000


@dataclass(frozen=True, slots=True)
class Expected:
    """Counts expected under the parameters before, and the text's log likelihood under those."""

    pairs: Floats  # [tags + 1, tags + 1]
    entries: Floats  # one for each word type and possible tag
    log_likelihood: float


class Estimation:
    """`options[w]` has word type w's possible tags, and `sentences` are lists of types."""

    def __init__(self, sentences: Sequence[Sequence[int]], options: Sequence[Sequence[int]], tag_count: int) -> None:
        self._size, edge = tag_count + 1, len(options)
        self._sizes = np.array([*map(len, options), 1])
        self.starts, self.tags = offsets(self._sizes), np.array([*(tag for own in options for tag in own), tag_count])
        chunks = [[edge]]
        for sentence in sentences:
            chunks += [[edge]] * (len(chunks[-1]) > CHUNK_WORDS)
            chunks[-1] += [*sentence, edge]
        self._chunks = list(map(np.array, chunks))

    def steps(self, shares: Floats) -> Iterator[Expected]:
        """Without end. `shares` is a first p(tag | word) for each entry. No step lowers the likelihood."""
        frequencies = np.bincount(np.concatenate(self._chunks), minlength=len(self._sizes))
        entries = np.repeat(frequencies, self._sizes) * np.append(shares, 1)
        expected = Expected(np.tile(np.bincount(self.tags, entries, self._size), (self._size, 1)), entries, -np.inf)
        while True:
            yield (expected := self._expect(expected))

    def best_entries(self, expected: Expected) -> Ints:
        """For each word of the text, its entry on the Viterbi path."""
        paths = np.concatenate([entries[trellis.viterbi()[0]] for trellis, entries, _, _ in self._trellises(expected)])
        return paths[paths < len(self.tags) - 1]

    def _expect(self, before: Expected) -> Expected:
        pairs, entries, total = np.zeros(self._size**2), np.zeros(len(self.tags)), 0.0
        for trellis, own, left, right in self._trellises(before):
            ahead = trellis.nodes + trellis.backward - trellis.log_partition
            shares = np.exp(trellis.forward[left] + trellis.edges + ahead[right])
            pairs += np.bincount(self.tags[own[left]] * self._size + self.tags[own[right]], shares, len(pairs))
            entries += np.bincount(own, trellis.marginals(), len(entries))
            total += trellis.log_partition
        return Expected(pairs.reshape(self._size, -1), entries, total)

    def _trellises(self, counts: Expected) -> Iterator[tuple[Trellis, Ints, Ints, Ints]]:
        """Each with its nodes' entries, and the two nodes of each edge."""
        tiny = np.finfo(float).tiny
        transitions = np.log(counts.pairs + tiny) - np.log(counts.pairs.sum(1, keepdims=True) + tiny)
        emissions = np.log(counts.entries + tiny) - np.log(np.bincount(self.tags, counts.entries) + tiny)[self.tags]
        for words in self._chunks:
            sizes = self._sizes[words]
            entries, widths = ranges(self.starts[words], sizes), np.repeat(sizes[1:], sizes[:-1])
            left = np.repeat(np.arange(len(widths)), widths)
            right = ranges(np.repeat(offsets(sizes)[1:-1], sizes[:-1]), widths)
            tags = self.tags[entries]
            yield Trellis(sizes, emissions[entries], transitions[tags[left], tags[right]]), entries, left, right
