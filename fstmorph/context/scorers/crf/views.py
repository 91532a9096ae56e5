"""What the network makes of each word as it is shown, whichever way the network is run."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Protocol

import numpy as np

from fstmorph.context.scorers.crf.batch import Batch
from fstmorph.runtime.kernels import Floats, Ints


class Views(NamedTuple):
    """Of some words that are all slots, or all visible. Only slots have the last two, which are log probabilities."""

    places: Ints
    logits: Floats  # [words, tags]
    corrections: Floats  # [words, transition]
    casing: Floats | None = None
    marks: Floats | None = None


class BatchReader(Protocol):
    """`rows` has, for each word of the sentences, its row in the batch. So a word that recurs is encoded once."""

    def read(self, batch: Batch, rows: Ints) -> Iterator[Views]: ...

    def from_context(self, batch: Batch) -> Floats:
        """[words, tags], logits for each word from the others alone."""
        ...


def pooled(views: Sequence[Views]) -> Views:
    """Of an ensemble. Its members' probabilities are averaged, so that where they differ it is unsure."""
    if len(views) == 1:
        return views[0]
    places, logits, corrections, casings, marks = zip(*views, strict=True)
    of_slots = [] if casings[0] is None else [_log_mean(casings), _log_mean(marks)]
    return Views(places[0], _log_mean(list(map(log_softmax, logits))), np.hstack(corrections), *of_slots)


def log_softmax(logits: Floats) -> Floats:
    shifted = logits - logits.max(-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(-1, keepdims=True)))


def _log_mean(logs: Sequence[Floats]) -> Floats:
    peak = np.max(logs, axis=0)
    return np.asarray(peak + np.log(np.exp(logs - peak).mean(0)))
