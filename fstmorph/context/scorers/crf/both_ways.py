"""Reading sentences with two LSTMs, one from each end, and taking what they know of a word before they see it."""

from collections.abc import Sequence

import numpy as np

from fstmorph.context.scorers.crf.batch import mirrored, neighbours_of, words_before_last
from fstmorph.runtime.backend import Array, Backend, Linear, Lstm, States
from fstmorph.runtime.kernels import Ints


def read_both_ways(lstms: Sequence[Lstm], vectors: Array, rows: Ints, lengths: Ints) -> tuple[States, States]:
    """Return the states from the left and from the right after each word. The words are `vectors[rows]`.

    A state is only of use to the words beyond it, so that after a sentence's far end isn't computed.
    """
    from_left, from_right = lstms
    backward = mirrored(lengths)
    right = from_right(vectors, rows[backward], lengths, lengths - 1)
    return from_left(vectors, rows, lengths, lengths - 1), States(right.vectors, right.rows[backward])


def with_upper(backend: Backend, lstm: Lstm, left: States, lengths: Ints, positions: Ints) -> States:
    """Return the states from the left plus those of an LSTM that reads them, up to the last of these positions."""
    upper = lstm(backend.dropout(left.vectors), left.rows, lengths, words_before_last(positions, lengths))
    lower_rows = np.zeros(len(upper.vectors), np.int64)
    lower_rows[upper.rows] = left.rows
    return States(backend.rows(left.vectors, lower_rows) + upper.vectors, upper.rows)


def through_layers(backend: Backend, layers: Sequence[Linear], sides: Sequence[States]) -> list[Array]:
    """Return, for each side, what its layer makes of the state after each word."""
    return [backend.rows(layer(side.vectors), side.rows) for layer, side in zip(layers, sides, strict=True)]


def states_beside(backend: Backend, left: States, right: States, lengths: Ints, positions: Ints) -> Array:
    """Return the left state just before each position, and the right one just after. Beyond a sentence it is 0."""
    beside, is_outside = neighbours_of(positions, lengths, reach=1)
    before = backend.rows(left.vectors, left.rows[beside[:, 0]])
    after = backend.rows(right.vectors, right.rows[beside[:, 1]])
    states = backend.joined([before, after])
    return backend.dropout(
        backend.zeroed(states.reshape(2 * len(positions), -1), is_outside.ravel()).reshape(states.shape)
    )
