"""What a network makes of each word as it is shown, ready to be pruned."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fstmorph.context.scorers.crf.batch import Batch
from fstmorph.runtime.cpu_backend import log_softmax
from fstmorph.runtime.kernels import Floats, Ints

BLOCK_WORDS = 384  # go through a network's heads at a time, so that they stay in the processor's cache


class Views(NamedTuple):
    """Of some words that are all slots, or all visible. Only slots have the last two."""

    positions: Ints
    logits: Floats  # [words, tags]
    corrections: Floats  # [words, columns]
    casing: Floats | None = None  # [words, casings], log probabilities
    states: Floats | None = None  # as in `Scores`


class TagVectors(NamedTuple):
    """The CRF's vectors for each tag, each as [tags, columns]."""

    corrections: Floats  # its product with a word's corrections is added to the node
    leaving: Floats  # an edge's score is the product of the vectors for leaving one tag and for entering the next
    entering: Floats
    shared_columns: int  # so many count between any two words, and the rest only between two slots

    def scaled(self, weight: float) -> "TagVectors":
        """Return vectors whose corrections and edges are so many times as large."""
        return self._replace(corrections=weight * self.corrections, leaving=weight * self.leaving)


class Reader(Protocol):
    """One trained network. `rows` has, for each word of the sentences, its row in the batch."""

    def read(self, batch: Batch, rows: Ints, lengths: Ints) -> Iterator[Views]: ...

    def from_context(self, batch: Batch, rows: Ints, lengths: Ints) -> Floats:
        """Return [words, tags]: logits for each word from the others of its sentence alone."""

    def tag_vectors(self) -> TagVectors: ...


def blocks(positions: Ints) -> Iterator[Ints]:
    return (positions[start : start + BLOCK_WORDS] for start in range(0, len(positions), BLOCK_WORDS))


def pooled(views: Sequence[Views]) -> Views:
    """Return the views of an ensemble. Its members' probabilities are averaged, so it is unsure where they differ."""
    if len(views) == 1:
        return views[0]
    positions, logits, corrections, casings, states = zip(*views, strict=True)
    of_slots = [] if casings[0] is None else [log_mean(casings), np.hstack(states)]
    return Views(positions[0], log_mean(list(map(log_softmax, logits))), np.hstack(corrections), *of_slots)


def pooled_vectors(members: Sequence[TagVectors]) -> TagVectors:
    """Put the vectors of an ensemble side by side, scaled so that a product is the mean of its members'."""
    shared = members[0].shared_columns

    def side_by_side(matrices: Sequence[Floats]) -> Floats:
        return np.hstack([matrix[:, :shared] for matrix in matrices] + [matrix[:, shared:] for matrix in matrices])

    return TagVectors(
        corrections=np.hstack([member.corrections for member in members]) / len(members),
        leaving=side_by_side([member.leaving for member in members]) / len(members),
        entering=side_by_side([member.entering for member in members]),
        shared_columns=shared * len(members),
    )


def log_mean(logs: Sequence[Floats]) -> Floats:
    """Return the logarithm of the mean of some probabilities, given their logarithms."""
    if len(logs) == 1:
        return logs[0]
    peak = np.max(logs, axis=0)
    return np.asarray(peak + np.log(np.exp(logs - peak).mean(0)))
